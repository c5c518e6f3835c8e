//! Gaussian models through the public API, on one thread.
//!
//! The peer is Infer.NET, which cannot be installed here. Its times were measured beside `skillratings`,
//! and are scaled by what `skillratings` takes in this run.

use std::hint::black_box;

use factorgraph::factors::{Difference, GreaterThan, Noise, Prior};
use factorgraph::numerics::Number;
use factorgraph::{Context, Error, Factor, FactorGraph, Ports, Real, Run, Settings, Subgraph, Variable};
use factorgraph_benches::{Race, normal};
use fastrand::Rng;
use skillratings::Outcomes;
use skillratings::trueskill::{TrueSkillConfig, TrueSkillRating, trueskill};

/// Nanoseconds on one machine: a 1v1 in `skillratings`, and Infer.NET per game and sweep, and per step.
const YARDSTICK: f64 = 146.0;
const PEER_GAME: f64 = 206.0;
const PEER_STEP: f64 = 80.0;

fn main() -> Result<(), Error> {
    let mut race = Race::from_args();
    let players = [TrueSkillRating::new(), TrueSkillRating::from((30.0, 3.0))];
    let yardstick = race.time("yardstick", "skillratings", 1000, || {
        let config = TrueSkillConfig::new();
        (0..1000).for_each(|_| {
            _ = black_box(trueskill(black_box(&players[0]), &players[1], &Outcomes::WIN, black_box(&config)))
        });
    });
    let scaled = |time: f64| yardstick.map(|now| time * now / YARDSTICK);
    static_skills(&mut race, scaled(PEER_GAME))?;
    random_walks(&mut race, scaled(PEER_STEP))?;
    odd_shapes(&mut race)?;
    race.finish();
    Ok(())
}

fn add_game(graph: &mut FactorGraph, winner: Variable<Real>, loser: Variable<Real>) -> Result<(), Error> {
    let (gap, lead) = (graph.real("gap"), graph.real("lead"));
    graph.add(Difference, (winner, loser, gap))?;
    graph.add(Noise::with_variance(2.0 * (25.0_f64 / 6.0).powi(2)), (gap, lead))?;
    graph.add(GreaterThan::new(0.0), lead).map(|_| ())
}

fn static_skills(race: &mut Race, peer: Option<f64>) -> Result<(), Error> {
    const GAMES: usize = 100_000;
    let mut game = FactorGraph::new();
    let players = (game.real("winner"), game.real("loser"));
    add_game(&mut game, players.0, players.1)?;
    let game = Subgraph::<(Real, Real)>::new(&game, players, &[], Settings::new())?;

    for (work, is_nested) in
        [("static skills, per game and sweep", true), ("the same without subgraphs", false)]
    {
        let (mut graph, mut random) = (FactorGraph::new(), Rng::with_seed(1));
        let truths: Vec<_> = (0..1000).map(|_| 25.0 / 3.0 * normal(&mut random)).collect();
        let skills: Vec<_> = (0..1000).map(|player| graph.real(player)).collect();
        skills.iter().try_for_each(|&skill| {
            graph.add(Prior::from_mean_variance(25.0, 625.0 / 9.0), skill).map(|_| ())
        })?;
        for _ in 0..GAMES {
            let first = random.usize(..1000);
            let second = (first + random.usize(1..1000)) % 1000;
            let first_wins = truths[first] - truths[second] + 5.9 * normal(&mut random) > 0.0;
            let (winner, loser) =
                if first_wins { (skills[first], skills[second]) } else { (skills[second], skills[first]) };
            if is_nested {
                graph.embed(&game, (winner, loser), &[]).map(|_| ())
            } else {
                add_game(&mut graph, winner, loser)
            }?;
        }
        let fixed_point = graph.propagate(Settings::new().tolerance(1e-11))?;
        let mut run: Run = Run::new(&graph.compile(Settings::new().tolerance(1e-4))?);
        run.solve()?;
        let mut error: f64 = 0.0;
        for &skill in &skills {
            error = error.max((run.marginal(skill)?.mean() - fixed_point.marginal(skill)?.mean()).abs());
        }
        println!("{work}: {} sweeps, true error {error:.1e}", run.ending().sweeps);
        race.enter(work, GAMES * run.ending().sweeps, peer, || run.solve().unwrap());
    }
    Ok(())
}

/// [`Noise`] as another crate would write it.
#[derive(Clone)]
struct OwnNoise(f64);

impl Factor for OwnNoise {
    type Scope = (Real, Real);
    const EXACT: bool = true;

    #[inline(always)]
    fn send<N: Number>(&self, (x, y): Ports<Self, N>, _: &Context<N>) {
        y.send(x.cavity().widened(self.0.into()));
        x.send(y.cavity().widened(self.0.into()));
    }

    fn log_evidence<N: Number>(&self, (x, y): Ports<Self, N>, _: &Context<N>) -> N {
        x.cavity().widened(self.0.into()).log_overlap(y.cavity())
    }
}

/// Two factors a step.
fn random_walk<F: Factor<Scope = (Real, Real)>>(
    steps: usize,
    noise: impl Fn(f64) -> F,
) -> Result<FactorGraph, Error> {
    let mut graph = FactorGraph::new();
    let mut position = graph.real("start");
    graph.add(Prior::from_mean_variance(0.0, 1.0), position)?;
    for step in 0..steps {
        let (next, reading) = (graph.real(format_args!("x{step}")), graph.real(format_args!("y{step}")));
        graph.add(noise(0.1), (position, next))?;
        graph.add(noise(1.0), (next, reading))?;
        graph.observe(reading, (step % 7) as f64)?;
        position = next;
    }
    Ok(graph)
}

fn random_walks(race: &mut Race, peer: Option<f64>) -> Result<(), Error> {
    let compile = |steps| random_walk(steps, Noise::with_variance)?.compile(Settings::new());
    for steps in [5000, 100_000, 500_000] {
        let mut run: Run = Run::new(&compile(steps)?);
        race.enter(&format!("walk of {steps}: run, per step"), steps, peer, || run.solve().unwrap());
        race.enter(&format!("walk of {steps}: build and compile, per step"), steps, None, || {
            compile(steps).unwrap()
        });
    }
    let mut run: Run = Run::new(&random_walk(100_000, OwnNoise)?.compile(Settings::new())?);
    race.enter("walk of 100000 with an outside factor: run, per step", 100_000, peer, || {
        run.solve().unwrap()
    });

    let mut kept = None;
    let memory = allocation_counter::measure(|| kept = Some(Run::<f64>::new(&compile(500_000).unwrap())));
    println!(
        "a million factors: {} bytes each, {} at the peak",
        memory.bytes_current / 1_000_000,
        memory.bytes_max / 1_000_000
    );
    Ok(())
}

fn odd_shapes(race: &mut Race) -> Result<(), Error> {
    race.enter("five nodes, built and solved once", 1, None, || {
        random_walk(1, Noise::with_variance).and_then(|graph| graph.infer()).unwrap()
    });
    let mut star = FactorGraph::new();
    let centre = star.real("centre");
    star.add(Prior::from_mean_variance(0.0, 1.0), centre)?;
    for index in 0..100_000 {
        let reading = star.real("reading");
        star.add(Noise::with_variance(1.0), (centre, reading))?;
        star.add(GreaterThan::new(f64::from(index % 5) - 3.0), reading)?;
    }
    race.enter("a variable with 100,000 thresholds: infer, per threshold", 100_000, None, || {
        star.infer().unwrap()
    });
    Ok(())
}
