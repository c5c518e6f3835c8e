//! From a network to the engine.

use factorgraph::factors::Table;
use factorgraph::ndarray::{Array1, ArrayD};
use factorgraph::{Discrete, FactorGraph, Variable};

use crate::network::Network;

impl Network {
    /// The network as a factor graph, and a handle for each of its [variables](Self::variables).
    ///
    /// Factor `i` is table `i`. After them, each variable that is in no table gets a factor of ones.
    ///
    /// ```
    /// use factorgraph_formats::{Format, Network};
    ///
    /// let network = Network::parse("MARKOV 2  2 2  1  2 0 1  4 3 1 1 3", Format::Uai)?;
    /// let (mut graph, variables) = network.to_graph();
    /// graph.observe(variables[0], "1")?;
    /// assert_eq!(graph.infer()?.marginal(variables[1])?.probabilities(), [0.25, 0.75]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn to_graph(&self) -> (FactorGraph, Vec<Variable<Discrete>>) {
        const CHECKED: &str = "a network's tables are checked when it is made";
        let mut graph = FactorGraph::new();
        let mut handles = Vec::with_capacity(self.variables.len());
        // Neighbours often have the same states, and can share them.
        for alike in self.variables.chunk_by(|a, b| a.states == b.states) {
            let domain = Discrete::with_states(alike[0].states.iter());
            handles.extend(alike.iter().map(|variable| graph.variable(&variable.name, domain.clone())));
        }
        let mut in_no_table = vec![true; handles.len()];
        for table in &self.tables {
            table.scope.iter().for_each(|&variable| in_no_table[variable] = false);
            let entries = ArrayD::from_shape_vec(self.shape(table), table.values.clone()).expect(CHECKED);
            let scope: Vec<_> = table.scope.iter().map(|&variable| handles[variable]).collect();
            graph.add(Table::new(entries), scope).expect(CHECKED);
        }
        for variable in (0..handles.len()).filter(|&variable| in_no_table[variable]) {
            let ones = Array1::ones(self.variables[variable].states.len());
            graph.add(Table::new(ones), [handles[variable]]).expect(CHECKED);
        }
        (graph, handles)
    }
}
