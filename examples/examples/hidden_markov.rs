//! Lesson 3. Forward-backward and Viterbi are one algorithm, with sums or with maxima. The weather is made up.

use anyhow::Result;
use factorgraph::factors::Table;
use factorgraph::ndarray::{Array1, Array2};
use factorgraph::{FactorGraph, Settings};
use factorgraph_examples::{BruteForce, Lesson, check, heading, print_block, say, show_messages};
use factorgraph_explain::Explainer;

const WEATHER: [&str; 3] = ["sun", "cloud", "rain"];
const FIRST_DAY: [f64; 3] = [0.5, 0.3, 0.2];
/// A row for today's weather, a column for tomorrow's.
const CHANGE: [[f64; 3]; 3] = [[0.8, 0.2, 0.0], [0.4, 0.2, 0.4], [0.0, 0.4, 0.6]];
/// For each kind of weather, the chance of no umbrella and of an umbrella.
const HABIT: [[f64; 2]; 3] = [[0.8, 0.2], [0.6, 0.4], [0.1, 0.9]];
const UMBRELLAS: [bool; 4] = [true, true, false, false];

fn main() -> Result<()> {
    let lesson = Lesson::begin("Lesson 3: a hidden Markov model");
    say! {"
        You work in a cellar. Your one clue to each day's weather (w) is whether a colleague brings
        an umbrella (u): {UMBRELLAS:?}. Each day's weather depends on the day before,
        and it never goes between sun and rain without a day of cloud.

          ■──w1──■──w2──■──w3──■──w4
             │      │      │      │
             ■      ■      ■      ■
             │      │      │      │
             u1     u2     u3     u4
    "};
    let mut graph = FactorGraph::new();
    let mut days = Vec::new();
    for (day, carried) in (1..).zip(UMBRELLAS) {
        let today = graph.discrete(format_args!("w{day}"), WEATHER);
        match days.last() {
            None => graph.add(Table::new(Array1::from(FIRST_DAY.to_vec())), [today])?,
            Some(&yesterday) => graph.add(Table::new(Array2::from(CHANGE.to_vec())), [yesterday, today])?,
        };
        let umbrella = graph.boolean(format_args!("u{day}"));
        graph.add(Table::new(Array2::from(HABIT.to_vec())), [today, umbrella])?;
        graph.observe(umbrella, carried)?;
        days.push(today);
    }

    heading("With sums: what was the weather on each day?");
    say! {"
        This is a tree, so lesson 2 solves it. The messages that go forward in time are known as
        α, those that go back as β, and the whole as the FORWARD-BACKWARD algorithm. The engine
        starts from both ends at once, so the two kinds take turns.
    "};
    let sums = Explainer::new(&graph).title("Forward-backward").focus(days.clone()).record()?;
    show_messages(sums.steps());
    let marginals = sums.posterior().marginals(&days)?;
    print_block((1..).zip(&marginals).map(|(day, marginal)| format!("  day {day}: {marginal}")));
    let engine: Vec<f64> = marginals.iter().flat_map(|marginal| marginal.probabilities()).copied().collect();
    check("the textbook's recursion, with sums, agrees", &engine, &textbook(|a, b| a + b), 1e-12)?;

    let favourites: Vec<usize> = marginals.iter().map(|marginal| marginal.mode()).collect();
    let mut guess = graph.clone();
    days.iter().zip(&favourites).try_for_each(|(&day, &weather)| guess.observe(day, weather))?;
    let chance = match guess.infer() {
        Err(factorgraph::Error::ImpossibleEvidence { .. }) => 0.0,
        answer => (answer?.log_evidence() - sums.posterior().log_evidence()).exp(),
    };
    say! {"
        Take each day's favourite and you get: {}. The probability of that whole
        story is {chance:.4}. The best guess for each day need not be the best guess for all of them.
    ", story(&favourites)};

    heading("With maxima: what is the likeliest story?");
    say! {"
        Messages work because ab + ac = a(b + c). But max(ab, ac) = a × max(b, c) too. So keep the
        graph and the order, and put max in place of Σ. That is MAX-PRODUCT, or on a chain the
        VITERBI algorithm. Here are the messages along the chain again; compare the numbers.
    "};
    let maxima = Explainer::new(&graph).title("Viterbi").focus(days.clone()).max_product().record()?;
    show_messages(maxima.steps().iter().filter(|step| step.title().starts_with("P(w")));
    let best = graph.max_product(Settings::new())?;
    let path = days.iter().map(|&day| best.state(day)).collect::<Result<Vec<_>, _>>()?;
    say! {"
        A belief now weighs each state by the best story that passes through it, so the favourites
        fit together: {}, with probability {:.4}.
    ", story(&path), (best.log_probability() - sums.posterior().log_evidence()).exp()};

    let beliefs = maxima.posterior().marginals(&days)?;
    let engine: Vec<f64> = beliefs.iter().flat_map(|belief| belief.probabilities()).copied().collect();
    check("the same recursion, with maxima, agrees", &engine, &textbook(f64::max), 1e-12)?;
    let every_story = BruteForce::new(&graph)?;
    check(
        "brute force finds no likelier story",
        &[best.log_probability()],
        &[every_story.best_weight.ln()],
        1e-12,
    )?;

    heading("Try this");
    say! {"
        In examples/examples/hidden_markov.rs, make the last day's umbrella true. Guess first: which
        earlier days change their minds? Then make every row of CHANGE the same, so that the weather
        has no memory. Why must the two answers now agree?

        Next: cargo run --example loopy_grid
    "};
    lesson.end(&[("sums", &sums), ("maxima", &maxima)])
}

/// Each day's α × β, without the engine. Forward-backward and Viterbi differ only in `combine`.
fn textbook(combine: fn(f64, f64) -> f64) -> Vec<f64> {
    let clue = |day: usize, weather: usize| HABIT[weather][usize::from(UMBRELLAS[day])];
    let over_weather = |term: &dyn Fn(usize) -> f64| (0..3).map(term).fold(0.0, combine);
    let (mut alpha, mut beta) = ([FIRST_DAY; UMBRELLAS.len()], [[1.0; 3]; UMBRELLAS.len()]);
    for day in 1..UMBRELLAS.len() {
        alpha[day] = [0, 1, 2]
            .map(|to| over_weather(&|from| alpha[day - 1][from] * clue(day - 1, from) * CHANGE[from][to]));
    }
    for day in (1..UMBRELLAS.len()).rev() {
        beta[day - 1] =
            [0, 1, 2].map(|from| over_weather(&|to| CHANGE[from][to] * clue(day, to) * beta[day][to]));
    }
    let belief = |day: usize| {
        let weights = [0, 1, 2].map(|weather| alpha[day][weather] * clue(day, weather) * beta[day][weather]);
        weights.map(|weight| weight / weights.iter().sum::<f64>())
    };
    (0..UMBRELLAS.len()).flat_map(belief).collect()
}

fn story(days: &[usize]) -> String {
    days.iter().map(|&weather| WEATHER[weather]).collect::<Vec<_>>().join(", ")
}
