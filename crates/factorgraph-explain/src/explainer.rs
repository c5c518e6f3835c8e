//! Choosing what to record, and running the engine.

use std::collections::HashMap;

use factorgraph::{
    Discrete, Ending, FactorGraph, FactorId, Gaussian, Real, Run, Settings, Variable, VariableId,
};

use crate::error::Error;
use crate::explanation::Explanation;
use crate::notation::{number, plain, rounded};
use crate::record::{self, Recorder};
use crate::trace::{Shape, Trace};

const MOST_NODES: usize = 1_500;
const MOST_EDGES: usize = 3_000;
const MOST_STATES: usize = 30_000;
/// The exact answer is a backdrop, not worth more than about a second.
const EXACT_BYTES: u64 = 256 << 20;
const EXACT_ENTRIES: f64 = 3e8;

/// Records message passing on a graph with the default settings.
///
/// # Errors
/// As for [`Explainer::record`].
pub fn explain(graph: &FactorGraph) -> Result<Explanation, Error> {
    Explainer::new(graph).record()
}

/// Choices about a recording.
///
/// ```
/// use factorgraph::factors::{GreaterThan, Prior};
/// use factorgraph::{FactorGraph, Settings};
/// use factorgraph_explain::Explainer;
///
/// let mut graph = FactorGraph::new();
/// let lead = graph.real("lead");
/// graph.add(Prior::from_mean_variance(0.0, 1.0), lead)?;
/// let win = graph.add(GreaterThan::new(0.0), lead)?;
///
/// let explainer = Explainer::new(&graph).title("A win").label(win, "won");
/// let explanation = explainer.settings(Settings::new().tolerance(1e-4)).record()?;
/// assert!(explanation.to_string().contains("lead: N(0.7979, 0.3634)"));
/// # Ok::<(), factorgraph_explain::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Explainer<'g> {
    graph: &'g FactorGraph,
    settings: Settings,
    maximises: bool,
    focus: Vec<VariableId>,
    title: String,
    labels: HashMap<FactorId, String>,
    exact: HashMap<usize, Gaussian>,
}

impl<'g> Explainer<'g> {
    /// The defaults.
    pub fn new(graph: &'g FactorGraph) -> Self {
        let title = "Message passing".into();
        Self {
            graph,
            settings: Settings::new(),
            maximises: false,
            focus: Vec::new(),
            title,
            labels: HashMap::new(),
            exact: HashMap::new(),
        }
    }

    /// The schedule, damping and tolerance of the run.
    pub fn settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// Takes maxima in place of sums, on a discrete graph. A belief then weighs each state by the best joint
    /// state that has it, and the recording has no log evidence.
    pub fn max_product(self) -> Self {
        Self { maximises: true, ..self }
    }

    /// Lists the beliefs of these variables alone, in the text and under the page's graph.
    pub fn focus(mut self, variables: impl IntoIterator<Item = impl Into<VariableId>>) -> Self {
        self.focus.extend(variables.into_iter().map(Into::into));
        self
    }

    /// The heading of the text and the page.
    pub fn title(self, title: &str) -> Self {
        Self { title: plain(title), ..self }
    }

    /// What to call a factor. By default a conditional table is `P(b|a)`, another table is `f3`, and any
    /// other factor has its [name](factorgraph::Factor::name).
    pub fn label(mut self, factor: FactorId, label: &str) -> Self {
        self.labels.insert(factor, plain(label));
        self
    }

    /// A real variable's true mean and variance, to draw behind its belief and to measure the error by.
    /// The exact answer of a discrete graph or of a Gaussian tree is found without this.
    pub fn exact(mut self, variable: Variable<Real>, moments: Gaussian) -> Self {
        self.exact.insert(variable.id().index(), moments);
        self
    }

    /// Passes messages on the graph as it is drawn, which on a graph with loops is approximate.
    ///
    /// Every message is kept for the first sweeps, and after a few thousand only the beliefs between sweeps.
    ///
    /// # Errors
    /// The graph is too large to draw, or the run fails for a reason other than not converging.
    pub fn record(&self) -> Result<Explanation, Error> {
        let graph = self.graph;
        check_size(graph)?;
        let (maximises, settings) = (self.maximises, self.settings.clone());
        let mut run: Run =
            Run::new(&if maximises { graph.compile_max_product(settings) } else { graph.compile(settings) }?);
        let mut exact = if maximises { None } else { exact_marginals(graph)? }.unwrap_or_default();
        exact.extend(self.exact.iter().map(|(&variable, &moments)| (variable, Shape::Gaussian(moments))));

        let mut recorder = Recorder::new(graph, record::factors(graph, &self.labels), exact, maximises);
        let posterior = match run.solve_observed(&mut recorder) {
            Err(factorgraph::Error::NotConverged { last, .. }) => *last,
            solved => solved.and_then(|()| run.posterior())?,
        };
        let mut trace = recorder.finish();
        trace.title = self.title.clone();
        trace.verdict = verdict(&trace, posterior.ending());
        trace.listed = graph
            .variables()
            .filter(|id| self.focus.is_empty() || self.focus.contains(id))
            .map(VariableId::index)
            .collect();
        if maximises {
            trace.verdict += " Each belief weighs a state by the best joint state that has it.";
        } else if posterior.ending().converged {
            trace.verdict +=
                &format!(" Log evidence {}.", rounded((posterior.log_evidence() * 1e9).round() / 1e9, 6));
        }
        if posterior.ending().exact {
            let answers: Vec<_> = trace.beliefs_after(usize::MAX).into_iter().cloned().collect();
            trace
                .variables
                .iter_mut()
                .zip(answers)
                .for_each(|(variable, answer)| _ = variable.exact.get_or_insert(answer));
        }
        Ok(Explanation { trace, posterior })
    }
}

fn check_size(graph: &FactorGraph) -> Result<(), Error> {
    let edges = || graph.factors().flat_map(|factor| graph.scope(factor).iter().copied());
    let states = |variable| graph.typed::<Discrete>(variable).map_or(0, |(_, domain)| domain.states().len());
    let over_edges: usize = edges().map(states).sum();
    let sizes = [
        ("variables and factors", graph.variables().len() + graph.factors().len(), MOST_NODES),
        ("edges", edges().count(), MOST_EDGES),
        ("states over all edges", over_edges.max(graph.variables().map(states).sum()), MOST_STATES),
    ];
    match sizes.into_iter().find(|(_, found, limit)| found > limit) {
        Some((what, found, limit)) => Err(Error::TooLarge { what, found, limit }),
        None => Ok(()),
    }
}

/// By the junction tree, if the graph is discrete and that is cheap.
fn exact_marginals(graph: &FactorGraph) -> Result<Option<HashMap<usize, Shape>>, Error> {
    let discrete = graph.variables().map(|id| graph.typed::<Discrete>(id).map(|(variable, _)| variable));
    let Some(variables) = discrete.collect::<Option<Vec<_>>>() else { return Ok(None) };
    let mut exact = graph.exact()?.memory_budget(EXACT_BYTES);
    if exact.cost()?.entries > EXACT_ENTRIES {
        return Ok(None);
    }
    let posterior = match exact.infer() {
        Ok(posterior) if posterior.ending().exact => posterior,
        Ok(_) | Err(factorgraph::Error::OverBudget { .. }) => return Ok(None),
        Err(error) => return Err(error.into()),
    };
    let marginal = |variable: Variable<Discrete>| {
        Ok((variable.id().index(), Shape::Weights(posterior.marginal(variable)?.probabilities().to_vec())))
    };
    variables.into_iter().map(marginal).collect::<Result<_, Error>>().map(Some)
}

fn verdict(trace: &Trace, ending: Ending) -> String {
    let sweeps = ending.sweeps;
    let outcome = if !ending.converged {
        format!(
            "Not converged: after {sweeps} sweeps the beliefs still move by {}, so they are no answer.",
            rounded(ending.step, 2)
        )
    } else if ending.exact {
        return "Exact: no loop is left open, so each message is sent once.".into();
    } else if sweeps == 0 {
        "Approximate: moments are matched, and one pass settles them.".into()
    } else {
        format!("Approximate: the messages settled in {sweeps} sweeps.")
    };
    let beliefs = trace.variables.iter().zip(trace.beliefs_after(usize::MAX));
    let errors = beliefs.filter_map(|(variable, belief)| {
        Some((belief.shape.distance(&variable.exact.as_ref()?.shape)?, &variable.name))
    });
    match errors.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((error, name)) => {
            format!("{outcome} The largest error is {}, in variable {name}.", number(error))
        }
        None => outcome,
    }
}
