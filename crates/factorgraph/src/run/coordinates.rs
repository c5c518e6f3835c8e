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

    /// Centres the coordinates on the present marginals, or on nothing if there are none yet.
    pub fn reframe(&mut self, plan: &Compiled, memory: Reals<'_>, has_marginals: bool) {
        let mut frames = &mut self.frames[..];
        for group in &plan.carried_marginals {
            let store = &plan.graph.variables.kinds[group.kind].store;
            for &slot in &group.slots {
                let slot = if has_marginals { slot } else { plan.layout.flats[group.kind] };
                let frame = frames.split_off_mut(..group.width).unwrap_or_default();
                store.frame(memory.window(slot as usize, group.width), Reals::new(frame));
            }
        }
    }

    pub fn read(&mut self, plan: &Compiled, memory: Reals<'_>, vector: &mut [f64]) {
        self.each_group(plan, memory, vector, |store, messages| store.read_coordinates(messages));
    }

    /// A family may refuse some coordinates, so `vector` is left as what the messages really became.
    pub fn write(&mut self, plan: &Compiled, memory: Reals<'_>, vector: &mut [f64]) {
        self.each_group(plan, memory, vector, |store, messages| store.write_coordinates(messages));
    }

    /// Moves all messages the same small way, and reads them.
    pub fn translate(&mut self, plan: &Compiled, memory: Reals<'_>, vector: &mut [f64]) {
        self.each_group(plan, memory, vector, |store, messages| {
            store.translate(messages);
            store.read_coordinates(messages);
        });
    }

    fn each_group(
        &mut self,
        plan: &Compiled,
        memory: Reals<'_>,
        vector: &mut [f64],
        visit: impl Fn(&dyn FamilyStore, Framed<'_>),
    ) {
        let (frames, vector, mut start) = (Reals::new(&mut self.frames), Reals::new(vector), 0);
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
