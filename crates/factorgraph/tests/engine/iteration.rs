//! Convergence: what the tolerance promises, and the remedies when plain sweeps fail.

use factorgraph::factors::{Difference, GreaterThan, Noise, Prior, Sum, Table};
use factorgraph::ndarray::array;
use factorgraph::{Error, FactorGraph, Gaussian, Real, Run, Schedule, Settings, Step, Variable};
use fastrand::Rng;

use crate::assert_close;

/// Skills and the games between them, each game as its own three factors.
pub fn league(players: usize, games: usize) -> (FactorGraph, Vec<Variable<Real>>) {
    league_with_prior(players, games, Gaussian::from_mean_variance(0.0, 9.0))
}

fn league_with_prior(players: usize, games: usize, prior: Gaussian) -> (FactorGraph, Vec<Variable<Real>>) {
    let (mut graph, mut rng) = (FactorGraph::new(), Rng::with_seed(5));
    let skills: Vec<_> = (0..players).map(|player| graph.real(player)).collect();
    skills.iter().for_each(|&skill| _ = graph.add(Prior::from(prior), skill).unwrap());
    for _ in 0..games {
        let (a, b) = (rng.usize(1..players), rng.f64());
        let b = (b * a as f64) as usize;
        let (winner, loser) = if rng.f64() < 0.75 { (a, b) } else { (b, a) };
        let (gap, lead) = (graph.real("gap"), graph.real("lead"));
        graph.add(Difference, (skills[winner], skills[loser], gap)).unwrap();
        graph.add(Noise::with_variance(2.0), (gap, lead)).unwrap();
        graph.add(GreaterThan::new(0.0), lead).unwrap();
    }
    (graph, skills)
}

#[test]
fn the_tolerance_bounds_the_true_error() {
    let (graph, skills) = league(30, 900);
    let truth = graph.propagate(Settings::new().tolerance(1e-12)).unwrap();
    let mut sweeps = Vec::new();
    for accelerate in [true, false] {
        for tolerance in [1e-2, 1e-4, 1e-7] {
            let settings = Settings::new().tolerance(tolerance).accelerate(accelerate).max_sweeps(10_000);
            let posterior = graph.propagate(settings).unwrap();
            for &skill in &skills {
                let (found, truth) = (posterior.marginal(skill).unwrap(), truth.marginal(skill).unwrap());
                assert_close(found.mean(), truth.mean(), tolerance * truth.deviation());
            }
            sweeps.push(posterior.ending().sweeps);
        }
    }
    assert!(10 * sweeps[2] < sweeps[5], "acceleration should save nine sweeps in ten: {sweeps:?}");
}

#[test]
fn a_shift_of_all_skills_cannot_hide_under_a_weak_prior() {
    for (mean, variance) in [(0.0, 1e2), (1500.0, 1e4), (0.0, 1e6), (0.0, 1e8)] {
        let (graph, skills) = league_with_prior(30, 900, Gaussian::from_mean_variance(mean, variance));
        for tolerance in [1e-1, 1e-4, 1e-6] {
            let posterior = graph.propagate(Settings::new().tolerance(tolerance)).unwrap();
            // Games only move skills apart, so at the fixed point their average is still the prior's mean.
            let marginals = posterior.marginals(&skills).unwrap();
            let average = marginals.iter().map(|skill| skill.mean()).sum::<f64>() / 30.0;
            let widest = marginals.iter().map(|skill| skill.deviation()).fold(0.0, f64::max);
            assert_close(average, mean, tolerance * widest);
            assert!(posterior.ending().sweeps < 100);
        }
    }
}

#[test]
fn running_out_of_sweeps_is_an_error_with_the_last_beliefs() {
    let (graph, skills) = league(10, 100);
    let Err(Error::NotConverged { last, variable }) = graph.propagate(Settings::new().max_sweeps(3)) else {
        panic!("three sweeps are too few");
    };
    assert!(!variable.is_empty() && !last.ending().converged && last.ending().sweeps == 3);
    assert!(last.marginal(skills[9]).unwrap().mean() > last.marginal(skills[0]).unwrap().mean());
}

#[test]
fn damping_rises_when_a_run_oscillates() {
    // Every pair of spins wants to differ, so under flooding all of them flip at once.
    let mut graph = FactorGraph::new();
    let spins: Vec<_> = (0..5).map(|spin| graph.boolean(spin)).collect();
    for (index, &spin) in spins.iter().enumerate() {
        graph.add(Table::new(array![1.0, 1.5]), [spin]).unwrap();
        for &other in &spins[..index] {
            graph.add(Table::new(array![[1.0, 3.0], [3.0, 1.0]]), [spin, other]).unwrap();
        }
    }
    let flooding = Settings::new().schedule(Schedule::Flooding);
    assert!(matches!(graph.propagate(flooding.clone().damping(0.0)), Err(Error::NotConverged { .. })));
    let (automatic, fixed) =
        (graph.propagate(flooding.clone()).unwrap(), graph.propagate(flooding.damping(0.6)).unwrap());
    assert!(automatic.ending().damping > 0.0);
    assert_close(automatic.marginal(spins[0]).unwrap()[0], fixed.marginal(spins[0]).unwrap()[0], 1e-8);
}

#[test]
fn a_schedule_of_ones_own_is_followed() {
    let mut graph = FactorGraph::new();
    let chain: Vec<_> = (0..50).map(|index| graph.real(index)).collect();
    let links: Vec<_> = chain
        .windows(2)
        .map(|pair| graph.add(Noise::with_variance(1.0), (pair[0], pair[1])).unwrap())
        .collect();
    graph.add(Prior::from_mean_variance(0.0, 1.0), chain[0]).unwrap();
    graph.add(Prior::from_mean_variance(51.0, 1.0), chain[49]).unwrap();
    let filter = links.iter().map(|&link| Step::only(link, 1));
    let smoother = links.iter().rev().map(|&link| Step::only(link, 0));
    let posterior = graph
        .propagate(Settings::new().schedule(Schedule::Custom(filter.chain(smoother).collect())))
        .unwrap();
    assert_eq!(posterior.ending().sweeps, 2, "one sweep solves it, and one confirms");
    assert_close(posterior.marginal(chain[20]).unwrap().mean(), 21.0, 1e-12);
}

#[test]
fn resuming_after_a_small_change_saves_sweeps() {
    let (mut graph, skills) = league(30, 300);
    graph.input(skills[0]).unwrap();
    let mut run: Run = Run::new(&graph.compile(Settings::new().tolerance(1e-6)).unwrap());
    run.solve().unwrap();
    run.set_input(skills[0], &Gaussian::from_mean_variance(0.0, 1e5)).unwrap();
    run.resume(None).unwrap();
    let (warm, mean) = (run.ending().sweeps, run.marginal(skills[1]).unwrap().mean());
    run.solve().unwrap();
    assert!(warm < run.ending().sweeps);
    assert_close(mean, run.marginal(skills[1]).unwrap().mean(), 1e-6);
}

#[test]
fn an_error_that_is_no_shift_of_all_variables_cannot_hide_either() {
    // Only the sums of a row's and a column's effect are read, so the priors alone share out the level.
    for (variance, tolerance) in [(1e2, 1e-9), (1e4, 1e-3), (1e6, 1e-6)] {
        let (mut graph, mut rng) = (FactorGraph::new(), Rng::with_seed(1));
        let effects: Vec<_> = (0..10).map(|index| graph.real(index)).collect();
        effects
            .iter()
            .for_each(|&effect| _ = graph.add(Prior::from_mean_variance(0.0, variance), effect).unwrap());
        let (rows, columns) = effects.split_at(4);
        for (&row, &column) in rows.iter().flat_map(|row| columns.iter().map(move |column| (row, column))) {
            let sum = graph.real("sum");
            graph.add(Sum, ([row, column], sum)).unwrap();
            graph.add(Prior::from_mean_variance(5.0 * rng.f64(), 1.0), sum).unwrap();
        }
        let posterior = graph.propagate(Settings::new().tolerance(tolerance)).unwrap();
        let total = |effects: &[Variable<Real>]| {
            posterior.marginals(effects).unwrap().iter().map(|effect| effect.mean()).sum()
        };
        assert_close(total(rows), total(columns), 5.0 * tolerance);
    }
}
