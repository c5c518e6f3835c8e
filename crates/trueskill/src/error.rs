//! The crate's one error type.

/// What is wrong with a match, a rating or a model.
///
/// Teams are numbered from 1 in the order they were listed. A player is named by the `Debug` form of its key.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    /// A match has fewer than two teams.
    #[error("a match needs at least two teams, but this one has {teams}")]
    TooFewTeams { teams: usize },
    /// A team has no players.
    #[error("team {team} has no players")]
    EmptyTeam { team: usize },
    /// A match of a log has too many players.
    #[error("a match has at most {most} players, but this one has {players}")]
    MatchTooLarge { players: usize, most: usize },
    /// A player is listed twice in one match.
    #[error("{player} is in the match twice")]
    RepeatedPlayer { player: String },
    /// A player is not in the log or league.
    #[error("unknown player {player}")]
    UnknownPlayer { player: String },
    /// A list that has one entry per team or per player has the wrong length.
    #[error("expected {expected} {what}, but got {found}")]
    WrongCount { what: &'static str, expected: usize, found: usize },
    /// A number is NaN, infinite or out of its range.
    #[error("{what} must be {expected}, but is {}", format!("{value:?}").trim_end_matches(".0"))]
    InvalidNumber { what: &'static str, expected: &'static str, value: f64 },
    /// A team index is past the match's last team.
    #[error("there is no team at index {index} in a match of {teams} teams")]
    NoSuchTeam { index: usize, teams: usize },
    /// A context id did not come from this log.
    #[error("unknown context id {id}")]
    UnknownContext { id: u32 },
    /// A match is earlier than the one before it.
    #[error("a match at time {time} cannot follow one at time {previous}: add matches in time order")]
    TimeGoesBackwards { time: f64, previous: f64 },
    /// Some matches of a log or league have a time and others have none.
    #[error("either every match has a time, or none has")]
    MixedTimes,
    /// A log has run out of 32-bit indices.
    #[error("a log holds at most {} appearances of players", u32::MAX)]
    LogFull,
    /// A match has a tie, but the model allows none.
    #[error("the match has a tie, but the draw probability is 0")]
    DrawImpossible,
    /// The engine found no trustworthy answer, as when one team beats another although neither has weight.
    #[error("the match cannot be rated: {reason}")]
    Inference { reason: String },
    /// There are more teams to fill than players.
    #[error("{players} players cannot fill {teams} teams")]
    TooFewPlayers { players: usize, teams: usize },
    /// A log is too short to be cut into matches to fit and matches to forecast.
    #[error("this holdout leaves no match to fit or none to forecast, in a log of {matches}")]
    TooFewMatches { matches: usize },
    /// A log is too long for a history.
    #[error("a history holds at most {most} appearances of players, but the log has {appearances}")]
    HistoryTooLong { appearances: usize, most: usize },
    /// A position is past a log's last match.
    #[error("there is no match at index {index} in a log of {matches}")]
    NoSuchMatch { index: usize, matches: usize },
    /// A history's messages did not settle.
    #[error("the ratings did not settle to the tolerance in {sweeps} sweeps: raise it, or lower sigma")]
    NotConverged { sweeps: usize },
    /// One match of a log cannot be rated. `index` counts from 0.
    #[error("match {}: {source}", index + 1)]
    InMatch { index: usize, source: Box<Error> },
}

impl Error {
    pub(crate) fn in_match(index: usize) -> impl Fn(Self) -> Self {
        move |source| Self::InMatch { index, source: Box::new(source) }
    }
}

impl From<factorgraph::Error> for Error {
    #[cold]
    fn from(error: factorgraph::Error) -> Self {
        let reason = match error {
            factorgraph::Error::ImpossibleEvidence { .. } => {
                "the result is impossible, as when one team beats another although neither has any weight"
                    .into()
            }
            error => error.to_string(),
        };
        Self::Inference { reason }
    }
}

/// A set of values that a number may take.
#[derive(Clone, Copy)]
pub(crate) enum Allowed {
    /// Far inside the range of `f64`, so that squares and sums cannot overflow.
    Location,
    Deviation,
    NotNegative,
    BelowOne,
    Share,
    Power,
    NotZero,
}

impl Allowed {
    #[inline(always)]
    pub fn check(self, what: &'static str, value: f64) -> Result<(), Error> {
        let (range, expected) = match self {
            Self::Location => (-1e100..=1e100, "a number between -1e100 and 1e100"),
            Self::Deviation => (1e-100..=1e100, "positive (from 1e-100 to 1e100)"),
            Self::NotNegative => (0.0..=1e100, "a number from 0 to 1e100"),
            Self::BelowOne => (0.0..=1.0_f64.next_down(), "at least 0 and below 1"),
            Self::Share => (0.0..=1.0, "from 0 to 1"),
            Self::Power => (0.0..=4.0, "from 0 to 4"),
            Self::NotZero => (1e-300..=f64::MAX, "finite and not 0"),
        };
        let size = if matches!(self, Self::NotZero) { value.abs() } else { value };
        if range.contains(&size) { Ok(()) } else { Err(Error::InvalidNumber { what, expected, value }) }
    }
}
