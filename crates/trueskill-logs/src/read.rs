//! Reads a whole log, from one or several inputs.

use trueskill::MatchLog;

use crate::assemble::Assembler;
use crate::entries::Entries;
use crate::error::{Error, Faults};
use crate::headers::{self, Layout, Shape};
use crate::mirrors::drop_mirrors;
use crate::names::{Names, Spellings, likely_team_separator, look_alikes};
use crate::parse::parse_table;
use crate::summary::{Source, Summary};
use crate::text::{Input, Table, open_tables};
use crate::times::{self, TimeScale};
use crate::{Options, Role, duel_log, order};

/// A log that has been read.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct LoadedLog {
    /// The matches in time order, with players keyed by their names as most often spelled.
    pub log: MatchLog<String>,
    /// What the log's times count.
    pub time_scale: TimeScale,
    /// What was read, merged and skipped.
    pub summary: Summary,
}

/// Reads the inputs as one log: in time order, and in the order given within one time.
///
/// Large files are parsed on rayon's threads; the result does not depend on their number.
///
/// # Errors
/// An input that cannot be opened or recognised, bad rows, or anything ambiguous.
pub fn read_logs(inputs: &[Input], options: &Options) -> Result<LoadedLog, Error> {
    let mut reader = Reader::new(options);
    let mut identities = std::collections::HashSet::new();
    for input in inputs {
        if input.identity().is_some_and(|identity| !identities.insert(identity)) {
            return Err(Error::new(
                input.name(),
                None,
                "it is given twice, so its matches would count twice",
            ));
        }
        for table in open_tables(input, &options.sheets, &|row| headers::recognise(row, &options.columns))? {
            reader.add_table(table)?;
        }
    }
    let Reader { mut entries, spellings, mut summary, mut faults, time_scale, .. } = reader;
    summary.was_sorted = order::sort_by_time(&mut entries);
    let names = Names::new(spellings, &entries.players, options.exact_names);
    let duels =
        if faults.is_empty() { duel_log::take(&mut entries, &names, options, &mut summary) } else { None };
    let mut log =
        duels.unwrap_or_else(|| Assembler::new(&names, &mut summary, &mut faults).assemble(entries));
    faults.check(|line| summary.locate(line))?;
    if summary.sources.iter().all(|source| source.names_opponents) {
        drop_mirrors(&mut log, &mut summary);
    }

    let time_scale = time_scale.map(|(scale, _)| scale).unwrap_or_default();
    let ends = log.matches().next().zip(log.matches().next_back()).filter(|_| log.has_times());
    summary.period =
        ends.map(|(first, last)| (time_scale.format(first.time()), time_scale.format(last.time())));
    summary.players = log.player_count();
    summary.merged_names = names.merged();
    summary.look_alikes = look_alikes(&log);
    summary.likely_team_separator = likely_team_separator(&log).filter(|_| options.team_separator.is_none());
    Ok(LoadedLog { log, time_scale, summary })
}

/// What the tables so far hold.
struct Reader<'a> {
    options: &'a Options,
    entries: Entries,
    spellings: Spellings,
    summary: Summary,
    faults: Faults,
    lines: u32,
    /// With the name of the table that set it.
    time_scale: Option<(TimeScale, String)>,
}

impl<'a> Reader<'a> {
    fn new(options: &'a Options) -> Self {
        let (entries, spellings, summary, faults) = Default::default();
        Self { options, entries, spellings, summary, faults, lines: 0, time_scale: None }
    }

    fn add_table(&mut self, mut table: Table<Layout>) -> Result<(), Error> {
        let lines_before = self.lines;
        let mut parsed = parse_table(&mut table, self.options, &mut self.spellings, lines_before);
        let Table { name, layout, headers, delimiter, .. } = table;
        let (entries, faults) = (&mut parsed.entries, &mut self.faults);
        let header = |role| layout.column(role).map_or("", |column| &*headers[column]);
        self.lines = parsed.lines;

        faults.absorb(&mut parsed.faults, 0);
        parsed.numbers.check(delimiter, faults);
        let scale = times::resolve(entries, &parsed.dates, header(Role::Time), faults);
        let key_includes_time =
            layout.column(Role::Time).is_some_and(|time| layout.columns(Role::Match).contains(&time));
        order::group(entries, key_includes_time, faults);
        self.summary.matches_dated_from_above +=
            order::fill_times(entries, lines_before, [header(Role::Time), header(Role::Match)], faults);
        order::add_clocks(entries);
        if !parsed.has_margins {
            entries.truncate_scores(0);
        }

        self.summary.repeated_headers += parsed.repeated_headers;
        let named = |columns: &[usize]| columns.iter().map(|&column| headers[column].clone()).collect();
        self.summary.sources.push(Source {
            name: name.clone(),
            lines_before,
            has_row_per_player: layout.shape == Shape::RowPerPlayer,
            names_opponents: layout.names_opponents,
            columns: layout.roles.iter().map(|(&role, columns)| (role, named(columns))).collect(),
            is_newest_first: order::reverse_if_newest_first(entries),
        });
        if parsed.is_cut_short {
            faults.check(|line| self.summary.locate(line))?;
        }
        if entries.players.is_empty() {
            entries.lines.iter().for_each(|&line| self.summary.skip(line));
            return Ok(());
        }
        let (first_scale, first_name) = self.time_scale.get_or_insert_with(|| (scale, name.clone()));
        if scale != *first_scale {
            faults.check(|line| self.summary.locate(line))?;
            let [this, that] = [scale, *first_scale].map(|scale| match scale {
                TimeScale::Dates => "dates",
                TimeScale::Days => "numbers for times",
                TimeScale::MatchNumbers => "no times",
            });
            let message = format!(
                "it has {this}, but {first_name} has {that}: give --column time= to go by file order"
            );
            return Err(Error::new(&name, None, message));
        }
        self.entries.append(entries);
        Ok(())
    }
}
