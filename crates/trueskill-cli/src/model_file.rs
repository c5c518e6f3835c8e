//! A model as a TOML file.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use factorgraph_terminal::Failure;
use flate2::read::MultiGzDecoder;
use serde::Deserialize;
use trueskill::TrueSkill;
use trueskill_logs::TimeScale;

const FORMAT_VERSION: i64 = 1;
const MOST_BYTES: u64 = 1 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelFile {
    format_version: i64,
    /// The header of the column that players have offsets for.
    pub context: Option<String>,
    #[serde(default)]
    clock: Clock,
    #[serde(rename = "parameters")]
    pub model: TrueSkill,
}

/// What the parameters that depend on time count.
#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Clock {
    #[default]
    Days,
    Matches,
}

impl Clock {
    fn of(scale: TimeScale) -> Self {
        if scale == TimeScale::MatchNumbers { Self::Matches } else { Self::Days }
    }

    fn name(self) -> &'static str {
        if self == Self::Days { "days" } else { "matches" }
    }
}

/// The part that every version of the format has.
#[derive(Deserialize)]
struct Versioned {
    format_version: i64,
}

impl ModelFile {
    pub fn new(model: TrueSkill, context: Option<String>, scale: TimeScale) -> Self {
        let context = context.filter(|_| model.parameters().context_sigma > 0.0);
        Self { format_version: FORMAT_VERSION, context, clock: Clock::of(scale), model }
    }

    pub fn read(path: &Path) -> Result<Self, Failure> {
        let text = read_text(path).map_err(|error| error.to_string());
        text.and_then(|text| Self::parse(&text))
            .map_err(|cause| Failure::input(format!("{}: {cause}", path.display())))
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let explain = |error: toml::de::Error| {
            let before = error.span().and_then(|span| text.as_bytes().get(..span.start)).unwrap_or_default();
            format!("line {}: {}", before.split(|&byte| byte == b'\n').count(), error.message())
        };
        let Versioned { format_version } = toml::from_str(text)
            .map_err(|error| explain(error) + "; `trueskill fit -o` writes a model file")?;
        if format_version != FORMAT_VERSION {
            return Err(format!(
                "the model has format version {format_version}; this release reads {FORMAT_VERSION}"
            ));
        }
        toml::from_str(text).map_err(explain)
    }

    /// Refuses a log whose times count something else than the model's do, if that matters.
    pub fn check_clock(&self, scale: TimeScale) -> Result<(), Failure> {
        let parameters = self.model.parameters();
        if self.clock == Clock::of(scale) || parameters.gamma == 0.0 && parameters.decay == 0.0 {
            return Ok(());
        }
        let (ours, theirs) = (self.clock.name(), Clock::of(scale).name());
        Err(Failure::input(format!(
            "the model counts time in {ours}, but this log in {theirs}: fit one to it"
        )))
    }

    /// Numbers are written so that they read back exactly.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(
            out,
            "# A model for `trueskill --model`. A parameter that is not listed has its published value."
        )?;
        writeln!(out, "format_version = {}\nclock = {:?}", self.format_version, self.clock.name())?;
        if let Some(context) = &self.context {
            writeln!(out, "context = {}", toml::Value::from(context.as_str()))?;
        }
        writeln!(out, "\n[parameters]")?;
        (self.model.parameters().in_use()).try_for_each(|(parameter, value)| {
            writeln!(out, "# {}\n{parameter} = {value:?}", parameter.description())
        })
    }
}

fn read_text(path: &Path) -> io::Result<String> {
    let (file, mut text) = (File::open(path)?, String::new());
    let is_gzip = path.extension().is_some_and(|extension| extension == "gz");
    let reader: Box<dyn Read> = if is_gzip { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    if reader.take(MOST_BYTES).read_to_string(&mut text)? as u64 == MOST_BYTES {
        return Err(io::Error::other("it is past the limit of 1 MB for a model file"));
    }
    Ok(text)
}
