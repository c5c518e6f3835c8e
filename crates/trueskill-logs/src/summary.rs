//! What was read, for the user to check at a glance.

use std::fmt;

use crate::Role;
use crate::error::quoted;

/// Examples given of anything that may be a long list.
const EXAMPLES: usize = 3;

/// One file or sheet.
#[derive(Debug, Clone, Default)]
pub(crate) struct Source {
    pub name: String,
    /// Lines are numbered through all sources; this many come before this one's first.
    pub lines_before: u32,
    pub has_row_per_player: bool,
    pub names_opponents: bool,
    pub columns: Vec<(Role, Vec<String>)>,
    pub is_newest_first: bool,
}

/// What a log holds and how it was read. It displays as a few lines of text.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Summary {
    /// The number of matches.
    pub matches: usize,
    /// The number of players.
    pub players: usize,
    /// The number of matches in which teams tied.
    pub draws: usize,
    /// The times of the first and the last match, as text, if the log has times.
    pub period: Option<(String, String)>,
    /// The fewest and the most teams in a match.
    pub teams_per_match: (usize, usize),
    /// The fewest and the most players in a team.
    pub players_per_team: (usize, usize),
    /// The spellings of each player who has several, the one shown first.
    pub merged_names: Vec<Vec<String>>,
    /// The number of fixtures and other rows that were skipped because they have no result.
    pub without_result: usize,
    pub(crate) first_skipped_lines: Vec<u32>,
    /// Names that differ only in a last full stop or comma.
    pub(crate) look_alikes: Vec<[String; 2]>,
    /// What seems to stand between teammates in cells that were not split.
    pub(crate) likely_team_separator: Option<&'static str>,
    /// Matches that were listed again from the other side.
    pub(crate) mirrored: usize,
    pub(crate) repeated_headers: usize,
    pub(crate) matches_dated_from_above: usize,
    pub(crate) matches_with_own_scores: usize,
    pub(crate) was_sorted: bool,
    pub(crate) sources: Vec<Source>,
}

impl Summary {
    #[inline(always)]
    pub(crate) fn count_match(&mut self, team_sizes: &[u32], is_draw: bool) {
        let widen = |(least, most): (usize, usize), value: usize| (least.min(value), most.max(value));
        if self.matches == 0 {
            (self.teams_per_match.0, self.players_per_team.0) = (usize::MAX, usize::MAX);
        }
        self.matches += 1;
        self.draws += usize::from(is_draw);
        self.teams_per_match = widen(self.teams_per_match, team_sizes.len());
        self.players_per_team =
            team_sizes.iter().map(|&size| size as usize).fold(self.players_per_team, widen);
    }

    pub(crate) fn skip(&mut self, line: u32) {
        self.without_result += 1;
        if self.first_skipped_lines.len() < EXAMPLES {
            self.first_skipped_lines.push(line);
        }
    }

    pub(crate) fn source_of(&self, line: u32) -> &Source {
        &self.sources[self.sources.partition_point(|source| source.lines_before < line).saturating_sub(1)]
    }

    /// The name of a line's source, and its number there.
    pub(crate) fn locate(&self, line: u32) -> (&str, u32) {
        let source = self.source_of(line);
        (&source.name, line - source.lines_before)
    }

    fn write_contents(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, ", {} players, ", self.players)?;
        match &self.period {
            Some((first, last)) => write!(f, "{first} to {last}")?,
            None => write!(f, "no dates")?,
        }
        let (teams, size) = (span(self.teams_per_match), span(self.players_per_team));
        write!(f, "; {teams} teams of {size}; {}", counted(self.draws, "draw", "draws"))
    }

    fn write_columns(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for same in
            self.sources.chunk_by(|a, b| (&a.columns, a.is_newest_first) == (&b.columns, b.is_newest_first))
        {
            let describe = |(role, headers): &(Role, Vec<String>)| match &headers[..] {
                [header] if header.eq_ignore_ascii_case(&role.to_string()) => role.to_string(),
                _ => format!("{role} = {}", headers.iter().map(quoted).collect::<Vec<_>>().join(" + ")),
            };
            let columns: Vec<String> = same[0].columns.iter().map(describe).collect();
            let others = if same.len() > 1 { format!(" and {} more", same.len() - 1) } else { String::new() };
            write!(f, "\nColumns of {}{others}: {}.", same[0].name, columns.join(", "))?;
            if same[0].is_newest_first {
                write!(f, " Newest first, so read from the bottom up.")?;
            }
        }
        Ok(())
    }
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

fn span((least, most): (usize, usize)) -> String {
    if least == most { least.to_string() } else { format!("{least} to {most}") }
}

fn examples(items: impl Iterator<Item = String>, total: usize) -> String {
    let shown: Vec<String> =
        items.take(EXAMPLES).chain((total > EXAMPLES).then(|| "...".to_owned())).collect();
    shown.join(", ")
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let matches = |count| counted(count, "match", "matches");
        write!(f, "Read {}", matches(self.matches))?;
        if self.matches > 0 {
            self.write_contents(f)?;
        }
        write!(f, ".")?;
        self.write_columns(f)?;
        if self.was_sorted {
            write!(f, "\nSorted the matches by time.")?;
        }
        if !self.merged_names.is_empty() {
            let merge = |names: &Vec<String>| {
                format!(
                    "{} (also {})",
                    quoted(&names[0]),
                    examples(names[1..].iter().map(quoted), names.len() - 1)
                )
            };
            let merge = |names: &Vec<String>| if names.len() > 1 { merge(names) } else { quoted(&names[0]) };
            let count = self.merged_names.len();
            let listed = examples(self.merged_names.iter().map(merge), count);
            write!(f, "\nMerged the spellings of {}: {listed}.", counted(count, "name", "names"))?;
        }
        if !self.look_alikes.is_empty() {
            let pairs = self.look_alikes.iter().map(|[a, b]| format!("{} and {}", quoted(a), quoted(b)));
            write!(f, "\nKept apart names that look alike: {}.", examples(pairs, self.look_alikes.len()))?;
        }
        if let Some(separator) = self.likely_team_separator {
            write!(
                f,
                "\nTook each name with {separator:?} as one player; to rate teammates, give --team-separator {separator:?}."
            )?;
        }
        if self.without_result > 0 {
            let places = self.first_skipped_lines.iter().map(|&line| match self.locate(line) {
                (file, line) if self.sources.len() > 1 => format!("{file} line {line}"),
                (_, line) => format!("line {line}"),
            });
            let skipped = counted(self.without_result, "fixture", "fixtures");
            write!(f, "\nSkipped {skipped} with no result yet: {}.", examples(places, self.without_result))?;
        }
        if self.mirrored > 0 {
            write!(
                f,
                "\nCounted once {} listed from both sides; to count every row, name the opponents with --column side_b=HEADER.",
                matches(self.mirrored)
            )?;
        }
        if self.repeated_headers > 0 {
            write!(f, "\nSkipped {} of the header.", counted(self.repeated_headers, "repeat", "repeats"))?;
        }
        if self.matches_dated_from_above > 0 {
            write!(
                f,
                "\nGave {} without a time that of the row above.",
                matches(self.matches_dated_from_above)
            )?;
        }
        if self.matches_with_own_scores > 0 {
            write!(
                f,
                "\nLeft out the scores of {} in which teammates' differ.",
                matches(self.matches_with_own_scores)
            )?;
        }
        Ok(())
    }
}
