//! `factorgraph info`

use std::io::Write;

use bytesize::ByteSize;
use clap::Args;
use factorgraph_terminal::{Align, Failure, Format, Progress, Table, guard_formula};
use serde_json::{Value, json};

use crate::answer::Object;
use crate::model::ModelArgs;

#[derive(Args)]
pub struct Info {
    #[command(flatten)]
    model: ModelArgs,

    /// Give the cost of inferring only this variable; repeat for more
    #[arg(long, value_name = "VAR")]
    query: Vec<String>,
}

impl Info {
    pub fn run(&self, format: Format, out: &mut dyn Write) -> Result<(), Failure> {
        let progress = Progress::new("reading the network");
        let model = self.model.load(&self.query)?;
        progress.set("planning the junction tree");
        let cost = model.exact()?.cost()?;
        drop(progress);

        let (variables, tables) = (model.network.variables(), model.network.tables());
        let entries = tables.iter().map(|table| table.values.len());
        let bytes = Some(cost.bytes).filter(|&bytes| bytes < u64::MAX);
        let count = |entries: f64| if entries < 1e15 { json!(entries as u64) } else { json!(entries) };
        let fields = [
            ("name", "name", json!(model.network.name())),
            ("directed", "directed", json!(model.network.is_directed())),
            ("variables", "variables", json!(variables.len())),
            (
                "observed",
                "observed",
                json!(model.handles.iter().filter(|&&handle| model.graph.is_observed(handle)).count()),
            ),
            (
                "most_states",
                "most states",
                json!(variables.iter().map(|variable| variable.states.len()).max()),
            ),
            ("factors", "tables", json!(tables.len())),
            ("entries", "table entries", json!(entries.clone().sum::<usize>())),
            ("largest_table", "largest table", json!(entries.max().unwrap_or(0))),
            ("loops", "independent loops", json!(model.graph.loop_count())),
            ("largest_cluster", "exact: largest cluster", count(cost.largest_cluster)),
            ("cluster_entries", "exact: entries to visit", count(cost.entries)),
            ("memory_bytes", "exact: memory", json!(bytes)),
        ];
        match format {
            Format::Json => {
                serde_json::to_writer(&mut *out, &Object(fields.iter().map(|(key, _, value)| (key, value))))?;
                writeln!(out)?;
            }
            Format::Csv => {
                let mut csv = csv::Writer::from_writer(out);
                csv.write_record(fields.iter().map(|(key, ..)| key))?;
                csv.write_record(
                    fields.iter().map(|(.., value)| guard_formula(&plain(value, "")).into_owned()),
                )?;
                csv.flush()?;
            }
            Format::Table => {
                let file = self.model.model.display().to_string();
                let mut table = Table::new([("file", Align::Left), (file.as_str(), Align::Left)]);
                for (key, label, value) in &fields {
                    let size = bytes
                        .filter(|_| *key == "memory_bytes")
                        .map(|bytes| ByteSize(bytes).display().iec().to_string());
                    table.row([label, &*size.unwrap_or_else(|| plain(value, "beyond counting"))]);
                }
                table.write(out)?;
            }
        }
        Ok(())
    }
}

fn plain(value: &Value, null: &str) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => null.into(),
        _ => value.to_string(),
    }
}
