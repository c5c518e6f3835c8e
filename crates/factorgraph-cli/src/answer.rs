//! The result of `infer`, as a table, CSV or JSON.

use std::io::Write;

use factorgraph_formats::Variable;
use factorgraph_terminal::{Align, Failure, Format, Table, bar, guard_formula, note};
use serde::ser::{Serialize, SerializeMap, Serializer};

const BAR_WIDTH: usize = 24;

/// What was found for one variable.
pub struct Row<'n, T> {
    pub variable: &'n Variable,
    pub observed: bool,
    pub found: T,
}

pub enum Finding<'n> {
    Marginals(Vec<Row<'n, Vec<f64>>>),
    MostProbable { states: Vec<Row<'n, usize>>, log_probability: f64 },
}

pub struct Answer<'n> {
    pub exact: bool,
    /// Of a loopy run.
    pub sweeps: Option<usize>,
    pub log_evidence: Option<f64>,
    /// Whether the tables make a distribution, so that their product is a probability.
    pub normalised: bool,
    pub finding: Finding<'n>,
}

impl Answer<'_> {
    pub fn write(&self, format: Format, out: &mut dyn Write) -> Result<(), Failure> {
        match format {
            Format::Table => self.table(out),
            Format::Csv => self.csv(out),
            Format::Json => {
                serde_json::to_writer(&mut *out, self)?;
                Ok(writeln!(out)?)
            }
        }
    }

    fn method(&self) -> String {
        match (self.exact, self.sweeps) {
            (true, None) => "exact".into(),
            (true, Some(_)) => "belief propagation, exact here because no loop is left open".into(),
            (false, sweeps) => {
                format!("approximate: loopy belief propagation, {} sweeps", sweeps.unwrap_or(0))
            }
        }
    }

    fn table(&self, out: &mut dyn Write) -> Result<(), Failure> {
        let names = [("variable", Align::Left), ("state", Align::Left)];
        match &self.finding {
            Finding::Marginals(rows) => {
                let mut table =
                    Table::new(names.into_iter().chain([("probability", Align::Right), ("", Align::Left)]));
                for Row { variable, observed, found } in rows {
                    let states = variable
                        .states
                        .iter()
                        .zip(found)
                        .filter(|(_, probability)| !observed || **probability > 0.0);
                    for (line, (state, &probability)) in states.enumerate() {
                        let name = if line == 0 { variable.name.as_str() } else { "" };
                        let figure = if *observed { "observed".into() } else { rounded(probability) };
                        table.row([name, state, &figure, &bar(probability, BAR_WIDTH)]);
                    }
                }
                table.write(out)?;
            }
            Finding::MostProbable { states, .. } => {
                let mut table = Table::new(names.into_iter().chain([("", Align::Left)]));
                for Row { variable, observed, found } in states {
                    table.row([
                        variable.name.as_str(),
                        &variable.states[*found],
                        if *observed { "observed" } else { "" },
                    ]);
                }
                table.write(out)?;
            }
        }
        writeln!(out)?;
        let mut figure = |probability: &str, weight: &str, log: f64| {
            if !self.normalised {
                writeln!(out, "ln {weight} = {log:.6}")
            } else if log > -700.0 {
                writeln!(
                    out,
                    "{probability} = {} (ln {:.6})",
                    rounded(log.exp()),
                    (log * 1e6).round() / 1e6 + 0.0
                )
            } else {
                writeln!(out, "ln {probability} = {log:.6}")
            }
        };
        if let Finding::MostProbable { log_probability, .. } = self.finding {
            figure("P(this state, evidence)", "weight of this state", log_probability)?;
        }
        if let Some(log_evidence) = self.log_evidence {
            figure("P(evidence)", "Z", log_evidence)?;
        }
        Ok(writeln!(out, "Method: {}", self.method())?)
    }

    fn csv(&self, out: &mut dyn Write) -> Result<(), Failure> {
        let mut csv = csv::Writer::from_writer(out);
        match &self.finding {
            Finding::Marginals(rows) => {
                csv.write_record(["variable", "state", "probability"])?;
                for Row { variable, found, .. } in rows {
                    for (state, probability) in variable.states.iter().zip(found) {
                        csv.serialize((guard_formula(&variable.name), guard_formula(state), probability))?;
                    }
                }
            }
            Finding::MostProbable { states, .. } => {
                csv.write_record(["variable", "state"])?;
                for Row { variable, found, .. } in states {
                    csv.serialize((guard_formula(&variable.name), guard_formula(&variable.states[*found])))?;
                }
            }
        }
        if !self.exact {
            note(format_args!("note: {}", self.method()));
        }
        Ok(csv.flush()?)
    }
}

/// Six decimals, but never 0 for what is possible.
fn rounded(probability: f64) -> String {
    if probability > 0.0 && probability < 1e-4 {
        format!("{probability:.2e}")
    } else {
        format!("{probability:.6}")
    }
}

/// Pairs as a JSON object, in their order.
pub struct Object<I>(pub I);

impl<K: Serialize, V: Serialize, I: Iterator<Item = (K, V)> + Clone> Serialize for Object<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}

impl Serialize for Answer<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("exact", &self.exact)?;
        if let Some(sweeps) = self.sweeps {
            fields.serialize_entry("sweeps", &sweeps)?;
        }
        if let Some(log_evidence) = self.log_evidence {
            fields.serialize_entry("log_evidence", &log_evidence)?;
        }
        match &self.finding {
            Finding::Marginals(rows) => {
                let marginals = rows
                    .iter()
                    .map(|row| (&row.variable.name, Object(row.variable.states.iter().zip(&row.found))));
                fields.serialize_entry("marginals", &Object(marginals))?;
            }
            Finding::MostProbable { states, log_probability } => {
                let assignment =
                    states.iter().map(|row| (&row.variable.name, &row.variable.states[row.found]));
                fields.serialize_entry("log_probability", log_probability)?;
                fields.serialize_entry("assignment", &Object(assignment))?;
            }
        }
        fields.end()
    }
}
