//! Small copyable references to the parts of a graph.

use std::fmt;
use std::marker::PhantomData;

/// A variable's position among its graph's variables, whatever its family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableId(pub(crate) u32);

/// A factor's position among its graph's factors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FactorId(pub(crate) u32);

impl VariableId {
    /// How many variables were added before this one.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl FactorId {
    /// How many factors were added before this one.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A variable's position, and the stamp of the graph that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle {
    pub(crate) id: VariableId,
    pub(crate) stamp: u32,
}

/// A variable of family `F`. It is valid in the graph that made it, and in that graph's later clones.
pub struct Variable<F> {
    pub(crate) handle: Handle,
    family: PhantomData<fn() -> F>,
}

impl<F> Variable<F> {
    pub(crate) fn new(handle: Handle) -> Self {
        Self { handle, family: PhantomData }
    }

    /// The variable's position, without its family.
    #[inline(always)]
    pub fn id(self) -> VariableId {
        self.handle.id
    }
}

impl<F> Clone for Variable<F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F> Copy for Variable<F> {}

impl<F> PartialEq for Variable<F> {
    fn eq(&self, other: &Self) -> bool {
        self.handle == other.handle
    }
}

impl<F> Eq for Variable<F> {}

impl<F> std::hash::Hash for Variable<F> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.handle.hash(state);
    }
}

impl<F> fmt::Debug for Variable<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Variable({})", self.id().0)
    }
}

impl<F> From<Variable<F>> for VariableId {
    fn from(variable: Variable<F>) -> Self {
        variable.id()
    }
}

/// A known number that factors use, and that can change between runs and differ between copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub(crate) index: u32,
    pub(crate) stamp: u32,
}

/// A number in a factor: an `f64` or a [`Parameter`]. Both convert into it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// The same in every run.
    Fixed(f64),
    /// Set by each run.
    Parameter(Parameter),
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self::Fixed(value)
    }
}

impl From<Parameter> for Value {
    fn from(parameter: Parameter) -> Self {
        Self::Parameter(parameter)
    }
}
