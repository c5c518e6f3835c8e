//! Orders of messages. A schedule sees which factor touches which variable, and no numbers.

mod blocks;
mod peel;
mod tour;

use crate::Error;
use crate::graph::{FactorId, PortSet, Topology};
use peel::Peeled;

/// The order in which factors send their messages.
///
/// Under every schedule, an exact factor with only one unobserved variable sends once, before the rest.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Schedule {
    /// Two passes on a tree. Otherwise the branches send inward once, the rest is swept until it settles,
    /// and the branches get their messages back. A sweep follows the order in which factors were added,
    /// forward and then back, so add the factors of a time series in time order.
    #[default]
    Automatic,
    /// Each factor in the order added sends to all its variables, using the newest messages.
    Sequential,
    /// All factors send at once, using the messages of the sweep before.
    Flooding,
    /// The factor whose inputs have changed most sends next. A sweep is as many turns as there are
    /// factors. It is never accelerated.
    Residual,
    /// These steps make one sweep. Together they must send a message along every edge.
    Custom(Vec<Step>),
}

/// One factor's turn to send. A factor that is not [exact](crate::Factor::EXACT) always sends on all
/// its ports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub(crate) factor: FactorId,
    pub(crate) ports: PortSet,
}

impl Step {
    /// The factor sends on all its ports.
    pub fn all(factor: FactorId) -> Self {
        Self { factor, ports: PortSet::ALL }
    }

    /// The factor sends on one port: a position in its scope, from 0.
    pub fn only(factor: FactorId, port: usize) -> Self {
        Self { factor, ports: PortSet::only(port) }
    }

    /// The factor sends on all ports but one.
    pub fn all_but(factor: FactorId, port: usize) -> Self {
        Self { factor, ports: PortSet::ALL.without(port) }
    }

    /// The same step without the ports that do not exist or are observed; `None` if that leaves none.
    #[inline]
    pub(crate) fn effective(self, topology: &Topology) -> Option<Self> {
        let asked = if topology.is_exact(self.factor) { self.ports } else { PortSet::ALL };
        let open = topology.open_ports(self.factor).map(|(port, _)| port);
        let ports = open.filter(|&port| asked.contains(port)).fold(PortSet::NONE, PortSet::with);
        (ports != PortSet::NONE).then_some(Self { factor: self.factor, ports })
    }
}

/// A schedule laid out on one graph: `first` once, `sweep` until it settles, and `last` once.
#[derive(Default)]
pub(crate) struct Order {
    pub first: Vec<Step>,
    pub sweep: Vec<Step>,
    pub last: Vec<Step>,
    /// Whether the sweep is known to cover no loop.
    pub is_tour: bool,
}

impl Schedule {
    pub(crate) fn order(&self, topology: &Topology) -> Result<Order, Error> {
        let graph = topology.graph;
        let mut order = match self {
            Self::Automatic => automatic(topology),
            Self::Custom(steps) => {
                if let Some(step) = steps.iter().find(|step| step.factor.index() >= graph.factors().len()) {
                    return Err(Error::ForeignHandle { handle: format!("factor #{}", step.factor.index()) });
                }
                after_constants(topology, steps.iter().copied())
            }
            _ => after_constants(topology, graph.factors().map(Step::all)),
        };
        for steps in [&mut order.first, &mut order.sweep, &mut order.last] {
            steps.retain_mut(|step| step.effective(topology).map(|effective| *step = effective).is_some());
        }
        if matches!(self, Self::Custom(_)) {
            check_coverage(topology, &order)?;
        }
        let has_subgraphs = graph.factors.stores.iter().any(|store| store.is_simultaneous());
        if has_subgraphs && !matches!(self, Self::Flooding | Self::Residual) {
            sort_by_level(topology, &mut order.sweep);
        }
        Ok(order)
    }
}

fn automatic(topology: &Topology) -> Order {
    let (peeled, mut order) = Peeled::new(topology);
    if peeled.core_factors().next().is_some() {
        order.is_tour = peeled.core_is_forest();
        order.sweep = if order.is_tour { tour::sweep(&peeled) } else { blocks::sweep(&peeled) };
    }
    order
}

/// Moves each step as early as the steps on its variables allow, which changes no result. That is the order
/// in which subgraphs will be batched, so memory can be laid out to match.
fn sort_by_level(topology: &Topology, steps: &mut [Step]) {
    let mut free_from = vec![0_u32; topology.graph.variables().len()];
    let mut level = |step: Step| {
        let variables = || topology.open_ports(step.factor).map(|(_, variable)| variable.index());
        let level = variables().map(|variable| free_from[variable]).max().unwrap_or(0);
        variables().for_each(|variable| free_from[variable] = level + 1);
        level
    };
    let mut levelled: Vec<_> = steps.iter().map(|&step| (level(step), step)).collect();
    levelled.sort_by_key(|&(level, _)| level);
    steps.iter_mut().zip(levelled).for_each(|(slot, (_, step))| *slot = step);
}

fn after_constants(topology: &Topology, steps: impl Iterator<Item = Step>) -> Order {
    let is_constant = |factor| topology.is_exact(factor) && topology.open_ports(factor).nth(1).is_none();
    Order {
        first: topology.graph.factors().filter(|&factor| is_constant(factor)).map(Step::all).collect(),
        sweep: steps.filter(|step| !is_constant(step.factor)).collect(),
        ..Order::default()
    }
}

/// A marginal that lacks a message would be wrong without any sign of it.
fn check_coverage(topology: &Topology, order: &Order) -> Result<(), Error> {
    let graph = topology.graph;
    let mut sent = vec![PortSet::NONE; graph.factors().len()];
    for step in order.first.iter().chain(&order.sweep) {
        sent[step.factor.index()] = sent[step.factor.index()].union(step.ports);
    }
    for factor in graph.factors() {
        if let Some((_, variable)) =
            topology.open_ports(factor).find(|&(port, _)| !sent[factor.index()].contains(port))
        {
            return Err(Error::InvalidSettings(format!(
                "the schedule never sends from {} (factor #{}) to {:?}",
                graph.factor_name(factor),
                factor.index(),
                graph.name(variable)
            )));
        }
    }
    Ok(())
}
