//! A discrete graph as the plain tables that exact inference works on.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use super::{FactorGraph, FactorId, Probe, Role, Value, VariableId};
use crate::Error;
use crate::exact::{Entries, Model};
use crate::families::Discrete;

/// The tables of a whole graph. Its variables keep their numbers, and hidden ones follow.
pub(crate) struct Tables<'a> {
    pub model: Model<'a>,
    /// The log of what the tables have been divided by.
    pub log_scale: f64,
    /// False if a table came from an approximate run of a subgraph.
    pub is_exact: bool,
    /// The bytes of the tables that had to be written out.
    pub bytes: u64,
    budget: u64,
    maximising: bool,
    /// The tables that [`Decomposition::add_diagonal`] has written out, by size and weights.
    diagonals: HashMap<(usize, [u64; 2]), Arc<[f64]>>,
}

/// Where a factor [writes itself](crate::Factor::decompose) as a product of small tables.
///
/// Variables go by number: first the factor's ports, then each [hidden](Self::hidden) variable. The
/// factor is the product of the tables, summed over the hidden variables.
pub struct Decomposition<'t, 'a> {
    tables: &'t mut Tables<'a>,
    /// The model's number for each of the factor's variables.
    variables: &'t mut Vec<u32>,
    arity: usize,
    parameters: &'t [f64],
    outcome: Outcome,
}

enum Outcome {
    Nothing,
    Written,
    Invalid(String),
    Failed(Error),
}

impl<'a> Tables<'a> {
    /// Writes out at most `budget` bytes, and fails if that is not enough.
    pub fn of(graph: &'a FactorGraph, maximising: bool, budget: u64) -> Result<Self, Error> {
        let mut model = Model::with_capacity(graph.factors.len(), graph.factors.edge_variables.len());
        model.sizes = graph.variables().map(|id| graph.variables.width(id)).collect();
        let mut tables = Self {
            model,
            log_scale: 0.0,
            is_exact: true,
            bytes: 0,
            budget,
            maximising,
            diagonals: HashMap::new(),
        };
        let parameters: Vec<f64> = graph.factors.parameters.values().collect();
        tables.add_factors(graph, &parameters, &|id| id.0)?;
        if tables.bytes > budget { Err(Error::OverBudget { need: tables.bytes, budget }) } else { Ok(tables) }
    }

    fn add_factors(
        &mut self,
        graph: &'a FactorGraph,
        parameters: &[f64],
        number: &dyn Fn(VariableId) -> u32,
    ) -> Result<(), Error> {
        let (mut variables, mut probe) = (Vec::new(), None);
        for factor in graph.factors() {
            variables.clear();
            variables.extend(graph.factors.scope(factor).iter().map(|&id| number(id)));
            let (arity, outcome) = (variables.len(), Outcome::Nothing);
            let mut parts =
                Decomposition { tables: self, variables: &mut variables, arity, parameters, outcome };
            graph.factors.decompose(factor, &mut parts);
            match parts.outcome {
                Outcome::Written => {}
                Outcome::Invalid(reason) => return Err(invalid(graph, factor, reason)),
                Outcome::Failed(error) => return Err(error),
                Outcome::Nothing if self.afford(variables[..arity].iter().copied()).is_none() => {}
                Outcome::Nothing => {
                    let probe = probe.get_or_insert_with(|| Probe::new(graph, parameters));
                    let (table, log_scale) =
                        probe.tabulate(factor).ok_or_else(|| not_finite(graph, factor))?;
                    self.model.push(variables[..arity].iter().copied(), Entries::Shared(table.into()));
                    self.log_scale += log_scale;
                }
            }
        }
        Ok(())
    }

    /// Counts a table against the budget, and returns its length if it still fits.
    fn afford(&mut self, scope: impl Iterator<Item = u32>) -> Option<usize> {
        let len =
            scope.fold(1, |len: usize, variable| len.saturating_mul(self.model.sizes[variable as usize]));
        self.bytes = self.bytes.saturating_add((len as u64).saturating_mul(size_of::<f64>() as u64));
        (self.bytes <= self.budget && self.bytes < isize::MAX as u64).then_some(len)
    }
}

fn invalid(graph: &FactorGraph, factor: FactorId, reason: String) -> Error {
    let variables = graph.variables.first_names(graph.scope(factor));
    Error::InvalidFactor { factor: graph.factor_name(factor).into(), variables, reason }
}

pub(crate) fn not_finite(graph: &FactorGraph, factor: FactorId) -> Error {
    invalid(graph, factor, "its evidence is infinite or NaN in some state".into())
}

impl<'a> Decomposition<'_, 'a> {
    /// The number of the factor's ports.
    pub fn arity(&self) -> usize {
        self.arity
    }

    /// The number of states of a variable. Panics if there is no such variable.
    pub fn states(&self, variable: usize) -> usize {
        self.tables.model.sizes[self.variables[variable] as usize]
    }

    /// A fixed number, or the graph's value of a parameter.
    pub fn value(&self, value: Value) -> f64 {
        match value {
            Value::Fixed(value) => value,
            Value::Parameter(parameter) => self.parameters[parameter.index as usize],
        }
    }

    /// Whether the most probable state is sought. Hidden variables are then maximised over too, which
    /// is right only if the ports determine them; a factor whose ports do not must add no table.
    pub fn is_maximising(&self) -> bool {
        self.tables.maximising
    }

    /// Adds a variable of the factor's own, and returns its number.
    pub fn hidden(&mut self, states: usize) -> usize {
        if states == 0 {
            self.outcome = Outcome::Invalid("a hidden variable needs at least one state".into());
        }
        self.variables.push(self.tables.model.sizes.len() as u32);
        self.tables.model.sizes.push(states);
        self.variables.len() - 1
    }

    /// Adds a table of weights, in which the last variable of `scope` varies fastest.
    pub fn table(&mut self, scope: &[usize], weights: impl Into<Cow<'a, [f64]>>) {
        let weights = weights.into();
        let size = |&variable: &usize| (variable < self.variables.len()).then(|| self.states(variable));
        let len = scope.iter().try_fold(1, |len: usize, variable| len.checked_mul(size(variable)?));
        if len != Some(weights.len()) {
            let reason = format!("a table of {} weights does not fit the variables {scope:?}", weights.len());
            self.outcome = Outcome::Invalid(reason);
        } else if let Some(weight) = weights.iter().find(|weight| !(0.0..f64::INFINITY).contains(*weight)) {
            self.outcome =
                Outcome::Invalid(format!("a weight must be finite and not negative, not {weight}"));
        } else {
            self.add(scope.iter().copied(), weights.into());
        }
    }

    /// Adds a table that is known to be valid.
    pub(crate) fn add(&mut self, scope: impl Iterator<Item = usize>, weights: Entries<'a>) {
        self.tables.model.push(scope.map(|variable| self.variables[variable]), weights);
        self.mark_written();
    }

    /// Adds a square table on two ports with one weight on its diagonal and one off it, if the budget allows.
    pub(crate) fn add_diagonal(&mut self, on: f64, off: f64) {
        let states = self.states(0);
        let key = (states, [on, off].map(f64::to_bits));
        let table = self.tables.diagonals.get(&key).cloned().or_else(|| {
            let len = self.tables.afford(self.variables[..2].iter().copied())?;
            let table = (0..len).map(|entry| if entry % (states + 1) == 0 { on } else { off }).collect();
            Some(self.tables.diagonals.entry(key).or_insert(table).clone())
        });
        if let Some(table) = table {
            self.add(0..2, Entries::Shared(table));
        }
        self.mark_written();
    }

    /// Adds all the factors of a graph whose `boundary` variables are the ports. A graph with other
    /// kinds of variable is left to be tabulated by its own runs, which are exact if `runs_exactly`.
    pub(crate) fn add_graph(
        &mut self,
        graph: &'a FactorGraph,
        boundary: &[VariableId],
        parameters: &[f64],
        runs_exactly: bool,
    ) {
        if !graph.variables.are_all::<Discrete>() || self.is_maximising() {
            self.tables.is_exact &= runs_exactly;
            return;
        }
        let mut locals = vec![None; graph.variables.len()];
        boundary.iter().enumerate().for_each(|(port, id)| locals[id.index()] = Some(port));
        let mut numbers = Vec::with_capacity(locals.len());
        for (id, port) in graph.variables().zip(locals) {
            let states = graph.variables.width(id);
            let local = port.unwrap_or_else(|| self.hidden(states));
            if port.is_none() && graph.inputs.role(id) != Role::Hidden {
                self.add([local].into_iter(), Entries::Borrowed(graph.inputs.reals(id, states)));
            }
            numbers.push(self.variables[local]);
        }
        let added = self.tables.add_factors(graph, parameters, &|id| numbers[id.index()]);
        self.outcome = added.map_or_else(Outcome::Failed, |()| Outcome::Written);
    }

    fn mark_written(&mut self) {
        if let Outcome::Nothing = self.outcome {
            self.outcome = Outcome::Written;
        }
    }
}
