//! A message family defined outside the crate: Gamma messages about a rate.

use factorgraph::numerics::{Lanes, Number};
use factorgraph::{Context, Defect, Error, Factor, FactorGraph, Family, Ports, Reals, Run, Settings, Value};

/// A message `[p, r]` is xᵖ e⁻ʳˣ, and a belief is the mean.
#[derive(Clone)]
struct Rate;

/// ln ∫ xᵖ e⁻ʳˣ dx, for whole p.
fn log_mass<N: Number>([power, rate]: [N; 2]) -> N {
    power.map(|power| (1..=power as u32).map(|k| f64::from(k).ln()).sum()) - (power + 1.0) * rate.ln()
}

impl Family for Rate {
    type Message<'a, N: Number> = [N; 2];
    type Belief = f64;
    const WIDTH: Option<usize> = Some(2);

    fn read<N: Number>(reals: Reals<N>) -> [N; 2] {
        [reals.get(0), reals.get(1)]
    }

    fn write<N: Number>(message: [N; 2], out: Reals<N>) {
        out.assign(message);
    }

    fn write_flat(out: Reals) {
        out.fill(0.0);
    }

    fn multiply<N: Number>(a: [N; 2], b: [N; 2], out: Reals<N>) {
        out.assign([a[0] + b[0], a[1] + b[1]]);
    }

    fn squared_distance<N: Number>(old: [N; 2], new: [N; 2]) -> N {
        let change = (new[0] - old[0]).abs() + (new[1] - old[1]).abs();
        change * change
    }

    fn log_height<N: Number>([power, rate]: [N; 2], marginal: [N; 2]) -> N {
        let mean = (marginal[0] + 1.0) / marginal[1];
        power * mean.ln() - rate * mean
    }

    fn log_mass<N: Number>(marginal: [N; 2]) -> N {
        log_mass(marginal)
    }

    fn is_proper<N: Number>([_, rate]: [N; 2]) -> N::Mask {
        rate.above(0.0)
    }

    fn belief(&self, [power, rate]: [f64; 2]) -> Result<f64, Defect> {
        if rate > 0.0 { Ok((power + 1.0) / rate) } else { Err(Defect::Flat) }
    }

    fn write_belief(&self, _: &f64, _: Reals) -> Result<(), String> {
        Err("a mean alone is no distribution".into())
    }
}

/// An exponential waiting time: x e⁻ᵗˣ.
#[derive(Clone)]
struct Wait(Value);

impl Factor for Wait {
    type Scope = Rate;
    const EXACT: bool = true;

    fn send<N: Number>(&self, rate: Ports<Self, N>, context: &Context<N>) {
        rate.send([N::one(), context.value(self.0)]);
    }

    fn log_evidence<N: Number>(&self, rate: Ports<Self, N>, context: &Context<N>) -> N {
        log_mass([rate.cavity()[0] + 1.0, rate.cavity()[1] + context.value(self.0)])
    }
}

#[test]
fn it_gives_the_conjugate_posterior_and_evidence_on_every_width() -> Result<(), Error> {
    let mut graph = FactorGraph::new();
    let (rate, last) = (graph.variable("rate", Rate), graph.parameter("last", 2.0));
    for wait in [0.5.into(), 1.5.into(), last.into()] {
        graph.add(Wait(wait), rate)?;
    }
    let posterior = graph.infer()?;
    assert_eq!(posterior.marginal(rate)?, 1.0);
    assert!((posterior.log_evidence() - (6.0f64 / 256.0).ln()).abs() < 1e-12);

    let mut copies = Run::<Lanes>::new(&graph.compile(Settings::new())?);
    copies.set(last, Lanes::from_fn(|copy| copy as f64))?;
    copies.solve()?;
    assert_eq!(copies.marginal_in(6, rate)?, 0.5);
    Ok(())
}

#[test]
fn its_defects_become_errors_that_name_the_variable() {
    let mut graph = FactorGraph::new();
    let rate = graph.variable("rate", Rate);
    assert!(matches!(graph.infer(), Err(Error::Unconstrained { variable }) if variable == "rate"));
    assert!(matches!(graph.set_input(rate, &1.0), Err(Error::InvalidValue { .. })));
}
