//! Inference on factor graphs.

pub mod numerics;
