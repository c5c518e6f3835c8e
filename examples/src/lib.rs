//! Lessons and custom models: `cargo run --example NAME`.
