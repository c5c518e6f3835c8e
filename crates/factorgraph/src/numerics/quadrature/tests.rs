use std::cell::Cell;

use super::{LN_SQRT_TAU, Moments, survey, tilted};
use crate::numerics::truncation;

const INF: f64 = f64::INFINITY;

fn log_normal(x: f64, mean: f64, variance: f64) -> f64 {
    -0.5 * (x - mean).powi(2) / variance - 0.5 * variance.ln() - LN_SQRT_TAU
}

#[track_caller]
fn check(mean: f64, variance: f64, log_factor: impl Fn(f64) -> f64, expected: Moments, tolerance: f64) {
    let actual = tilted(mean, variance, &log_factor, &survey(&log_factor, None));
    let errors = [
        (actual.log_mass - expected.log_mass) / expected.log_mass.abs().max(1.0),
        (actual.mean - expected.mean) / expected.variance.sqrt(),
        actual.variance / expected.variance - 1.0,
    ];
    assert!(
        errors.iter().all(|error| error.abs() < tolerance),
        "N({mean}, {variance}): {actual:?} is not {expected:?}"
    );
}

fn mixture(parts: &[Moments]) -> Moments {
    let top = parts.iter().map(|part| part.log_mass).fold(-INF, f64::max);
    let sum = |term: &dyn Fn(&Moments) -> f64| {
        parts.iter().map(|part| (part.log_mass - top).exp() * term(part)).sum::<f64>()
    };
    let mass = sum(&|_| 1.0);
    let mean = sum(&|part| part.mean) / mass;
    Moments {
        log_mass: top + mass.ln(),
        mean,
        variance: sum(&|part| part.variance + (part.mean - mean).powi(2)) / mass,
    }
}

/// N(0, 1) times N(centre, variance).
fn product(centre: f64, variance: f64) -> Moments {
    let total = 1.0 + variance;
    Moments { log_mass: log_normal(centre, 0.0, total), mean: centre / total, variance: variance / total }
}

fn truncated(mean: f64, variance: f64, lower: f64, upper: f64) -> Moments {
    let moments = truncation::moments(mean, variance, lower, upper);
    Moments {
        log_mass: truncation::log_mass(mean, variance, lower, upper),
        mean: moments.0,
        variance: moments.1,
    }
}

/// The trapezoid rule on a very fine grid.
fn brute_force(mean: f64, variance: f64, log_factor: impl Fn(f64) -> f64, from: f64, to: f64) -> Moments {
    let step = (to - from) / 200_000.0;
    let point = |x: f64| Moments {
        log_mass: log_factor(x) + log_normal(x, mean, variance) + step.ln(),
        mean: x,
        variance: 0.0,
    };
    mixture(&(0..=200_000).map(|index| point(from + step * f64::from(index))).collect::<Vec<_>>())
}

#[test]
fn gaussian_factors_of_any_width_at_any_distance() {
    for centre in [0.0, 0.37, -2.5, 9.0, 40.0, -1000.0] {
        for variance in [1e-12, 1e-6, 0.01, 0.3, 1.0, 30.0, 1e8] {
            let expected = product(centre, variance);
            let rounding = 1e-15 * (centre.abs() / expected.variance.sqrt() + centre * centre);
            check(0.0, 1.0, |x| log_normal(x, centre, variance), expected, 1e-11 + rounding);
        }
    }
}

#[test]
fn steps_and_boxes() {
    for (lower, upper) in
        [(0.0, INF), (-1.3, INF), (-5.1, INF), (-INF, -0.77), (30.0, INF), (0.9, 1.1), (-3.0, 0.5)]
    {
        let inside = |x| if lower < x && x < upper { 0.0 } else { -INF };
        check(0.0, 1.0, inside, truncated(0.0, 1.0, lower, upper), 1e-9);
    }
}

#[test]
fn random_staircases() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..300 {
        let (mean, deviation) = (10.0 * random.f64() - 5.0, 10f64.powf(4.0 * random.f64() - 2.0));
        let mut cuts = vec![-INF, mean + deviation * (8.0 * random.f64() - 6.0)];
        for step in 1..random.usize(1..5) {
            cuts.push(cuts[step] + deviation * (0.4 + 2.0 * random.f64()));
        }
        cuts.push(INF);
        let rise = [0.1, 3.0, 40.0][random.usize(..3)];
        let levels: Vec<f64> = cuts[1..].iter().map(|_| rise * random.f64()).collect();
        let steps = cuts.windows(2).zip(&levels).map(|(ends, level)| {
            let part = truncated(mean, deviation * deviation, ends[0], ends[1]);
            Moments { log_mass: part.log_mass + level, ..part }
        });
        let staircase = |x: f64| levels[cuts[1..].partition_point(|&cut| cut < x)];
        check(mean, deviation * deviation, staircase, mixture(&steps.collect::<Vec<_>>()), 1e-9);
    }
}

#[test]
fn random_pairs_of_a_narrow_and_a_broad_peak() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..300 {
        // The classic outlier model: one centre, two widths.
        let centre = (random.f64() - 0.5) * [4.0, 30.0][random.usize(..2)];
        let [narrow, broad] = [-6.0, 1.0].map(|lowest| 10f64.powf(lowest + 5.0 * random.f64()));
        let both = |x| {
            let (a, b) = (log_normal(x, centre, narrow), log_normal(x, centre, broad));
            a.max(b) + (-(a - b).abs()).exp().ln_1p()
        };
        check(0.0, 1.0, both, mixture(&[product(centre, narrow), product(centre, broad)]), 1e-9);
    }
}

#[test]
fn kinks() {
    for (centre, rate) in [(0.0, 1.0), (0.7, 0.1), (-2.2, 50.0), (4.0, 1.0), (20.0, 3.0), (20.0, 300.0)] {
        let side = |slope: f64, lower, upper| {
            let part = truncated(slope, 1.0, lower, upper);
            Moments { log_mass: part.log_mass + slope * (0.5 * slope - centre), ..part }
        };
        let expected = mixture(&[side(rate, -INF, centre), side(-rate, centre, INF)]);
        check(0.0, 1.0, |x| -rate * (x - centre).abs(), expected, 1e-9);
    }
}

#[test]
fn two_narrow_peaks() {
    for (left, right, variance) in [(-1.0, 1.5, 1e-6), (-20.0, 20.1, 1e-4), (0.5, 1.4, 1e-8)] {
        let both = |x| {
            let (a, b) = (log_normal(x, left, variance), log_normal(x, right, variance));
            a.max(b) + (-(a - b).abs()).exp().ln_1p()
        };
        check(0.0, 1.0, both, mixture(&[product(left, variance), product(right, variance)]), 1e-9);
    }
}

#[test]
fn heavy_tails_leave_two_modes() {
    for (centre, scale) in
        [(0.3, 1.0), (3.0, 0.01), (8.0, 0.002), (10.0, 0.001), (14.0, 0.01), (1000.0, 0.01)]
    {
        let student = |x: f64| -2.5 * (((x - centre) / scale).powi(2) / 4.0).ln_1p();
        check(0.0, 1.0, student, brute_force(0.0, 1.0, student, -10.0, 20.0), 1e-9);
    }
}

#[test]
fn logistic_and_poisson_under_vague_and_distant_cavities() {
    for (mean, deviation) in [(0.0, 1.0), (-3.0, 3.0), (500.0, 1000.0), (-200.0, 5.0), (-2000.0, 100.0)] {
        let logistic = |x: f64| x.min(0.0) - (-x.abs()).exp().ln_1p();
        let variance = deviation * deviation;
        check(mean, variance, logistic, brute_force(mean, variance, logistic, -12_000.0, 12_000.0), 1e-9);
    }
    for (mean, variance, count) in [(0.0, 1.0, 0.0), (0.0, 1e4, 3.0), (0.0, 1.0, 1000.0), (50.0, 1.0, 2.0)] {
        let poisson = |x: f64| count * x - x.exp();
        check(mean, variance, poisson, brute_force(mean, variance, poisson, -30.0, 30.0), 1e-9);
    }
}

#[test]
fn a_hint_reveals_a_needle() {
    let needle = |x: f64| if (x - 2.3).abs() < 1e-6 { 0.0 } else { -INF };
    assert_eq!(tilted(0.0, 1.0, &needle, &survey(&needle, None)).log_mass, -INF);
    let found = tilted(0.0, 1.0, &needle, &survey(&needle, Some(2.3)));
    assert!((found.variance / (4e-12 / 12.0) - 1.0).abs() < 1e-7, "{found:?}");
}

#[test]
fn an_infinite_integral_is_reported() {
    let explosive = |x: f64| x * x;
    assert!(tilted(0.0, 1.0, &explosive, &survey(&explosive, None)).log_mass.is_nan());
}

#[test]
fn a_smooth_factor_takes_few_evaluations() {
    let calls = Cell::new(0);
    let logistic = |x: f64| {
        calls.set(calls.get() + 1);
        -(-x).exp().ln_1p()
    };
    let landmarks = survey(&logistic, None);
    calls.set(0);
    tilted(0.5, 0.25, &logistic, &landmarks);
    assert_eq!(calls.get(), 45);
}
