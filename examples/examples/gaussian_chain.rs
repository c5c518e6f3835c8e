//! Lesson 5. Gaussian messages: products, sums, filtering and smoothing. The readings are made up.

use anyhow::Result;
use factorgraph::factors::{Noise, Prior, Sum};
use factorgraph::ndarray::{Array1, Array2, Axis};
use factorgraph::{FactorGraph, Gaussian};
use factorgraph_examples::{Lesson, check_gaussian, heading, print_block, say, show_messages};
use factorgraph_explain::{Explainer, Explanation};

/// Where the boat is thought to start: a mean and a variance.
const START: (f64, f64) = (0.0, 4.0);
/// The variance of its drift in an hour.
const DRIFT: f64 = 1.0;
/// The variance of a reading's error.
const ERROR: f64 = 2.0;
const READINGS: [f64; 4] = [1.2, 0.4, 2.9, 4.3];

fn main() -> Result<()> {
    let lesson = Lesson::begin("Lesson 5: Gaussian messages");
    say! {"
        A message about a real number is a curve, and sums become integrals. But if every factor is
        Gaussian then so is every message, and two numbers hold it: N(mean μ, variance σ²).
        Two operations do all the work.
    "};
    let (product, sum) = (product()?, sum()?);
    let boat = drifting_boat()?;

    heading("Try this");
    say! {"
        In examples/examples/gaussian_chain.rs, set DRIFT to 0: the boat is at anchor. Guess first:
        what do the smoothed beliefs have in common? Then set it to 100. What are they now?

        Next: cargo run --example truncation
    "};
    lesson.end(&[("boat", &boat), ("product", &product), ("sum", &sum)])
}

fn product() -> Result<Explanation> {
    heading("Two opinions of one thing: multiply");
    let (rough, fine) = (Gaussian::from_mean_variance(10.0, 4.0), Gaussian::from_mean_variance(15.0, 1.0));
    let mut graph = FactorGraph::new();
    let depth = graph.real("depth");
    for opinion in [rough, fine] {
        graph.add(Prior::from(opinion), depth)?;
    }
    let belief = graph.infer()?.marginal(depth)?;
    say! {"
        The chart says that the depth is {rough:.0}, and the sonar {fine:.0}. Multiplying the curves
        adds their exponents, so the PRECISIONS 1/σ² add, and they weight the means:

          1/σ² = 1/{1} + 1/{3}       μ = σ² × ({0}/{1} + {2}/{3})       so the depth is {belief:.1}

        The product leans to the surer opinion, and is surer than either.
    ", rough.mean(), rough.variance(), fine.mean(), fine.variance()};
    let variance = 1.0 / (1.0 / rough.variance() + 1.0 / fine.variance());
    let mean = variance * (rough.mean() / rough.variance() + fine.mean() / fine.variance());
    check_gaussian(
        "the engine follows that formula",
        &[belief],
        &[Gaussian::from_mean_variance(mean, variance)],
        1e-12,
    )?;
    Ok(Explainer::new(&graph).title("A product of Gaussians").record()?)
}

fn sum() -> Result<Explanation> {
    heading("Two things added up: add");
    say! {"
        Add the tide to a depth. Now the means add and so do the variances: a sum is less sure than
        its parts. In the rule, δ(...) is a factor that allows only the values that make it true.
    "};
    let mut graph = FactorGraph::new();
    let [depth, tide, water] = ["depth", "tide", "water"].map(|name| graph.real(name));
    graph.add(Prior::from_mean_variance(14.0, 0.8), depth)?;
    graph.add(Prior::from_mean_variance(2.0, 0.5), tide)?;
    graph.add(Sum, (vec![depth, tide], water))?;
    let run = Explainer::new(&graph).title("A sum of Gaussians").record()?;
    show_messages(run.steps());
    Ok(run)
}

fn drifting_boat() -> Result<Explanation> {
    heading("Filtering: where is the boat now?");
    say! {"
        A boat drifts (x), and each hour we get a noisy reading (y). It is the graph of lesson 3 with
        curves for tables. Each hour ADDS drift, which widens the belief, and then MULTIPLIES by a
        reading, which narrows it. This is the KALMAN FILTER.
    "};
    let mut graph = FactorGraph::new();
    let (mut places, mut filtered, mut labels) = (Vec::new(), Vec::new(), Vec::new());
    let mut table = vec![format!("  hour   {:18}× {:18}= filtered", "predicted", "reading")];
    for (hour, value) in (1..).zip(READINGS) {
        let place = graph.real(format_args!("x{hour}"));
        labels.push(match places.last() {
            None => (graph.add(Prior::from_mean_variance(START.0, START.1), place)?, "start".to_owned()),
            Some(&before) => {
                (graph.add(Noise::with_variance(DRIFT), (before, place))?, format!("drift{hour}"))
            }
        });
        let predicted = graph.infer()?.marginal(place)?;

        let reading = graph.real(format_args!("y{hour}"));
        labels.push((graph.add(Noise::with_variance(ERROR), (place, reading))?, format!("sensor{hour}")));
        graph.observe(reading, value)?;
        let now = graph.infer()?.marginal(place)?;

        let (predicted, reading) = (format!("{predicted:.3}"), format!("N({value}, {ERROR})"));
        table.push(format!("{hour:6}   {predicted:18}× {reading:18}= {now:.3}"));
        places.push(place);
        filtered.push(now);
    }
    print_block(table);
    let expected: Vec<_> = (0..READINGS.len()).map(|hour| by_covariance(&READINGS[..=hour])[hour]).collect();
    check_gaussian("the full covariance matrix gives the same", &filtered, &expected, 1e-12)?;

    heading("Smoothing: where was it then?");
    say! {"
        The filter is the forward messages alone. Send them backward too, and later readings sharpen
        earlier hours. Here are both passes; N(y; x, 2) is the density at y of N(x, 2).
    "};
    let explainer = Explainer::new(&graph).title("A drifting boat").focus(places.clone());
    let run = labels.iter().fold(explainer, |all, (factor, label)| all.label(*factor, label)).record()?;
    show_messages(run.steps());

    let smoothed = run.posterior().marginals(&places)?;
    let row = |hour: usize| format!("{:6}   {:.3}    {:.3}", hour + 1, filtered[hour], smoothed[hour]);
    print_block(
        ["  hour   filtered           smoothed".to_owned()].into_iter().chain((0..READINGS.len()).map(row)),
    );
    say!("Every variance shrinks but the last, which has no future to learn from.");
    check_gaussian("the full covariance matrix gives the same", &smoothed, &by_covariance(&READINGS), 1e-12)?;
    Ok(run)
}

/// Without messages: one Gaussian over all the hours, conditioned on one reading after another.
fn by_covariance(readings: &[f64]) -> Vec<Gaussian> {
    let hours = readings.len();
    let mut mean = Array1::from_elem(hours, START.0);
    let mut covariance = Array2::from_shape_fn((hours, hours), |(i, j)| START.1 + DRIFT * i.min(j) as f64);
    for (hour, reading) in readings.iter().enumerate() {
        let with_reading = covariance.row(hour).to_owned();
        let gain = &with_reading / (with_reading[hour] + ERROR);
        mean += &(&gain * (reading - mean[hour]));
        covariance -= &(&gain.insert_axis(Axis(1)) * &with_reading);
    }
    (0..hours).map(|hour| Gaussian::from_mean_variance(mean[hour], covariance[[hour, hour]])).collect()
}
