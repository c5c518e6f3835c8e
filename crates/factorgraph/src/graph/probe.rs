//! Calls one factor's rules on cavities of the caller's choosing, outside any run.

use super::factor_store::{Call, FactorKernel, Workspaces};
use super::{Alarms, Context, FactorGraph, FactorId, PortSet, Wire};
use crate::families::Reals;

pub(crate) struct Probe<'g> {
    graph: &'g FactorGraph,
    factor: FactorId,
    parameters: usize,
    /// The parameters, then each port's cavity and message.
    memory: Vec<f64>,
    wires: Vec<Wire>,
    scratch: Vec<f64>,
    workspaces: Workspaces,
}

impl<'g> Probe<'g> {
    pub fn new(graph: &'g FactorGraph, parameters: &[f64]) -> Self {
        Self {
            graph,
            factor: FactorId(0),
            parameters: parameters.len(),
            memory: parameters.to_vec(),
            wires: Vec::new(),
            scratch: vec![0.0; graph.factors.scratch],
            workspaces: Workspaces::new(&graph.factors.stores),
        }
    }

    /// Turns to a factor. Its cavities start as zeros.
    pub fn attach(&mut self, factor: FactorId) {
        self.factor = factor;
        self.memory.truncate(self.parameters);
        self.wires.clear();
        for &variable in self.graph.factors.scope(factor) {
            let (cavity, width) = (self.memory.len() as u32, self.graph.variables.width(variable) as u32);
            self.wires.push(Wire { cavity, message: cavity + width, width });
            self.memory.resize((cavity + 2 * width) as usize, 0.0);
        }
    }

    pub fn cavity(&mut self, port: usize) -> &mut [f64] {
        &mut self.memory[self.wires[port].cavity as usize..][..self.wires[port].width as usize]
    }

    /// Makes a port's cavity certain of one state.
    pub fn clamp(&mut self, port: usize, state: usize) {
        let cavity = self.cavity(port);
        cavity.fill(0.0);
        cavity[state] = 1.0;
    }

    /// With every port clamped, this is the log of the factor's value.
    pub fn log_evidence(&mut self) -> f64 {
        self.call(PortSet::NONE, |kernel, calls, context, workspaces| {
            kernel.log_evidence(calls, context, workspaces)
        })
    }

    /// The max-product message on one port.
    pub fn best_message(&mut self, port: usize) -> &[f64] {
        self.call(PortSet::only(port), |kernel, calls, context, workspaces| {
            kernel.send(calls, &Context { maximising: true, ..*context }, workspaces);
        });
        &self.memory[self.wires[port].message as usize..][..self.wires[port].width as usize]
    }

    /// The factor's table, divided by its largest entry, and the log of that entry. `None` if the
    /// factor is infinite or NaN anywhere.
    pub fn tabulate(&mut self, factor: FactorId) -> Option<(Vec<f64>, f64)> {
        self.attach(factor);
        let sizes: Vec<usize> = self.wires.iter().map(|wire| wire.width as usize).collect();
        let mut states = vec![0; sizes.len()];
        (0..sizes.len()).for_each(|port| self.clamp(port, 0));
        let logs = (0..sizes.iter().product()).map(|_| {
            let log = self.log_evidence();
            for port in (0..sizes.len()).rev() {
                states[port] = (states[port] + 1) % sizes[port];
                self.clamp(port, states[port]);
                if states[port] > 0 {
                    break;
                }
            }
            (log < f64::INFINITY).then_some(log)
        });
        let mut table: Vec<f64> = logs.collect::<Option<_>>()?;
        let largest = table.iter().copied().fold(f64::MIN, f64::max);
        table.iter_mut().for_each(|entry| *entry = crate::numerics::Number::exp(*entry - largest));
        Some((table, largest))
    }

    fn call<R>(
        &mut self,
        wanted: PortSet,
        rule: impl FnOnce(&dyn FactorKernel<f64>, &[Call], &Context<'_, f64>, &mut Workspaces) -> R,
    ) -> R {
        let (factors, alarms) = (&self.graph.factors, &Alarms::new(false));
        let (memory, scratch) = (Reals::new(&mut self.memory), Reals::new(&mut self.scratch));
        let context = Context {
            memory,
            wires: &self.wires,
            scratch,
            alarms,
            parameters: self.parameters,
            maximising: false,
        };
        let call = Call { first_edge: 0, ..factors.call(self.factor, wanted) };
        rule(factors.stores[factors.store_of(self.factor)].as_ref(), &[call], &context, &mut self.workspaces)
    }
}
