//! A graph's variables: names, domains and kinds.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::fmt::{Display, Write};

use super::family_store::{Domains, FamilyStore};
use super::handles::{Handle, Variable, VariableId};
use crate::Error;
use crate::families::{Defect, Family, Reals};

/// Variables of one family and width. Their messages are processed together.
#[derive(Clone)]
pub(crate) struct Kind {
    pub store: Box<dyn FamilyStore>,
    pub width: usize,
}

#[derive(Clone, Copy)]
struct Entry {
    stamp: u32,
    kind: u32,
    domain: u32,
    name_end: u32,
    /// Where the variable's reals start when every variable has one message, as in a posterior.
    offset: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Variables {
    entries: Vec<Entry>,
    /// All names end to end, so that a variable costs no allocation of its own.
    names: String,
    pub kinds: Vec<Kind>,
    kind_index: BTreeMap<(TypeId, usize), u32>,
    total_width: usize,
    /// The first invalid domain. Adding a variable cannot fail, so it is reported by the next step.
    flaw: Option<(VariableId, String)>,
}

impl Variables {
    pub fn push<F: Family>(&mut self, name: impl Display, family: F, stamp: u32) -> Variable<F> {
        let id = VariableId(self.entries.len() as u32);
        let width = family.width();
        if self.flaw.is_none() {
            let no_width = || (width == 0).then(|| "its family has no width".into());
            self.flaw = family.check().err().or_else(no_width).map(|reason| (id, reason));
        }
        // Only a faulty `Display` can fail here, and a cut name is no reason to stop.
        let _ = write!(self.names, "{name}");
        let kind = *self.kind_index.entry((TypeId::of::<F>(), width)).or_insert_with(|| {
            self.kinds.push(Kind { store: Box::new(Domains::<F>(Vec::new())), width });
            self.kinds.len() as u32 - 1
        });
        let store: &mut dyn Any = self.kinds[kind as usize].store.as_mut();
        let Domains(domains) = store.downcast_mut::<Domains<F>>().expect("kinds are keyed by their family");
        domains.push(family);
        let (domain, name_end) = (domains.len() as u32 - 1, self.names.len() as u32);
        self.entries.push(Entry { stamp, kind, domain, name_end, offset: self.total_width });
        self.total_width += width;
        Variable::new(Handle { id, stamp })
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = VariableId> + ExactSizeIterator + use<> {
        (0..self.entries.len() as u32).map(VariableId)
    }

    pub fn check_domains(&self) -> Result<(), Error> {
        match &self.flaw {
            None => Ok(()),
            Some((id, reason)) => {
                Err(Error::InvalidVariable { variable: self.name(*id).into(), reason: reason.clone() })
            }
        }
    }

    pub fn owns(&self, handle: Handle) -> bool {
        self.entries.get(handle.id.index()).is_some_and(|entry| entry.stamp == handle.stamp)
    }

    pub fn stamp(&self, id: VariableId) -> u32 {
        self.entries[id.index()].stamp
    }

    pub fn name(&self, id: VariableId) -> &str {
        let start = id.index().checked_sub(1).map_or(0, |before| self.entries[before].name_end);
        &self.names[start as usize..self.entries[id.index()].name_end as usize]
    }

    /// As many names as an error should list.
    pub fn first_names(&self, ids: &[VariableId]) -> Vec<String> {
        ids.iter().take(8).map(|&id| self.name(id).into()).collect()
    }

    #[inline]
    pub fn kind(&self, id: VariableId) -> usize {
        self.entries[id.index()].kind as usize
    }

    #[inline]
    pub fn width(&self, id: VariableId) -> usize {
        self.kinds[self.kind(id)].width
    }

    pub fn total_width(&self) -> usize {
        self.total_width
    }

    /// The variable's place among `total_width` reals.
    pub fn span(&self, id: VariableId) -> std::ops::Range<usize> {
        let offset = self.entries[id.index()].offset;
        offset..offset + self.width(id)
    }

    /// The variable's domain, if it exists and has family `F`.
    pub fn domain_of<F: Family>(&self, id: VariableId) -> Option<&F> {
        let entry = self.entries.get(id.index())?;
        let store: &dyn Any = self.kinds[entry.kind as usize].store.as_ref();
        Some(&store.downcast_ref::<Domains<F>>()?.0[entry.domain as usize])
    }

    /// The domain of the last variable of this family and width.
    pub fn latest_domain<F: Family>(&self, width: usize) -> Option<&F> {
        let kind = *self.kind_index.get(&(TypeId::of::<F>(), width))?;
        (self.kinds[kind as usize].store.as_ref() as &dyn Any).downcast_ref::<Domains<F>>()?.0.last()
    }

    /// Whether every variable has family `F`.
    pub fn are_all<F: Family>(&self) -> bool {
        self.kinds.iter().all(|kind| (kind.store.as_ref() as &dyn Any).is::<Domains<F>>())
    }

    pub fn domain<F: Family>(&self, variable: Variable<F>) -> Result<&F, Error> {
        let domain = self.domain_of(variable.id()).filter(|_| self.owns(variable.handle));
        domain.ok_or_else(|| foreign(variable.handle))
    }

    /// Why these reals are no marginal for the variable, if they are not.
    pub fn defect(&self, id: VariableId, reals: Reals<'_>) -> Option<Defect> {
        let entry = self.entries[id.index()];
        self.kinds[entry.kind as usize].store.defect(entry.domain as usize, reals)
    }

    pub fn display(&self, id: VariableId, reals: Reals<'_>) -> String {
        let entry = self.entries[id.index()];
        self.kinds[entry.kind as usize].store.display(entry.domain as usize, reals)
    }

    pub fn defect_error(&self, id: VariableId, defect: Defect) -> Error {
        let variable = self.name(id).into();
        match defect {
            Defect::Flat => Error::Unconstrained { variable },
            Defect::Zero => Error::ImpossibleEvidence { variable, observation: None },
            defect => Error::Breakdown { variable, defect },
        }
    }

    pub fn flat(&self, id: VariableId) -> Encoded {
        let mut reals = Encoded::from_elem(0.0, self.width(id));
        self.kinds[self.kind(id)].store.write_flat(Reals::new(&mut reals));
        reals
    }

    /// The distribution that these reals stand for.
    pub fn belief<F: Family>(&self, variable: Variable<F>, reals: Reals<'_>) -> Result<F::Belief, Error> {
        self.domain(variable)?
            .belief(F::read(reals))
            .map_err(|defect| self.defect_error(variable.id(), defect))
    }

    /// Has `write` encode a value for the variable, and names the variable if it refuses.
    pub fn encode<F: Family>(
        &self,
        variable: Variable<F>,
        write: impl FnOnce(&F, Reals<'_>) -> Result<(), String>,
    ) -> Result<Encoded, Error> {
        let domain = self.domain(variable)?;
        let mut reals = Encoded::from_elem(0.0, domain.width());
        write(domain, Reals::new(&mut reals))
            .map_err(|reason| Error::InvalidValue { variable: self.name(variable.id()).into(), reason })?;
        Ok(reals)
    }
}

/// One message outside a run.
pub(crate) type Encoded = smallvec::SmallVec<[f64; 16]>;

#[cold]
pub(crate) fn foreign(handle: Handle) -> Error {
    Error::ForeignHandle { handle: format!("variable #{}", handle.id.0) }
}
