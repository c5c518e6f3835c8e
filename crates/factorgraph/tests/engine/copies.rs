//! Reusing a plan: new inputs, and many copies at once.

use factorgraph::factors::{Prior, Table, Within};
use factorgraph::ndarray::array;
use factorgraph::numerics::{Lanes, Number};
use factorgraph::{Categorical, Error, FactorGraph, Plan, Run, Settings};

use crate::iteration::league;
use crate::{assert_close, schedules};

#[test]
fn each_copy_gets_the_bits_of_a_single_run() {
    for (players, games) in [(2, 1), (8, 4), (6, 30)] {
        let (mut graph, skills) = league(players, games);
        let (lower, mean) = (graph.parameter("lower", -1.0), graph.parameter("mean", 0.0));
        graph.add(Within::new(lower, 50.0), skills[0]).unwrap();
        graph.add(Prior::from_mean_variance(mean, 1.0), skills[1]).unwrap();
        let (lowers, means) =
            (Lanes::from_fn(|copy| 1.5 * copy as f64 - 20.0), Lanes::from_fn(|copy| copy as f64));
        for schedule in schedules(&graph) {
            let plan = graph.compile(Settings::new().schedule(schedule).max_sweeps(10_000)).unwrap();
            let (mut many, mut one) = (Run::<Lanes>::new(&plan), Run::<f64>::new(&plan));
            many.set(lower, lowers).and(many.set(mean, means)).and(many.solve()).unwrap();
            let evidence = many.log_evidence().unwrap();
            for copy in 0..Lanes::LANES {
                one.set(lower, lowers.lane(copy))
                    .and(one.set(mean, means.lane(copy)))
                    .and(one.solve())
                    .unwrap();
                assert_eq!(one.log_evidence().unwrap(), evidence.lane(copy));
                skills.iter().for_each(|&skill| {
                    assert_eq!(one.marginal(skill).unwrap(), many.marginal_in(copy, skill).unwrap())
                });
            }
        }
    }
}

#[test]
fn observations_change_on_one_run() {
    let mut graph = FactorGraph::new();
    let (cause, effect) = (graph.boolean("cause"), graph.discrete("effect", ["a", "b", "never"]));
    graph.add(Table::new(array![[0.16, 0.04, 0.0], [0.24, 0.56, 0.0]]), [cause, effect]).unwrap();
    let plan: Plan = graph.compile(Settings::new()).unwrap();
    let mut run: Run = Run::new(&plan);
    let check = |run: &mut Run, probability: f64, evidence: f64| {
        run.solve().unwrap();
        assert_close(run.marginal(cause).unwrap()[1], probability, 1e-15);
        assert_close(run.log_evidence().unwrap(), evidence.ln(), 1e-15);
    };
    check(&mut run, 0.8, 1.0);
    run.observe(effect, "a").unwrap();
    check(&mut run, 0.6, 0.4);
    run.set_input(effect, &Categorical::from_weights([0.5, 0.25, 1.0])).unwrap();
    check(&mut run, 0.26 / 0.35, 0.35);
    run.forget(effect).unwrap();
    check(&mut run, 0.8, 1.0);

    let mut many = Run::<Lanes>::new(&plan);
    many.observe_each(effect, &["a", "never", "b"]).unwrap();
    assert!(matches!(many.solve(), Err(Error::InCopy { copy: 1, .. })));
    assert!(many.marginal_in(1, cause).is_err());
    assert_close(many.marginal_in(0, cause).unwrap()[1], 0.6, 1e-15);
    assert_close(many.marginal_in(15, cause).unwrap()[1], 0.56 / 0.6, 1e-15);
}

#[test]
fn solving_allocates_nothing() {
    let (graph, _) = league(10, 60);
    for schedule in schedules(&graph) {
        let plan = graph.compile(Settings::new().schedule(schedule).max_sweeps(10_000)).unwrap();
        let (mut one, mut many) = (Run::<f64>::new(&plan), Run::<Lanes>::new(&plan));
        let allocations = allocation_counter::measure(|| one.solve().and(many.solve()).unwrap());
        assert_eq!(allocations.count_total, 0);
    }
}

#[test]
fn one_plan_serves_several_threads() {
    let (graph, skills) = league(5, 10);
    let plan = graph.compile(Settings::new()).unwrap();
    let solve = || {
        let mut run: Run = Run::new(&plan);
        run.solve().and_then(|()| run.marginal(skills[0])).unwrap()
    };
    assert_eq!(std::thread::scope(|scope| scope.spawn(solve).join().unwrap()), solve());
}
