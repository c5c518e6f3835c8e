//! The match graph as a factor in a history, with the drift that leads up to the match.
//!
//! ```text
//! skill before ─ drift ─ skill ─┐
//!                               ├ sum ─ the match graph's skill
//! offset before ── = ── offset ─┘
//! ```

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use factorgraph::factors::{Noise, Sum};
use factorgraph::{Real, Settings, Subgraph};
use foldhash::fast::RandomState;

use crate::Error;
use crate::matchup::{MatchGraph, Shape};

/// The subgraph of each shape, with offsets and without.
///
/// Its variables are each player's skill before and in the match, and then their offset likewise. Its
/// parameters are each player's drift, each player's weight, and each gap's bounds and reading.
pub(super) struct Turns {
    noise: f64,
    known: HashMap<(Shape, bool), Subgraph<Vec<Real>>, RandomState>,
}

impl Turns {
    pub fn new(noise: f64) -> Self {
        Self { noise, known: HashMap::default() }
    }

    pub fn get(&mut self, shape: Shape, has_offsets: bool) -> Result<&Subgraph<Vec<Real>>, Error> {
        Ok(match self.known.entry((shape, has_offsets)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let turn = turn(MatchGraph::new(&new.key().0, self.noise)?, has_offsets)?;
                new.insert(turn)
            }
        })
    }
}

fn turn(game: MatchGraph, has_offsets: bool) -> Result<Subgraph<Vec<Real>>, factorgraph::Error> {
    let MatchGraph { mut graph, skills: forms, weights, bounds, readings, .. } = game;
    let (mut boundary, mut parameters) = (Vec::new(), Vec::new());
    for form in forms {
        let (before, drift) = (graph.real("skill before"), graph.parameter("drift", 0.0));
        let skill = if has_offsets { graph.real("skill") } else { form };
        graph.add(Noise::with_variance(drift), (before, skill))?;
        boundary.extend([before, skill]);
        parameters.push(drift);
        if has_offsets {
            let (before, offset) = (graph.real("offset before"), graph.real("offset"));
            graph.add(Noise::with_variance(0.0), (before, offset))?;
            graph.forget(form)?;
            graph.add(Sum, ([skill, offset], form))?;
            boundary.extend([before, offset]);
        }
    }
    parameters.extend(weights);
    for (place, bounds) in bounds.into_iter().enumerate() {
        parameters.extend(bounds.iter().chain(readings.get(place).into_iter().flatten()));
    }
    Subgraph::new(&graph, boundary, &parameters, Settings::new())
}
