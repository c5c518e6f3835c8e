//! Structured and custom discrete factors, against the tables that they stand for.

use factorgraph::factors::{NoisyOr, Parity, Potts, Table};
use factorgraph::ndarray::{ArrayD, Dimension, array};
use factorgraph::numerics::Number;
use factorgraph::{Context, Discrete, Error, Factor, FactorGraph, FactorId, Ports, Settings, Variable};
use fastrand::Rng;

use crate::enumeration::Model;
use crate::{assert_close, schedules};

/// Hangs a random table on each variable, and compares every method with enumeration of `value`.
fn assert_stands_for(
    sizes: &[usize],
    value: impl Fn(&[usize]) -> f64,
    add: impl Fn(&mut FactorGraph, &[Variable<Discrete>]) -> Result<FactorId, Error>,
    rng: &mut Rng,
) {
    let mut model = Model::default();
    for &size in sizes {
        let variable = model.variable(size);
        model.table(vec![variable], || if rng.u8(..8) == 0 { 0.0 } else { rng.f64() });
    }
    add(&mut model.graph, &model.variables).unwrap();
    model
        .tables
        .push(((0..sizes.len()).collect(), ArrayD::from_shape_fn(sizes, |index| value(index.slice()))));
    let graph = &model.graph;
    let mut answers = vec![(graph.infer(), graph.exact().unwrap().most_probable())];
    answers.extend(schedules(graph).map(|schedule| {
        let settings = Settings::new().schedule(schedule);
        (graph.propagate(settings.clone()), graph.max_product(settings))
    }));
    for answer in answers {
        match answer {
            (Ok(posterior), Ok(best)) => {
                model.assert_agrees(&posterior);
                assert_close(model.weight(best.states()).ln(), model.best_weight().ln(), 1e-12);
                assert_close(best.log_probability(), model.best_weight().ln(), 1e-12);
            }
            (Err(Error::ImpossibleEvidence { .. }), Err(Error::ImpossibleEvidence { .. })) => {
                assert_eq!(model.total(), 0.0);
            }
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn parity_equals_its_table() {
    let mut rng = Rng::with_seed(1);
    for case in 0..84 {
        let (odd, sizes) = (case % 2, vec![2; 1 + case % 7]);
        let parity = [Parity::even(), Parity::odd()][odd];
        let value = |bits: &[usize]| f64::from(bits.iter().sum::<usize>() % 2 == odd);
        assert_stands_for(&sizes, value, |graph, bits| graph.add(parity, bits), &mut rng);
    }
}

#[test]
fn noisy_or_equals_its_table() {
    let mut rng = Rng::with_seed(2);
    for case in 0..84 {
        let mut draw = || (1.4 * rng.f64() - 0.2).clamp(0.0, 1.0);
        let (leak, causes) = (draw(), case % 6);
        let strengths: Vec<f64> = (0..causes).map(|_| draw()).collect();
        let value = |states: &[usize]| {
            let quiet: f64 = strengths.iter().zip(states).map(|(p, &on)| 1.0 - p * on as f64).product();
            if states[causes] == 0 { quiet * (1.0 - leak) } else { 1.0 - quiet * (1.0 - leak) }
        };
        let factor = NoisyOr::from_strengths(strengths.clone()).with_leak(leak);
        let add =
            |graph: &mut FactorGraph, all: &[_]| graph.add(factor.clone(), (&all[..causes], all[causes]));
        assert_stands_for(&vec![2; causes + 1], value, add, &mut rng);
    }
}

#[test]
fn potts_equals_its_table() {
    let mut rng = Rng::with_seed(3);
    for case in 0..70 {
        let [same, different] = [0; 2].map(|_| (4.0 * rng.f64() - 0.5).max(0.0));
        let value = |states: &[usize]| if states[0] == states[1] { same } else { different };
        let add = |graph: &mut FactorGraph, ends: &[_]| {
            graph.add(Potts::from_weights(same, different), (ends[0], ends[1]))
        };
        assert_stands_for(&[1 + case % 7; 2], value, add, &mut rng);
    }
}

/// f(x, y) = x + 2y, with nothing but the two rules that every factor needs.
#[derive(Clone)]
struct Ramp;

impl Ramp {
    fn sum<N: Number>(cavity: impl Iterator<Item = N>, term: impl Fn(usize) -> N) -> N {
        cavity.enumerate().fold(N::zero(), |sum, (state, weight)| sum + weight * term(state))
    }
}

impl Factor for Ramp {
    type Scope = (Discrete, Discrete);
    const EXACT: bool = true;

    fn send<N: Number>(&self, (x, y): Ports<Self, N>, _: &Context<N>) {
        x.send_with(|i| Self::sum(y.cavity().iter(), |j| N::from((i + 2 * j) as f64)));
        y.send_with(|j| Self::sum(x.cavity().iter(), |i| N::from((i + 2 * j) as f64)));
    }

    fn log_evidence<N: Number>(&self, (x, y): Ports<Self, N>, _: &Context<N>) -> N {
        Self::sum(x.cavity().iter(), |i| Self::sum(y.cavity().iter(), |j| N::from((i + 2 * j) as f64))).ln()
    }
}

#[test]
fn a_custom_factor_works_under_every_method() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..20 {
        let add = |graph: &mut FactorGraph, ends: &[_]| graph.add(Ramp, (ends[0], ends[1]));
        assert_stands_for(&[3, 4], |states| (states[0] + 2 * states[1]) as f64, add, &mut rng);
    }
}

#[test]
fn factors_on_thousands_of_variables_are_exact() {
    const COUNT: i32 = 3000;
    let mut graph = FactorGraph::new();
    let bits: Vec<_> = (0..COUNT).map(|bit| graph.boolean(bit)).collect();
    bits.iter().for_each(|&bit| _ = graph.add(Table::new(array![0.999, 0.001]), [bit]).unwrap());
    let (mut parity, effect) = (graph.clone(), graph.boolean("effect"));
    parity.add(Parity::odd(), &bits).unwrap();
    graph.add(NoisyOr::from_strengths(bits.iter().map(|_| 0.5)), (&bits, effect)).unwrap();
    graph.observe(effect, true).unwrap();
    for (graph, evidence) in
        [(parity, (1.0 - 0.998f64.powi(COUNT)) / 2.0), (graph, 1.0 - 0.9995f64.powi(COUNT))]
    {
        let (exact, passed) = (graph.infer().unwrap(), graph.propagate(Settings::new()).unwrap());
        assert_close(exact.log_evidence(), evidence.ln(), 1e-10);
        assert_close(passed.log_evidence(), evidence.ln(), 1e-9);
        assert_close(exact.marginal(bits[7]).unwrap()[1], passed.marginal(bits[7]).unwrap()[1], 1e-13);
    }
}

#[test]
fn structured_factors_name_the_variable_that_does_not_fit() {
    let mut graph = FactorGraph::new();
    let (bit, die) = (graph.boolean("bit"), graph.discrete("die", 1..=6));
    let errors = [
        graph.add(Parity::even(), [bit, die]),
        graph.add(NoisyOr::from_strengths([0.5]), ([bit], die)),
        graph.add(NoisyOr::from_strengths([1.5]), ([bit], die)),
        graph.add(Potts::from_coupling(1.0), (bit, die)),
    ];
    for error in errors.map(Result::unwrap_err) {
        assert!(error.to_string().contains("\"die\""), "{error}");
    }
}
