//! A lesson fails if one of its own checks does. These tests count the checks, and pin what the reader sees.

use crate::prints;

#[track_caller]
fn teaches(name: &str, checks: usize, passages: &[&str]) {
    let text = prints(name, &[passages, &["rule", "numbers", "Try this"]].concat());
    assert_eq!(text.matches("✓ Checked").count(), checks);
}

#[test]
fn hotel_murder() {
    teaches(
        "hotel_murder",
        1,
        &["message chef 0.7273, part-timer 0.2727", "chef 0.40, part-timer 0.60, and P(knife) = 0.40"],
    );
}

#[test]
fn sum_product() {
    teaches(
        "sum_product",
        4,
        &[
            "A: yes 0.4298, no 0.5702 B: yes 0.6237, no 0.3763 C: yes 0.6791, no 0.3209",
            "A: yes 0.5796, no 0.4204 B: yes 0.3931, no 0.6069",
            "P(dead bulb | dark lamp) = 0.4534 P(dead bulb | dark lamp, fridge stopped) = 0.1129",
            "x3: yes 0.5364, no 0.4636",
            // With h hidden variables in a chain, messages take 14h − 12 and brute force 2h × 2^h − 2h.
            "4 30 42 10 114 9198 20 254 19922906",
        ],
    );
}

#[test]
fn hidden_markov() {
    teaches(
        "hidden_markov",
        3,
        &[
            "day 2: sun 0.2954, cloud 0.3079, rain 0.3967",
            "rain, rain, sun, sun. The probability of that whole story is 0.0000",
            "rain, rain, cloud, sun, with probability 0.1584",
            "max over w1",
        ],
    );
}

#[test]
fn loopy_grid() {
    teaches(
        "loopy_grid",
        2,
        &[
            "seen: 11 wrong loopy: 1 wrong exact: 1 wrong",
            "by 0.0021 on average and by 0.0125 at worst",
            "Flooding 0.5",
            "Residual 0.0",
            "… 0.06 0.95 damping 0.5 0.48 0.50 0.51 0.51 … 0.51 0.51",
            "loopy: yes 0.96, no 0.04",
            "exact: yes 0.61, no 0.39",
        ],
    );
}

#[test]
fn gaussian_chain() {
    teaches(
        "gaussian_chain",
        3,
        &[
            "the depth is N(14.0, 0.8)",
            "message N(16, 1.3)",
            "1 N(0.800, 1.333) N(1.217, 0.808)",
            "4 N(3.038, 1.005) N(3.038, 1.005)",
        ],
    );
}

#[test]
fn truncation() {
    teaches(
        "truncation",
        2,
        &[
            "Z = 0.2266",
            "message N(4.911, 4.804) belief N(3.315, 3.695)",
            "Z = 0.1747",
            "belief N(-0.04128, 0.3295)",
            "-12 0.0006 3.516 0.937",
        ],
    );
}

/// The ratings are those of the first reference match, which was worked at 100 digits.
#[test]
fn trueskill_match() {
    teaches(
        "trueskill_match",
        2,
        &[
            "1 25.000 ± 8.333 32.755 ± 6.614",
            "2 25.000 ± 8.333 15.750 ± 6.934",
            "3 25.000 ± 8.333 15.750 ± 6.934",
            "4 25.000 ± 8.333 26.495 ± 6.289",
            "a chance of 0.0030",
        ],
    );
}

#[test]
fn trueskill_league() {
    teaches(
        "trueskill_league",
        2,
        &[
            "Ana 22.904 ± 6.010 25.000 ± 5.419 Ben 25.039 ± 6.299 25.000 ± 5.419 Cy 25.110 ± 5.866 25.000 ± 5.419",
            "1 7.1 6.8 6.7 2.1",
            "10 4.4 4.1 3.4 1.9",
            "40 2.8 3.9 2.0 2.0",
            "TrueSkill did so 95% of the time, and Through Time 94%",
        ],
    );
}
