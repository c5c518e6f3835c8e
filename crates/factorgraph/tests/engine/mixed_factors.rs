//! The factors that match moments, against numerical integration and at their edges.

use std::f64::consts::PI;

use factorgraph::factors::{
    Component, Likelihood, Mixture, Noise, Ordinal, Prior, Probit, Table, WeightedSum,
};
use factorgraph::ndarray::array;
use factorgraph::numerics::{Lanes, normal_cdf};
use factorgraph::{Error, FactorGraph, FactorTest, Gaussian, Mismatch, Run, Settings};

use crate::assert_close;

fn normal(mean: f64, variance: f64) -> Gaussian {
    Gaussian::from_mean_variance(mean, variance)
}

fn indicator(holds: bool) -> f64 {
    if holds { 0.0 } else { f64::NEG_INFINITY }
}

#[test]
fn probit() -> Result<(), Mismatch> {
    for cavity in [normal(0.5, 2.0), normal(-3.0, 0.5), normal(1.0, 1e4), Gaussian::point(0.7)] {
        for weights in [[0.3, 0.7], [0.0, 1.0], [1.0, 0.0], [0.5, 0.5]] {
            let mut test = FactorTest::new();
            let (x, above) = (test.real(cavity), test.discrete(weights));
            test.compare(Probit::new(1.0).with_noise(0.25), (x, above), |at| {
                normal_cdf([-2.0, 2.0][at.state(above)] * (at.real(x) - 1.0)).ln()
            })?;
        }
    }
    Ok(())
}

#[test]
fn ordinal() -> Result<(), Mismatch> {
    let cuts = [-1.0, 0.2, 0.3];
    for weights in [[0.1, 0.2, 0.3, 0.4], [0.0, 0.0, 1.0, 0.0], [0.5, 0.0, 0.0, 0.5]] {
        let mut test = FactorTest::new();
        let (x, level) = (test.real(normal(0.4, 1.5)), test.discrete(weights));
        test.compare(Ordinal::new(cuts), (x, level), |at| {
            indicator(cuts.iter().filter(|&&cut| at.real(x) > cut).count() == at.state(level))
        })?;
        test.compare(Ordinal::new(cuts).with_noise(1.0), (x, level), |at| {
            let below = |cut: usize| cuts.get(cut).map_or(1.0, |cut| normal_cdf(cut - at.real(x)));
            (below(at.state(level)) - at.state(level).checked_sub(1).map_or(0.0, below)).ln()
        })?;
    }
    Ok(())
}

#[test]
fn mixture() -> Result<(), Mismatch> {
    let components = [
        Component::around(0, 1.0),
        Component::from_mean_variance(-1.0, 3.0),
        Component::around(1, 0.5),
        Component::around(0, 9.0),
    ];
    for (data, second) in [(normal(1.0, 0.7), Gaussian::point(2.0)), (Gaussian::point(2.5), normal(2.0, 0.4))]
    {
        let mut test = FactorTest::new();
        let (choice, x) = (test.discrete([0.4, 0.1, 0.3, 0.2]), test.real(data));
        let means = [test.real(normal(0.0, 1.2)), test.real(second)];
        test.compare(Mixture::new(components), (choice, x, means), |at| {
            let [first, second] = means.map(|mean| at.real(mean));
            let (mean, variance) = [(first, 1.0), (-1.0, 3.0), (second, 0.5), (first, 9.0)][at.state(choice)];
            normal(mean, variance).log_density(at.real(x))
        })?;
    }
    Ok(())
}

#[test]
fn named_likelihoods() -> Result<(), Mismatch> {
    for cavity in [normal(0.3, 0.2), normal(-4.0, 25.0), normal(9.0, 1.0), Gaussian::point(1.0)] {
        let mut test = FactorTest::new();
        let x = test.real(cavity);
        test.compare(Likelihood::logistic(true), x, |at| -(-at.real(x)).exp().ln_1p())?;
        test.compare(Likelihood::logistic(false), x, |at| -at.real(x).exp().ln_1p())?;
        test.compare(Likelihood::poisson(0), x, |at| -at.real(x).exp())?;
        test.compare(Likelihood::poisson(4), x, |at| 4.0 * at.real(x) - at.real(x).exp() - 24f64.ln())?;
        let cauchy = |x: f64| -(PI * 0.1 * (1.0 + ((x - 2.0) / 0.1).powi(2))).ln();
        test.compare(Likelihood::student_t(2.0, 0.1, 1.0), x, |at| cauchy(at.real(x)))?;
    }
    Ok(())
}

#[test]
fn a_gaussian_closure_is_exact_however_narrow_or_far() -> Result<(), Error> {
    for reading in [normal(0.5, 1e-12), normal(1000.0, 1.0), normal(-300.0, 1e-8), normal(2.0, 1e6)] {
        let mut graph = FactorGraph::new();
        let x = graph.real("x");
        graph.add(Prior::from_mean_variance(0.0, 1.0), x)?;
        graph.add(Likelihood::new(move |x| reading.log_density(x)), x)?;
        let posterior = graph.infer()?;
        let (actual, expected) = (posterior.marginal(x)?, normal(0.0, 1.0) * reading);
        assert!((actual.mean() - expected.mean()).abs() < 1e-8 * expected.deviation(), "{actual:?}");
        assert!((actual.variance() / expected.variance() - 1.0).abs() < 1e-8, "{actual:?}");
        assert!((posterior.log_evidence() / reading.log_overlap(normal(0.0, 1.0)) - 1.0).abs() < 1e-10);
    }
    Ok(())
}

#[test]
fn a_pure_slope_shifts_the_belief() -> Result<(), Error> {
    let mut graph = FactorGraph::new();
    let x = graph.real("x");
    graph.add(Prior::from_mean_variance(0.0, 1.0), x)?;
    for _ in 0..3 {
        graph.add(Likelihood::new(|x| -(x - 1000.0).abs()), x)?;
    }
    let posterior = graph.infer()?;
    let belief = posterior.marginal(x)?;
    assert!((belief.mean() - 3.0).abs() < 1e-7 && (belief.variance() - 1.0).abs() < 1e-7, "{belief:?}");
    assert!((posterior.log_evidence() - (4.5 - 3000.0)).abs() < 1e-5, "{}", posterior.log_evidence());
    Ok(())
}

#[test]
fn student_t_readings_shrug_off_an_outlier() -> Result<(), Error> {
    let mut graph = FactorGraph::new();
    let x = graph.real("x");
    graph.add(Prior::from_mean_variance(0.0, 1e4), x)?;
    for reading in [500.0, 9.8, 10.1, 10.3, 9.9, 10.0, 9.7, 10.2] {
        graph.add(Likelihood::student_t(reading, 0.2, 4.0), x)?;
    }
    let belief = graph.infer()?.marginal(x)?;
    assert!((belief.mean() - 10.0).abs() < 0.01 && (0.07..0.11).contains(&belief.deviation()), "{belief:?}");
    Ok(())
}

#[test]
fn a_likelihood_with_no_mass_or_infinite_mass_is_an_error() -> Result<(), Error> {
    let solve = |likelihood| {
        let mut graph = FactorGraph::new();
        let x = graph.real("x");
        graph.add(Prior::from_mean_variance(0.0, 1.0), x)?;
        graph.add(likelihood, x)?;
        graph.infer()
    };
    assert!(matches!(solve(Likelihood::new(|_| f64::NAN)), Err(Error::ImpossibleEvidence { .. })));
    assert!(matches!(solve(Likelihood::new(|x| x * x)), Err(Error::Breakdown { .. })));
    assert!(matches!(solve(Likelihood::student_t(0.0, -1.0, 3.0)), Err(Error::InvalidFactor { .. })));
    solve(Likelihood::new(|x| indicator((x - 2.3).abs() < 1e-3)).near(2.3)).map(|_| ())
}

#[test]
fn a_far_upset_is_unlikely_but_not_impossible() -> Result<(), Error> {
    let mut graph = FactorGraph::new();
    let (x, above) = (graph.real("x"), graph.boolean("above"));
    graph.add(Prior::from_mean_variance(-1000.0, 1.0), x)?;
    graph.add(Probit::new(0.0), (x, above))?;
    graph.input(above)?;
    graph.add(factorgraph::factors::Table::new(factorgraph::ndarray::array![0.0, 1.0]), [above])?;
    let posterior = graph.infer()?;
    assert!((posterior.marginal(x)?.mean() - 0.001).abs() < 1e-8);
    assert!((posterior.log_evidence() + 500_007.826_694_812).abs() < 1e-6, "{}", posterior.log_evidence());
    Ok(())
}

#[test]
fn a_known_value_on_the_wrong_side_is_impossible() -> Result<(), Error> {
    let mut graph = FactorGraph::new();
    let (x, above) = (graph.real("x"), graph.boolean("above"));
    graph.add(Probit::new(1.0), (x, above))?;
    graph.observe(x, 1.0)?;
    assert_eq!(graph.infer()?.marginal(above)?.probabilities(), [1.0, 0.0]);
    graph.observe(above, true)?;
    assert!(matches!(graph.infer(), Err(Error::ImpossibleEvidence { .. })));
    Ok(())
}

#[test]
fn a_mixture_predicts_an_unobserved_draw() -> Result<(), Error> {
    let mut graph = FactorGraph::new();
    let (choice, x, mean) = (graph.boolean("choice"), graph.real("x"), graph.real("mean"));
    graph.add(Prior::from_mean_variance(4.0, 1.0), mean)?;
    graph.add(
        Mixture::new([Component::around(0, 1.0), Component::from_mean_variance(0.0, 4.0)]),
        (choice, x, [mean]),
    )?;
    let posterior = graph.infer()?;
    assert_eq!((posterior.marginal(x)?, posterior.marginal(mean)?), (normal(2.0, 7.0), normal(4.0, 1.0)));
    assert!((posterior.log_evidence() - 2f64.ln()).abs() < 1e-12);
    Ok(())
}

#[test]
fn the_stronger_of_two_overwhelming_readings_wins() -> Result<(), Error> {
    let mut graph = FactorGraph::new();
    let choice = graph.boolean("choice");
    let mixture = Mixture::new([-1.0, 1.0].map(|mean| Component::from_mean_variance(mean, 1.0)));
    for value in [-1000.0, 400.0, 601.0] {
        let reading = graph.real("reading");
        graph.add(mixture.clone(), (choice, reading, []))?;
        graph.observe(reading, value)?;
    }
    let odds = graph.infer()?.marginal(choice).map(|belief| belief[1] / belief[0])?;
    assert!((odds.ln() - 2.0).abs() < 1e-9, "{odds}");
    Ok(())
}

#[test]
fn readings_far_from_zero_still_settle() -> Result<(), Error> {
    let solve = |origin: f64, seed: u64| {
        let (mut graph, mut random) = (FactorGraph::new(), fastrand::Rng::with_seed(seed));
        let time = graph.real("time");
        graph.add(Prior::from_mean_variance(origin, 100.0), time)?;
        for _ in 0..50 {
            let (earlier, now) = (graph.boolean("earlier"), origin + 4.0 * random.f64() - 2.0);
            graph.add(Probit::new(now).with_noise(1.0), (time, earlier))?;
            graph.observe(earlier, now < origin)?;
        }
        graph.propagate(Settings::new().max_sweeps(20))?.marginal(time)
    };
    for seed in 0..8 {
        let (near, far) = (solve(0.0, seed)?, solve(1e9, seed)?);
        assert!(
            (far.mean() - 1e9 - near.mean()).abs() < 1e-5
                && (far.variance() / near.variance() - 1.0).abs() < 1e-5
        );
    }
    Ok(())
}

#[test]
fn differing_copies_on_lanes_equal_single_runs() -> Result<(), Error> {
    let mut graph = FactorGraph::new();
    let (x, reading) = (graph.real("x"), graph.real("reading"));
    let (choice, level) = (graph.boolean("choice"), graph.discrete("level", 0..3));
    graph.add(Prior::from_mean_variance(0.0, 4.0), x)?;
    graph.add(
        Mixture::new([1.0, 9.0].map(|variance| Component::around(0, variance))),
        (choice, reading, [x]),
    )?;
    graph.add(Probit::new(0.5).with_noise(1.0), (x, choice))?;
    graph.add(Ordinal::new([-1.0, 1.0]).with_noise(0.5), (x, level))?;
    graph.add(Likelihood::logistic(true), x)?;
    graph.observe(reading, 0.0)?;
    graph.observe(level, 0)?;
    let plan = graph.compile(Settings::new())?;
    let (mut copies, mut alone) = (Run::<Lanes>::new(&plan), Run::<f64>::new(&plan));
    let readings: Vec<f64> = (0..16).map(|copy| f64::from(copy - 6).powi(3) / 8.0).collect();
    let levels: Vec<usize> = (0..16).map(|copy| copy % 3).collect();
    copies.observe_each(reading, &readings)?;
    copies.observe_each(level, &levels)?;
    copies.solve()?;
    for copy in 0..16 {
        alone.observe(reading, readings[copy])?;
        alone.observe(level, levels[copy])?;
        alone.solve()?;
        assert_eq!(copies.marginal_in(copy, x)?, alone.marginal(x)?);
        assert_eq!(copies.marginal_in(copy, choice)?, alone.marginal(choice)?);
        assert_eq!(copies.log_evidence()?.0[copy], alone.log_evidence()?);
    }
    Ok(())
}

#[test]
fn wrong_shapes_are_refused() {
    let mut graph = FactorGraph::new();
    let (x, three, upside_down) =
        (graph.real("x"), graph.discrete("three", 0..3), graph.discrete("odd", [true, false]));
    let errors = [
        (graph.add(Probit::new(0.0), (x, three)), "\"three\": it has 3 states"),
        (graph.add(Probit::new(0.0), (x, upside_down)), "false and true"),
        (graph.add(Ordinal::new([1.0, 1.0]), (x, three)), "must increase"),
        (graph.add(Ordinal::new([0.0, 1.0]).with_noise(-1.0), (x, three)), "noise"),
        (graph.add(Mixture::new([Component::around(0, 1.0); 3]), (three, x, [])), "mean 0"),
        (graph.add(Mixture::new([]), (three, x, [])), "0 components"),
    ];
    for (outcome, cause) in errors {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn the_linear_factors_pass_the_same_test() -> Result<(), Mismatch> {
    let mut test = FactorTest::new();
    let (x, y) = (test.real(normal(1.0, 2.0)), test.real(normal(-0.5, 0.6)));
    test.compare(Noise::with_variance(0.8), (x, y), |at| normal(at.real(x), 0.8).log_density(at.real(y)))?;
    let sum = test.output(normal(0.3, 9.0), move |at| 2.0 * at.real(x) - 0.5 * at.real(y));
    test.compare(WeightedSum::new([2.0, -0.5]), ([x, y], sum), |_| 0.0)
}

/// The posterior of a quantity whose sensors are each sound, or dead and reading junk.
fn truth_from_sensors(prior_variance: f64, sensors: &[&[f64]]) -> Result<Gaussian, Error> {
    let mut graph = FactorGraph::new();
    let truth = graph.real("truth");
    graph.add(Prior::from_mean_variance(0.0, prior_variance), truth)?;
    let noise = Mixture::new([Component::around(0, 0.04), Component::from_mean_variance(0.0, 100.0)]);
    for &readings in sensors {
        let is_dead = graph.boolean("dead");
        graph.add(Table::new(array![0.8, 0.2]), [is_dead])?;
        for &value in readings {
            let reading = graph.real("reading");
            graph.add(noise.clone(), (is_dead, reading, [truth]))?;
            graph.observe(reading, value)?;
        }
    }
    graph.infer()?.marginal(truth)
}

fn assert_rests_on(belief: Gaussian, prior_variance: f64, sound: &[&[f64]]) {
    let readings = sound.concat().into_iter().map(|value| normal(value, 0.04));
    let expected = readings.fold(normal(0.0, prior_variance), |belief, reading| belief * reading);
    assert_close(belief.mean(), expected.mean(), 1e-4);
    assert_close(belief.variance(), expected.variance(), 1e-6);
}

#[test]
fn a_vague_prior_does_not_make_sound_sensors_look_dead() -> Result<(), Error> {
    let sensors: [&[f64]; 4] = [&[2.1, 1.9, 2.0], &[2.2, 2.0, 1.8], &[1.9, 2.1, 2.0], &[2.0, 2.3, 1.9]];
    for prior_variance in [1e2, 1e5, 1e8] {
        assert_rests_on(truth_from_sensors(prior_variance, &sensors)?, prior_variance, &sensors);
    }
    // Junk alone says nothing, and the second start must not win with a mode of its own.
    let junk = truth_from_sensors(1e6, &[&[-9.0, 4.0, 12.0], &[7.0, -3.0, -15.0]])?;
    assert!(junk.variance() > 0.99e6, "{junk}");
    Ok(())
}

#[test]
fn a_share_too_small_for_an_f64_sends_a_flat_message() -> Result<(), Error> {
    let sensors: [&[f64]; 5] = [
        &[1.03, 6.27, 1.57, 3.37, 13.02, 12.35, -12.66, -1.73, 8.27, -13.91],
        &[5.35, 5.49, 5.04, 5.7, 5.29, 5.37, 5.25, 5.96, 5.37, 4.96],
        &[5.45, 5.36, 5.39, 5.55, 5.3, 5.46, 5.45, 5.35, 5.35, 5.54],
        &[5.46, 5.4, 5.42, 5.49, 5.46, 5.26, 5.4, 4.85, 5.47, 5.43],
        &[5.45, 5.25, 5.81, 5.57, 5.29, 5.56, 5.07, 5.1, 5.24, 5.5],
    ];
    assert_rests_on(truth_from_sensors(100.0, &sensors)?, 100.0, &sensors[1..]);
    Ok(())
}

#[test]
fn variances_that_cancel_leave_a_slope() {
    // The two messages multiply to exp(x), which moves a unit prior by 1.
    let (narrowing, widening) = (normal(3.0, 2.0), normal(1.0, -2.0));
    for slope in [narrowing * widening, widening * narrowing] {
        let belief = normal(0.0, 1.0) * slope;
        assert_close(belief.mean(), 1.0, 1e-12);
        assert_close(belief.variance(), 1.0, 1e-12);
    }
}
