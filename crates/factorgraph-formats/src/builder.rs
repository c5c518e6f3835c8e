//! The checks that every network passes, whichever format it came in.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet, HashSetExt};
use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graph::DiGraph;

use crate::error::{Error, Fault, cite};
use crate::limits;
use crate::network::{Network, Table, Variable, row_states};

/// What the rows of a conditional table hold.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rows<'r> {
    /// Probabilities, which may miss 1 by rounding. The slice has each row's offset, if known.
    Probabilities(&'r [usize]),
    /// Counts or any other weights, likewise.
    Counts(&'r [usize]),
}

#[derive(Default)]
pub(crate) struct Builder {
    pub name: Option<String>,
    variables: Vec<Variable>,
    declared_at: Vec<usize>,
    index: HashMap<String, usize>,
    tables: Vec<(usize, Table)>,
}

impl Builder {
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    pub fn declare(&mut self, at: usize, variable: Variable) -> Result<usize, Fault> {
        let Variable { name, states } = &variable;
        let refuse = |cause: &str| Err(Fault::new(at, format!("variable {} {cause}", cite(name))));
        if states.is_empty() {
            return refuse("has no states");
        }
        if states.iter().chain([name]).any(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
            return refuse("has a name or state that is not valid UTF-8; save the file as UTF-8");
        }
        if let Some(state) = repeated(states) {
            return refuse(&format!("has the state {} twice", cite(state)));
        }
        if self.index.insert(name.clone(), self.variables.len()).is_some() {
            return refuse("is declared twice");
        }
        Ok(self.declare_unchecked(at, variable))
    }

    /// For generated names, which are valid and never looked up.
    pub fn declare_unchecked(&mut self, at: usize, variable: Variable) -> usize {
        self.variables.push(variable);
        self.declared_at.push(at);
        self.variables.len() - 1
    }

    pub fn find(&self, at: usize, name: &str) -> Result<usize, Fault> {
        let found = self.index.get(name).copied();
        found.ok_or_else(|| Fault::new(at, format!("{} is not a declared variable", cite(name))))
    }

    /// The number of joint states of a scope, which is checked on the way.
    pub fn entries(&self, at: usize, scope: &[usize]) -> Result<usize, Fault> {
        if scope.len() > limits::SCOPE {
            let cause = format!("a table has {} variables; the limit is {}", scope.len(), limits::SCOPE);
            return Err(Fault::new(at, cause));
        }
        scope.iter().enumerate().try_fold(1_usize, |entries, (position, index)| {
            let variable = self.variables.get(*index);
            let variable = variable.ok_or_else(|| Fault::new(at, format!("there is no variable {index}")))?;
            if scope[..position].contains(index) {
                return Err(Fault::new(at, format!("{} appears twice in one table", cite(&variable.name))));
            }
            let entries = entries.checked_mul(variable.states.len());
            entries.ok_or_else(|| Fault::new(at, "a table has more entries than a computer can count"))
        })
    }

    pub fn check_length(&self, at: usize, scope: &[usize], found: usize) -> Result<(), Fault> {
        let needed = self.entries(at, scope)?;
        if found == needed {
            return Ok(());
        }
        let name = scope.last().map_or("no variables".to_owned(), |&child| cite(&self.variables[child].name));
        Err(Fault::new(at, format!("the table of {name} has {found} values where {needed} are needed")))
    }

    /// Names a row in a message: `"dysp" given ("yes", "no")`.
    pub fn describe_row(&self, parents: &[usize], child: usize, row: usize) -> String {
        let name = cite(&self.variables[child].name);
        let states: Vec<_> = row_states(&self.variables, parents, row).into_iter().map(cite).collect();
        if states.is_empty() { name } else { format!("{name} given ({})", states.join(", ")) }
    }

    pub fn add_potential(&mut self, at: usize, table: Table) -> Result<(), Fault> {
        self.check_length(at, &table.scope, table.values.len())?;
        self.tables.push((at, table));
        Ok(())
    }

    pub fn add_conditional(&mut self, at: usize, mut table: Table, rows: Rows) -> Result<(), Fault> {
        self.check_length(at, &table.scope, table.values.len())?;
        let Some((&child, parents)) = table.scope.split_last() else {
            return Err(Fault::new(at, "a conditional table has no variables"));
        };
        let width = self.variables[child].states.len();
        let (offsets, slack) = match rows {
            // Two decimals lose up to 0.005 per entry.
            Rows::Probabilities(offsets) => (offsets, (0.005 * width as f64).min(0.05) + 1e-12),
            Rows::Counts(offsets) => (offsets, f64::MAX),
        };
        for (row, values) in table.values.chunks_exact_mut(width).enumerate() {
            let sum: f64 = values.iter().sum();
            let miss = (sum - 1.0).abs();
            if sum == 0.0 || miss > slack {
                let (name, sum) = (self.describe_row(parents, child, row), sum as f32);
                let cause = format!("the probabilities of {name} sum to {sum}, not 1");
                return Err(Fault::new(offsets.get(row).copied().unwrap_or(at), cause));
            }
            // A scaled row is left alone, so that a written file reads back bit for bit.
            if miss > width as f64 * f64::EPSILON {
                values.iter_mut().for_each(|value| *value /= sum);
            }
        }
        self.tables.push((at, table));
        Ok(())
    }

    pub fn finish(mut self, directed: bool) -> Result<Network, Fault> {
        if self.variables.is_empty() {
            return Err(Fault::new(0, "the network has no variables"));
        }
        if directed {
            self.order_by_child()?;
            self.check_acyclic()?;
        }
        Ok(Network {
            name: self.name.filter(|name| !name.is_empty()).unwrap_or_else(|| Network::UNNAMED.to_owned()),
            variables: self.variables,
            tables: self.tables.into_iter().map(|(_, table)| table).collect(),
            directed,
        })
    }

    fn order_by_child(&mut self) -> Result<(), Fault> {
        let child = |table: &Table| table.scope[table.scope.len() - 1];
        self.tables.sort_by_key(|(_, table)| child(table));
        let name = |variable: usize| cite(&self.variables[variable].name);
        if let Some([_, (at, table)]) =
            self.tables.windows(2).find(|pair| child(&pair[0].1) == child(&pair[1].1))
        {
            return Err(Fault::new(*at, format!("{} has a second table", name(child(table)))));
        }
        let has_table = |index: usize| self.tables.get(index).is_some_and(|(_, table)| child(table) == index);
        match (0..self.variables.len()).find(|&index| !has_table(index)) {
            Some(index) => Err(Fault::new(self.declared_at[index], format!("{} has no table", name(index)))),
            None => Ok(()),
        }
    }

    fn check_acyclic(&self) -> Result<(), Fault> {
        let parents = |child: usize| {
            let scope = &self.tables[child].1.scope;
            scope[..scope.len() - 1].iter().copied()
        };
        let arcs = (0..self.tables.len()).flat_map(|child| parents(child).map(move |parent| (parent, child)));
        if arcs.clone().all(|(parent, child)| parent < child) {
            return Ok(());
        }
        let graph = DiGraph::<(), (), usize>::from_edges(arcs);
        if toposort(&graph, None).is_ok() {
            return Ok(());
        }
        let tangle =
            kosaraju_scc(&graph).into_iter().find(|component| component.len() > 1).unwrap_or_default();
        let first = tangle.iter().map(|node| node.index()).min().unwrap_or(0);
        let mut names: Vec<_> =
            tangle.iter().take(8).map(|node| cite(&self.variables[node.index()].name)).collect();
        if tangle.len() > names.len() {
            names.push(format!("and {} more", tangle.len() - names.len()));
        }
        Err(Fault::new(self.tables[first].0, format!("a directed cycle runs through {}", names.join(", "))))
    }
}

/// Up to this many states, a search is quicker than hashing.
const FEW_STATES: usize = 8;

fn repeated(states: &[String]) -> Option<&String> {
    if states.len() <= FEW_STATES {
        return (1..states.len())
            .find(|&index| states[..index].contains(&states[index]))
            .map(|index| &states[index]);
    }
    let mut seen = HashSet::with_capacity(states.len());
    states.iter().find(|&state| !seen.insert(state))
}

/// Finds states by name in constant time, however many a variable has.
#[derive(Default)]
pub(crate) struct StateIndex<'t>(HashMap<(usize, Cow<'t, str>), usize>);

impl<'t> StateIndex<'t> {
    pub fn insert(&mut self, variable: usize, states: Vec<Cow<'t, str>>) {
        if states.len() > FEW_STATES {
            self.0.extend(states.into_iter().enumerate().map(|(index, state)| ((variable, state), index)));
        }
    }

    pub fn get(&self, variable: usize, states: &[String], state: Cow<'t, str>) -> Option<usize> {
        if states.len() <= FEW_STATES {
            return states.iter().position(|known| *known == state);
        }
        self.0.get(&(variable, state)).copied()
    }
}

impl Network {
    /// A Bayesian network: one conditional table per variable, in any order, with the child last in its scope.
    ///
    /// # Errors
    /// As for a file: repeated names, a table of the wrong size, rows far from summing to 1, a directed cycle.
    pub fn directed(name: &str, variables: Vec<Variable>, tables: Vec<Table>) -> Result<Self, Error> {
        assemble(name, variables, tables, true).map_err(|fault| Error::new(fault.cause))
    }

    /// A Markov random field: any non-negative tables.
    ///
    /// # Errors
    /// Repeated names, a table of the wrong size, or a value that is negative or not finite.
    pub fn undirected(name: &str, variables: Vec<Variable>, tables: Vec<Table>) -> Result<Self, Error> {
        assemble(name, variables, tables, false).map_err(|fault| Error::new(fault.cause))
    }
}

fn assemble(
    name: &str,
    variables: Vec<Variable>,
    tables: Vec<Table>,
    directed: bool,
) -> Result<Network, Fault> {
    let mut builder = Builder { name: Some(name.to_owned()), ..Builder::default() };
    for variable in variables {
        builder.declare(0, variable)?;
    }
    for (index, table) in tables.into_iter().enumerate() {
        if let Some(value) = table.values.iter().find(|value| !(0.0..f64::INFINITY).contains(*value)) {
            return Err(Fault::new(
                0,
                format!("table {index} holds {value}; values must be finite and not negative"),
            ));
        }
        if directed {
            builder.add_conditional(0, table, Rows::Probabilities(&[]))?;
        } else {
            builder.add_potential(0, table)?;
        }
    }
    builder.finish(directed)
}
