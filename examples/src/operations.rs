//! Counting multiplications and additions, as someone with a pencil would do them. Rescaling is left out.

use anyhow::{Context, Result};
use factorgraph::{Discrete, FactorGraph, FactorId, Run, Sent, Settings, VariableId};

/// What the marginals of a discrete tree cost.
pub struct Operations {
    /// The first variable to hear from all its factors.
    pub root: VariableId,
    /// How many messages the factors have sent by then.
    pub inward_messages: usize,
    /// The root's marginal, by messages.
    pub inward: f64,
    /// All marginals, by messages.
    pub both_passes: f64,
    /// The root's marginal, by brute force.
    pub brute_force_one: f64,
    /// All marginals, by brute force.
    pub brute_force_all: f64,
}

impl Operations {
    /// Runs the engine, and prices each message that it sends.
    pub fn count(graph: &FactorGraph) -> Result<Self> {
        let mut messages = Vec::new();
        let mut run: Run = Run::new(&graph.compile(Settings::new())?);
        run.solve_observed(&mut |sent: &Sent| messages.push((sent.factor, sent.variable)))?;

        let mut heard = vec![0; graph.variables().len()];
        let completes = |&(_, variable): &(FactorId, VariableId)| {
            heard[variable.index()] += 1;
            heard[variable.index()] == degree(graph, variable)
        };
        let last_inward = messages.iter().position(completes).context("every variable is observed")?;
        let root = messages[last_inward].1;

        let hidden = || graph.variables().filter(|&variable| !graph.is_observed(variable));
        let price = |&(factor, variable): &(FactorId, VariableId)| message(graph, factor, variable);
        let belief = |variable| product(graph, variable, degree(graph, variable));
        let joint_states: f64 = hidden().map(|variable| states(graph, variable)).product();
        let joint = joint_states * (graph.factors().len() - 1) as f64;
        let summing = |variable| joint_states - states(graph, variable);
        Ok(Self {
            root,
            inward_messages: last_inward + 1,
            inward: messages[..=last_inward].iter().map(price).sum::<f64>() + belief(root),
            both_passes: messages.iter().map(price).chain(hidden().map(belief)).sum(),
            brute_force_one: joint + summing(root),
            brute_force_all: joint + hidden().map(summing).sum::<f64>(),
        })
    }
}

/// A factor's message: the messages into the factor, each entry times those, and the sums.
fn message(graph: &FactorGraph, factor: FactorId, receiver: VariableId) -> f64 {
    let senders =
        || graph.scope(factor).iter().filter(|&&other| other != receiver && !graph.is_observed(other));
    let inputs: f64 = senders().map(|&sender| product(graph, sender, degree(graph, sender) - 1)).sum();
    let entries = states(graph, receiver) * senders().map(|&sender| states(graph, sender)).product::<f64>();
    inputs + entries * senders().count() as f64 + (entries - states(graph, receiver))
}

fn product(graph: &FactorGraph, variable: VariableId, messages: usize) -> f64 {
    states(graph, variable) * messages.saturating_sub(1) as f64
}

fn states(graph: &FactorGraph, variable: VariableId) -> f64 {
    graph.typed::<Discrete>(variable).map_or(1.0, |(_, domain)| domain.states().len() as f64)
}

fn degree(graph: &FactorGraph, variable: VariableId) -> usize {
    graph.factors().filter(|&factor| graph.scope(factor).contains(&variable)).count()
}
