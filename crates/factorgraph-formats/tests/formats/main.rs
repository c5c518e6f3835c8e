//! Reading and writing networks.

mod public_data;
