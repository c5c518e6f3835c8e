//! The step size and the true error of a loopy run, by sweep, on a log scale.

use std::fmt::{self, Formatter};

use super::Picture;
use super::plot::Window;
use crate::trace::Sweep;

const SIZE: [f64; 2] = [480.0, 250.0];
const LEFT: f64 = 56.0;
const RIGHT: f64 = SIZE[0] - 16.0;
const TOP: f64 = 36.0;
const BOTTOM: f64 = SIZE[1] - 42.0;
/// Smaller values, zero included, are rounding, and sit on the bottom line.
const FLOOR: f64 = 1e-16;

/// Where a sweep, counted from 1, lies across the plot.
pub(crate) fn across(sweep: usize, sweeps: usize) -> f64 {
    (LEFT + (RIGHT - LEFT) * sweep as f64 / sweeps.max(1) as f64).round()
}

/// A plot, if the run had more than one sweep.
pub(crate) fn picture(sweeps: &[Sweep]) -> Option<Picture> {
    let decades = |pick: fn(&Sweep) -> Option<f64>| -> Vec<(usize, f64)> {
        let finite = |(index, sweep)| {
            Some((index + 1, pick(sweep).filter(|value| value.is_finite())?.max(FLOOR).log10()))
        };
        sweeps.iter().enumerate().filter_map(finite).collect()
    };
    let series = [
        ("message", "step size", decades(|sweep| Some(sweep.step_size))),
        ("exact", "true error", decades(|sweep| sweep.error)),
    ];
    let all = series.iter().flat_map(|(.., points)| points).map(|(_, decade)| *decade);
    let high = all.clone().reduce(f64::max).filter(|_| sweeps.len() > 1)?.ceil();
    let stride = ((high - all.clone().fold(high, f64::min)) / 6.0).ceil().max(1.0);
    let lines = ((high - all.fold(high, f64::min)) / stride).ceil().max(2.0);
    let down = |decade: f64| TOP + (BOTTOM - TOP) * (high - decade) / (lines * stride);

    let body = fmt::from_fn(|out| {
        for decade in (0..=lines as usize).map(|line| high - stride * line as f64) {
            let (y, label) = (down(decade), crate::notation::rounded(10_f64.powf(decade), 1));
            write!(out, "<path class=\"rule-line\" d=\"M{LEFT} {y:.1}H{RIGHT}\"/>")?;
            writeln!(out, "<text class=\"end\" x=\"{}\" y=\"{:.1}\">{label}</text>", LEFT - 7.0, y + 4.0)?;
        }
        sweep_axis(out, sweeps.len())?;
        for (index, (class, name, points)) in
            series.iter().filter(|(.., points)| !points.is_empty()).enumerate()
        {
            let key = LEFT + 130.0 * index as f64;
            write!(out, "<text class=\"name\" x=\"{}\" y=\"20\">{name}</text>", key + 26.0)?;
            write!(out, "<path class=\"curve series {class}\" stroke-linecap=\"round\" d=\"M{key} 16h20M")?;
            for &(sweep, decade) in points[..1].iter().chain(points) {
                write!(out, " {} {:.1}", across(sweep, sweeps.len()), down(decade))?;
            }
            writeln!(out, "\"/>")?;
        }
        writeln!(out, "<path class=\"cursor\" d=\"M0 {TOP}V{BOTTOM}\"/>")
    });
    Some(Picture {
        description: "Step size and true error by sweep".into(),
        corner: [0.0; 2],
        size: SIZE,
        body: body.to_string(),
    })
}

fn sweep_axis(out: &mut Formatter, sweeps: usize) -> fmt::Result {
    writeln!(out, "<path class=\"axis\" d=\"M{LEFT} {TOP}V{BOTTOM}H{RIGHT}\"/>")?;
    let round = Window { low: 0.0, high: sweeps as f64 }
        .ticks(6)
        .into_iter()
        .filter_map(|(_, label)| label.parse().ok());
    for sweep in round.chain([sweeps]) {
        let x = across(sweep, sweeps);
        write!(out, "<path class=\"axis\" d=\"M{x} {BOTTOM}v4\"/>")?;
        writeln!(out, "<text class=\"middle\" x=\"{x}\" y=\"{}\">{sweep}</text>", BOTTOM + 18.0)?;
    }
    writeln!(
        out,
        "<text class=\"middle\" x=\"{}\" y=\"{}\">sweep</text>",
        LEFT.midpoint(RIGHT),
        BOTTOM + 35.0
    )
}
