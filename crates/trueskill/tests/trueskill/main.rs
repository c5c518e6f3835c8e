//! The library through its public API.

mod bad_input;
mod fit;
mod forecasts;
mod history;
mod leagues;
mod properties;
mod reference_matches;
mod simulation;
mod terms;

use fastrand::Rng;
use trueskill::Rating;

type Team = Vec<(Rating, f64)>;

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance:e} of {expected}");
}

/// Teams and ranks with many ties, and many players and teams that are alike.
fn random_match(rng: &mut Rng) -> (Vec<Team>, Vec<u32>) {
    let (count, largest, weighted) = (rng.usize(2..7), rng.usize(1..7), rng.f64() < 0.3);
    let pool: Vec<_> =
        (0..rng.usize(1..9)).map(|_| Rating { mu: 50.0 * rng.f64(), sigma: 0.5 + 8.0 * rng.f64() }).collect();
    let player = |rng: &mut Rng| {
        (pool[rng.usize(..pool.len())], if weighted { f64::from(rng.u8(1..5)) / 4.0 } else { 1.0 })
    };
    let teams = (0..count).map(|_| (0..rng.usize(1..=largest)).map(|_| player(rng)).collect()).collect();
    (teams, (0..count).map(|_| rng.u32(1..=count as u32)).collect())
}
