/// Why a run cannot be explained. A run that does not converge is explained, and says so.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The graph is past a limit: 1,500 variables and factors, 3,000 edges, or 30,000 states over all edges.
    #[error("the graph is too large to draw: it has {found} {what}, and the limit is {limit}")]
    TooLarge {
        /// What there are too many of.
        what: &'static str,
        /// How many the graph has.
        found: usize,
        /// How many can be drawn.
        limit: usize,
    },

    /// The engine found no answer, as with impossible evidence.
    #[error(transparent)]
    Inference(#[from] factorgraph::Error),
}
