//! Inference on factor graphs.

#[allow(dead_code, unused_imports)]
mod exact;
pub mod numerics;
#[allow(dead_code)]
mod tables;
