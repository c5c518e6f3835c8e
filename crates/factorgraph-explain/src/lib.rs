//! A run of the [`factorgraph`] engine, message by message: as text, as SVG, or as one HTML page that
//! steps through it and needs no network. It works on any graph, custom factors included.
//!
//! ```
//! use factorgraph::{FactorGraph, factors::Table, ndarray::array};
//!
//! let mut graph = FactorGraph::new();
//! let rain = graph.discrete("rain", ["yes", "no"]);
//! let grass = graph.discrete("grass", ["wet", "dry"]);
//! graph.add(Table::new(array![0.2, 0.8]), [rain])?;
//! graph.add(Table::new(array![[0.9, 0.1], [0.15, 0.85]]), [rain, grass])?;
//! graph.observe(grass, "wet")?;
//!
//! let explanation = factorgraph_explain::explain(&graph)?;
//! assert!(explanation.to_string().contains("rain: yes 0.6, no 0.4"));
//! assert!(explanation.html().starts_with("<!doctype html>"));
//! # Ok::<(), factorgraph_explain::Error>(())
//! ```
//!
//! [`Explainer`] chooses the schedule, the title and the factors' labels. A custom factor shows its own maths
//! by implementing [`Factor::formula`](factorgraph::Factor::formula) and
//! [`Factor::rule`](factorgraph::Factor::rule).

mod draw;
mod error;
mod explainer;
mod explanation;
mod layout;
mod notation;
mod page;
mod record;
mod text;
mod trace;

pub use error::Error;
pub use explainer::{Explainer, explain};
pub use explanation::Explanation;
pub use trace::{Step, Sweep};
