//! The observer that turns a run into a trace.

mod labels;
mod moments;
mod narrator;
mod symbols;
mod values;

use std::collections::HashMap;

use factorgraph::{Ending, FactorGraph, FactorId, Observer, RunState, Sent};

pub(crate) use labels::factors;

use crate::text::progress;
use crate::trace::{FactorNode, Shape, Step, Sweep, Trace, Value};
use narrator::Narrator;

/// Once the steps hold this many plotted values, later sweeps are summarised.
const DETAIL_BUDGET: usize = 12_000;
const DETAILED_SWEEPS: usize = 30;
/// After this many summaries, each covers a quarter as many sweeps as have passed.
const SINGLE_SUMMARIES: usize = 40;

pub(crate) struct Recorder<'g> {
    graph: &'g FactorGraph,
    trace: Trace,
    exact: HashMap<usize, Shape>,
    maximises: bool,
    /// Each edge's factor and port, and each factor's first edge.
    edges: Vec<(FactorId, usize)>,
    first_edges: Vec<usize>,
    edges_at: Vec<Vec<usize>>,
    /// What the steps so far have shown: to each edge's variable, to its factor, and of each variable.
    messages: Vec<Value>,
    cavities: Vec<Value>,
    beliefs: Vec<Value>,
    /// The messages when the sweep began, which are what a flooding schedule multiplies.
    earlier_messages: Vec<Value>,
    /// Variables that the sweeps reach. The rest are on branches, and wait until the sweeps are over.
    swept: Vec<bool>,
    spent: usize,
    is_detailed: bool,
    has_missed_messages: bool,
    summaries: usize,
    /// The last sweep that the steps cover, and the beliefs after any later one.
    covered: usize,
    unreported: Option<Vec<Value>>,
    is_accelerated: bool,
}

impl<'g> Recorder<'g> {
    pub fn new(
        graph: &'g FactorGraph,
        factors: Vec<FactorNode>,
        exact: HashMap<usize, Shape>,
        maximises: bool,
    ) -> Self {
        let (mut edges, mut first_edges) = (Vec::new(), Vec::new());
        let mut edges_at = vec![Vec::new(); graph.variables().len()];
        for factor in graph.factors() {
            first_edges.push(edges.len());
            for (port, variable) in graph.scope(factor).iter().enumerate() {
                edges_at[variable.index()].push(edges.len());
                edges.push((factor, port));
            }
        }
        Self {
            graph,
            trace: Trace { factors, ..Trace::default() },
            exact,
            maximises,
            edges,
            first_edges,
            swept: vec![false; edges_at.len()],
            edges_at,
            messages: Vec::new(),
            cavities: Vec::new(),
            beliefs: Vec::new(),
            earlier_messages: Vec::new(),
            spent: 0,
            is_detailed: true,
            has_missed_messages: false,
            summaries: 0,
            covered: 0,
            unreported: None,
            is_accelerated: false,
        }
    }

    pub fn finish(mut self) -> Trace {
        self.summarise();
        self.trace
    }

    fn narrator(&self) -> Narrator<'_> {
        Narrator { graph: self.graph, trace: &self.trace, maximises: self.maximises }
    }

    fn current_messages(&self, state: &RunState) -> Vec<Value> {
        let message = |&(factor, port): &(FactorId, usize)| {
            let copy = state.message(factor, port).expect("an edge of the graph being run");
            values::of(&copy, &self.trace.variables[copy.variable().index()].states)
        };
        self.edges.iter().map(message).collect()
    }

    fn current_beliefs(&self, state: &RunState) -> Vec<Value> {
        let beliefs = self.graph.variables().filter_map(|variable| state.belief(variable));
        beliefs
            .zip(&self.trace.variables)
            .map(|(belief, variable)| values::of(&belief, &variable.states))
            .collect()
    }

    fn push(&mut self, mut step: Step, sweep: Option<usize>) {
        step.sweep = sweep;
        let size = |value: &Value| {
            if let Shape::Weights(weights) = &value.shape { weights.len().div_ceil(8) } else { 1 }
        };
        let messages = step.inputs.iter().chain(&step.message).map(|message| size(&message.value));
        self.spent +=
            messages.sum::<usize>() + step.beliefs.len() + if step.projection.is_some() { 20 } else { 0 };
        step.beliefs.iter().for_each(|(variable, belief)| self.beliefs[*variable] = belief.clone());
        self.trace.steps.push(step);
    }

    /// A step that moves many beliefs at once.
    fn push_beliefs(&mut self, title: String, gist: &'static str, beliefs: Vec<Value>, sweep: usize) {
        let changed =
            beliefs.into_iter().enumerate().filter(|(variable, belief)| *belief != self.beliefs[*variable]);
        self.push(Step { title, gist, beliefs: changed.collect(), ..Step::blank() }, Some(sweep));
    }

    fn summarise(&mut self) {
        let Some(beliefs) = self.unreported.take() else { return };
        let (first, last) = (self.covered + 1, self.trace.sweeps.len());
        let span = if first == last { format!("Sweep {last}") } else { format!("Sweeps {first} to {last}") };
        let title = format!("{span}: {}", progress(&self.trace.sweeps[last - 1]));
        self.push_beliefs(
            title,
            "The same messages are sent again. From here on, only the beliefs are recorded.",
            beliefs,
            last,
        );
        (self.covered, self.summaries) = (last, self.summaries + 1);
    }

    /// Shows a variable's message to a factor, when a factor is about to use one that has changed.
    fn show_cavity(&mut self, factor: FactorId, port: usize, cavity: Value, sweep: Option<usize>) {
        let edge = self.first_edges[factor.index()] + port;
        if self.cavities[edge] == cavity {
            return;
        }
        let variable = self.graph.scope(factor)[port].index();
        let narrator = self.narrator();
        let others = |messages: &[Value]| -> Vec<usize> {
            let others = self.edges_at[variable].iter().copied();
            others.filter(|&other| other != edge && !messages[other].shape.is_flat()).collect()
        };
        let multiply_out = |messages: &&Vec<Value>| {
            let factors = others(messages).into_iter().map(|other| &messages[other].shape);
            cavity.shape.is_product_of(factors.chain([&self.trace.variables[variable].initial.shape]))
        };
        let sources = [&self.messages, &self.earlier_messages].into_iter().find(multiply_out);
        let messages = sources.unwrap_or(&self.messages);
        let inputs = others(messages)
            .into_iter()
            .map(|other| narrator.message(other, self.edges[other], true, messages[other].clone()));
        let step = narrator.variable_step(
            narrator.message(edge, (factor, port), false, cavity.clone()),
            inputs,
            sources.is_some(),
        );
        self.cavities[edge] = cavity;
        self.push(step, sweep);
    }
}

impl Observer for Recorder<'_> {
    fn begin(&mut self, sweep: Option<usize>, state: &RunState) {
        if sweep.is_none() {
            self.trace.variables = values::variables(state, &self.exact);
            self.beliefs = self.trace.variables.iter().map(|variable| variable.initial.clone()).collect();
            self.messages = self.current_messages(state);
            (self.cavities, self.earlier_messages) = (self.messages.clone(), self.messages.clone());
            return;
        }
        let done = self.trace.sweeps.len();
        self.is_detailed = done == 0 || (self.spent < DETAIL_BUDGET && done < DETAILED_SWEEPS);
        if !self.is_detailed {
            return;
        }
        let messages = self.current_messages(state);
        if messages.iter().zip(&self.messages).any(|(now, shown)| now.text != shown.text) {
            let (title, gist) = match sweep {
                Some(1) => (
                    "Starting again",
                    "A cavity was improper, so the run starts again with no negative precisions.",
                ),
                _ if self.is_accelerated => {
                    ("Acceleration", "The messages jump ahead, to where their last few sweeps point.")
                }
                _ => ("Damping", "Each message is blended with its value from the sweep before."),
            };
            self.push_beliefs(title.into(), gist, self.current_beliefs(state), done + 1);
        }
        (self.earlier_messages, self.messages) = (messages.clone(), messages);
    }

    fn message(&mut self, sent: &Sent) {
        if std::mem::take(&mut self.has_missed_messages) {
            self.summarise();
            self.messages = self.current_messages(&sent.state);
        }
        // The engine counts from 1 again after a fresh start.
        let sweep = sent.sweep.map(|_| self.trace.sweeps.len() + 1);
        let (variable, first) = (sent.variable.index(), self.first_edges[sent.factor.index()]);
        self.swept[variable] |= sweep.is_some();
        let mut inputs = Vec::new();
        for (port, copy) in sent.cavities() {
            let cavity = values::of(&copy, &self.trace.variables[copy.variable().index()].states);
            self.show_cavity(sent.factor, port, cavity.clone(), sweep);
            inputs.push(self.narrator().message(first + port, (sent.factor, port), false, cavity));
        }
        let states = &self.trace.variables[variable].states;
        let message = values::of(&sent.message(), states);
        let belief = sent.state.belief(sent.variable).map(|belief| (variable, values::of(&belief, states)));
        self.messages[first + sent.port] = message.clone();
        let narrator = self.narrator();
        let step = narrator.factor_step(
            sent,
            narrator.message(first + sent.port, (sent.factor, sent.port), true, message),
            inputs,
        );
        self.push(Step { beliefs: belief.into_iter().collect(), ..step }, sweep);
    }

    fn sweep(&mut self, progress: &Ending, state: &RunState) {
        let beliefs = self.current_beliefs(state);
        let measured = self.exact.iter().filter(|(variable, _)| self.swept.get(**variable) == Some(&true));
        let error = measured
            .filter_map(|(&variable, exact)| beliefs[variable].shape.distance(exact))
            .reduce(f64::max);
        self.trace.sweeps.push(Sweep { step_size: progress.step, error });
        self.is_accelerated = progress.accelerated;
        let done = self.trace.sweeps.len();
        if self.is_detailed {
            self.covered = done;
        } else {
            (self.unreported, self.has_missed_messages) = (Some(beliefs), true);
            if self.summaries < SINGLE_SUMMARIES || 4 * done >= 5 * self.covered {
                self.summarise();
            }
        }
        // If this sweep is the last, the branches get their messages next.
        self.is_detailed = true;
    }

    fn wants_messages(&self) -> bool {
        self.is_detailed
    }
}
