use std::sync::Arc;

/// A discrete variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Unique in its network. UAI variables are named by their index, from "0".
    pub name: String,
    /// The names of its states: at least one, all different.
    pub states: Arc<[String]>,
}

impl Variable {
    /// A variable with the given states.
    pub fn new(name: impl Into<String>, states: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { name: name.into(), states: states.into_iter().map(Into::into).collect() }
    }
}

/// A non-negative function of some variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// Indices into [`Network::variables`]. In a directed network: the parents, then the child.
    pub scope: Vec<usize>,
    /// One value per joint state, with the last variable of the scope varying fastest.
    pub values: Vec<f64>,
}

/// Named variables and the tables whose product is their joint distribution.
///
/// A directed network has no directed cycle, and its table `i` is the distribution of variable `i`
/// given its parents, with rows that sum to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    pub(crate) name: String,
    pub(crate) variables: Vec<Variable>,
    pub(crate) tables: Vec<Table>,
    pub(crate) directed: bool,
}

impl Network {
    /// What a network is called when its file does not say.
    pub(crate) const UNNAMED: &str = "unknown";

    /// The name in the file, or "unknown".
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The variables, in the file's order.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// The tables.
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    /// Whether this is a Bayesian network rather than a Markov random field.
    pub fn is_directed(&self) -> bool {
        self.directed
    }

    /// The number of states of each variable in a table's scope.
    pub fn shape(&self, table: &Table) -> Vec<usize> {
        table.scope.iter().map(|&variable| self.variables[variable].states.len()).collect()
    }

    /// Each variable of a directed network, with its parents and its conditional table.
    pub(crate) fn conditionals(&self) -> impl Iterator<Item = (&Variable, &[usize], &[f64])> {
        let pairs = self.variables.iter().zip(&self.tables);
        pairs.map(|(child, table)| (child, &table.scope[..table.scope.len() - 1], &table.values[..]))
    }
}

/// The parents' states in one row of a conditional table.
pub(crate) fn row_states<'v>(variables: &'v [Variable], parents: &[usize], mut row: usize) -> Vec<&'v str> {
    let mut labels = vec![""; parents.len()];
    for (label, &parent) in labels.iter_mut().zip(parents).rev() {
        let states = &variables[parent].states;
        *label = &states[row % states.len()];
        row /= states.len();
    }
    labels
}
