//! One HTML file that replays a run.

use std::collections::HashMap;

use serde_json::{Value as Json, json};

use crate::draw::graph::{Scene, caption};

use crate::draw::{self, convergence, escaped, projection};
use crate::notation::number;
use crate::trace::{Message, Shape, Step, Trace, Value};

/// With more states than this, a belief is drawn as upright bars without their numbers.
const LISTED_STATES: usize = 8;

pub(crate) fn html(trace: &Trace) -> String {
    let scene = Scene::new(trace);
    format!(
        include_str!("page.html"),
        title = escaped(&trace.title),
        verdict = escaped(&trace.verdict),
        picture_style = draw::STYLE,
        page_style = include_str!("page.css"),
        graph = scene.picture(0, false).inline(),
        convergence = convergence::picture(&trace.sweeps).map(|picture| picture.inline()).unwrap_or_default(),
        // With no `<` in it, nothing in the data can end its script element.
        recording = Recording { trace, scene: &scene, plots: HashMap::new() }
            .json()
            .to_string()
            .replace('<', "\\u003c"),
        script = include_str!("player.js"),
    )
}

/// The data that `player.js` describes in its type definitions.
struct Recording<'t> {
    trace: &'t Trace,
    scene: &'t Scene<'t>,
    /// Each distinct plot and its number: a message is shown many times, but stored once.
    plots: HashMap<Json, usize>,
}

impl Recording<'_> {
    fn json(mut self) -> Json {
        let trace = self.trace;
        let variables: Vec<_> = (trace.variables.iter().enumerate())
            .map(|(index, variable)| {
                let exact = variable.exact.as_ref().filter(|_| !variable.observed);
                json!({
                    "name": variable.name,
                    "states": (variable.states.len() <= LISTED_STATES).then_some(&variable.states),
                    "initial": self.belief(index, &variable.initial),
                    "exact": exact.map(|exact| self.belief(index, exact)),
                })
            })
            .collect();
        let mut sweep = 0;
        let step = |step: &Step| {
            sweep = step.sweep.unwrap_or(sweep);
            self.step(step, sweep)
        };
        let steps: Vec<_> = trace.steps.iter().map(step).collect();
        let mut plots = vec![Json::Null; self.plots.len()];
        self.plots.into_iter().for_each(|(plot, index)| plots[index] = plot);
        json!({ "variables": variables, "listed": trace.listed, "plots": plots, "steps": steps, "sweeps": trace.sweeps.len() })
    }

    fn step(&mut self, step: &Step, sweep: usize) -> Json {
        let beliefs =
            step.beliefs.iter().map(|(variable, belief)| [*variable, self.belief(*variable, belief)]);
        json!({
            "beliefs": beliefs.collect::<Vec<_>>(),
            "title": step.title,
            "gist": step.gist,
            "sweep": sweep,
            "cursor": convergence::across(sweep, self.trace.sweeps.len()),
            // No-break spaces keep a message's name on one line.
        "rule": step.rule.replace(" → ", "\u{a0}→\u{a0}"),
            "working": step.working,
            "inputs": step.inputs.iter().map(|input| self.message(input)).collect::<Vec<_>>(),
            "message": step.message.as_ref().map(|message| self.message(message)),
            "figure": projection::picture(self.trace, step).map(|picture| picture.inline()),
        })
    }

    fn message(&mut self, message: &Message) -> Json {
        let Message { edge, variable, to_variable, symbol, value } = message;
        let plot = self.plot(*variable, value, self.scene.frames[*variable].message(&value.shape));
        json!({ "edge": edge, "variable": variable, "forward": to_variable, "symbol": symbol, "plot": plot })
    }

    fn belief(&mut self, variable: usize, belief: &Value) -> usize {
        self.plot(variable, belief, self.scene.frames[variable].belief(&belief.shape))
    }

    fn plot(&mut self, variable: usize, value: &Value, path: String) -> usize {
        let window = self.scene.frames[variable].window;
        let mut plot = json!({ "caption": caption(&self.trace.variables[variable], value), "path": path });
        match &value.shape {
            Shape::Weights(weights) if weights.len() <= LISTED_STATES => {
                plot["weights"] = weights.iter().map(|weight| number(*weight)).collect();
            }
            Shape::Gaussian(_) => (plot["text"], plot["ticks"]) = (json!(value.text), json!(window.ticks(4))),
            _ => plot["text"] = json!(value.text),
        }
        if let Some(shade) = self.scene.shade(value) {
            plot["shade"] = json!(shade);
        }
        let next = self.plots.len();
        *self.plots.entry(plot).or_insert(next)
    }
}
