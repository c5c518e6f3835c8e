//! Typed variables, factors and observations.

mod check;
mod decomposition;
pub(crate) mod dispatch;
mod factor;
pub(crate) mod factor_store;
mod factors;
pub(crate) mod family_store;
mod handles;
mod inputs;
mod notation;
mod parameters;
mod ports;
mod probe;
mod scope;
mod topology;
pub(crate) mod variables;
mod widening;

use std::fmt::{self, Display};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, LazyLock};

use smallvec::SmallVec;

pub use check::Check;
pub use decomposition::Decomposition;
pub(crate) use decomposition::{Tables, not_finite};
pub(crate) use factor::Alarms;
pub use factor::{Context, Factor, Ports};
pub(crate) use handles::Handle;
pub use handles::{FactorId, Parameter, Value, Variable, VariableId};
pub(crate) use inputs::Role;
pub use notation::Notation;
pub use ports::{Port, PortList};
pub(crate) use ports::{PortSet, Wire};
pub(crate) use probe::Probe;
pub use scope::{Scope, Wiring};
pub use topology::Node;
pub(crate) use topology::{Incidence, Topology};

use crate::Error;
use crate::families::{Discrete, Family, Observation, Real, Vector};
use factor_store::Instances;
use factors::Factors;
use inputs::Inputs;
use variables::Variables;

/// A model: variables, the factors that relate them, and observations.
///
/// A factor takes only variables of the families in its [`Scope`]:
///
/// ```compile_fail,E0277
/// use factorgraph::{FactorGraph, factors::GreaterThan};
///
/// let mut graph = FactorGraph::new();
/// let coin = graph.discrete("coin", ["heads", "tails"]);
/// graph.add(GreaterThan::new(0.0), coin);
/// ```
///
/// Cloning is cheap: clones share their variables and factors until one of them adds more.
pub struct FactorGraph {
    /// Marks the handles that this graph makes.
    stamp: u32,
    pub(crate) variables: Arc<Variables>,
    pub(crate) factors: Arc<Factors>,
    pub(crate) inputs: Arc<Inputs>,
}

fn fresh_stamp() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl FactorGraph {
    /// An empty graph.
    pub fn new() -> Self {
        Self {
            stamp: fresh_stamp(),
            variables: Arc::default(),
            factors: Arc::default(),
            inputs: Arc::default(),
        }
    }

    /// Adds a variable of any family. The name is for errors and pictures, and need not be unique;
    /// `format_args!("x{t}")` makes one without allocating.
    pub fn variable<F: Family>(&mut self, name: impl Display, family: F) -> Variable<F> {
        Arc::make_mut(&mut self.variables).push(name, family, self.stamp)
    }

    /// Adds a real variable.
    pub fn real(&mut self, name: impl Display) -> Variable<Real> {
        self.variable(name, Real)
    }

    /// Adds a real vector with this many components.
    pub fn vector(&mut self, name: impl Display, dimension: usize) -> Variable<Vector> {
        self.variable(name, Vector::with_dimension(dimension))
    }

    /// Adds a variable with named states, such as `["rain", "sun"]` or `0..6`.
    pub fn discrete(
        &mut self,
        name: impl Display,
        states: impl IntoIterator<Item = impl ToString>,
    ) -> Variable<Discrete> {
        let states: Vec<String> = states.into_iter().map(|state| state.to_string()).collect();
        // The steps of a chain or the cells of a grid all have the same states, and can share them.
        let alike =
            self.variables.latest_domain::<Discrete>(states.len()).filter(|alike| alike.states() == states);
        self.variable(name, alike.cloned().unwrap_or_else(|| Discrete::with_names(states)))
    }

    /// Adds a discrete variable with the states `false` and `true`, in that order.
    pub fn boolean(&mut self, name: impl Display) -> Variable<Discrete> {
        static BOOLEAN: LazyLock<Discrete> = LazyLock::new(|| Discrete::with_states([false, true]));
        self.variable(name, BOOLEAN.clone())
    }

    /// Adds a number that factors can use in place of a fixed one, and that [a run can
    /// change](crate::Run::set).
    pub fn parameter(&mut self, name: impl Display, value: f64) -> Parameter {
        Arc::make_mut(&mut self.factors).parameters.push(name.to_string(), value, self.stamp)
    }

    /// Adds a factor on some variables. After an error the graph has no part of the factor.
    pub fn add<F: Factor>(&mut self, factor: F, variables: impl Wiring<F::Scope>) -> Result<FactorId, Error> {
        // Working out the default name takes longer than adding the factor, so only errors do it.
        let name = || factor.name().to_owned();
        let scope = self.resolve(&name, variables)?;
        let factors = Arc::make_mut(&mut self.factors);
        factor.check(&mut Check {
            factor: &name,
            scope: &scope,
            variables: &self.variables,
            parameters: &mut factors.parameters,
            scratch: &mut factors.scratch,
        })?;
        let insert = |Instances(instances): &mut Instances<F>| {
            instances.push(factor);
            instances.len() - 1
        };
        Ok(factors.push(&scope, 0, |_| Instances(Vec::new()), insert))
    }

    /// The variables for a new factor, once they are known to be distinct and this graph's own.
    pub(crate) fn resolve<S>(
        &self,
        factor: &dyn Fn() -> String,
        wiring: impl Wiring<S>,
    ) -> Result<SmallVec<[VariableId; 8]>, Error> {
        let (mut scope, mut foreign) = (SmallVec::new(), None);
        wiring.each_handle(&mut |handle| {
            if !self.variables.owns(handle) {
                foreign = foreign.or(Some((scope.len(), handle.id.0)));
            }
            scope.push(handle.id);
        });
        self.check_scope(factor, &scope, foreign)?;
        Ok(scope)
    }

    fn check_scope(
        &self,
        factor: &dyn Fn() -> String,
        scope: &[VariableId],
        foreign: Option<(usize, u32)>,
    ) -> Result<(), Error> {
        self.variables.check_domains()?;
        if let Some((port, index)) = foreign {
            return Err(Error::ForeignHandle {
                handle: format!("variable #{index}, on port {port} of {},", factor()),
            });
        }
        if scope.is_sorted_by(|a, b| a < b) {
            return Ok(());
        }
        let mut sorted = SmallVec::<[VariableId; 8]>::from_slice(scope);
        sorted.sort_unstable();
        match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            None => Ok(()),
            Some(pair) => Err(Error::InvalidFactor {
                factor: factor(),
                variables: self.variables.first_names(&pair[..1]),
                reason: "the variable is on two of its ports".into(),
            }),
        }
    }

    /// Fixes a variable at a value, in place of any earlier observation or input.
    pub fn observe<F: Family>(
        &mut self,
        variable: Variable<F>,
        value: impl Observation<F>,
    ) -> Result<(), Error> {
        let point = self.variables.encode(variable, |family, out| value.write_point(family, out))?;
        Arc::make_mut(&mut self.inputs).set(variable.id(), Role::Observed, &point);
        Ok(())
    }

    /// Removes a variable's observation or input.
    pub fn forget<F: Family>(&mut self, variable: Variable<F>) -> Result<(), Error> {
        self.variables.domain(variable)?;
        Arc::make_mut(&mut self.inputs).set(variable.id(), Role::Hidden, &self.variables.flat(variable.id()));
        Ok(())
    }

    /// Makes a variable an input: a run can observe it, give it a prior or soft evidence, or leave it
    /// alone, all on the same plan.
    pub fn input<F: Family>(&mut self, variable: Variable<F>) -> Result<(), Error> {
        self.variables.domain(variable)?;
        self.open(variable.id());
        Ok(())
    }

    /// Multiplies a distribution into a variable, as a prior or as soft evidence, in place of any earlier
    /// observation or input. The variable becomes an [input](Self::input).
    pub fn set_input<F: Family>(&mut self, variable: Variable<F>, belief: &F::Belief) -> Result<(), Error> {
        let message = self.variables.encode(variable, |family, out| family.write_belief(belief, out))?;
        Arc::make_mut(&mut self.inputs).set(variable.id(), Role::Input, &message);
        Ok(())
    }

    pub(crate) fn open(&mut self, id: VariableId) {
        Arc::make_mut(&mut self.inputs).set(id, Role::Input, &self.variables.flat(id));
    }

    /// All variables, in the order they were added.
    pub fn variables(&self) -> impl DoubleEndedIterator<Item = VariableId> + ExactSizeIterator + use<> {
        self.variables.ids()
    }

    /// All factors, in the order they were added.
    pub fn factors(&self) -> impl DoubleEndedIterator<Item = FactorId> + ExactSizeIterator + use<> {
        self.factors.ids()
    }

    /// A variable's name; empty if there is no such variable.
    pub fn name(&self, variable: impl Into<VariableId>) -> &str {
        let id = variable.into();
        if id.index() < self.variables.len() { self.variables.name(id) } else { "" }
    }

    /// The typed handle and the domain of a variable, if it has family `F`.
    pub fn typed<F: Family>(&self, id: VariableId) -> Option<(Variable<F>, &F)> {
        let domain = self.variables.domain_of(id)?;
        Some((Variable::new(Handle { id, stamp: self.variables.stamp(id) }), domain))
    }

    /// Whether a variable is observed.
    pub fn is_observed(&self, variable: impl Into<VariableId>) -> bool {
        self.inputs.role(variable.into()) == Role::Observed
    }

    /// A factor's variables, in the order of its ports; empty if there is no such factor.
    pub fn scope(&self, factor: FactorId) -> &[VariableId] {
        if factor.index() < self.factors.len() { self.factors.scope(factor) } else { &[] }
    }

    /// A factor's [name](Factor::name); empty if there is no such factor.
    pub fn factor_name(&self, factor: FactorId) -> &str {
        if factor.index() < self.factors.len() { self.factors.name(factor) } else { "" }
    }

    /// A factor itself, if it has type `F`.
    pub fn factor<F: Factor>(&self, factor: FactorId) -> Option<&F> {
        self.factors.get(factor)
    }
}

impl Default for FactorGraph {
    fn default() -> Self {
        Self::new()
    }
}

impl Clone for FactorGraph {
    fn clone(&self) -> Self {
        // A new stamp keeps apart the variables that the two graphs add from here on.
        let (variables, factors) = (self.variables.clone(), self.factors.clone());
        Self { stamp: fresh_stamp(), variables, factors, inputs: self.inputs.clone() }
    }
}

impl fmt::Debug for FactorGraph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FactorGraph({} variables, {} factors)", self.variables.len(), self.factors.len())
    }
}
