//! Starting ratings.

use crate::Options;
use crate::cells::number::Numbers;
use crate::error::{Error, Faults, quoted};
use crate::headers::squash;
use crate::names::{check_name, name_key};
use crate::text::{Input, Mismatch, Row, Rows, open_tables};

/// One player's starting rating.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Prior {
    /// The name as the file spells it.
    pub player: String,
    /// The mean skill.
    pub mu: f64,
    /// The standard deviation of the skill, above zero.
    pub sigma: f64,
}

/// Reads a table with the columns `player`, `mu` and `sigma`, in any form that a log may have.
///
/// Of the options, only the decimal mark and exact names apply.
///
/// # Errors
/// A missing column, a bad number, a sigma that is not positive, or a player listed twice.
pub fn read_priors(input: &Input, options: &Options) -> Result<Vec<Prior>, Error> {
    let mut priors = Vec::new();
    for mut table in open_tables(input, &[], &recognise)? {
        let (mut numbers, mut faults) = (Numbers::new(options.decimal_mark), Faults::default());
        let mut lines_of_names = foldhash::HashMap::default();
        let (mut block, mut lines_before) = (Vec::new(), table.header_lines);
        let fail = |line, error| Error::new(&table.name, Some(line), error);
        while !faults.is_full()
            && table.blocks.fill(&mut block).map_err(|error| fail(lines_before + 1, error))?
        {
            let mut rows = Rows::new(&mut block, table.delimiter);
            while let Some(row) = rows.next_row() {
                let line = lines_before + row.line;
                if row.is_blank_from(0) {
                    continue;
                }
                if !table.is_sheet && !row.is_blank_from(table.headers.len()) {
                    faults.add(line, "the row has more cells than the header");
                    continue;
                }
                match parse_row(row, table.layout, &mut numbers, line) {
                    Ok(prior) => {
                        let key =
                            if options.exact_names { prior.player.clone() } else { name_key(&prior.player) };
                        if let Some(earlier) = lines_of_names.insert(key, line) {
                            faults.add(line, format!("{} is on line {earlier} too", quoted(&prior.player)));
                        }
                        priors.push(prior);
                    }
                    Err(message) => faults.add(line, message),
                }
            }
            lines_before = lines_before.saturating_add(rows.lines());
        }
        numbers.check(table.delimiter, &mut faults);
        faults.check(|line| (&table.name, line))?;
    }
    Ok(priors)
}

fn recognise(headers: &[String]) -> Result<[usize; 3], Mismatch> {
    let squashed: Vec<String> = headers.iter().map(|header| squash(header)).collect();
    let find =
        |names: &[&str]| names.iter().find_map(|name| squashed.iter().position(|header| header == name));
    match [
        find(&["player", "playername", "name", "team"]),
        find(&["mu", "μ", "mean"]),
        find(&["sigma", "σ", "sd"]),
    ] {
        [Some(player), Some(mu), Some(sigma)] => Ok([player, mu, sigma]),
        found => Err(Mismatch {
            closeness: found.iter().flatten().count(),
            message: "starting ratings need the columns player, mu and sigma".to_owned(),
        }),
    }
}

fn parse_row(
    row: Row<'_>,
    [player, mu, sigma]: [usize; 3],
    numbers: &mut Numbers,
    line: u32,
) -> Result<Prior, String> {
    let player = check_name(row.cell(player))?.to_owned();
    let mut number = |what: &str, column: usize| {
        let cell = row.cell(column);
        numbers
            .parse(cell, line)
            .ok()
            .flatten()
            .ok_or_else(|| format!("the {what} {} is not a number", quoted(cell)))
    };
    let (mu, sigma) = (number("mu", mu)?, number("sigma", sigma)?);
    if sigma <= 0.0 {
        return Err(format!("sigma must be above 0, but is {sigma}"));
    }
    Ok(Prior { player, mu, sigma })
}
