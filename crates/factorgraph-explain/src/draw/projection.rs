//! An EP step as five curves on one axis: cavity × true factor = product ≈ fit, and fit ÷ cavity = message.

use std::fmt::{self, Formatter};

use super::plot::{Window, area, bell, from_logs, log_kernel};
use super::{Picture, escaped};
use crate::notation::{clipped, gaussian};
use crate::trace::{Projection, Step, Trace};

const WIDTH: f64 = 460.0;
const LEFT: f64 = 176.0;
const ROW: f64 = 50.0;
const PLOT: [f64; 2] = [WIDTH - LEFT - 10.0, ROW - 8.0];

pub(crate) fn picture(trace: &Trace, step: &Step) -> Option<Picture> {
    let Projection { cavity, log_factor, fit, message } = step.projection.as_ref()?;
    let variable = &trace.variables[step.message.as_ref()?.variable].name;
    let window = Window { low: log_factor[0].0, high: log_factor[log_factor.len() - 1].0 };
    let log_product = log_factor.iter().map(|&(x, log)| (x, log + log_kernel(*cavity, x)));
    let product: Vec<_> = from_logs(log_product).collect();

    // The fit has the product's area, so the two are drawn to one scale.
    let mass =
        product.windows(2).map(|pair| (pair[1].0 - pair[0].0) * pair[0].1.midpoint(pair[1].1)).sum::<f64>();
    let fit_peak = (mass / (std::f64::consts::TAU * fit.variance()).sqrt()).max(0.05);
    let scale = 1.0 / fit_peak.max(1.0);
    let product = area(window, without_plateaus(product).map(|(x, height)| (x, scale * height)));
    let factor = area(window, without_plateaus(from_logs(log_factor.iter().copied()).collect()));

    let rows = [
        ("cavity", gaussian(*cavity, 4), vec![("input", bell(window, *cavity, 1.0))]),
        ("× true factor", "as the model has it".into(), vec![("truth", factor)]),
        ("= product", "the tilted belief".into(), vec![("exact", product.clone())]),
        (
            "≈ Gaussian fit",
            gaussian(*fit, 4),
            vec![("belief", bell(window, *fit, (scale * fit_peak).min(1.0))), ("exact ghost", product)],
        ),
        ("÷ cavity = message", gaussian(*message, 4), vec![("message", bell(window, *message, 1.0))]),
    ];
    let bottom = ROW * rows.len() as f64;
    let body = fmt::from_fn(|out| {
        for (percent, label) in window.ticks(5) {
            let x = LEFT + PLOT[0] * percent / 100.0;
            writeln!(
                out,
                "<path class=\"rule-line\" d=\"M{x:.1} 6V{bottom}\"/><text class=\"middle\" x=\"{x:.1}\" y=\"{}\">{label}</text>",
                bottom + 16.0
            )?;
        }
        let name = clipped(variable, 20);
        writeln!(
            out,
            "<text class=\"end\" x=\"{}\" y=\"{}\">{}</text>",
            LEFT - 10.0,
            bottom + 16.0,
            escaped(&name)
        )?;
        rows.iter()
            .enumerate()
            .try_for_each(|(index, (name, value, curves))| row(out, ROW * index as f64, name, value, curves))
    });
    Some(Picture {
        description: format!("The cavity, true factor, product, Gaussian fit and message for {variable}"),
        corner: [0.0; 2],
        size: [WIDTH, bottom + 24.0],
        body: body.to_string(),
    })
}

/// Drops points that a straight line already passes through, which most of a step function's are.
fn without_plateaus(points: Vec<(f64, f64)>) -> impl Iterator<Item = (f64, f64)> {
    let level = |height: f64| (height * 400.0).round();
    (0..points.len()).filter_map(move |index| {
        let around = index.checked_sub(1).and_then(|before| points.get(before..index + 2));
        let is_inside =
            around.is_some_and(|around| around.iter().all(|point| level(point.1) == level(points[index].1)));
        (!is_inside).then_some(points[index])
    })
}

fn row(out: &mut Formatter, top: f64, name: &str, value: &str, curves: &[(&str, String)]) -> fmt::Result {
    let [width, height] = PLOT;
    write!(out, "<text class=\"name\" x=\"8\" y=\"{}\">{name}</text>", top + 26.0)?;
    write!(out, "<text x=\"8\" y=\"{}\">{}</text>", top + 41.0, clipped(value, 22))?;
    write!(
        out,
        "<svg x=\"{LEFT}\" y=\"{}\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 100 101\" preserveAspectRatio=\"none\">",
        top + 8.0
    )?;
    curves
        .iter()
        .try_for_each(|(class, path)| write!(out, "<path class=\"curve {class}\" d=\"{path}\"/>"))?;
    writeln!(out, "</svg><path class=\"axis\" d=\"M{LEFT} {}h{width}\"/>", top + ROW)
}
