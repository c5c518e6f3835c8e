//! Observations, from the command line and from a file.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use clap::Args;
use factorgraph_formats::{Network, Observation, parse_evidence, read_text};
use factorgraph_terminal::Failure;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, Visitor};

use crate::names::Names;

#[derive(Args)]
pub struct EvidenceArgs {
    /// Fix a variable at a state; repeat for more
    #[arg(long, value_name = "VAR=STATE", value_parser = with_equals_sign)]
    observe: Vec<String>,

    /// Read observations from a JSON object {variable: state} or a UAI evidence file
    #[arg(long, value_name = "FILE")]
    pub evidence: Option<PathBuf>,
}

fn with_equals_sign(text: &str) -> Result<String, &'static str> {
    if text.contains('=') { Ok(text.into()) } else { Err("write it as VAR=STATE, such as smoke=yes") }
}

/// The observed state of each observed variable, by index.
pub type Evidence = BTreeMap<usize, usize>;

impl EvidenceArgs {
    pub fn read(&self, network: &Network, names: &Names) -> Result<Evidence, Failure> {
        let mut observations = match &self.evidence {
            Some(path) => from_file(path, network, names)?,
            None => Vec::new(),
        };
        for text in &self.observe {
            // Either side may itself hold `=`, as in `CO2Report=>=7.5`.
            let mut splits =
                text.match_indices('=').map(|(at, _)| names.observation(&text[..at], &text[at + 1..]));
            let first = splits.next().expect("the parser requires `=`");
            observations.push(
                first.or_else(|cause| splits.find_map(Result::ok).ok_or(cause)).map_err(Failure::input)?,
            );
        }
        let mut evidence = Evidence::new();
        for Observation { variable, state } in observations {
            if let Some(other) = evidence.insert(variable, state).filter(|&other| other != state) {
                let variable = &network.variables()[variable];
                let (name, first, second) =
                    (&variable.name, &variable.states[other], &variable.states[state]);
                return Err(Failure::input(format!("{name:?} is observed as both {first:?} and {second:?}")));
            }
        }
        Ok(evidence)
    }
}

fn from_file(path: &Path, network: &Network, names: &Names) -> Result<Vec<Observation>, Failure> {
    let text = read_text(path)?;
    let is_named_json = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    if !is_named_json && !text.trim_start().starts_with(['{', '[']) {
        return Ok(parse_evidence(&text, network).map_err(|error| error.in_file(path))?);
    }
    let mut json = serde_json::Deserializer::from_str(&text);
    let observations = json.deserialize_map(JsonObject(names)).and_then(|found| json.end().map(|()| found));
    observations.map_err(|error| {
        let (message, place) =
            (error.to_string(), format!(" at line {} column {}", error.line(), error.column()));
        Failure::input(format!(
            "{} line {}: {}",
            path.display(),
            error.line(),
            message.trim_end_matches(&place)
        ))
    })
}

/// Reads entry by entry, so that an error has its line and a repeated key is not lost.
struct JsonObject<'n>(&'n Names<'n>);

impl<'de> Visitor<'de> for JsonObject<'_> {
    type Value = Vec<Observation>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object {variable: state}")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut observations = Vec::new();
        while let Some(variable) = entries.next_key()? {
            observations.push(entries.next_value_seed(JsonState { names: self.0, variable })?);
        }
        Ok(observations)
    }
}

struct JsonState<'n> {
    names: &'n Names<'n>,
    variable: String,
}

impl<'de> DeserializeSeed<'de> for JsonState<'_> {
    type Value = Observation;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Observation, D::Error> {
        deserializer.deserialize_any(self)
    }
}

/// A number or a boolean stands for the state of that name.
impl Visitor<'_> for JsonState<'_> {
    type Value = Observation;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a state of {:?}", self.variable)
    }

    fn visit_str<E: Error>(self, state: &str) -> Result<Observation, E> {
        self.names.observation(&self.variable, state).map_err(E::custom)
    }

    fn visit_bool<E: Error>(self, state: bool) -> Result<Observation, E> {
        self.visit_str(&state.to_string())
    }

    fn visit_u64<E: Error>(self, state: u64) -> Result<Observation, E> {
        self.visit_str(&state.to_string())
    }

    fn visit_i64<E: Error>(self, state: i64) -> Result<Observation, E> {
        self.visit_str(&state.to_string())
    }

    fn visit_f64<E: Error>(self, state: f64) -> Result<Observation, E> {
        self.visit_str(&format!("{state:?}"))
    }
}
