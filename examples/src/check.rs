//! Holding the engine's answer against one found another way.

use std::f64::consts::TAU;

use anyhow::{Result, ensure};
use factorgraph::Gaussian;

use crate::say;

/// The largest difference between two lists of numbers; NaN if either holds one, or if their lengths differ.
pub fn largest_gap(first: &[f64], second: &[f64]) -> f64 {
    let gaps = first.iter().zip(second).map(|(a, b)| (a - b).abs());
    gaps.max_by(f64::total_cmp).filter(|_| first.len() == second.len()).unwrap_or(f64::NAN)
}

/// Prints the claim if the two lists agree to within the tolerance, and fails if they do not.
pub fn check(claim: &str, found: &[f64], expected: &[f64], tolerance: f64) -> Result<()> {
    ensure!(
        largest_gap(found, expected) <= tolerance,
        "it is not true that {claim}: {found:?} against {expected:?}"
    );
    if tolerance < 1e-3 {
        say!("✓ Checked: {claim}, to within {tolerance:e}.");
    } else {
        say!("✓ Checked: {claim}, to within {tolerance:.2}.");
    }
    Ok(())
}

/// As [`check`], on means and standard deviations.
pub fn check_gaussian(claim: &str, found: &[Gaussian], expected: &[Gaussian], tolerance: f64) -> Result<()> {
    let moments =
        |all: &[Gaussian]| all.iter().flat_map(|one| [one.mean(), one.deviation()]).collect::<Vec<_>>();
    check(claim, &moments(found), &moments(expected), tolerance)
}

/// A random draw from a Gaussian, by the method of Box and Muller.
pub fn sample(random: &mut fastrand::Rng, mean: f64, deviation: f64) -> f64 {
    let radius = (-2.0 * (1.0 - random.f64()).ln()).sqrt();
    mean + deviation * radius * (TAU * random.f64()).cos()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_fails_on_a_gap_a_nan_or_a_missing_number() {
        for found in [&[1.0, 2.1][..], &[f64::NAN, 2.0], &[1.0], &[]] {
            assert!(check("they agree", found, &[1.0, 2.0], 0.01).is_err());
        }
    }
}
