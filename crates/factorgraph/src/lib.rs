//! Inference on factor graphs: exact sum-product, loopy belief propagation and expectation propagation,
//! on one engine that you can extend with your own factors, message families and schedules.
//!
//! ```
//! use factorgraph::factors::Table;
//! use factorgraph::{FactorGraph, ndarray::array};
//!
//! let mut graph = FactorGraph::new();
//! let culprit = graph.discrete("culprit", ["chef", "part-timer"]);
//! let weapon = graph.discrete("weapon", ["knife", "crowbar", "poison"]);
//! graph.add(Table::new(array![0.2, 0.8]), [culprit])?;
//! graph.add(Table::new(array![[0.8, 0.1, 0.1], [0.3, 0.5, 0.2]]), [culprit, weapon])?;
//! graph.observe(weapon, "knife")?;
//!
//! let posterior = graph.infer()?;
//! assert_eq!(format!("{:.1}", posterior.marginal(culprit)?), "chef 0.4, part-timer 0.6");
//! assert!((posterior.log_evidence() - 0.4_f64.ln()).abs() < 1e-12);
//! # Ok::<(), factorgraph::Error>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | build a model and get its marginals | [`FactorGraph`], [`factors`], [`Posterior`] |
//! | query a discrete model exactly, or find its most probable state | [`Exact`], [`FactorGraph::max_product`] |
//! | choose a schedule, damping or tolerance | [`FactorGraph::propagate`], [`Settings`] |
//! | solve one model for many inputs | [`Plan`], [`Run`] |
//! | repeat a small model inside a large one | [`Subgraph`] |
//! | watch each message | [`Observer`] |
//! | write a factor or a message family | [`Factor`], [`FactorTest`], [`Family`] |

mod error;
mod exact;
mod factor_test;
pub mod factors;
mod families;
mod graph;
mod inference;
pub mod numerics;
mod plan;
mod posterior;
mod run;
mod schedule;
mod tables;

pub use {ndarray, petgraph};

pub use error::Error;
pub use factor_test::{FactorTest, Mismatch, Sample};
pub use families::{
    Categorical, Defect, Discrete, Family, Gaussian, Observation, Real, Reals, Vector, VectorGaussian,
    VectorMessage,
};
pub use graph::{
    Check, Context, Decomposition, Factor, FactorGraph, FactorId, Node, Notation, Parameter, Port, PortList,
    Ports, Scope, Value, Variable, VariableId, Wiring,
};
pub use inference::{Assignment, Cost, Exact};
pub use plan::{Plan, Settings};
pub use posterior::{Ending, Posterior};
pub use run::{MessageCopy, Observer, Run, RunState, Selection, Sent, Subgraph, Width};
pub use schedule::{Schedule, Step};
