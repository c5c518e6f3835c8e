//! The flags that choose a model.

use std::fmt;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use factorgraph_terminal::Failure;
use serde::Serialize;
use trueskill::{Parameter, Parameters, TrueSkill};

use crate::model_file::ModelFile;

/// The spread of players' offsets, in betas, if they are asked for and nothing is fitted.
const CONTEXT_SIGMA: f64 = 0.3;

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct ModelOptions {
    /// Learn the model from the log first. A parameter that is given as a flag keeps its value
    #[arg(long)]
    fit: bool,

    /// Use a model that `trueskill fit -o` saved
    #[arg(long = "model", value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with = "fit")]
    file: Option<PathBuf>,

    /// Use the published model, even where the default is to fit one
    #[arg(long, conflicts_with_all = ["fit", "file"])]
    published: bool,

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

/// The model that a subcommand uses if no flag chooses one.
#[derive(Clone, Copy, PartialEq)]
pub enum Unasked {
    Published,
    /// A fitted one, unless the flags give all six published parameters.
    Fitted,
    /// A fitted one, and no other may be chosen.
    FittedAlways,
}

/// What the flags ask for, before the log is read.
pub struct Choice {
    /// The model, unless it must be fitted.
    pub given: ChosenModel,
    pub must_fit: bool,
    /// The parameters that a fit may not change.
    pub held: Vec<(Parameter, f64)>,
    pub file: Option<ModelFile>,
}

/// A model, and what every output says about it.
#[derive(Clone, Copy)]
pub struct ChosenModel {
    /// `published`, `custom`, `saved` or `fitted`.
    pub name: &'static str,
    pub model: TrueSkill,
}

impl ModelOptions {
    /// The files that the flags name.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.file.iter().chain(&self.priors)
    }

    pub fn choose(&self, has_context: bool, unasked: Unasked) -> Result<Choice, Failure> {
        let flags = [
            (Parameter::Mu, self.mu),
            (Parameter::Sigma, self.sigma),
            (Parameter::Beta, self.beta),
            (Parameter::Tau, self.tau),
            (Parameter::Gamma, self.gamma),
            (Parameter::DrawProbability, self.draw_probability),
        ];
        let mut held: Vec<_> =
            flags.iter().filter_map(|&(parameter, value)| Some((parameter, value?))).collect();
        let is_named = self.published || self.file.is_some();
        let must_fit = match unasked {
            Unasked::Published => self.fit,
            Unasked::Fitted => self.fit || !is_named && held.len() < flags.len(),
            Unasked::FittedAlways if is_named => {
                return Err(Failure::usage("fit takes neither --model nor --published"));
            }
            Unasked::FittedAlways => true,
        };

        let file = self.file.as_deref().map(ModelFile::read).transpose()?;
        let base = file.as_ref().map_or_else(Parameters::default, |file| *file.model.parameters());
        let mut parameters = base;
        held.iter().for_each(|&(parameter, value)| parameters[parameter] = value);
        if has_context && file.is_none() {
            parameters.context_sigma = CONTEXT_SIGMA * parameters.beta;
        }
        let name = match &file {
            _ if parameters != base => "custom",
            Some(_) => "saved",
            None => "published",
        };
        if !must_fit {
            held = Parameter::ALL.iter().map(|&parameter| (parameter, parameters[parameter])).collect();
        }
        let given = ChosenModel { name, model: TrueSkill::new(parameters).map_err(Failure::usage)? };
        Ok(Choice { given, must_fit, held, file })
    }
}

impl ChosenModel {
    /// The name and value of each parameter that has an effect.
    pub fn parameters(&self) -> Vec<(String, f64)> {
        self.model.parameters().in_use().map(|(each, value)| (each.name().replace('_', " "), value)).collect()
    }
}

/// The `model` field of JSON output: the name, and the parameters that have an effect.
impl Serialize for ChosenModel {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("name", self.name)?;
        self.model
            .parameters()
            .in_use()
            .try_for_each(|(each, value)| map.serialize_entry(each.name(), &value))?;
        map.end()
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
pub fn rounded(value: f64) -> String {
    let value: f64 = format!("{value:.3e}").parse().unwrap_or(value);
    if value == 0.0 || (1e-4..1e9).contains(&value.abs()) { value.to_string() } else { format!("{value:e}") }
}
