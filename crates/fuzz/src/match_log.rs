//! Whole match logs, which mostly tries the recognition of headers.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| fuzz::check_log(bytes));
