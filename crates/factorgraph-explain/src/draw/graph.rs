//! The factor graph: circles that hold beliefs, squares, and labels.

use std::fmt::{self, Formatter};

use factorgraph::Gaussian;
use unicode_width::UnicodeWidthStr;

use super::plot::Frame;
use super::{Picture, escaped};
use crate::layout::{FACTOR_RADIUS, Layout, Point, Route, Side, Sketch, VARIABLE_RADIUS};
use crate::notation::{self, clipped};
use crate::trace::{Shape, Step, Trace, Value, VariableNode};

/// Labels are set in a monospace font, so that their size is known without measuring.
const COLUMN_WIDTH: f64 = 7.3;
const LINE_HEIGHT: f64 = 15.0;
const LABEL_COLUMNS: usize = 24;
/// The box inside a circle that its belief is drawn in.
const GLYPH: Point = [34.0, 26.0];

/// A belief in a few characters, to go under its variable's name.
pub(crate) fn caption(variable: &VariableNode, belief: &Value) -> String {
    match &belief.shape {
        Shape::Weights(weights) => {
            let (state, weight) = weights.iter().enumerate().fold((0, 0.0), |best, (state, &weight)| {
                if weight > best.1 { (state, weight) } else { best }
            });
            let state = clipped(&variable.states[state], 12);
            if variable.observed { format!("= {state}") } else { format!("{state}: {:.0}%", 100.0 * weight) }
        }
        // A mean that is settling on zero would otherwise show its rounding error.
        Shape::Gaussian(gaussian) if gaussian.mean().abs() < 1e-6 * gaussian.deviation() => {
            notation::gaussian(Gaussian::from_mean_variance(0.0, gaussian.variance()), 3)
        }
        Shape::Gaussian(gaussian) => notation::gaussian(*gaussian, 3).replace("exactly", "="),
        Shape::Opaque => clipped(&belief.text, LABEL_COLUMNS),
    }
}

/// A graph with its places and axes worked out, ready to be drawn at any step.
pub(crate) struct Scene<'t> {
    trace: &'t Trace,
    sketch: Sketch,
    layout: Layout,
    pub frames: Vec<Frame>,
}

impl<'t> Scene<'t> {
    pub fn new(trace: &'t Trace) -> Self {
        let label_width = |label: &str| clipped(label, LABEL_COLUMNS).width();
        let first_width = |variable: &VariableNode| {
            label_width(&variable.name).max(caption(variable, &variable.initial).width())
        };
        let mut columns: Vec<usize> = trace.variables.iter().map(first_width).collect();
        for (variable, belief) in trace.steps.iter().flat_map(|step| &step.beliefs) {
            columns[*variable] = columns[*variable].max(caption(&trace.variables[*variable], belief).width());
        }
        let variables = columns.iter().map(|&columns| [columns as f64 * COLUMN_WIDTH, 2.0 * LINE_HEIGHT]);
        let factors = trace
            .factors
            .iter()
            .map(|factor| [label_width(&factor.label) as f64 * COLUMN_WIDTH, LINE_HEIGHT]);
        let sketch = Sketch::new(
            trace.variables.iter().map(|variable| variable.observed).collect(),
            trace.factors.iter().map(|factor| factor.scope.clone()),
            variables.chain(factors).collect(),
        );
        Self { trace, layout: Layout::new(&sketch), sketch, frames: Frame::for_each_variable(trace) }
    }

    /// A grid of two-state variables is tinted by the chance of the second state, so that it reads as a picture.
    pub fn shade(&self, belief: &Value) -> Option<f64> {
        match &belief.shape {
            Shape::Weights(weights) if self.layout.is_grid && weights.len() == 2 => {
                Some((75.0 * weights[1]).round() / 100.0)
            }
            _ => None,
        }
    }

    /// The graph after a number of steps, with the last one's edges lit if `lit`.
    pub fn picture(&self, steps: usize, lit: bool) -> Picture {
        let step = steps.checked_sub(1).filter(|_| lit).and_then(|last| self.trace.steps.get(last));
        let body = fmt::from_fn(|out| {
            for (id, size) in [("lit-arrow", 15), ("input-arrow", 12)] {
                writeln!(
                    out,
                    "<marker id=\"{id}\" viewBox=\"0 0 10 10\" refX=\"7\" refY=\"5\" markerUnits=\"userSpaceOnUse\" \
                     markerWidth=\"{size}\" markerHeight=\"{size}\" orient=\"auto-start-reverse\"><path d=\"M0 0L10 5L0 10z\"/></marker>"
                )?;
            }
            self.edges(out, steps, step)?;
            let beliefs = self.trace.beliefs_after(steps);
            beliefs
                .into_iter()
                .enumerate()
                .try_for_each(|(index, belief)| self.variable(out, index, belief))?;
            (0..self.trace.factors.len()).try_for_each(|index| self.factor(out, index))
        });
        let [corner, size] = self.layout.bounds(&self.sketch);
        Picture {
            description: format!("The factor graph of {}", self.trace.title),
            corner,
            size,
            body: body.to_string(),
        }
    }

    fn edges(&self, out: &mut Formatter, taken: usize, step: Option<&Step>) -> fmt::Result {
        let mut classes = vec![String::new(); self.layout.routes.len()];
        for message in self.trace.steps.iter().take(taken).filter_map(|step| step.message.as_ref()) {
            classes[message.edge] = " used".into();
        }
        let inputs = step.iter().flat_map(|step| &step.inputs).map(|input| (input, "input"));
        for (message, role) in
            inputs.chain(step.and_then(|step| step.message.as_ref()).map(|message| (message, "lit")))
        {
            classes[message.edge] =
                format!(" {role} {}", if message.to_variable { "forward" } else { "backward" });
        }
        for (((factor, variable), route), class) in self.sketch.edges().zip(&self.layout.routes).zip(classes)
        {
            write!(out, "<path class=\"edge{class}\" d=\"")?;
            path(out, self.layout.centres[factor], self.layout.centres[variable], route)?;
            writeln!(out, "\"/>")?;
        }
        Ok(())
    }

    fn variable(&self, out: &mut Formatter, index: usize, belief: &Value) -> fmt::Result {
        let (variable, frame, [x, y]) =
            (&self.trace.variables[index], self.frames[index], self.layout.centres[index]);
        let observed = if variable.observed { " observed" } else { "" };
        write!(out, "<g class=\"node variable{observed}\"><title>{}</title>", escaped(&variable.name))?;
        write!(out, "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{VARIABLE_RADIUS}\"/>")?;
        if let Some(shade) = self.shade(belief) {
            write!(
                out,
                "<circle class=\"shade\" cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{VARIABLE_RADIUS}\" fill-opacity=\"{shade}\"/>"
            )?;
        }
        let [width, height] = GLYPH;
        write!(
            out,
            "<svg x=\"{:.1}\" y=\"{:.1}\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 100 103\" preserveAspectRatio=\"none\">",
            x - width / 2.0,
            y - height / 2.0 - 1.0
        )?;
        write!(out, "<path class=\"curve belief\" d=\"{}\"/>", frame.belief(&belief.shape))?;
        if let Some(exact) = variable.exact.as_ref().filter(|_| !variable.observed) {
            write!(out, "<path class=\"curve exact ghost\" d=\"{}\"/>", frame.belief(&exact.shape))?;
        }
        write!(out, "</svg>")?;
        self.label(out, index, &[("name", &variable.name), ("caption", &caption(variable, belief))])
    }

    fn factor(&self, out: &mut Formatter, index: usize) -> fmt::Result {
        let (factor, node) = (&self.trace.factors[index], self.trace.variables.len() + index);
        let ([x, y], side) = (self.layout.centres[node].map(|at| at - FACTOR_RADIUS), 2.0 * FACTOR_RADIUS);
        write!(
            out,
            "<g class=\"node factor\"><title>{}</title>",
            escaped(factor.formula.as_ref().unwrap_or(&factor.label))
        )?;
        write!(out, "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{side}\" height=\"{side}\" rx=\"2\"/>")?;
        self.label(out, node, &[("label", &factor.label)])
    }

    /// Writes a node's lines of text, and closes its group.
    fn label(&self, out: &mut Formatter, node: usize, lines: &[(&str, &str)]) -> fmt::Result {
        if let Some([left, top]) = self.layout.label_corner(&self.sketch, node) {
            let (x, anchor) = match self.layout.sides[node] {
                Side::Above | Side::Below => (self.layout.centres[node][0], " middle"),
                Side::Corner([across, _]) if across < 0.0 => (left + self.sketch.labels[node][0], " end"),
                _ => (left, ""),
            };
            for (line, (class, text)) in lines.iter().enumerate() {
                let (y, text) = (top + LINE_HEIGHT * (line as f64 + 0.77), clipped(text, LABEL_COLUMNS));
                write!(
                    out,
                    "<text class=\"{class}{anchor}\" x=\"{x:.1}\" y=\"{y:.1}\">{}</text>",
                    escaped(&text)
                )?;
            }
        }
        writeln!(out, "</g>")
    }
}

/// An edge from the rim of its factor to the rim of its variable, so that arrowheads show.
fn path(out: &mut Formatter, factor: Point, variable: Point, route: &Route) -> fmt::Result {
    let point = |[x, y]: Point| format!("{x:.1} {y:.1}");
    let toward = |from: Point, to: Point, length: f64| {
        let share = length / (to[0] - from[0]).hypot(to[1] - from[1]).max(1e-9);
        point([0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis])))
    };
    let Route::Layered(crossings) = route else {
        return write!(
            out,
            "M{}L{}",
            toward(factor, variable, FACTOR_RADIUS),
            toward(variable, factor, VARIABLE_RADIUS + 1.0)
        );
    };
    write!(out, "M{}", point(crossings[0][1]))?;
    for (index, pair) in crossings.windows(2).enumerate() {
        let (from, [to, onward]) = (pair[0][1], pair[1]);
        // Handles that shorten as the edge leans keep an arrowhead in line with its curve.
        let rise = to[1] - from[1];
        let lean = ((to[0] - from[0]) / 3.0).clamp(-rise.abs() / 2.0, rise.abs() / 2.0);
        let (leave, arrive) = ([from[0] + lean, from[1] + rise / 2.0], [to[0] - lean, to[1] - rise / 2.0]);
        write!(out, "C{} {} {}", point(leave), point(arrive), point(to))?;
        if index + 2 < crossings.len() {
            write!(out, "L{}", point(onward))?;
        }
    }
    Ok(())
}
