//! The model that a subcommand uses, and the ratings that players start from.

use std::fmt;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use factorgraph_terminal::{Failure, note, unguard_formula};
use serde::Serialize;
use trueskill::{Error, Parameters, Rating, TrueSkill};
use trueskill_logs::{Input, LoadedLog, read_priors};

use crate::log_options::LogOptions;
use crate::roster::Roster;

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct ModelOptions {
    /// A new player's mean skill [published: 25]
    #[arg(long, allow_negative_numbers = true)]
    mu: Option<f64>,

    /// The uncertainty of a new player's skill [published: 25/3]
    #[arg(long, allow_negative_numbers = true)]
    sigma: Option<f64>,

    /// How much a performance varies about the skill [published: 25/6]
    #[arg(long, allow_negative_numbers = true)]
    beta: Option<f64>,

    /// Drift in skill before each of a player's matches [published: 25/300]
    #[arg(long, allow_negative_numbers = true)]
    tau: Option<f64>,

    /// Drift per square root of a day since the player's last match [published: 0]
    #[arg(long, allow_negative_numbers = true)]
    gamma: Option<f64>,

    /// The chance of a draw between equals [published: 0.1]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    draw_probability: Option<f64>,

    /// Starting ratings: player,mu,sigma, as `rate --format csv` writes them
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub priors: Option<PathBuf>,
}

/// A model, and what every output says about it. It serialises as the `model` field of JSON output.
#[derive(Serialize)]
pub struct ChosenModel {
    /// `published` or `custom`.
    pub name: &'static str,
    #[serde(flatten)]
    pub model: TrueSkill,
}

impl ModelOptions {
    /// The published model, changed by the flags.
    pub fn model(&self) -> Result<ChosenModel, Failure> {
        let published = Parameters::default();
        let parameters = Parameters {
            mu: self.mu.unwrap_or(published.mu),
            sigma: self.sigma.unwrap_or(published.sigma),
            beta: self.beta.unwrap_or(published.beta),
            tau: self.tau.unwrap_or(published.tau),
            gamma: self.gamma.unwrap_or(published.gamma),
            draw_probability: self.draw_probability.unwrap_or(published.draw_probability),
            ..published
        };
        let name = if parameters == published { "published" } else { "custom" };
        Ok(ChosenModel { name, model: TrueSkill::new(parameters).map_err(Failure::usage)? })
    }

    /// The starting ratings by player id. A player who is not in the log joins it, with no matches.
    pub fn priors(&self, logs: &LogOptions, loaded: &mut LoadedLog) -> Result<Vec<(u32, Rating)>, Failure> {
        let Some(path) = &self.priors else { return Ok(Vec::new()) };
        let priors = read_priors(&Input::from_path(path), &logs.reader_options())?;
        let (roster, log) = (Roster::new(&loaded.log, logs.exact_names), &mut loaded.log);
        let players_before = log.player_count();
        let by_id = priors.iter().map(|prior| {
            let name = unguard_formula(&prior.player);
            let id = roster.find(name).unwrap_or_else(|| log.intern(name.to_owned()));
            (id, Rating { mu: prior.mu, sigma: prior.sigma })
        });
        let by_id: Vec<_> = by_id.collect();
        let idle = log.player_count() - players_before;
        note(format_args!(
            "Starting ratings: {}, of which {idle} for players with no match in the log.",
            by_id.len()
        ));
        Ok(by_id)
    }
}

impl ChosenModel {
    /// The name and value of each parameter that has an effect.
    pub fn parameters(&self) -> Vec<(String, f64)> {
        self.model.parameters().in_use().map(|(each, value)| (each.name().replace('_', " "), value)).collect()
    }
}

impl fmt::Display for ChosenModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values: Vec<_> =
            self.parameters().into_iter().map(|(name, value)| format!("{name} {}", rounded(value))).collect();
        write!(f, "Model: {} ({})", self.name, values.join(", "))
    }
}

/// A value to four significant digits.
pub fn rounded(value: f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(value)
}

/// Says which match the model failed on by its time and players, since its number in the sorted log is no help.
pub fn explain_failure(error: Error, loaded: &LoadedLog) -> Failure {
    const NAMED: usize = 4;
    let Error::InMatch { index, source } = &error else { return error.into() };
    let Some(game) = loaded.log.get(*index) else { return error.into() };
    let names: Vec<_> =
        game.players().iter().take(NAMED).map(|&id| format!("{:?}", loaded.log.key(id))).collect();
    let more = if game.players().len() > NAMED { ", ..." } else { "" };
    let time = loaded.time_scale.format(game.time());
    Failure::input(format!("the match at {time} between {}{more}: {source}", names.join(", ")))
}
