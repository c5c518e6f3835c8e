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

    /// No information reaches a variable.
    #[error("nothing constrains variable {variable:?}; give it a prior or observe it")]
    Unconstrained {
        /// The variable's name.
        variable: String,
    },

    /// The observations have probability zero under the model.
    #[error("{}: no value of {variable:?} is possible", impossible(observation.as_deref()))]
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
        "no convergence after {} sweeps: {variable:?} still moves by {:.1e} a sweep; \
         allow more sweeps, or try more damping or another schedule",
        last.ending().sweeps,
        last.ending().step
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

fn quoted(names: &[String]) -> String {
    if names.is_empty() {
        return "no variables".into();
    }
    names.iter().map(|name| format!("{name:?}")).collect::<Vec<_>>().join(", ")
}

fn impossible(observation: Option<&str>) -> String {
    match observation {
        Some(name) => {
            format!("the observation of {name:?} is impossible, given the model and the other evidence")
        }
        None => "the model's factors contradict each other".into(),
    }
}
