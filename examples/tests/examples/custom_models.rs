use crate::prints;

/// The results of the Infer.NET tutorial.
#[test]
fn bayes_point_machine() {
    prints("bayes_point_machine", &["[0.06323, -0.00645, -1.408", "0.9555", "0.1565", "0.2870"]);
}

/// The true posterior has mean 2.1575 and variance 0.1566.
#[test]
fn clutter() {
    prints("clutter", &["signal: N(2.158, 0.157)"]);
}

#[test]
fn custom_factor() {
    prints("custom_factor", &["agrees with numerical integration", "level: N(10.85, 0.97)"]);
}

/// Six heads and two tails under a flat prior have probability 6! 2! / 9!.
#[test]
fn custom_family() {
    prints("custom_family", &["Beta(7.00, 3.00)", "true 0.70", "1 in 252.0"]);
}

#[test]
fn kalman_tracking() {
    prints("kalman_tracking", &["time 3: ( 3.07, 1.99) ± 0.35 (no reading)", "log evidence: -23.33"]);
}

#[test]
fn ldpc() {
    prints("ldpc", &["received, with 74 of 1360 bits wrong", "decoded, with 0 of 1360 bits wrong"]);
}
