//! What can go wrong in building a graph or running inference on it.

use crate::Posterior;

/// What can go wrong in building a graph or running inference on it.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A variable or parameter was made by another graph.
    #[error("{handle} belongs to another graph")]
    ForeignHandle {
        /// The handle and where it was used. Its name is known only to the graph that made it.
        handle: String,
    },

    /// A variable's domain is invalid, as with no states.
    #[error("variable {variable:?}: {reason}")]
    InvalidVariable {
        /// The variable's name.
        variable: String,
        /// What is wrong with it.
        reason: String,
    },

    /// A factor does not fit its variables, or holds a number that it cannot use.
    #[error("{factor} on {}: {reason}", quoted(variables))]
    InvalidFactor {
        /// The kind of factor.
        factor: String,
        /// The variable at fault, or the factor's first few.
        variables: Vec<String>,
        /// What is wrong.
        reason: String,
    },

    /// A variable cannot take an observation or prior, as with an unknown state or NaN.
    #[error("variable {variable:?}: {reason}")]
    InvalidValue {
        /// The variable's name.
        variable: String,
        /// What is wrong with the value.
        reason: String,
    },

    /// A parameter was set to a value that one of its factors cannot use.
    #[error("parameter {parameter:?} {reason}")]
    InvalidParameter {
        /// The parameter's name.
        parameter: String,
        /// What is wrong with the value.
        reason: String,
    },

    /// The settings or the schedule cannot be used.
    #[error("invalid settings: {0}")]
    InvalidSettings(String),

    /// The graph needs more than 2³² reals of message memory.
    #[error("the graph is too large: its messages need more than 32 GiB")]
    TooLarge,

    /// Exact inference needs more memory than it was allowed, or than the system would give.
    #[error("{}, or use loopy belief propagation, which is approximate", over_budget(*need, *budget))]
    OverBudget {
        /// The bytes needed, or `u64::MAX` if they are beyond counting.
        need: u64,
        /// The bytes allowed.
        budget: u64,
    },

    /// Loopy max-product settled on states that a factor rules out.
    #[error(
        "max-product found no state that the factor on {} allows; \
         exact inference will find one if there is one",
        quoted(variables)
    )]
    NoConsistentState {
        /// The first few variables of that factor.
        variables: Vec<String>,
    },

    /// No information reaches a variable.
    #[error("nothing constrains variable {variable:?}; give it a prior or observe it")]
    Unconstrained {
        /// The variable's name.
        variable: String,
    },

    /// The observations have probability zero under the model.
    #[error("{}", impossible(variable, observation.as_deref()))]
    ImpossibleEvidence {
        /// A variable at which the contradiction shows.
        variable: String,
        /// An observed variable that is involved, if any is.
        observation: Option<String>,
    },

    /// A marginal has overflowed, or has a negative variance.
    #[error("the marginal of {variable:?} is {defect}; check the scale of the numbers near it")]
    Breakdown {
        /// The variable's name.
        variable: String,
        /// What is wrong with its marginal.
        defect: crate::Defect,
    },

    /// The messages had not settled when the sweeps ran out.
    #[error(
        "no convergence by sweep {}: {variable:?} still moves{}; \
         allow more sweeps, or try more damping or another schedule",
        last.ending().sweeps,
        Some(last.ending().step).filter(|step| step.is_finite()).map_or(String::new(), |step| format!(" by {step:.1e} a sweep"))
    )]
    NotConverged {
        /// The variable that moved most in the last sweep.
        variable: String,
        /// The beliefs after the last sweep.
        last: Box<Posterior>,
    },

    /// A run was asked for results before it was solved, or after an input changed.
    #[error("the run has no results; solve it first")]
    NotSolved,

    /// One of the copies in a run on lanes failed.
    #[error("copy {copy}: {source}")]
    InCopy {
        /// The lane of the first copy that failed.
        copy: usize,
        /// Why it failed.
        source: Box<Error>,
    },

    /// A graph that is used as a factor failed.
    #[error("in the subgraph on {}: {source}", quoted(variables))]
    InSubgraph {
        /// The first few variables that the subgraph is attached to.
        variables: Vec<String>,
        /// Why it failed.
        source: Box<Error>,
    },
}

fn over_budget(need: u64, budget: u64) -> String {
    let size = |bytes: u64| match bytes.checked_ilog2().unwrap_or(0) / 10 {
        _ if bytes == u64::MAX => "more than 1 EiB".into(),
        0 => format!("{bytes} bytes"),
        power => {
            let prefix = ["K", "M", "G", "T", "P", "E"][power as usize - 1];
            // Rounded up, so that a budget of the size shown is enough.
            format!("{} {prefix}iB", (bytes as f64 / (1u64 << (10 * power)) as f64 * 10.0).ceil() / 10.0)
        }
    };
    if need > budget {
        format!(
            "exact inference needs {}, over its budget of {}; allow more memory",
            size(need),
            size(budget)
        )
    } else {
        format!("exact inference needs {}, which the system would not give; free some memory", size(need))
    }
}

fn quoted(names: &[String]) -> String {
    if names.is_empty() {
        return "no variables".into();
    }
    names.iter().map(|name| format!("{name:?}")).collect::<Vec<_>>().join(", ")
}

fn impossible(variable: &str, observation: Option<&str>) -> String {
    let effect = format!(": no value of {variable:?} is possible");
    match observation {
        Some(name) => {
            let effect = if name == variable { "" } else { &effect };
            format!(
                "the observation of {name:?} is impossible, given the model and the other evidence{effect}"
            )
        }
        None => format!("the model's factors contradict each other{effect}"),
    }
}
