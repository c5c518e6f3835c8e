//! Inputs and marginals of several variables at once, for inner loops.

use std::marker::PhantomData;
use std::sync::Arc;

use super::{Run, Width};
use crate::Error;
use crate::families::{Family, Reals};
use crate::graph::{Role, Variable};
use crate::plan::Plan;

/// Some [queried](crate::Settings::query) [inputs](crate::FactorGraph::input) of a plan, looked up once.
///
/// ```
/// use factorgraph::{FactorGraph, Family, Gaussian, Real, Run, Settings, factors::Noise};
///
/// let mut graph = FactorGraph::new();
/// let pair = ["x", "y"].map(|name| graph.real(name));
/// graph.add(Noise::with_variance(2.0), (pair[0], pair[1]))?;
/// pair.iter().try_for_each(|&variable| graph.input(variable))?;
/// let plan = graph.compile(Settings::new())?;
/// let (mut run, pair): (Run, _) = (Run::new(&plan), plan.select(&pair)?);
///
/// for (input, mean) in run.inputs(&pair)?.zip([0.0, 4.0]) {
///     Real::write(Gaussian::from_mean_variance(mean, 1.0), input);
/// }
/// run.solve()?;
/// assert!(run.marginals(&pair)?.map(Gaussian::mean).eq([1.0, 3.0]));
/// # Ok::<(), factorgraph::Error>(())
/// ```
pub struct Selection<F> {
    plan: Plan,
    places: Vec<Place>,
    family: PhantomData<fn() -> F>,
}

struct Place {
    input: u32,
    marginal: u32,
    width: u32,
}

impl Plan {
    /// Looks up some variables, each of which must be a queried input.
    pub fn select<F: Family>(&self, variables: &[Variable<F>]) -> Result<Selection<F>, Error> {
        let place = |&variable: &Variable<F>| {
            let slots = self.0.slots(variable.handle)?;
            if slots.role != Role::Input || !slots.queried {
                let reason = "it is not a queried input of the plan".into();
                return Err(Error::InvalidValue { variable: self.graph().name(variable).into(), reason });
            }
            Ok(Place { input: slots.input, marginal: slots.marginal, width: slots.width })
        };
        let places = variables.iter().map(place).collect::<Result<_, _>>()?;
        Ok(Selection { plan: self.clone(), places, family: PhantomData })
    }
}

impl<N: Width> Run<N> {
    /// The selected inputs, to be [written](Family::write). The solve finds any fault in them.
    #[inline(always)]
    pub fn inputs<'a, F: Family>(
        &'a mut self,
        selection: &'a Selection<F>,
    ) -> Result<impl Iterator<Item = Reals<'a, N>>, Error> {
        self.was_run = false;
        self.windows(selection, |place| place.input)
    }

    /// The selected marginals, in the run's own number type.
    #[inline(always)]
    pub fn marginals<'a, F: Family>(
        &'a mut self,
        selection: &'a Selection<F>,
    ) -> Result<impl Iterator<Item = F::Message<'a, N>>, Error> {
        self.require_results()?;
        Ok(self.windows(selection, |place| place.marginal)?.map(F::read))
    }

    #[inline(always)]
    fn windows<'a, F: Family>(
        &'a mut self,
        selection: &'a Selection<F>,
        slot: impl Fn(&Place) -> u32,
    ) -> Result<impl Iterator<Item = Reals<'a, N>>, Error> {
        if !Arc::ptr_eq(&self.plan.0, &selection.plan.0) {
            return Err(of_another_plan());
        }
        let memory = Reals::new(&mut self.memory.reals);
        Ok(selection.places.iter().map(
            #[inline(always)]
            move |place| memory.window(slot(place) as usize, F::WIDTH.unwrap_or(place.width as usize)),
        ))
    }
}

#[cold]
fn of_another_plan() -> Error {
    Error::InvalidSettings("the selection is of another plan, or the run has since got a new input".into())
}
