//! Lesson 7. One TrueSkill match, as in figure 1 of Herbrich, Minka and Graepel (2006): down the graph,
//! round the inner loop, and back up.

use anyhow::{Result, ensure};
use factorgraph::factors::{Difference, GreaterThan, Noise, Prior, Sum, Within};
use factorgraph::ndarray::Array1;
use factorgraph::{FactorGraph, FactorId, Gaussian, Real, Variable};
use factorgraph_examples::{Lesson, check_gaussian, heading, print_block, sample, say, show_messages};
use factorgraph_explain::Explainer;
use trueskill::{Parameters, Rating, TrueSkill};

const NEWCOMER: Rating = Rating { mu: 25.0, sigma: 25.0 / 3.0 };
/// The teams in finishing order. Of two that tie, put the stronger first, as the `trueskill` crate does.
const TEAMS: [&[Rating]; 3] = [&[NEWCOMER], &[NEWCOMER, NEWCOMER], &[NEWCOMER]];
const RANKS: [u32; 3] = [1, 2, 2];

fn main() -> Result<()> {
    let lesson = Lesson::begin("Lesson 7: one TrueSkill match");
    let model = TrueSkill::default();
    say! {"
        Three teams play: player 1 alone, players 2 and 3 together, and player 4 alone. They finish
        {RANKS:?}. What does that say about each player? You already know every factor:

          s1     s2    s3     s4      a SKILL, with the player's rating as its prior
          │      │     │      │
          p1     p2    p3     p4      a PERFORMANCE: the skill plus noise, of deviation β = {:.2}
          │       ╲   ╱       │
          t1        t2        t3      a team performs the SUM of its players
            ╲      ╱  ╲      ╱
               d1        d2           the DIFFERENCE between neighbours in the ranking
               │         │
             result    result         a WIN if above the draw margin, a DRAW if within it
    ", model.parameters().beta};
    let (graph, skills, results) = build(&model)?;
    let explainer = Explainer::new(&graph).title("One TrueSkill match").focus(skills.clone());
    let run = results.iter().fold(explainer, |all, (factor, name)| all.label(*factor, name)).record()?;
    let steps = run.steps();

    heading("Down the graph");
    say!("First, what we expect of each team. These are the sums of lesson 5, and they are exact.");
    show_messages(steps.iter().take_while(|step| step.sweep().is_none()));

    heading("Round the inner loop");
    say! {"
        Each result is the factor of lesson 6, and its message depends on its cavity. Both results
        involve t2, so each changes the other's cavity. The graph is a tree, and still they must
        take turns until they agree. The first sweep:
    "};
    show_messages(steps.iter().filter(|step| step.sweep() == Some(1)));
    say!("The same again, with the other result's news in each cavity, moves the beliefs less and less:");
    let moves = (1..).zip(run.sweeps()).skip(1);
    print_block(
        moves.map(|(number, sweep)| {
            format!("  sweep {number}: by {:.1e} standard deviations", sweep.step_size)
        }),
    );

    heading("Back up");
    say!("Now the news climbs to the skills. A player performed as the team did, less the team-mates.");
    let after_the_loop = steps.iter().skip_while(|step| step.sweep().is_none());
    show_messages(after_the_loop.filter(|step| step.sweep().is_none()));

    heading("The new ratings");
    let beliefs = run.posterior().marginals(&skills)?;
    let (simulated, kept) = simulate(&model)?;
    let mut table = vec![format!("  player   {:17}{:17}by simulation", "before", "after")];
    for (player, before) in TEAMS.concat().into_iter().enumerate() {
        let [after, sampled] = [beliefs[player], simulated[player]].map(Rating::from);
        table.push(format!("{:8}   {before}   {after}   {sampled:.1}", player + 1));
    }
    print_block(table);
    say! {"
        A pair should beat a lone player, so a draw is bad news for the pair and good news for the one.
        The model gave this result a chance of {:.4}. The last column uses no messages: we played
        {PLAYED} random matches, and looked at the skills in the {kept} that ended this way.
    ", run.posterior().log_evidence().exp()};
    let sampling_error = 4.0 * NEWCOMER.sigma / (kept as f64).sqrt();
    check_gaussian("the simulation agrees", &beliefs, &simulated, sampling_error.max(0.1))?;
    let rated = model.rate(&TEAMS, &RANKS)?;
    let library: Vec<_> = rated.ratings().iter().map(|&new| Gaussian::from(new)).collect();
    check_gaussian("TrueSkill::rate gives the same in one call", &beliefs, &library, 1e-7)?;

    heading("Try this");
    say! {"
        In examples/examples/trueskill_match.rs, make player 2 a veteran: Rating {{ mu: 25.0, sigma: 1.0 }}.
        Guess first: who takes the blame for the pair's bad day? Then try RANKS of [1, 2, 3].

        Next: cargo run --example trueskill_league
    "};
    lesson.end(&[("match", &run)])
}

type Results = Vec<(FactorId, String)>;

/// The graph, its skills, and a name for each result's factor.
fn build(model: &TrueSkill) -> Result<(FactorGraph, Vec<Variable<Real>>, Results)> {
    let Parameters { beta, tau, .. } = *model.parameters();
    let mut graph = FactorGraph::new();
    let (mut skills, mut teams, mut results) = (Vec::new(), Vec::new(), Vec::new());
    for (place, players) in (1..).zip(TEAMS) {
        let mut performances = Vec::new();
        for Rating { mu, sigma } in players {
            let [skill, performance] =
                ["s", "p"].map(|name| graph.real(format_args!("{name}{}", skills.len() + 1)));
            // Skills change, so each match begins by adding a little doubt, tau.
            graph.add(Prior::from_mean_variance(*mu, sigma * sigma + tau * tau), skill)?;
            graph.add(Noise::with_variance(beta * beta), (skill, performance))?;
            skills.push(skill);
            performances.push(performance);
        }
        let team = graph.real(format_args!("t{place}"));
        graph.add(Sum, (performances, team))?;
        teams.push(team);
    }
    for place in 1..TEAMS.len() {
        let lead = graph.real(format_args!("d{place}"));
        graph.add(Difference, (teams[place - 1], teams[place], lead))?;
        let margin = model.draw_margin(TEAMS[place - 1].len() + TEAMS[place].len());
        results.push(if RANKS[place - 1] < RANKS[place] {
            (graph.add(GreaterThan::new(margin), lead)?, format!("win{place}"))
        } else {
            (graph.add(Within::new(-margin, margin), lead)?, format!("draw{place}"))
        });
    }
    Ok((graph, skills, results))
}

const PLAYED: usize = 2_000_000;

/// Plays random matches. Returns each skill's mean and variance in those that end as ours did, and their number.
fn simulate(model: &TrueSkill) -> Result<(Vec<Gaussian>, usize)> {
    let Parameters { beta, tau, .. } = *model.parameters();
    let mut random = fastrand::Rng::with_seed(7);
    let (mut skills, mut kept) = (Vec::new(), Vec::new());
    for _ in 0..PLAYED {
        skills.clear();
        let mut play = |player: &Rating| {
            let skill = sample(&mut random, player.mu, player.sigma.hypot(tau));
            skills.push(skill);
            sample(&mut random, skill, beta)
        };
        let teams = TEAMS.map(|players| players.iter().map(&mut play).sum::<f64>());
        let ends_alike = (1..TEAMS.len()).all(|place| {
            let lead = teams[place - 1] - teams[place];
            let margin = model.draw_margin(TEAMS[place - 1].len() + TEAMS[place].len());
            if RANKS[place - 1] < RANKS[place] { lead > margin } else { lead.abs() <= margin }
        });
        if ends_alike {
            kept.push(skills.clone());
        }
    }
    ensure!(kept.len() >= 30, "this result is too rare to simulate: it came up {} times", kept.len());
    let moments = |player: usize| {
        let values: Array1<f64> = kept.iter().map(|skills| skills[player]).collect();
        Gaussian::from_mean_variance(values.sum() / values.len() as f64, values.var(1.0))
    };
    Ok(((0..skills.len()).map(moments).collect(), kept.len()))
}
