//! Dates and timestamps, as days since 1970-01-01.

use jiff::civil::{Date, date};
use jiff::{SignedDuration, tz::Offset};

use super::{is_any, plain, small_integer};
use crate::DateOrder;

pub const SECONDS_PER_DAY: f64 = 86_400.0;
const EPOCH: Date = date(1970, 1, 1);

/// A date, or both readings of one whose day and month could be either way round.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reading {
    Certain,
    /// Only this order gives a valid date.
    Shows(DateOrder),
    /// Read day first; see [`swap_day_and_month`].
    Either {
        is_dotted: bool,
    },
}

pub fn days_from_civil(year: u32, month: u32, day: u32) -> Option<f64> {
    let date = Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    Some((date.duration_since(EPOCH).as_hours() / 24) as f64)
}

/// The calendar date that a time falls on.
pub fn civil_from_days(days: f64) -> Option<Date> {
    EPOCH.checked_add(SignedDuration::try_from_secs_f64(days.floor() * SECONDS_PER_DAY).ok()?).ok()
}

/// A number such as 20240301.
pub fn from_compact(number: f64) -> Option<f64> {
    let digits = number as u32;
    let is_plausible = f64::from(digits) == number && (10_000_000..30_000_000).contains(&digits);
    days_from_civil(digits / 10_000, digits / 100 % 100, digits % 100).filter(|_| is_plausible)
}

/// The other reading of a date that was read day first.
pub fn swap_day_and_month(days: f64) -> Option<f64> {
    let date = civil_from_days(days)?;
    let swapped = days_from_civil(date.year() as u32, date.day() as u32, date.month() as u32)?;
    Some(swapped + (days - days.floor()))
}

/// A date in any usual spelling, with or without a weekday, a time of day and an offset from UTC.
pub fn parse(cell: &[u8], order: Option<DateOrder>) -> Result<(f64, Reading), &'static str> {
    const NOT_A_DATE: &str = "is not a date";
    let text = plain(cell);
    let (mut parts, mut count, mut named_month, mut rest) = ([""; 3], 0, None, &*text);
    while count < 3 {
        rest = rest.trim_start_matches([' ', '-', '/', '.', ',', '年', '月']);
        if rest.is_empty() && count == 2 {
            return Err("is not a date with a day, a month and a year");
        }
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        let length =
            if digits > 0 { digits } else { rest.bytes().take_while(u8::is_ascii_alphabetic).count() };
        let part;
        (part, rest) = rest.split_at(length);
        match (digits, count) {
            (8, 0) => (parts, count) = ([&part[..4], &part[4..6], &part[6..]], 3),
            (1.., _) => (parts[count], count) = (part, count + 1),
            _ if is_any(part, &["st", "nd", "rd", "th", "of"])
                || position_by_prefix(part, &WEEKDAYS).is_some() => {}
            _ if named_month.is_none() => {
                named_month = Some((count, position_by_prefix(part, &MONTHS).ok_or(NOT_A_DATE)? + 1));
                count += 1;
            }
            _ => return Err(NOT_A_DATE),
        }
    }
    let rest = rest.trim_start_matches([' ', 'T', ',', '.', '_', '日']);
    let clock = if rest.is_empty() {
        0.0
    } else {
        time_of_day(rest.strip_prefix("at ").unwrap_or(rest)).ok_or(NOT_A_DATE)?
    };

    let number = |index: usize| small_integer(parts[index].as_bytes());
    let on = |year: usize, month: Option<u32>, day: usize| {
        let year = match (parts[year].len(), number(year)?) {
            (4, year) => year,
            (2, year) => year + if year < 69 { 2000 } else { 1900 },
            _ => return None,
        };
        Some(days_from_civil(year, month?, number(day)?)? + clock)
    };
    let year_is_first = parts[0].len() == 4 || (order == Some(DateOrder::YearMonthDay) && parts[2].len() < 4);
    let certain = match (named_month, order) {
        (Some((1, month)), _) if year_is_first => on(0, Some(month), 2),
        (Some((1, month)), _) => on(2, Some(month), 0),
        (Some((0, month)), _) => on(2, Some(month), 1),
        (Some(_), _) => None,
        _ if year_is_first => on(0, number(1), 2),
        (_, Some(DateOrder::DayMonthYear)) => on(2, number(1), 0),
        (_, Some(DateOrder::MonthDayYear)) => on(2, number(0), 1),
        (_, Some(DateOrder::YearMonthDay)) => None,
        (_, None) if parts[2].len() == 2 && text[..text.len() - rest.len()].contains('-') => {
            return Err("may have its year first or last: give --date-order dmy, mdy or ymd");
        }
        (_, None) => {
            return match (on(2, number(1), 0), on(2, number(0), 1)) {
                (Some(days), Some(other)) if days == other => Ok((days, Reading::Certain)),
                (Some(days), Some(_)) => {
                    Ok((days, Reading::Either { is_dotted: text[..text.len() - rest.len()].contains('.') }))
                }
                (Some(days), None) => Ok((days, Reading::Shows(DateOrder::DayMonthYear))),
                (None, Some(days)) => Ok((days, Reading::Shows(DateOrder::MonthDayYear))),
                (None, None) => Err(NOT_A_DATE),
            };
        }
    };
    let error =
        if order.is_some() { "is not a date in the order that --date-order gives" } else { NOT_A_DATE };
    certain.map(|days| (days, Reading::Certain)).ok_or(error)
}

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

fn position_by_prefix(word: &str, names: &[&str]) -> Option<u32> {
    let starts = |name: &&str| name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    names.iter().position(starts).filter(|_| word.len() >= 3).map(|index| index as u32)
}

/// The cell of a column that holds only the time of day, as a fraction of a day.
pub fn clock(cell: &[u8]) -> Option<f64> {
    time_of_day(&plain(cell))
}

/// `19:30`, `7:30:15.5 pm` or `19:30:15+01:00`, as a fraction of a day in UTC.
fn time_of_day(text: &str) -> Option<f64> {
    let end = text.bytes().take_while(|byte| matches!(byte, b'0'..=b'9' | b':' | b'.')).count();
    let (digits, suffix) = (&text[..end], text[end..].trim_start());
    let (whole, fraction) = digits.split_at(digits.find('.').filter(|_| digits.contains(':')).unwrap_or(end));
    let mut fields = whole.split([':', '.']).map(|field| small_integer(field.as_bytes()));
    let (mut hour, minute, second) = (fields.next()??, fields.next(), fields.next().unwrap_or(Some(0))?);
    let (half, zone) = match suffix.split_at_checked(2) {
        Some((half, zone)) if is_any(half, &["am", "pm"]) => (Some(half), zone.trim_start()),
        _ => (None, suffix),
    };
    if let Some(half) = half {
        hour = (hour <= 12).then_some(hour % 12 + if is_any(half, &["pm"]) { 12 } else { 0 })?;
    }
    let minute = minute.or(half.map(|_| Some(0)))??;
    if hour > 23 || minute > 59 || second > 60 || fields.next().is_some() {
        return None;
    }
    let offset =
        match ["Z", "z", "UTC", "GMT"].iter().find_map(|name| zone.strip_prefix(name)).unwrap_or(zone) {
            "" => Offset::UTC,
            offset => jiff::fmt::strtime::parse(if offset.contains(':') { "%:z" } else { "%z" }, offset)
                .or_else(|_| jiff::fmt::strtime::parse("%:::z", offset))
                .ok()?
                .offset()?,
        };
    let fraction = if fraction.is_empty() { 0.0 } else { fraction.parse::<f64>().ok()? };
    Some(
        (f64::from(hour * 3600 + minute * 60 + second) + fraction - f64::from(offset.seconds()))
            / SECONDS_PER_DAY,
    )
}
