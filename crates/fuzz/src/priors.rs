//! Any bytes are refused, or are usable starting ratings.

#![no_main]

use trueskill_logs::{Input, read_priors};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for prior in
        read_priors(&Input::from_bytes("priors", bytes), &fuzz::options(bytes.len())).unwrap_or_default()
    {
        assert!(prior.mu.is_finite() && prior.sigma.is_finite() && prior.sigma > 0.0, "{prior:?}");
    }
});
