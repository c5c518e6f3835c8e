//! Lesson 4. Belief propagation on graphs with loops: where it works, and two ways in which it fails.

use anyhow::Result;
use factorgraph::factors::Table;
use factorgraph::ndarray::array;
use factorgraph::{Discrete, FactorGraph, Posterior, Schedule, Settings, Variable};
use factorgraph_examples::{BruteForce, Lesson, heading, largest_gap, print_block, say, show_messages};
use factorgraph_explain::{Explainer, Explanation};

#[rustfmt::skip]
const PICTURE: [&str; 7] = [
    "###.....",
    "###.....",
    "###.....",
    "###.....",
    "########",
    "########",
    "########",
];
const WIDTH: usize = PICTURE[0].len();
/// The chance that noise flips a pixel.
const NOISE: f64 = 0.15;
/// The weight of two neighbours that match, against 1 for two that differ.
const SMOOTHNESS: f64 = 3.0;
const SEED: u64 = 2;

fn main() -> Result<()> {
    let lesson = Lesson::begin("Lesson 4: graphs with loops");
    let picture = denoise()?;
    let (swinging, damped) = oscillation()?;
    let echo = overconfidence()?;

    heading("Try this");
    say! {"
        In examples/examples/loopy_grid.rs, set SMOOTHNESS to 1.5 and then to 10, and watch both the
        picture and the error. Then lower the friends' `weight`: where does the echo die out?

        Next: cargo run --example gaussian_chain
    "};
    lesson.end(&[("picture", &picture), ("oscillation", &swinging), ("damped", &damped), ("echo", &echo)])
}

fn denoise() -> Result<Explanation> {
    heading("Cleaning up a picture");
    say! {"
        Noise flips each pixel with probability {NOISE}. Give each pixel a variable, a factor for what we
        saw there, and a factor with each neighbour that weighs a match {SMOOTHNESS} to 1. This graph has
        loops, so there are no leaves to start from. LOOPY BELIEF PROPAGATION starts anyway, from flat
        messages, and repeats the two rules of lesson 2 in SWEEPS until nothing moves.
    "};
    let mut random = fastrand::Rng::with_seed(SEED);
    let truth: Vec<bool> = PICTURE.concat().chars().map(|pixel| pixel == '#').collect();
    let seen: Vec<bool> = truth.iter().map(|&ink| ink != (random.f64() < NOISE)).collect();

    let mut graph = FactorGraph::new();
    let mut pixels = Vec::new();
    for (place, &ink) in seen.iter().enumerate() {
        let pixel = graph.discrete(format_args!("x{place}"), ["paper", "ink"]);
        let likelihood = if ink { array![NOISE, 1.0 - NOISE] } else { array![1.0 - NOISE, NOISE] };
        graph.add(Table::new(likelihood), [pixel])?;
        if place % WIDTH > 0 {
            graph.add(agreement(SMOOTHNESS), [pixels[place - 1], pixel])?;
        }
        if place >= WIDTH {
            graph.add(agreement(SMOOTHNESS), [pixels[place - WIDTH], pixel])?;
        }
        pixels.push(pixel);
    }

    let run = Explainer::new(&graph).title("Cleaning up a picture").record()?;
    say!("The rules are unchanged. Two messages of the second sweep, where x is a pixel and f a factor:");
    let second_sweep = run.steps().iter().filter(|step| step.sweep() == Some(2) && !step.is_relay());
    show_messages(second_sweep.take(2));

    let exact = first_states(&graph.infer()?, &pixels)?;
    let loopy = first_states(run.posterior(), &pixels)?;
    let round = |chances: &[f64]| chances.iter().map(|&paper| paper < 0.5).collect::<Vec<_>>();
    draw([("original", &truth), ("seen", &seen), ("loopy", &round(&loopy)), ("exact", &round(&exact))]);
    let (largest, total) =
        (largest_gap(&loopy, &exact), loopy.iter().zip(&exact).map(|(a, b)| (a - b).abs()));
    say! {"
        On loops the beliefs are approximate. Against exact inference, a pixel's probability is off
        by {:.4} on average and by {largest:.4} at worst. Exact inference merges variables until the
        graph is a tree, and its cost doubles with each pixel of width; a sweep only grows with the area.
    ", total.sum::<f64>() / pixels.len() as f64};

    heading("Schedules and damping");
    say! {"
        A SCHEDULE says who sends when. Flooding: all at once, from the last sweep's messages.
        Sequential: in turn, from the newest. Residual: whoever has the most news goes next.
        DAMPING keeps a share of each old message, to take smaller steps.
    "};
    let mut table = vec!["  schedule     damping   sweeps   largest error".to_owned()];
    for schedule in [Schedule::Flooding, Schedule::Sequential, Schedule::Residual] {
        for damping in [0.0, 0.5] {
            let posterior = graph.propagate(Settings::new().schedule(schedule.clone()).damping(damping))?;
            let error = largest_gap(&first_states(&posterior, &pixels)?, &exact);
            let name = format!("{schedule:?}");
            table.push(format!("  {name:12}{damping:8.1}{:9}{error:16.4}", posterior.ending().sweeps));
        }
    }
    print_block(table);
    say!("They change how soon the messages settle, and not the error that is left when they have.");
    Ok(run)
}

fn oscillation() -> Result<(Explanation, Explanation)> {
    heading("When it oscillates");
    say! {"
        Four rivals each want to vote against all the others, and each leans slightly to yes. Under
        flooding they all hear \"yes\", all switch to no, all hear \"no\", and all switch back.
        This is the belief that Ana votes yes:
    "};
    let (graph, voters) = committee(1.0 / 4.0)?;
    let flooding = Settings::new().schedule(Schedule::Flooding).max_sweeps(60);
    let mut table = vec!["  sweep            1     2     3     4    …    59    60".to_owned()];
    for damping in [0.0, 0.5] {
        let mut row = format!("  damping {damping:<4.1}");
        for sweeps in [1, 2, 3, 4, 59, 60] {
            let beliefs = match graph.propagate(flooding.clone().damping(damping).max_sweeps(sweeps)) {
                // A run that has not settled is an error, which carries the last beliefs.
                Err(factorgraph::Error::NotConverged { last, .. }) => *last,
                settled => settled?,
            };
            row += &format!(
                "{}{:6.2}",
                if sweeps == 59 { "    …" } else { "" },
                beliefs.marginal(voters[0])?[0]
            );
        }
        table.push(row);
    }
    print_block(table);

    let exact = graph.infer()?;
    say! {"
        Damping calms it, near the exact {:.2}. Unless you fix the damping, as we did here, the engine
        raises it when a run oscillates.
    ", exact.marginal(voters[0])?[0]};
    BruteForce::new(&graph)?.check(&exact)?;
    let record = |title, damping| {
        Explainer::new(&graph).title(title).settings(flooding.clone().damping(damping)).record()
    };
    Ok((record("Four rivals", 0.0)?, record("Four rivals, damped", 0.5)?))
}

fn overconfidence() -> Result<Explanation> {
    heading("When it is confidently wrong");
    let weight = 4.0;
    let (graph, voters) = committee(weight)?;
    let run = Explainer::new(&graph).title("Four friends").record()?;
    let (loopy, exact) = (run.posterior(), graph.infer()?);
    say! {"
        Now they are friends, and each pair weighs agreeing {weight} to 1. Ana's slight lean goes round a loop
        and comes back to her as if it were news. She grows surer, and sends it round again.

          loopy:  {:.2}, settled after {} sweeps
          exact:  {:.2}

        Nothing in the run warns of this: SETTLED IS NOT THE SAME AS RIGHT. That is why `infer` solves
        discrete graphs exactly, and you must ask for loopy propagation by name: `propagate`.
    ", loopy.marginal(voters[0])?, loopy.ending().sweeps, exact.marginal(voters[0])?};
    BruteForce::new(&graph)?.check(&exact)?;
    Ok(run)
}

/// Four voters who each lean slightly to yes, with this weight on every pair that agrees.
fn committee(weight: f64) -> Result<(FactorGraph, [Variable<Discrete>; 4])> {
    let mut graph = FactorGraph::new();
    let voters = ["Ana", "Ben", "Cy", "Dee"].map(|name| graph.discrete(name, ["yes", "no"]));
    for (seat, &voter) in voters.iter().enumerate() {
        graph.add(Table::new(array![0.53, 0.47]), [voter])?;
        for &other in &voters[..seat] {
            graph.add(agreement(weight), [other, voter])?;
        }
    }
    Ok((graph, voters))
}

fn agreement(weight: f64) -> Table {
    Table::new(array![[weight, 1.0], [1.0, weight]])
}

/// The probability of each variable's first state.
fn first_states(posterior: &Posterior, variables: &[Variable<Discrete>]) -> Result<Vec<f64>> {
    variables.iter().map(|&variable| Ok(posterior.marginal(variable)?[0])).collect()
}

/// Prints pictures side by side, and how many pixels of each differ from the first's.
fn draw(pictures: [(&str, &[bool]); 4]) {
    let captions = pictures.map(|(name, picture)| {
        let wrong = picture.iter().zip(pictures[0].1).filter(|(a, b)| a != b).count();
        let caption = if name == pictures[0].0 { name.to_owned() } else { format!("{name}: {wrong} wrong") };
        format!("{caption:0$}", 2 * WIDTH)
    });
    let paint = |row: &[bool]| row.iter().map(|&ink| if ink { "██" } else { "· " }).collect::<String>();
    let rows =
        (0..PICTURE.len()).map(|row| pictures.map(|(_, picture)| paint(&picture[row * WIDTH..][..WIDTH])));
    print_block([captions].into_iter().chain(rows).map(|cells| format!("  {}", cells.join("   "))));
}
