//! A log with the starting ratings and the model that the flags ask for: where every subcommand begins.

use factorgraph_terminal::{Failure, Progress, did_you_mean, note, unguard_formula};
use trueskill::{Curves, Error, Fit, Fitted, History, League, Rating};
use trueskill_logs::{Input, LoadedLog, Role, read_priors};

use crate::log_options::LogOptions;
use crate::model_options::{Choice, ChosenModel, ModelOptions, Unasked};
use crate::roster::Roster;

pub struct Setup {
    pub loaded: LoadedLog,
    /// By player id. A player who has a starting rating but no match has joined the log.
    priors: Vec<(u32, Rating)>,
    pub choice: Choice,
    /// The header of the column of contexts.
    pub context_column: Option<String>,
}

impl Setup {
    /// Reads everything. `unasked` is the model if no flag chooses one.
    pub fn new(logs: &LogOptions, flags: &ModelOptions, unasked: Unasked) -> Result<Self, Failure> {
        Self::read(logs, flags, unasked, false)
    }

    /// As [`new`](Self::new), but keeps the scores even if the model does not use them.
    pub fn with_scores(logs: &LogOptions, flags: &ModelOptions, unasked: Unasked) -> Result<Self, Failure> {
        Self::read(logs, flags, unasked, true)
    }

    fn read(
        logs: &LogOptions,
        flags: &ModelOptions,
        unasked: Unasked,
        keep_scores: bool,
    ) -> Result<Self, Failure> {
        let mut options = logs.reader_options();
        let named =
            options.columns.iter().find(|(role, _)| *role == Role::Context).map(|(_, header)| header.clone());
        let choice = flags.choose(named.as_ref().is_some_and(|header| !header.is_empty()), unasked)?;
        options.outcomes_only = !keep_scores
            && unasked == Unasked::Published
            && !choice.must_fit
            && !choice.given.model.has_terms();
        if named.is_none() {
            let saved = choice.file.as_ref().and_then(|file| file.context.clone());
            options.columns.extend(saved.map(|header| (Role::Context, header)));
        }
        let mut loaded = logs.load_with(&options)?;
        if flags.priors.is_none() || choice.must_fit {
            loaded = logs.require_matches(loaded)?;
        }
        if let Some(file) = choice.file.as_ref().filter(|_| !loaded.log.is_empty()) {
            file.check_clock(loaded.time_scale)?;
        }
        let mut setup = Self { loaded, priors: Vec::new(), choice, context_column: named };
        if let Some(path) = &flags.priors {
            setup.add_priors(&Input::from_path(path), logs)?;
        }
        Ok(setup)
    }

    fn add_priors(&mut self, input: &Input, logs: &LogOptions) -> Result<(), Failure> {
        let log = &mut self.loaded.log;
        let (roster, players_before) = (Roster::new(log, logs), log.player_count());
        let mut trial = League::new(self.choice.given.model);
        for prior in read_priors(input, &logs.reader_options())? {
            let (name, rating) =
                (unguard_formula(&prior.player), Rating { mu: prior.mu, sigma: prior.sigma });
            (trial.set_rating((), rating))
                .map_err(|error| Failure::input(format!("the starting rating of {name:?}: {error}")))?;
            self.priors.push((roster.find(name).unwrap_or_else(|| log.intern(name.to_owned())), rating));
        }
        let (all, idle) = (self.priors.len(), log.player_count() - players_before);
        note(format_args!("Starting ratings: {all}, of which {idle} for players with no match in the log."));
        Ok(())
    }

    fn priors(&self) -> impl Iterator<Item = (&String, Rating)> {
        self.priors.iter().map(|&(id, rating)| (self.loaded.log.key(id), rating))
    }

    /// Runs a job on a fit of whatever the flags leave open, and shows its progress.
    pub fn fitting<T>(&self, job: impl FnOnce(Fit<'_, String>) -> Result<T, Error>) -> Result<T, Failure> {
        let progress = Progress::new("Fitting");
        let show =
            |pass, log_loss: f64| progress.set(format_args!("Fitting: pass {pass}, log loss {log_loss:.4}"));
        let fit =
            self.priors().fold(Fit::new(&self.loaded.log), |fit, (name, rating)| fit.prior(name, rating));
        let fit = self.choice.held.iter().fold(fit, |fit, &(parameter, value)| fit.hold(parameter, value));
        job(fit.on_progress(show)).map_err(|error| self.explain(error))
    }

    /// The model, which is fitted now if it has to be.
    pub fn model(&self) -> Result<ChosenModel, Failure> {
        Ok(if self.choice.must_fit { self.name(&self.fitting(|fit| fit.run())?) } else { self.choice.given })
    }

    /// A fit that was left no freedom is the model that was given.
    pub fn name(&self, fitted: &Fitted) -> ChosenModel {
        if self.choice.must_fit {
            ChosenModel { name: "fitted", model: fitted.model }
        } else {
            self.choice.given
        }
    }

    /// A league before the first match.
    pub fn league(&self, chosen: &ChosenModel) -> Result<League<String>, Failure> {
        let mut league = League::new(chosen.model);
        self.priors().try_for_each(|(name, rating)| league.set_rating(name.clone(), rating))?;
        Ok(league)
    }

    /// A league after the last match.
    pub fn rated(&self, chosen: &ChosenModel) -> Result<League<String>, Failure> {
        let (mut league, _progress) = (self.league(chosen)?, Progress::new("Rating"));
        league.rate_log(&self.loaded.log).map_err(|error| self.explain(error))?;
        Ok(league)
    }

    /// Every player's curve, by id.
    pub fn curves(&self, chosen: &ChosenModel, tolerance: Option<f64>) -> Result<Curves, Failure> {
        let (mut history, progress) =
            (History::new(chosen.model, self.loaded.log.clone()), Progress::new("Smoothing"));
        self.priors().try_for_each(|(name, rating)| history.set_prior(name.clone(), rating))?;
        tolerance.map_or(Ok(()), |tolerance| history.set_tolerance(tolerance)).map_err(Failure::usage)?;
        let show = |sweep, _| progress.set(format_args!("Smoothing: sweep {sweep}"));
        history.into_curves(show).map_err(|error| self.explain(error))
    }

    /// Finds a context of the log, whatever its letter case.
    pub fn context(&self, typed: &str) -> Result<&str, Failure> {
        let contexts = || self.loaded.log.contexts();
        let exact = contexts().find(|label| *label == typed);
        let key = trueskill_logs::name_key;
        exact.or_else(|| contexts().find(|label| key(label) == key(typed))).ok_or_else(|| {
            match contexts().len() {
                0 => Failure::usage("--in needs a log with contexts: name their column with --context"),
                _ => Failure::input(format!(
                    "no match was played in {typed:?}{}",
                    did_you_mean(typed, contexts())
                )),
            }
        })
    }

    /// Says which match the model failed on by its time and players, since its number in the sorted log is no help.
    pub fn explain(&self, error: Error) -> Failure {
        const NAMED: usize = 4;
        let LoadedLog { log, time_scale, .. } = &self.loaded;
        let Error::InMatch { index, source } = &error else { return error.into() };
        let Some(game) = log.get(*index) else { return error.into() };
        let names: Vec<_> =
            game.players().iter().take(NAMED).map(|&id| format!("{:?}", log.key(id))).collect();
        let more = if game.players().len() > NAMED { ", ..." } else { "" };
        let time = time_scale.format(game.time());
        Failure::input(format!("the match at {time} between {}{more}: {source}", names.join(", ")))
    }
}
