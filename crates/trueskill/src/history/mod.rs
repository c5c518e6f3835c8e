//! TrueSkill Through Time (Dangauthier, Herbrich, Minka and Graepel, 2007): every skill at every time,
//! given all matches.

mod curves;
mod graph;
mod turn;

use std::fmt::Debug;
use std::hash::Hash;
use std::ops::Range;

use factorgraph::{Ending, Gaussian, Observer, Run, RunState, Schedule, Settings};

pub use curves::{Curves, Point};
use graph::{HistoryGraph, strands};

use crate::error::Allowed;
use crate::{Error, Match, MatchLog, Rating, TrueSkill};

/// The default tolerance, in units of beta.
const TOLERANCE: f64 = 1e-4;
const MOST_SWEEPS: usize = 2000;

/// Each takes about 500 bytes.
const MOST_APPEARANCES: usize = 20_000_000;

/// A log of matches, and the messages that its last [smoothing](Self::smooth) ended with. After results
/// are added or corrected, the next starts from those.
///
/// ```
/// use trueskill::{History, Match, MatchLog, TrueSkill};
///
/// let log = MatchLog::from_matches([Match::win("Ana", "Ben").at(1.0), Match::win("Ben", "Cy").at(3.0)])?;
/// let mut history = History::new(TrueSkill::default(), log);
/// let ana = history.log().id("Ana").unwrap();
/// assert!(history.smooth()?.of(ana)[0].rating.mu > 30.0);
///
/// // A result that was handed in late closes the circle, and nobody is ahead any more.
/// history.add(Match::win("Cy", "Ana").at(2.0))?;
/// assert!((history.smooth()?.of(ana)[0].rating.mu - 25.0).abs() < 0.01);
/// # Ok::<(), trueskill::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct History<K> {
    model: TrueSkill,
    log: MatchLog<K>,
    priors: Vec<(u32, Rating)>,
    tolerance: f64,
    /// What later matches say about each skill and offset in each match; empty before the first smoothing.
    hindsight: Vec<Gaussian>,
}

impl<K> History<K> {
    /// The history of a log under a model.
    pub fn new(model: TrueSkill, log: MatchLog<K>) -> Self {
        let tolerance = TOLERANCE * model.parameters().beta;
        Self { model, log, priors: Vec::new(), tolerance, hindsight: Vec::new() }
    }

    /// The matches.
    pub fn log(&self) -> &MatchLog<K> {
        &self.log
    }

    /// Sets the error that may remain in any mu or sigma: 1e-4 beta by default.
    pub fn set_tolerance(&mut self, tolerance: f64) -> Result<(), Error> {
        Allowed::Deviation.check("the tolerance", tolerance)?;
        self.tolerance = tolerance;
        Ok(())
    }
}

impl<K: Hash + Eq + Debug> History<K> {
    /// Sets a player's rating before their first match.
    pub fn set_prior(&mut self, key: K, rating: Rating) -> Result<(), Error> {
        rating.check()?;
        self.priors.push((self.log.intern(key), rating));
        Ok(())
    }

    /// Adds a result after all others of its time, or at the end if it has none, and returns its position.
    pub fn add(&mut self, game: Match<K>) -> Result<usize, Error> {
        let position = game.time.map_or(self.log.len(), |time| self.log.matches_until(time));
        self.edit(position..position, Some((position, game)))?;
        Ok(position)
    }

    /// Replaces the result at a position, and returns its new position, which differs only if its time does.
    pub fn correct(&mut self, index: usize, game: Match<K>) -> Result<usize, Error> {
        let old_time = self.time_of(index)?;
        let moved = game.time.filter(|&time| time != old_time);
        let position = moved.map_or(index, |time| self.log.matches_until(time));
        self.edit(index..index + 1, Some((position, game)))?;
        Ok(position - usize::from(position > index))
    }

    /// Takes out the result at a position.
    pub fn remove(&mut self, index: usize) -> Result<(), Error> {
        self.time_of(index)?;
        self.edit(index..index + 1, None)
    }

    fn time_of(&self, index: usize) -> Result<f64, Error> {
        let game = self.log.get(index).ok_or(Error::NoSuchMatch { index, matches: self.log.len() })?;
        Ok(game.time())
    }

    fn edit(&mut self, removed: Range<usize>, inserted: Option<(usize, Match<K>)>) -> Result<(), Error> {
        let strands = strands(&self.model);
        let before = |index| strands * self.log.appearances_before(index);
        let gone = before(removed.start)..before(removed.end);
        let (at, added) =
            inserted.as_ref().map_or((0, 0), |(at, game)| (before(*at), strands * game.players.len()));
        self.log.splice(removed, inserted)?;
        if !self.hindsight.is_empty() {
            let at = if at > gone.start { at - gone.len() } else { at };
            self.hindsight.drain(gone);
            self.hindsight.splice(at..at, std::iter::repeat_n(Gaussian::flat(), added));
        }
        Ok(())
    }

    /// Passes messages forward and back through time until the error that remains is under the tolerance.
    /// Time and memory are linear in the log: about 1 kB for a duel, up to 20 million appearances of players.
    pub fn smooth(&mut self) -> Result<Curves, Error> {
        self.smooth_with_progress(|_, _| ())
    }

    /// [`smooth`](Self::smooth), which after each sweep tells `progress` the sweep's number and the error
    /// that is estimated to remain.
    pub fn smooth_with_progress(&mut self, mut progress: impl FnMut(usize, f64)) -> Result<Curves, Error> {
        self.settle(&mut progress, true)
    }

    /// [`smooth_with_progress`](Self::smooth_with_progress) for the last time, which saves the memory of the
    /// messages.
    pub fn into_curves(mut self, mut progress: impl FnMut(usize, f64)) -> Result<Curves, Error> {
        self.settle(&mut progress, false)
    }

    fn settle(&mut self, progress: &mut dyn FnMut(usize, f64), keep_messages: bool) -> Result<Curves, Error> {
        let appearances = self.log.appearances_before(self.log.len());
        if appearances > MOST_APPEARANCES {
            return Err(Error::HistoryTooLong { appearances, most: MOST_APPEARANCES });
        }
        let graph = HistoryGraph::new(&self.model, &self.log, &self.priors)?;
        // The engine's tolerance is in posterior deviations, and none is wider than the widest prior.
        let widest = graph.widest_variance.sqrt();
        let mut watch = Watch(|ending: &Ending| progress(ending.sweeps, ending.error * widest));
        let mut run = self.solve(&graph, self.tolerance / widest, &mut watch)?;
        if keep_messages {
            self.hindsight = graph.hindsight(&mut run)?;
        }
        let Ending { error, sweeps, .. } = run.ending();
        let curves = graph.curves(run, &self.log)?;
        // The engine also stops where rounding keeps it from the tolerance.
        let is_within =
            curves.curves.iter().flatten().all(|point| error * point.rating.sigma <= self.tolerance);
        if is_within { Ok(curves) } else { Err(Error::NotConverged { sweeps }) }
    }

    /// Solves the graph to a tolerance in deviations.
    fn solve(&self, graph: &HistoryGraph, tolerance: f64, watch: &mut dyn Observer) -> Result<Run, Error> {
        let settings = Settings::new()
            .schedule(Schedule::Custom(graph.sweep()))
            .tolerance(tolerance)
            .max_sweeps(MOST_SWEEPS);
        let mut run: Run = Run::new(&graph.graph.compile(settings)?);
        graph.restore(&mut run, &self.hindsight)?;
        run.resume(Some(watch)).map_err(|error| match error {
            factorgraph::Error::NotConverged { last, .. } => {
                Error::NotConverged { sweeps: last.ending().sweeps }
            }
            error => error.into(),
        })?;
        Ok(run)
    }
}

struct Watch<F>(F);

impl<F: FnMut(&Ending)> Observer for Watch<F> {
    fn sweep(&mut self, ending: &Ending, _: &RunState<'_>) {
        self.0(ending);
    }

    fn wants_messages(&self) -> bool {
        false
    }
}
