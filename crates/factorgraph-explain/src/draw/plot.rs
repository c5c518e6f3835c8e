//! A belief or a message as a path in a box of 100 by 100, which stretches to any size.
//!
//! The paths of one variable all have the same commands, so a browser can morph one into the next.

use std::fmt::Write;

use factorgraph::Gaussian;

use crate::notation::rounded;
use crate::trace::{Shape, Trace};

const SAMPLES: usize = 41;
/// The share of the box that the tallest curve reaches, leaving room for its stroke.
const TALLEST: f64 = 0.94;

/// The stretch of the real line that a plot shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Window {
    pub low: f64,
    pub high: f64,
}

impl Window {
    /// Covers `reach` deviations around each Gaussian that has a place.
    pub fn around(gaussians: impl IntoIterator<Item = Gaussian>, reach: f64) -> Self {
        let placed = gaussians.into_iter().filter(|gaussian| gaussian.is_proper() || gaussian.is_point());
        let ends =
            placed.map(|gaussian| [-reach, reach].map(|side| gaussian.mean() + side * gaussian.deviation()));
        match ends.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]) {
            Some([low, high]) if low < high && (high - low).is_finite() => Self { low, high },
            Some([at, _]) if at.abs() < 1e300 => {
                Self { low: at - 1.0 - at.abs() / 8.0, high: at + 1.0 + at.abs() / 8.0 }
            }
            _ => Self { low: -1.0, high: 1.0 },
        }
    }

    pub fn percent(self, x: f64) -> f64 {
        100.0 * (x - self.low) / (self.high - self.low)
    }

    pub fn points(self, count: usize) -> impl Iterator<Item = f64> + Clone {
        (0..count).map(move |index| self.low + (self.high - self.low) * index as f64 / (count - 1) as f64)
    }

    /// Up to `most` round numbers clear of the ends, each with its place in percent.
    pub fn ticks(self, most: usize) -> Vec<(f64, String)> {
        let least = 0.86 * (self.high - self.low) / most as f64;
        let decade = 10_f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 2.5, 5.0]
            .into_iter()
            .map(|unit| unit * decade)
            .find(|&step| step >= least)
            .unwrap_or(10.0 * decade);
        let values = (0..most + 2).map(|index| ((self.low / step).ceil() + index as f64) * step);
        let placed = values.map(|value| ((10.0 * self.percent(value)).round() / 10.0, rounded(value, 12)));
        placed.filter(|(percent, _)| (7.0..=93.0).contains(percent)).collect()
    }
}

/// The area under points given as (x, height from 0 to 1). Its sides and floor lie just outside the box.
pub(crate) fn area(window: Window, points: impl IntoIterator<Item = (f64, f64)>) -> String {
    let points: Vec<_> =
        points.into_iter().map(|(x, height)| (window.percent(x), 100.0 * (1.0 - TALLEST * height))).collect();
    let (first, last) =
        (points.first().map_or(100.0, |point| point.1), points.last().map_or(100.0, |point| point.1));
    let mut path = format!("M-9 109L-9 {first:.0}");
    points.iter().for_each(|(x, y)| _ = write!(path, " {x:.1} {y:.1}"));
    path + &format!(" 109 {last:.0} 109 109")
}

/// Heights from logs, with the greatest at 1.
pub(crate) fn from_logs(logs: impl Iterator<Item = (f64, f64)> + Clone) -> impl Iterator<Item = (f64, f64)> {
    let greatest = logs.clone().map(|(_, log)| log).fold(f64::NEG_INFINITY, f64::max);
    logs.map(move |(x, log)| (x, if (log - greatest).is_nan() { 0.0 } else { (log - greatest).exp() }))
}

/// The log of a Gaussian up to a constant, for a negative variance too.
pub(crate) fn log_kernel(gaussian: Gaussian, x: f64) -> f64 {
    if gaussian.is_flat() { 0.0 } else { -0.5 * (x - gaussian.mean()).powi(2) / gaussian.variance() }
}

/// A Gaussian whose greatest height within the window is `peak`.
pub(crate) fn bell(window: Window, gaussian: Gaussian, peak: f64) -> String {
    let narrowest = (window.high - window.low) / 400.0;
    let variance = if gaussian.variance() < 0.0 {
        gaussian.variance()
    } else {
        gaussian.variance().max(narrowest * narrowest)
    };
    let gaussian = Gaussian::from_mean_variance(gaussian.mean(), variance);
    let Window { low, high } = Window::around([gaussian], 4.0);
    let visible = Window { low: low.max(window.low), high: high.min(window.high) };
    let sampled = if gaussian.is_proper() && visible.low < visible.high { visible } else { window };
    let heights = from_logs(sampled.points(SAMPLES).map(|x| (x, log_kernel(gaussian, x))));
    let peak = if gaussian.is_flat() { 0.12 } else { peak };
    area(window, heights.map(|(x, height)| (x, peak * height)))
}

fn bars(weights: &[f64]) -> String {
    let pitch = 100.0 / weights.len() as f64;
    // Many small probabilities would be invisible on a scale that reaches 1.
    let top = if weights.len() > 8 { weights.iter().copied().fold(f64::MIN_POSITIVE, f64::max) } else { 1.0 };
    let bar = |(state, weight): (usize, &f64)| {
        format!(
            "M{:.1} 100v{:.1}h{:.2}V100",
            pitch * (state as f64 + 0.14),
            -100.0 * TALLEST * weight / top,
            0.72 * pitch
        )
    };
    weights.iter().enumerate().map(bar).collect()
}

/// The axes that all of one variable's beliefs and messages share, so that they can be compared by eye.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub window: Window,
    narrowest: f64,
}

impl Frame {
    pub fn for_each_variable(trace: &Trace) -> Vec<Self> {
        let mut beliefs: Vec<Vec<Gaussian>> = (trace.variables.iter())
            .map(|variable| {
                variable
                    .exact
                    .iter()
                    .chain([&variable.initial])
                    .filter_map(|value| value.shape.gaussian())
                    .collect()
            })
            .collect();
        let mut messages = vec![Vec::new(); beliefs.len()];
        for step in &trace.steps {
            step.beliefs
                .iter()
                .for_each(|(variable, belief)| beliefs[*variable].extend(belief.shape.gaussian()));
            step.message.iter().for_each(|sent| messages[sent.variable].extend(sent.value.shape.gaussian()));
        }
        let frame = |(beliefs, messages): (Vec<Gaussian>, Vec<Gaussian>)| {
            let spread =
                beliefs.iter().filter(|belief| belief.variance() > 0.0).map(|belief| belief.deviation());
            let narrowest = spread.fold(f64::INFINITY, f64::min);
            // A vague prior or message would squeeze everything else into a spike.
            let sharp =
                beliefs.into_iter().chain(messages).filter(|curve| curve.deviation() <= 8.0 * narrowest);
            Self { window: Window::around(sharp, 3.0), narrowest }
        };
        beliefs.into_iter().zip(messages).map(frame).collect()
    }

    /// Beliefs are densities: the wider, the lower.
    pub fn belief(self, shape: &Shape) -> String {
        match shape {
            Shape::Weights(weights) => bars(weights),
            Shape::Gaussian(gaussian) => {
                bell(self.window, *gaussian, (self.narrowest / gaussian.deviation()).min(1.0))
            }
            Shape::Opaque => String::new(),
        }
    }

    /// A message has no scale of its own, so it fills the box.
    pub fn message(self, shape: &Shape) -> String {
        shape.gaussian().map_or_else(|| self.belief(shape), |gaussian| bell(self.window, gaussian, 1.0))
    }
}
