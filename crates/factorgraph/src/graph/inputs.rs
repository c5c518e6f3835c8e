//! What reaches a graph's variables from outside: observations, priors and soft evidence.

use super::handles::VariableId;

/// How a variable is connected to the outside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Hidden,
    /// It takes one more message, which each run can set to anything.
    Input,
    /// Its value is known, so it needs no messages and cuts every loop through it.
    Observed,
}

#[derive(Clone, Default)]
pub(crate) struct Inputs {
    /// Each variable's role and where its reals start, up to the last variable that has any.
    entries: Vec<(Role, u32)>,
    reals: Vec<f64>,
}

const NO_REALS: u32 = u32::MAX;

impl Inputs {
    #[inline]
    pub fn role(&self, id: VariableId) -> Role {
        self.entries.get(id.index()).map_or(Role::Hidden, |entry| entry.0)
    }

    /// The outside message of a variable that is not hidden.
    pub fn reals(&self, id: VariableId, width: usize) -> &[f64] {
        &self.reals[self.entries[id.index()].1 as usize..][..width]
    }

    pub fn set(&mut self, id: VariableId, role: Role, message: &[f64]) {
        if self.entries.len() <= id.index() {
            self.entries.resize(id.index() + 1, (Role::Hidden, NO_REALS));
        }
        let entry = &mut self.entries[id.index()];
        entry.0 = role;
        if entry.1 == NO_REALS {
            entry.1 = self.reals.len() as u32;
            self.reals.extend_from_slice(message);
        } else {
            self.reals[entry.1 as usize..][..message.len()].copy_from_slice(message);
        }
    }
}
