//! The question that `infer`, `info` and `explain` share: a network, what was observed, and what is asked.

use std::path::{Path, PathBuf};

use clap::Args;
use factorgraph::{Discrete, Exact, FactorGraph, Variable};
use factorgraph_formats::Network;
use factorgraph_terminal::Failure;

use crate::evidence::EvidenceArgs;
use crate::names::Names;

#[derive(Args)]
pub struct ModelArgs {
    /// A network in BIF, XMLBIF, NET or UAI, gzipped or not; - is standard input
    pub model: PathBuf,

    #[command(flatten)]
    evidence: EvidenceArgs,
}

pub struct Model {
    pub network: Network,
    /// With the observations in it.
    pub graph: FactorGraph,
    pub handles: Vec<Variable<Discrete>>,
    /// The variables asked about, by index; `None` is all.
    query: Option<Vec<usize>>,
}

impl ModelArgs {
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        [self.model.as_path()].into_iter().chain(self.evidence.evidence.as_deref())
    }

    pub fn load(&self, query: &[String]) -> Result<Model, Failure> {
        if self.files().filter(|&file| file == "-").count() > 1 {
            return Err(Failure::usage("the model and the evidence cannot both come from standard input"));
        }
        let network = Network::read(&self.model)?;
        let names = Names::new(&network);
        let evidence = self.evidence.read(&network, &names)?;
        let asked = query.iter().map(|name| names.variable(name));
        let mut asked: Vec<_> = asked.collect::<Result<_, _>>().map_err(Failure::input)?;
        let mut is_asked = vec![false; network.variables().len()];
        asked.retain(|&variable| !std::mem::replace(&mut is_asked[variable], true));

        let (mut graph, handles) = network.to_graph();
        for (variable, state) in evidence {
            graph.observe(handles[variable], state)?;
        }
        Ok(Model { network, graph, handles, query: (!asked.is_empty()).then_some(asked) })
    }
}

impl Model {
    /// The variables to report, by index.
    pub fn asked(&self) -> Vec<usize> {
        self.query.clone().unwrap_or_else(|| (0..self.handles.len()).collect())
    }

    /// Exact inference on no more than was asked.
    pub fn exact(&self) -> Result<Exact<'_>, factorgraph::Error> {
        match &self.query {
            Some(query) => self.graph.exact()?.query(query.iter().map(|&variable| self.handles[variable])),
            None => self.graph.exact(),
        }
    }
}
