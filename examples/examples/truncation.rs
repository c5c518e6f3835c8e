//! Lesson 6. The one message of TrueSkill that is not Gaussian, and how matching moments makes it one.

use std::f64::consts::{SQRT_2, TAU};

use anyhow::Result;
use factorgraph::factors::{GreaterThan, Prior, Within};
use factorgraph::{Factor, FactorGraph, FactorId, Gaussian, Real, Variable};
use factorgraph_examples::{Lesson, check_gaussian, heading, print_block, say, show_messages};
use factorgraph_explain::{Explainer, Explanation};

/// The mean and the standard deviation of Ana's lead over Ben, before they play.
const MU: f64 = -2.0;
const SIGMA: f64 = 4.0;
/// A lead smaller than this, either way, is a draw.
const MARGIN: f64 = 1.0;

fn main() -> Result<()> {
    let lesson = Lesson::begin("Lesson 6: a message that is not Gaussian");
    say! {"
        Ana plays Ben. We expect her lead d to be N(μ, σ²) with μ = {MU} and σ = {SIGMA}. Nobody measures d: we
        only learn that she won (d > {MARGIN}) or drew (|d| ≤ {MARGIN}). That factor is 1 on an interval and 0
        outside it. It cuts the bell curve off, and what remains is no Gaussian.

        EXPECTATION PROPAGATION (EP) carries on in three steps:

          1. Multiply the factor by the CAVITY: what the rest of the graph believes about d.
          2. Fit a Gaussian with the product's mean and variance. This is MOMENT MATCHING.
          3. Divide the fit by the cavity. What is left is the factor's own news: its message.
    "};

    heading("The moments, derived");
    say! {"
        Write d = μ + σz, so that z has the standard density φ, with integral Φ. The interval
        becomes a < z < b. One fact does everything: φ(z) ∝ exp(−z²/2), so φ′(z) = −z φ(z).

          mass   Z     = ∫ φ dz                                   = Φ(b) − Φ(a)
          mean   E[z]  = ∫ z φ dz / Z   = ∫ −φ′ dz / Z            = (φ(a) − φ(b)) / Z
                 E[z²] = ∫ z × z φ dz / Z = ∫ z × −φ′ dz / Z
                       = ([−z φ] from a to b + ∫ φ dz) / Z        (by parts)
                       = (a φ(a) − b φ(b)) / Z + 1

        Call the mean v. The variance is E[z²] − v², which we write as 1 − w. Back in terms of d:

          v = (φ(a) − φ(b)) / Z              new mean     = μ + σ v
          w = v² − (a φ(a) − b φ(b)) / Z     new variance = σ² (1 − w)

        So v is how far the result moves the mean, and w is the share of the variance that it removes.
    "};

    heading("Ana wins");
    say!("With b = ∞ the terms in b vanish, which leaves v = φ(a) / Φ(−a) and w = v (v − a).");
    let win = learn("won", GreaterThan::new(MARGIN), MARGIN, f64::INFINITY)?;

    heading("Ana draws");
    let draw = learn("drew", Within::new(-MARGIN, MARGIN), -MARGIN, MARGIN)?;

    heading("Surprise is what teaches");
    let mut table = vec!["  expected lead   chance of a win       v       w".to_owned()];
    for expected in [-12.0, -6.0, 0.0, 6.0, 12.0] {
        let (graph, lead, _) = model(expected, GreaterThan::new(MARGIN))?;
        let posterior = graph.infer()?;
        let (after, chance) = (posterior.marginal(lead)?, posterior.log_evidence().exp());
        let (v, w) = ((after.mean() - expected) / SIGMA, 1.0 - after.variance() / SIGMA.powi(2));
        table.push(format!("{expected:15}{chance:18.4}{v:8.3}{w:8.3}"));
    }
    print_block(table);
    say!(
        "An upset moves the belief far and narrows it. A win that everyone expected changes almost nothing."
    );

    heading("Try this");
    say! {"
        In examples/examples/truncation.rs, set MU to 6, so that Ana is the favourite. Guess first:
        which teaches more now, a win or a draw? Then shrink MARGIN to 0.01: what does a draw become?

        Next: cargo run --example trueskill_match
    "};
    lesson.end(&[("win", &win), ("draw", &draw)])
}

/// The whole graph: a belief about the lead, and the result.
fn model(mean: f64, result: impl Factor<Scope = Real>) -> Result<(FactorGraph, Variable<Real>, FactorId)> {
    let mut graph = FactorGraph::new();
    let lead = graph.real("d");
    graph.add(Prior::from_mean_variance(mean, SIGMA * SIGMA), lead)?;
    let result = graph.add(result, lead)?;
    Ok((graph, lead, result))
}

/// Finds the new belief three ways: by the formulas, by the engine, and by adding up thin slices.
fn learn(name: &str, result: impl Factor<Scope = Real>, lower: f64, upper: f64) -> Result<Explanation> {
    let (a, b) = ((lower - MU) / SIGMA, (upper - MU) / SIGMA);
    let mass = (libm::erfc(a / SQRT_2) - libm::erfc(b / SQRT_2)) / 2.0;
    let edge = |z: f64| if z.is_finite() { z * density(z) } else { 0.0 };
    let v = (density(a) - density(b)) / mass;
    let w = v * v - (edge(a) - edge(b)) / mass;
    let by_formula = Gaussian::from_mean_variance(MU + SIGMA * v, SIGMA * SIGMA * (1.0 - w));
    say! {"
        From {lower} to {upper}: a = {a:.2} and b = {b:.2}. The mass, or chance of this result, is Z = {mass:.4}.

          v = ({:.4} − {:.4}) / {mass:.4} = {v:.4}
          w = ({v:.4})² − ({:.4} − {:.4}) / {mass:.4} = {w:.4}
          fit = N({MU} + {SIGMA} × {v:.4}, {SIGMA}² × (1 − {w:.4})) = {by_formula}
    ", density(a), density(b), edge(a), edge(b)};

    let (graph, lead, result) = model(MU, result)?;
    let by_slices = by_slices(lower, upper);
    let run = Explainer::new(&graph).title(&format!("Ana {name}")).label(result, name).record()?;
    let fit = run.posterior().marginal(lead)?;
    plot([
        ("cavity", &|d| density((d - MU) / SIGMA)),
        ("× factor", &|d| if lower < d && d < upper { density((d - MU) / SIGMA) } else { 0.0 }),
        ("≈ fit", &|d| density((d - fit.mean()) / fit.deviation())),
    ]);
    show_messages(run.steps());
    check_gaussian(
        "the formulas and numerical integration both agree",
        &[fit, fit],
        &[by_formula, by_slices],
        1e-6,
    )?;
    Ok(run)
}

/// φ(z)
fn density(z: f64) -> f64 {
    (-z * z / 2.0).exp() / TAU.sqrt()
}

/// The mean and variance of the cavity between two bounds, by the midpoint rule.
fn by_slices(lower: f64, upper: f64) -> Gaussian {
    let (slices, upper) = (100_000, upper.min(lower.max(MU) + 10.0 * SIGMA));
    let points =
        (0..slices).map(|slice| lower + (upper - lower) * (f64::from(slice) + 0.5) / f64::from(slices));
    let total =
        |of: &dyn Fn(f64) -> f64| points.clone().map(|d| of(d) * density((d - MU) / SIGMA)).sum::<f64>();
    let mass = total(&|_| 1.0);
    let mean = total(&|d| d) / mass;
    Gaussian::from_mean_variance(mean, total(&|d| (d - mean).powi(2)) / mass)
}

/// Prints each curve on a line, from d = −15 to 15, as tall as the line allows.
fn plot(curves: [(&str, &dyn Fn(f64) -> f64); 3]) {
    let lines = curves.map(|(name, curve)| {
        let heights: Vec<f64> = (-30..=30).map(|half| curve(f64::from(half) / 2.0)).collect();
        let top = heights.iter().copied().fold(0.0, f64::max);
        let block = |height: &f64| {
            [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][(8.0 * height / top).round() as usize]
        };
        format!("  {name:10}{}", heights.iter().map(block).collect::<String>())
    });
    let axis: String = [-15, -10, -5, 0, 5, 10, 15].map(|d| format!("{d:10}")).concat();
    print_block(lines.into_iter().chain([format!("  d{axis}")]));
}
