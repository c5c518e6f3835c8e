//! A graph's parameters, and the values that its factors allow them.

use std::ops::RangeInclusive;

use super::handles::Parameter;
use crate::Error;
use crate::numerics::{Mask, Number};

#[derive(Clone)]
struct Entry {
    name: String,
    stamp: u32,
    value: f64,
    lowest: f64,
    highest: f64,
}

#[derive(Clone, Default)]
pub(crate) struct Parameters(Vec<Entry>);

impl Parameters {
    pub fn push(&mut self, name: String, value: f64, stamp: u32) -> Parameter {
        self.0.push(Entry { name, stamp, value, lowest: f64::NEG_INFINITY, highest: f64::INFINITY });
        Parameter { index: self.0.len() as u32 - 1, stamp }
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = f64> {
        self.0.iter().map(|entry| entry.value)
    }

    pub fn value(&self, parameter: Parameter) -> Result<f64, Error> {
        Ok(self.entry(parameter)?.value)
    }

    pub fn narrow(&mut self, parameter: Parameter, range: &RangeInclusive<f64>) {
        let entry = &mut self.0[parameter.index as usize];
        entry.lowest = entry.lowest.max(*range.start());
        entry.highest = entry.highest.min(*range.end());
    }

    /// Checks that every factor using the parameter accepts this value.
    #[inline(always)]
    pub fn admit<N: Number>(&self, parameter: Parameter, value: N) -> Result<(), Error> {
        let entry = self.entry(parameter)?;
        if (value.at_least(entry.lowest) & value.at_most(entry.highest)).all() {
            Ok(())
        } else {
            Err(entry.refuse(value))
        }
    }

    #[inline(always)]
    fn entry(&self, parameter: Parameter) -> Result<&Entry, Error> {
        let entry = self.0.get(parameter.index as usize).filter(|entry| entry.stamp == parameter.stamp);
        entry.ok_or_else(|| foreign(parameter))
    }
}

#[cold]
fn foreign(parameter: Parameter) -> Error {
    Error::ForeignHandle { handle: format!("parameter #{}", parameter.index) }
}

impl Entry {
    #[cold]
    fn refuse<N: Number>(&self, value: N) -> Error {
        let range = self.lowest..=self.highest;
        let culprit = (0..N::LANES).map(|lane| value.lane(lane)).find(|value| !range.contains(value));
        let reason = format!("must be {}, not {}", describe_range(&range), culprit.unwrap_or(f64::NAN));
        Error::InvalidParameter { parameter: self.name.clone(), reason }
    }
}

pub(crate) fn describe_range(range: &RangeInclusive<f64>) -> String {
    let (lowest, highest) = (*range.start(), *range.end());
    match (lowest > f64::MIN, highest < f64::MAX) {
        (true, true) => format!("between {lowest} and {highest}"),
        (true, false) if lowest == f64::MIN_POSITIVE => "finite and positive".into(),
        (true, false) => format!("finite and at least {lowest}"),
        (false, true) => format!("finite and at most {highest}"),
        (false, false) if lowest.is_finite() && highest.is_finite() => "finite".into(),
        (false, false) if lowest.is_finite() => "above minus infinity".into(),
        (false, false) if highest.is_finite() => "below infinity".into(),
        (false, false) => "a number".into(),
    }
}
