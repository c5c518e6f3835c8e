use serde_json::Value;

use super::truncation::{log_mass, message, moments};
use super::{Lanes, Number, normal_cdf, normal_central_quantile, normal_quantile, vectorised};

const INF: f64 = f64::INFINITY;

struct Case {
    name: String,
    lower: f64,
    upper: f64,
    log_mass: f64,
    mean: f64,
    variance: f64,
}

/// The reference intervals, and their mirror images.
fn cases() -> Vec<Case> {
    let cases: Vec<Value> =
        serde_json::from_str(include_str!("../../tests/cases/truncated_gaussian.json")).unwrap();
    assert_eq!(cases.len(), 304);
    let both_ways = |case: &Value| {
        let (a, b) = (case["a"].as_f64().unwrap(), case["b"].as_f64().unwrap_or(INF));
        let expected = |field: &str| case["expected"][field].as_f64().unwrap();
        [(a, b, 1.0), (-b, -a, -1.0)].map(|(lower, upper, sign)| Case {
            name: format!("{} on ({lower}, {upper})", case["name"]),
            lower,
            upper,
            log_mass: expected("log_mass"),
            mean: sign * expected("mean"),
            variance: expected("variance"),
        })
    };
    cases.iter().flat_map(both_ways).collect()
}

#[track_caller]
fn assert_close(actual: f64, expected: f64, scale: f64, what: &str) {
    assert!(
        (actual - expected).abs() <= (1e-11 * scale.abs()).max(1e-300),
        "{what}: {actual} is not {expected}"
    );
}

/// The message times its cavity.
fn belief(mean: f64, variance: f64, lower: f64, upper: f64) -> (f64, f64) {
    let (site_mean, site_variance) = message(mean, variance, lower, upper);
    assert!(site_mean.is_finite() && site_variance >= 0.0, "N({mean}, {variance}) on ({lower}, {upper})");
    if site_variance == INF {
        return (mean, variance);
    }
    let kept = site_variance / (site_variance + variance);
    (site_mean + kept * (mean - site_mean), kept * variance)
}

/// A cavity and an interval from any regime, as the arguments of the truncation functions.
fn random_arguments(random: &mut fastrand::Rng) -> [f64; 4] {
    let deviation = 10f64.powf(12.0 * random.f64() - 6.0);
    let mean = deviation * (random.f64() - 0.5);
    let near = mean + deviation * (random.f64() - 0.5) * [4.0, 14.0, 100.0, 1e5][random.usize(..4)];
    let far = near + deviation * 10f64.powf(5.0 * random.f64() - 3.0);
    let (lower, upper) = [(near, INF), (-INF, near), (near, far), (near, far)][random.usize(..4)];
    [mean, deviation * deviation, lower, upper]
}

#[test]
fn truncation_matches_the_reference() {
    for Case { name, lower, upper, log_mass: expected, mean, variance } in cases() {
        assert_close(log_mass(0.0, 1.0, lower, upper), expected, expected, &name);
        for actual in [moments(0.0, 1.0, lower, upper), belief(0.0, 1.0, lower, upper)] {
            assert_close(actual.0, mean, mean.abs().max(variance.sqrt()), &name);
            assert_close(actual.1, variance, variance, &name);
        }
    }
}

#[test]
fn messages_agree_with_moments_at_every_scale() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..50_000 {
        let [mean, variance, lower, upper] = random_arguments(&mut random);
        let (actual, expected) =
            (belief(mean, variance, lower, upper), moments(mean, variance, lower, upper));
        let what = format!("N({mean}, {variance}) on ({lower}, {upper})");
        assert_close(actual.0, expected.0, expected.0.abs().max(expected.1.sqrt()), &what);
        assert_close(actual.1, expected.1, expected.1, &what);
    }
}

#[test]
fn lanes_have_the_bits_of_scalars() {
    #[inline(always)]
    fn everything<N: Number>([mean, variance, lower, upper]: [N; 4]) -> [N; 6] {
        let (message, moments) =
            (message(mean, variance, lower, upper), moments(mean, variance, lower, upper));
        [message.0, message.1, moments.0, moments.1, log_mass(mean, variance, lower, upper), normal_cdf(mean)]
    }
    let mut random = fastrand::Rng::with_seed(3);
    let mut arguments: Vec<_> = cases().iter().map(|case| [0.0, 1.0, case.lower, case.upper]).collect();
    arguments.extend((0..16_000).map(|_| random_arguments(&mut random)));
    for batch in arguments.chunks_exact(Lanes::LANES) {
        let lanes = [0, 1, 2, 3].map(|argument| Lanes::from_fn(|lane| batch[lane][argument]));
        let work = std::convert::identity(
            #[inline(always)]
            || everything(lanes),
        );
        let mut instruction_sets = vec![work(), vectorised(work)];
        #[cfg(target_arch = "x86_64")]
        instruction_sets.extend(
            fearless_simd::Level::new().as_avx2().map(|avx2| fearless_simd::Simd::vectorize(avx2, work)),
        );
        for together in instruction_sets {
            for (lane, &alone) in batch.iter().enumerate() {
                assert_eq!(
                    together.map(|result| result.lane(lane).to_bits()),
                    everything(alone).map(f64::to_bits)
                );
            }
        }
    }
}

#[test]
fn a_harder_win_says_more_across_every_power_of_ten() {
    let sizes: Vec<f64> = (-60..=3000).map(|step| 10f64.powf(f64::from(step) / 20.0)).collect();
    let bounds: Vec<f64> = sizes.iter().rev().map(|size| -size).chain(sizes.iter().copied()).collect();
    for pair in bounds.windows(2) {
        let (easier, harder) = (belief(0.0, 1.0, pair[0], INF), belief(0.0, 1.0, pair[1], INF));
        assert!(harder.0 >= easier.0 && harder.1 <= easier.1, "at {}", pair[0]);
        assert!(message(0.0, 1.0, pair[1], INF).1 <= message(0.0, 1.0, pair[0], INF).1, "at {}", pair[0]);
        assert!(log_mass(0.0, 1.0, pair[1], INF) <= log_mass(0.0, 1.0, pair[0], INF), "at {}", pair[0]);
    }
}

#[test]
fn a_wider_draw_says_less_across_every_power_of_ten() {
    for mean in [0.0, 0.3, -2.0, 7.0, 1e4] {
        let mut last = (-INF, 0.0);
        for step in -2000..=200 {
            let margin = 10f64.powf(f64::from(step) / 20.0);
            let next = (log_mass(mean, 1.0, -margin, margin), message(mean, 1.0, -margin, margin).1);
            assert!(next.0 >= last.0 && next.1 >= last.1, "mean {mean}, margin {margin}");
            last = next;
        }
        assert_eq!(last, (0.0, INF));
    }
}

#[test]
fn there_is_no_jump_where_the_method_changes() {
    let widest = 0.5f64.sqrt();
    let mut seams = vec![(-5.0, INF), (0.0, INF), (4.0, INF), (1e20, INF), (0.0, 3.0)];
    seams.extend([0.0, 0.5, widest, 2.0, 2.0 / widest].map(|centre| (centre - widest, centre + widest)));
    seams.extend([0.01, 0.2, 0.6].map(|half| (2.0 / half - half, 2.0 / half + half)));
    seams.extend([(5.9, 6.1), (-0.05f64.sqrt(), 0.05f64.sqrt())]);
    for (lower, upper) in seams {
        let [before, after] = [-2e-14, 2e-14].map(|nudge: f64| {
            let (mean, variance) = (nudge, 1.0 + nudge);
            let (site_mean, site_variance) = message(mean, variance, lower, upper);
            [site_mean, site_variance, log_mass(mean, variance, lower, upper)]
        });
        for (before, after) in before.into_iter().zip(after) {
            assert_close(before, after, after.abs().max(0.01), &format!("({lower}, {upper})"));
        }
    }
}

#[test]
fn mirrored_draws_give_mirrored_bits() {
    for (mean, margin) in [(0.0, 0.1), (0.0, 3.0), (0.7, 0.1), (0.7, 3.0), (50.0, 1.0)] {
        let (left, right) = (message(-mean, 2.0, -margin, margin), message(mean, 2.0, -margin, margin));
        assert_eq!((-left.0, left.1), right);
    }
}

#[test]
fn no_bounds_say_nothing() {
    for bound in [INF, f64::MAX] {
        assert_eq!(message(3.0, 2.0, -bound, bound), (3.0, INF));
        assert_eq!(moments(3.0, 2.0, -bound, bound), (3.0, 2.0));
        assert_eq!(log_mass(3.0, 2.0, -bound, bound), 0.0);
    }
}

#[test]
fn the_distribution_function_matches_the_reference() {
    for case in cases().iter().filter(|case| case.lower == -INF && case.upper.abs() < 37.0) {
        let tolerance = 1e-15 * (1.0 + case.upper * case.upper);
        assert!((normal_cdf(case.upper) / case.log_mass.exp() - 1.0).abs() < tolerance, "{}", case.name);
    }
    assert_eq!([-INF, 0.0, INF].map(normal_cdf), [0.0, 0.5, 1.0]);
}

#[test]
fn quantiles_match_the_reference() {
    let close = |actual: f64, expected: f64| assert!((actual / expected - 1.0).abs() < 2e-15, "{actual}");
    close(normal_quantile(1e-300), -37.0470962993612);
    close(normal_quantile(1e-09), -5.9978070150076865);
    close(normal_quantile(0.2499), -0.67480447011061);
    close(normal_quantile(0.25), -0.6744897501960817);
    close(normal_quantile(0.5001), 0.00025066283008800747);
    close(normal_quantile(0.975), 1.9599639845400538);
    close(normal_central_quantile(1e-200), 1.2533141373155002e-200);
    close(normal_central_quantile(0.1), 0.12566134685507405);
    close(normal_central_quantile(0.5), 0.6744897501960817);
    close(normal_central_quantile(0.51), 0.6903088239330339);
    close(normal_central_quantile(0.999999), 4.891638475692932);
    assert_eq!([0.0, 0.5, 1.0].map(normal_quantile), [-INF, 0.0, INF]);
    assert_eq!([0.0, 1.0].map(normal_central_quantile), [0.0, INF]);
    assert!(normal_quantile(1.5).is_nan() && normal_central_quantile(-0.5).is_nan());
}
