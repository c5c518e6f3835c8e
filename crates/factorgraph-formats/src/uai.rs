//! The format of the UAI inference competitions.

use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;

use crate::builder::{Builder, Rows};
use crate::error::Fault;
use crate::limits;
use crate::network::{Network, Table, Variable};
use crate::scanner::{Comments, Scanner};
use crate::spelling::{joined, numbers};

pub(crate) const COMMENTS: Comments = Comments::Line(b'#');

pub(crate) fn parse(text: &str) -> Result<Network, Fault> {
    let mut scanner = Scanner::new(text, COMMENTS);
    let directed = scanner.eat_keyword("BAYES");
    if !directed && !scanner.eat_keyword("MARKOV") {
        return Err(scanner.unexpected("`MARKOV` or `BAYES`"));
    }
    let sizes = counted(&mut scanner, "the number of variables", |scanner| {
        let at = scanner.offset();
        match scanner.integer("a number of states")? {
            0 => Err(Fault::new(at, "a variable has no states")),
            size => Ok((at, size)),
        }
    })?;
    let preamble = scanner.clone();
    let scopes = counted(&mut scanner, "the number of tables", |scanner| {
        counted(scanner, "the number of variables in a table", |scanner| {
            let at = scanner.offset();
            match scanner.integer("a variable's index")? {
                index if index < sizes.len() => Ok(index),
                index => Err(Fault::new(at, format!("there is no variable {index} among {}", sizes.len()))),
            }
        })
    })?;
    if directed && is_from_agrum(&text[preamble.offset()..scanner.offset()], &scopes) {
        let cause = "this looks written by aGrUM, whose UAI tables have their parents in reverse order; \
                     save it as BIF instead, or delete the `#` names if the last parent does vary fastest";
        return Err(Fault::new(preamble.offset(), cause));
    }
    let mut tables = Vec::with_capacity(scopes.len());
    for (index, scope) in scopes.into_iter().enumerate() {
        let at = scanner.offset();
        let needed = scope.iter().fold(1_usize, |size, &variable| size.saturating_mul(sizes[variable].1));
        let found = scanner.clone().integer("the number of values in a table")?;
        if found != needed {
            return Err(Fault::new(
                at,
                format!("table {index} has {found} values where {needed} are needed"),
            ));
        }
        tables.push((at, Table { scope, values: counted(&mut scanner, "a count", Scanner::value)? }));
    }
    if scanner.peek().is_some() {
        return Err(scanner.unexpected("the end of the file after the last table"));
    }

    let mut builder = declare(&sizes, &tables)?;
    let advise = |fault: Fault| Fault {
        cause: format!("{}; to take the tables as they stand, change BAYES to MARKOV", fault.cause),
        ..fault
    };
    for (at, table) in tables {
        if directed {
            builder.entries(at, &table.scope)?;
            builder.add_conditional(at, table, Rows::Probabilities(&[])).map_err(advise)?;
        } else {
            builder.add_potential(at, table)?;
        }
    }
    builder.finish(directed)
}

/// aGrUM ends each scope with three spaces and a name. Its tables pass every other check, with wrong numbers.
fn is_from_agrum(preamble: &str, scopes: &[Vec<usize>]) -> bool {
    let is_named = |line: &&str| {
        line.split_once("   # ").is_some_and(|(scope, _)| scope.ends_with(|last: char| last.is_ascii_digit()))
    };
    scopes.iter().any(|scope| scope.len() > 2)
        && preamble.lines().skip(1).filter(is_named).count() == scopes.len()
}

/// A count, then that many items.
fn counted<'t, T>(
    scanner: &mut Scanner<'t>,
    expected: &str,
    mut item: impl FnMut(&mut Scanner<'t>) -> Result<T, Fault>,
) -> Result<Vec<T>, Fault> {
    let count = scanner.integer(expected)?;
    let mut items = Vec::with_capacity(count.min(1024));
    for _ in 0..count {
        items.push(item(scanner)?);
    }
    Ok(items)
}

/// Names the variables, now that the tables have borne out their sizes.
fn declare(sizes: &[(usize, usize)], tables: &[(usize, Table)]) -> Result<Builder, Fault> {
    let mut used = vec![false; sizes.len()];
    tables.iter().flat_map(|(_, table)| &table.scope).for_each(|&variable| used[variable] = true);
    let mut builder = Builder::default();
    let mut states_by_size: HashMap<usize, Arc<[String]>> = HashMap::default();
    let mut unused_states = 0_usize;
    for (index, &(at, size)) in sizes.iter().enumerate() {
        unused_states = unused_states.saturating_add(if used[index] { 0 } else { size });
        if unused_states > limits::UNUSED_STATES {
            let cause =
                format!("variables in no table have more than {} states, the limit", limits::UNUSED_STATES);
            return Err(Fault::new(at, cause));
        }
        let states =
            states_by_size.entry(size).or_insert_with(|| (0..size).map(|state| state.to_string()).collect());
        builder.declare_unchecked(at, Variable { name: index.to_string(), states: states.clone() });
    }
    Ok(builder)
}

pub(crate) fn write(network: &Network, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    let (variables, tables) = (network.variables(), network.tables());
    writeln!(out, "{}\n{}", if network.is_directed() { "BAYES" } else { "MARKOV" }, variables.len())?;
    writeln!(
        out,
        "{}\n{}",
        joined(variables.iter().map(|variable| variable.states.len()), " "),
        tables.len()
    )?;
    for Table { scope, .. } in tables {
        writeln!(out, "{} {}", scope.len(), joined(scope, " "))?;
    }
    for Table { scope, values } in tables {
        writeln!(out, "\n{}", values.len())?;
        for row in values.chunks(scope.last().map_or(1, |&last| variables[last].states.len())) {
            writeln!(out, "{}", numbers(row, " "))?;
        }
    }
    Ok(())
}
