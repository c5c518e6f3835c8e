//! Puts a step into words: its rule, and the rule with the numbers put in. The results are the engine's.

use factorgraph::factors::Table;
use factorgraph::{FactorGraph, FactorId, Gaussian, Sent};

use super::moments;
use super::symbols::{Symbols, tidy};
use super::values::LISTED_STATES;
use crate::notation::{abridged, clipped, number};
use crate::trace::{Message, Shape, Step, Trace, Value};

const LISTED_INPUTS: usize = 12;
const LISTED_TERMS: usize = 8;
/// A sum over more joint states than this is not written out.
const MOST_TERMS: usize = 64;

pub(super) struct Narrator<'n> {
    pub graph: &'n FactorGraph,
    pub trace: &'n Trace,
    pub maximises: bool,
}

fn title(message: &Message) -> String {
    message.symbol["m[".len()..message.symbol.len() - 1].into()
}

fn symbols(inputs: &[Message]) -> impl ExactSizeIterator<Item = String> {
    inputs.iter().map(|input| input.symbol.clone())
}

impl Narrator<'_> {
    pub fn message(
        &self,
        edge: usize,
        (factor, port): (FactorId, usize),
        to_variable: bool,
        value: Value,
    ) -> Message {
        let factor = &self.trace.factors[factor.index()];
        let variable = factor.scope[port];
        let [label, name] =
            [&factor.label, &self.trace.variables[variable].name].map(|name| clipped(name, 40));
        let symbol =
            if to_variable { format!("m[{label} → {name}]") } else { format!("m[{name} → {label}]") };
        Message { edge, variable, to_variable, symbol, value }
    }

    /// `multiplies_out` is false if damping has changed the inputs since they were shown.
    pub fn variable_step(
        &self,
        message: Message,
        inputs: impl Iterator<Item = Message>,
        multiplies_out: bool,
    ) -> Step {
        let variable = &self.trace.variables[message.variable];
        let mut inputs: Vec<_> = if variable.observed { Vec::new() } else { inputs.collect() };
        let own = Some(&variable.initial)
            .filter(|initial| !initial.shape.is_flat() && initial.shape != Shape::Opaque);
        let terms: Vec<_> =
            own.map(|_| "its starting belief".into()).into_iter().chain(symbols(&inputs)).collect();
        let shapes: Vec<_> = own
            .into_iter()
            .chain(inputs.iter().map(|input| &input.value))
            .map(|value| &value.shape)
            .collect();
        let (gist, rule) = match terms.len() {
            _ if variable.observed => {
                ("An observed variable allows its observed value and no other.", "its observed value".into())
            }
            0 => ("A variable that has heard nothing else says nothing.", "1".into()),
            _ if !multiplies_out => (
                "A variable multiplies what its other factors said, after damping.",
                abridged(terms.into_iter(), LISTED_INPUTS, " × "),
            ),
            1 => ("With only one other thing to go on, a variable passes it along.", terms.concat()),
            _ => (
                "A variable multiplies what all its other factors said.",
                abridged(terms.into_iter(), LISTED_INPUTS, " × "),
            ),
        };
        let is_worked = multiplies_out && (2..=LISTED_INPUTS).contains(&shapes.len());
        let working =
            if is_worked { product(&variable.states, &shapes, &message.value.shape) } else { Vec::new() };
        inputs.truncate(LISTED_INPUTS);
        let rule = format!("{} = {rule}", message.symbol);
        Step { title: title(&message), gist, rule, working, inputs, message: Some(message), ..Step::blank() }
    }

    pub fn factor_step(&self, sent: &Sent, message: Message, mut inputs: Vec<Message>) -> Step {
        let factor = &self.trace.factors[sent.factor.index()];
        let own =
            inputs.iter().position(|input| input.edge == message.edge).map(|place| inputs.remove(place));
        let name = |variable: usize| clipped(&self.trace.variables[variable].name, 40);
        let function = match &factor.formula {
            Some(formula) => formula.clone(),
            None if factor.label.starts_with("P(") => factor.label.clone(),
            None => format!(
                "{}({})",
                factor.label,
                abridged(factor.scope.iter().map(|&variable| name(variable)), LISTED_INPUTS, ", ")
            ),
        };
        let is_discrete = inputs.iter().all(|input| input.value.shape.weights().is_some());
        let summed = if inputs.is_empty() {
            function
        } else {
            let operator = if !is_discrete {
                "∫"
            } else if self.maximises {
                "max"
            } else {
                "Σ"
            };
            let over = abridged(inputs.iter().map(|input| name(input.variable)), LISTED_INPUTS, ", ");
            format!(
                "{operator} over {over} of {function} × {}",
                abridged(symbols(&inputs), LISTED_INPUTS, " × ")
            )
        };

        let mut step =
            Step { title: title(&message), rule: format!("{} = {summed}", message.symbol), ..Step::blank() };
        step.gist = match (inputs.len(), self.maximises && is_discrete) {
            (0, _) => "A factor on one variable sends itself.",
            (_, false) => {
                "A factor weighs itself by what its other variables said, and sums those variables out."
            }
            (_, true) => {
                "A factor weighs itself by what its other variables said, and keeps their best case."
            }
        };
        if let Some(own) = own.filter(|_| message.value.shape.weights().is_none()) {
            step.gist = "The true message is outside the family, so the factor fits the belief it would give, then divides the cavity out.";
            step.rule =
                format!("cavity = {}\n{} = fit(cavity × {summed}) ÷ cavity", own.symbol, message.symbol);
            let pair = own.value.shape.gaussian().zip(message.value.shape.gaussian());
            step.projection =
                pair.and_then(|(cavity, site)| moments::project(self.graph, sent, cavity, site));
            step.working = step.projection.as_ref().map(moments::working).unwrap_or_default();
            inputs.insert(sent.port, own);
        } else if is_discrete && let Some(working) = self.sums(sent, &message, &inputs) {
            step.working = working;
        }
        self.add_own_rule(sent, &message, &inputs, &mut step);
        inputs.truncate(LISTED_INPUTS);
        Step { inputs, message: Some(message), ..step }
    }

    /// The factor's closed form, if it has one.
    fn add_own_rule(&self, sent: &Sent, message: &Message, inputs: &[Message], step: &mut Step) {
        let rule = |cavities| {
            self.graph.rule(
                sent.factor,
                sent.port,
                &Symbols { graph: self.graph, factor: sent.factor, cavities },
            )
        };
        let Some(symbolic) = rule(None).filter(|_| inputs.len() <= LISTED_INPUTS) else { return };
        let first_edge = message.edge - sent.port;
        let mut cavities = vec![None; self.graph.scope(sent.factor).len()];
        inputs.iter().for_each(|input| cavities[input.edge - first_edge] = input.value.shape.gaussian());
        step.rule += &format!("\n= {symbolic}");
        if let Some(numeric) =
            rule(Some(&cavities)).map(tidy).filter(|numeric| *numeric != message.value.text)
        {
            step.working.insert(0, format!("{numeric} = {}", message.value.text));
        }
    }

    /// One line per state of the receiver. Terms that an input rules out are left out.
    fn sums(&self, sent: &Sent, message: &Message, inputs: &[Message]) -> Option<Vec<String>> {
        let states = &self.trace.variables[message.variable].states;
        let cavities: Vec<_> =
            inputs.iter().map(|input| input.value.shape.weights()).collect::<Option<_>>()?;
        let mut terms = vec![Vec::new()];
        for weights in &cavities {
            let possible = (0..weights.len()).filter(|&state| weights[state] > 0.0);
            terms = terms
                .iter()
                .flat_map(|term| possible.clone().map(move |state| [&term[..], &[state]].concat()))
                .take(MOST_TERMS + 1)
                .collect();
        }
        if inputs.is_empty()
            || !(1..=LISTED_STATES).contains(&states.len())
            || !(1..=MOST_TERMS).contains(&terms.len())
        {
            return None;
        }
        let line = |(state, name): (usize, &String)| {
            let numbers = |term: &Vec<usize>| {
                let joint = [&term[..sent.port], &[state], &term[sent.port..]].concat();
                let weights = term.iter().zip(&cavities).map(|(&state, weights)| weights[state]);
                Some([self.entry(sent.factor, &joint)?].into_iter().chain(weights).collect::<Vec<_>>())
            };
            let terms: Vec<_> = terms.iter().map(numbers).collect::<Option<_>>()?;
            let products = terms.iter().map(|term| term.iter().product::<f64>());
            let written = terms
                .iter()
                .map(|term| term.iter().map(|&value| number(value)).collect::<Vec<_>>().join("×"));
            let (written, total) = if self.maximises {
                (format!("max({})", abridged(written, LISTED_TERMS, ", ")), products.fold(0.0, f64::max))
            } else {
                (abridged(written, LISTED_TERMS, " + "), products.sum())
            };
            Some((format!("{name}: {written} = {}", number(total)), total))
        };
        Some(with_scale(states.iter().enumerate().map(line).collect::<Option<_>>()?))
    }

    /// A discrete factor's value at one joint state.
    fn entry(&self, factor: FactorId, joint: &[usize]) -> Option<f64> {
        if let Some(table) = self.graph.factor::<Table>(factor) {
            return table.entries().get(joint).copied();
        }
        let point = |(&variable, &state): (&usize, &usize)| {
            (0..self.trace.variables[variable].states.len())
                .map(|other| f64::from(other == state))
                .collect::<Vec<_>>()
        };
        let points: Vec<_> = self.trace.factors[factor.index()].scope.iter().zip(joint).map(point).collect();
        self.graph.log_integral(factor, &points).map(f64::exp)
    }
}

/// Ends the lines with the division that the engine makes, if it changes anything.
fn with_scale(lines: Vec<(String, f64)>) -> Vec<String> {
    let total: f64 = lines.iter().map(|(_, total)| total).sum();
    let scale = (total > 0.0 && number(total) != "1")
        .then(|| format!("divide by {}, so that they sum to 1", number(total)));
    lines.into_iter().map(|(line, _)| line).chain(scale).collect()
}

fn product(states: &[String], shapes: &[&Shape], result: &Shape) -> Vec<String> {
    let joined = |parts: Vec<String>, operator: &str| parts.join(operator).replace("+ -", "− ");
    if let Some(gaussians) = shapes.iter().map(|shape| shape.gaussian()).collect::<Option<Vec<_>>>() {
        let Some(result) = result.gaussian().filter(|result| !result.is_point() && !result.is_flat()) else {
            return Vec::new();
        };
        let over_variances = |top: fn(&Gaussian) -> f64| {
            joined(
                gaussians
                    .iter()
                    .map(|part| format!("{}/{}", number(top(part)), number(part.variance())))
                    .collect(),
                " + ",
            )
        };
        return vec![
            format!("1/σ² = {} = 1/{}", over_variances(|_| 1.0), number(result.variance())),
            format!("μ = σ² × ({}) = {}", over_variances(|part| part.mean()), number(result.mean())),
        ];
    }
    let weights = shapes.iter().map(|shape| shape.weights()).collect::<Option<Vec<_>>>();
    let Some(weights) = weights.filter(|_| states.len() <= LISTED_STATES) else { return Vec::new() };
    let line = |(state, name): (usize, &String)| {
        let factors = weights.iter().map(|weights| weights[state]);
        let total = factors.clone().product();
        (format!("{name}: {} = {}", joined(factors.map(number).collect(), "×"), number(total)), total)
    };
    with_scale(states.iter().enumerate().map(line).collect())
}
