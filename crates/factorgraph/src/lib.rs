//! Inference on factor graphs.
