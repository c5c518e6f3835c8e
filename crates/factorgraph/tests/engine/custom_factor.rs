//! A factor defined outside the crate, and what `FactorTest` makes of its faulty variants.

use factorgraph::factors::Prior;
use factorgraph::numerics::Number;
use factorgraph::{Context, Error, Factor, FactorGraph, FactorTest, Gaussian, Mismatch, Ports, Real};

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    Message,
    Evidence,
    Lanes,
}

/// f(x) = 1 + x², which widens a belief.
#[derive(Clone)]
struct Bowl<const CLAIMS_EXACT: bool>(Fault);

impl<const CLAIMS_EXACT: bool> Factor for Bowl<CLAIMS_EXACT> {
    type Scope = Real;
    const EXACT: bool = CLAIMS_EXACT;

    fn send<N: Number>(&self, x: Ports<Self, N>, _: &Context<N>) {
        let (mean, variance) = (x.cavity().mean(), x.cavity().variance());
        let mass = mean * mean + variance + 1.0;
        let shift = mean * variance * 2.0 / mass;
        let mut spread = variance + variance * variance * 2.0 / mass - shift * shift;
        if self.0 == Fault::Message || self.0 == Fault::Lanes && N::LANES > 1 {
            spread = spread * 1.0001;
        }
        x.send(Gaussian::from_mean_variance(mean + shift, spread) / x.cavity());
    }

    fn log_evidence<N: Number>(&self, x: Ports<Self, N>, _: &Context<N>) -> N {
        let (mean, variance) = (x.cavity().mean(), x.cavity().variance());
        (mean * mean + variance + if self.0 == Fault::Evidence { 0.0 } else { 1.0 }).ln()
    }
}

fn examine(factor: impl Factor<Scope = Real>) -> Result<(), Mismatch> {
    let mut test = FactorTest::new();
    let x = test.real(Gaussian::from_mean_variance(0.4, 1.3));
    test.compare(factor, x, |at| at.real(x).powi(2).ln_1p())
}

#[test]
fn it_runs_beside_the_built_in_factors() -> Result<(), Error> {
    let mut graph = FactorGraph::new();
    let x = graph.real("x");
    graph.add(Prior::from_mean_variance(0.0, 1.0), x)?;
    graph.add(Bowl::<false>(Fault::None), x)?;
    let posterior = graph.infer()?;
    assert!((posterior.marginal(x)?.variance() - 2.0).abs() < 1e-14);
    assert!((posterior.log_evidence() - 2f64.ln()).abs() < 1e-14);
    Ok(())
}

#[test]
fn the_right_rules_pass() -> Result<(), Mismatch> {
    examine(Bowl::<false>(Fault::None))
}

#[test]
fn each_kind_of_fault_is_named() {
    let outcomes = [
        (examine(Bowl::<false>(Fault::Message)), "the variance of variable 0 is"),
        (examine(Bowl::<false>(Fault::Evidence)), "the log evidence is"),
        (examine(Bowl::<false>(Fault::Lanes)), "on lanes"),
        (examine(Bowl::<true>(Fault::None)), "the mean of variable 0, by an EXACT message"),
    ];
    for (outcome, start) in outcomes {
        let message = outcome.unwrap_err().to_string();
        assert!(message.starts_with(start), "{message}");
    }
}
