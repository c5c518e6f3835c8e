//! What the user can say about a log.

use std::fmt;
use std::str::FromStr;

/// Settles what a file leaves open. The defaults read most logs.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// Headers for roles (`--column`). Repeat a role for a team, or a match's id, held in several columns.
    /// An empty header says that no column has the role.
    pub columns: Vec<(Role, String)>,
    /// The sheets of a workbook to read, by name or by number from 1 (`--sheet`).
    /// By default, the only one that holds a match log.
    pub sheets: Vec<String>,
    /// What stands between the players of a team held in one cell (`--team-separator`).
    pub team_separator: Option<String>,
    /// How to read dates such as 01/02/2024 (`--date-order`).
    pub date_order: Option<DateOrder>,
    /// How to read numbers such as 1.234 (`--decimal`).
    pub decimal_mark: Option<DecimalMark>,
    /// Keeps apart names that differ in letter case, spacing or Unicode form (`--exact-names`).
    pub exact_names: bool,
    /// Leaves scores and home flags out of the log, to save memory when the model uses neither.
    pub outcomes_only: bool,
}

/// Defines an enum whose variants are spelled as given, on the command line and in messages.
macro_rules! named_variants {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self { $(Self::$variant => $text,)* })
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                match text.trim().to_lowercase().replace('-', "_").as_str() {
                    $($text => Ok(Self::$variant),)*
                    _ => Err(format!("{text:?} is not one of {}", [$($text),*].join(", "))),
                }
            }
        }
    };
}

named_variants! {
    /// What a column means.
    #[non_exhaustive]
    Role {
        /// The date or time of the match.
        Time = "time",
        /// The id that the rows of one match share.
        Match = "match",
        /// The label that teammates share within a match.
        Team = "team",
        /// The player of a row.
        Player = "player",
        /// The finishing place; lowest is best.
        Rank = "rank",
        /// The team's score; highest is best.
        Score = "score",
        /// The share of the match that the player took part in.
        Weight = "weight",
        /// Whether the team is at home.
        Home = "home",
        /// The winning side's players.
        Winner = "winner",
        /// The losing side's players.
        Loser = "loser",
        /// The winner's score.
        WinnerScore = "winner_score",
        /// The loser's score.
        LoserScore = "loser_score",
        /// Whether the winner and the loser in fact drew.
        Draw = "draw",
        /// The first side's players.
        SideA = "side_a",
        /// The second side's players.
        SideB = "side_b",
        /// The first side's score.
        ScoreA = "score_a",
        /// The second side's score.
        ScoreB = "score_b",
        /// Who won.
        Result = "result",
        /// Whether neither side is at home.
        Neutral = "neutral",
        /// The surface, map or mode. Never recognised from a header alone.
        Context = "context",
    }
}

named_variants! {
    /// The order of the parts of a date that is all numbers.
    DateOrder {
        /// 31/12/2024.
        DayMonthYear = "dmy",
        /// 12/31/2024.
        MonthDayYear = "mdy",
        /// 24/12/31.
        YearMonthDay = "ymd",
    }
}

named_variants! {
    /// The mark before a number's fraction. The other one groups thousands.
    DecimalMark {
        /// 1,234.5.
        Point = "point",
        /// 1.234,5.
        Comma = "comma",
    }
}
