//! The messages that one sweep leaves to the next, as one vector that can be averaged and measured.

use crate::families::Reals;
use crate::graph::family_store::{FamilyStore, Framed};
use crate::plan::{Compiled, Group};

pub(crate) struct Coordinates {
    /// Each message's [frame](crate::Family::frame). Vectors from different frames must not be mixed.
    frames: Vec<f64>,
}

impl Coordinates {
    pub fn new(plan: &Compiled) -> Self {
        Self { frames: vec![0.0; plan.carried.iter().map(Group::reals).sum()] }
    }

    pub fn len(&self) -> usize {
        self.frames.len()
    }

    /// Centres the coordinates on the present marginals, or on nothing if there are none yet. Returns the
    /// largest [rounding](crate::Family::rounding) among them.
    pub fn reframe(&mut self, plan: &Compiled, memory: Reals<'_>, has_marginals: bool) -> f64 {
        let (mut frames, mut rounding) = (&mut self.frames[..], 0.0);
        for group in &plan.carried_marginals {
            let store = &plan.graph.variables.kinds[group.kind].store;
            for &slot in &group.slots {
                let slot = if has_marginals { slot } else { plan.layout.flats[group.kind] };
                let frame = frames.split_off_mut(..group.width).unwrap_or_default();
                rounding =
                    store.frame(memory.window(slot as usize, group.width), Reals::new(frame)).max(rounding);
            }
        }
        rounding
    }

    pub fn read(&mut self, plan: &Compiled, memory: Reals<'_>, vector: &mut [f64]) {
        self.each_group(plan, memory, Some(vector), |store, messages| store.read_coordinates(messages));
    }

    /// A family may refuse some coordinates, so `vector` is left as what the messages really became.
    pub fn write(&mut self, plan: &Compiled, memory: Reals<'_>, vector: &mut [f64]) {
        self.each_group(plan, memory, Some(vector), |store, messages| store.write_coordinates(messages));
    }

    /// Moves all messages the same way, and their frames with them, so that no coordinate changes.
    /// `moved` gets the coordinates that they would have had in the old frames.
    pub fn translate(
        &mut self,
        plan: &Compiled,
        memory: Reals<'_>,
        distance: f64,
        moved: Option<&mut [f64]>,
    ) {
        self.each_group(plan, memory, None, |store, messages| store.translate(messages, false, distance));
        if let Some(moved) = moved {
            self.read(plan, memory, moved);
        }
        self.each_group(plan, memory, None, |store, messages| store.translate(messages, true, distance));
    }

    fn each_group(
        &mut self,
        plan: &Compiled,
        memory: Reals<'_>,
        vector: Option<&mut [f64]>,
        visit: impl Fn(&dyn FamilyStore, Framed<'_>),
    ) {
        let (frames, mut start) = (Reals::new(&mut self.frames), 0);
        let vector = vector.map_or(frames, Reals::new);
        for group in &plan.carried {
            let [frames, coordinates] = [frames, vector].map(|all| all.window(start, group.reals()));
            let messages = Framed { memory, width: group.width, slots: &group.slots, frames, coordinates };
            visit(plan.graph.variables.kinds[group.kind].store.as_ref(), messages);
            start += group.reals();
        }
    }
}

pub(crate) fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}
