//! A factor of your own, checked against numerical integration: a sensor that saturates. Its readings
//! are made up.

use factorgraph::factors::Prior;
use factorgraph::numerics::{Number, normal_cdf, truncation};
use factorgraph::{Context, Factor, FactorGraph, FactorTest, Gaussian, Ports, Real};

/// The sensor was at its limit, so x plus noise is somewhere above it: f(x) = Φ((x - limit) / √noise).
#[derive(Clone, Copy)]
struct Saturated {
    limit: f64,
    noise: f64,
}

impl Factor for Saturated {
    type Scope = Real;

    #[inline(always)]
    fn send<N: Number>(&self, x: Ports<Self, N>, _: &Context<N>) {
        let noisy = x.cavity().widened(self.noise.into());
        let (mean, variance) =
            truncation::message(noisy.mean(), noisy.variance(), self.limit.into(), f64::INFINITY.into());
        let message = Gaussian::from_mean_variance(mean, variance).widened(self.noise.into());
        // Early in a run nothing may be known about x, and then there are no moments to match.
        x.send(Gaussian::select(noisy.is_proper(), message, Gaussian::flat()));
    }

    fn log_evidence<N: Number>(&self, x: Ports<Self, N>, _: &Context<N>) -> N {
        let noisy = x.cavity().widened(self.noise.into());
        truncation::log_mass(noisy.mean(), noisy.variance(), self.limit.into(), f64::INFINITY.into())
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let saturated = Saturated { limit: 10.0, noise: 4.0 };

    let mut test = FactorTest::new();
    let x = test.real(Gaussian::from_mean_variance(8.0, 3.0));
    test.compare(saturated, x, |at| normal_cdf((at.real(x) - 10.0) / 2.0).ln())?;
    println!("the factor agrees with numerical integration");

    let mut graph = FactorGraph::new();
    let level = graph.real("level");
    graph.add(Prior::from_mean_variance(0.0, 100.0), level)?;
    for reading in [9.1, 10.0, 10.0, 8.4, 10.0, 10.0] {
        if reading < saturated.limit {
            graph.add(Prior::from_mean_variance(reading, saturated.noise), level)?;
        } else {
            graph.add(saturated, level)?;
        }
    }
    println!("level: {:.2}, although no reading is above 10", graph.infer()?.marginal(level)?);
    Ok(())
}
