//! What a column of times means, which only the whole column can tell.

use crate::DateOrder::{self, DayMonthYear, MonthDayYear};
use crate::cells::date::{self, Reading, SECONDS_PER_DAY};
use crate::cells::number::Numbers;
use crate::entries::{Entries, TimeForm};
use crate::error::{Faults, quoted};

/// What the times of a log count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum TimeScale {
    /// The log has dates, held as days since 1970-01-01.
    Dates,
    /// The log has plain numbers, taken as days.
    Days,
    /// The log has no times, so a match's time is its number, from 1.
    #[default]
    MatchNumbers,
}

impl TimeScale {
    /// A time as text: its date as `2024-03-01`, or the number.
    pub fn format(self, time: f64) -> String {
        let date = (self == Self::Dates).then(|| date::civil_from_days(time)).flatten();
        date.map_or_else(|| time.to_string(), |date| date.to_string())
    }

    /// A time that a user typed: a date in any spelling that a log may have, or a number.
    ///
    /// # Errors
    /// A message, if the text is ambiguous or not on this scale.
    pub fn parse(self, text: &str, order: Option<DateOrder>) -> Result<f64, String> {
        let cause = if self == Self::Dates {
            match date::parse(text.trim().as_bytes(), order) {
                Ok((_, Reading::Either { is_dotted: false })) => {
                    "may have its day or month first: write it as 2024-03-01"
                }
                Ok((days, _)) => return Ok(days),
                Err(cause) => cause,
            }
        } else {
            match Numbers::default().parse(text.trim().as_bytes(), 0) {
                Ok(Some(time)) => return Ok(time),
                _ => "is not a number, and the log has no dates",
            }
        };
        Err(format!("{} {cause}", quoted(text)))
    }
}

/// The first line and text of each kind of date that bears on the order of day and month.
#[derive(Debug, Default)]
pub(crate) struct DateEvidence {
    day_first: Option<(u32, String)>,
    month_first: Option<(u32, String)>,
    /// Dates with dots are not counted, since those put the day first wherever they are used.
    either: Option<(u32, String)>,
}

impl DateEvidence {
    pub fn note(&mut self, reading: Reading, cell: &[u8], line: u32) -> TimeForm {
        let (witness, form) = match reading {
            Reading::Certain => return TimeForm::Date,
            Reading::Either { is_dotted: true } => return TimeForm::DateEitherWay,
            Reading::Either { is_dotted: false } => (&mut self.either, TimeForm::DateEitherWay),
            Reading::Shows(DayMonthYear) => (&mut self.day_first, TimeForm::Date),
            Reading::Shows(_) => (&mut self.month_first, TimeForm::Date),
        };
        witness.get_or_insert_with(|| (line, quoted(cell)));
        form
    }

    /// Takes over the evidence of a later block.
    pub fn absorb(&mut self, other: Self, lines_before: u32) {
        let pairs = [
            (&mut self.day_first, other.day_first),
            (&mut self.month_first, other.month_first),
            (&mut self.either, other.either),
        ];
        for (witness, later) in pairs {
            *witness = witness.take().or(later.map(|(line, text)| (lines_before + line, text)));
        }
    }

    fn order(&self, faults: &mut Faults) -> DateOrder {
        match (&self.day_first, &self.month_first, &self.either) {
            (Some((day_line, day)), Some((month_line, month)), _) => faults.add(
                *day_line.max(month_line),
                format!("the date {day} has its day first, but {month} has its month first: write all dates one way"),
            ),
            (None, Some(_), _) => return MonthDayYear,
            (None, None, Some((line, text))) => faults.add(*line, format!(
                "the date {text} may have its day or its month first, and no other date tells: give --date-order dmy \
                 or --date-order mdy"
            )),
            _ => {}
        }
        DayMonthYear
    }
}

/// What the plain numbers in a column of times stand for.
#[derive(Debug, Clone, Copy, PartialEq)]
enum NumberKind {
    Days,
    /// 20240301.
    Compact,
    /// Days since 1899-12-30, as spreadsheets count.
    Serial,
    Unix {
        ticks_per_day: f64,
    },
}

const SERIAL_OF_1970: f64 = 25_569.0;

impl NumberKind {
    fn of(first: f64, least: f64, most: f64, expects_dates: bool) -> Self {
        let unix = |ticks_per_second: f64| Self::Unix { ticks_per_day: ticks_per_second * SECONDS_PER_DAY };
        // Under a header that says "date", numbers too large to be years are serials; elsewhere only 1970 to 2099.
        let serials = if expects_dates { 3000.0..100_000.0 } else { SERIAL_OF_1970..73_051.0 };
        match first {
            1e7..1e8 if expects_dates || date::from_compact(first).is_some() => Self::Compact,
            1e8..1e11 => unix(1.0),
            1e11..1e14 => unix(1e3),
            1e14..1e17 => unix(1e6),
            1e17..1e20 => unix(1e9),
            _ if serials.contains(&least) && serials.contains(&most) => Self::Serial,
            _ => Self::Days,
        }
    }

    fn to_days(self, number: f64) -> Option<f64> {
        let days = match self {
            Self::Days => return None,
            Self::Compact => return date::from_compact(number),
            Self::Serial => number - SERIAL_OF_1970,
            Self::Unix { ticks_per_day } => number / ticks_per_day,
        };
        (days.abs() < 1e6).then_some(days)
    }
}

/// Turns every time of one table into days.
pub(crate) fn resolve(
    entries: &mut Entries,
    evidence: &DateEvidence,
    header: &str,
    faults: &mut Faults,
) -> TimeScale {
    let order = evidence.order(faults);
    let forms = std::mem::take(&mut entries.time_forms);
    let has_dates = forms.iter().any(|form| matches!(form, TimeForm::Date | TimeForm::DateEitherWay));
    let mut numbers = entries.times.iter().zip(&forms).filter(|(_, form)| **form == TimeForm::Number);
    let kind = numbers.next().map(|(&first, _)| {
        let (least, most) =
            numbers.fold((first, first), |(least, most), (&n, _)| (least.min(n), most.max(n)));
        NumberKind::of(first, least, most, has_dates || header.to_lowercase().contains("date"))
    });
    match kind {
        None if !has_dates => {
            entries.times = Vec::new();
            return TimeScale::MatchNumbers;
        }
        Some(NumberKind::Days) if !has_dates => return TimeScale::Days,
        _ => {}
    }
    let mut last = (TimeForm::Blank, f64::NAN, None);
    for (run, (time, form)) in entries.times.iter_mut().zip(forms).enumerate() {
        let days = match form {
            _ if (form, *time) == (last.0, last.1) => last.2,
            TimeForm::Number => kind.and_then(|kind| kind.to_days(*time)),
            TimeForm::DateEitherWay if order == MonthDayYear => date::swap_day_and_month(*time),
            _ => continue,
        };
        last = (form, *time, days);
        match days {
            Some(days) => *time = days,
            None => {
                faults.add(entries.lines[run], format!("{time} in column {} is not a date", quoted(header)))
            }
        }
    }
    TimeScale::Dates
}
