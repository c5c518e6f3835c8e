//! Lesson 8. A simulated league whose true skills we know, and three ways to find them: Elo, TrueSkill and
//! TrueSkill Through Time.

use anyhow::Result;
use factorgraph::factors::{Difference, GreaterThan, Noise, Prior};
use factorgraph::ndarray::{Array2, Axis};
use factorgraph::{FactorGraph, Gaussian};
use factorgraph_examples::{Lesson, check, check_gaussian, heading, print_block, sample, say, show_messages};
use factorgraph_explain::{Explainer, Explanation};
use trueskill::{Elo, History, League, Match, MatchLog, Outcome, Parameters, Rating, TrueSkill};

/// An even number, so that everyone plays once a day.
const PLAYERS: usize = 100;
const DAYS: usize = 40;
/// The standard deviation of a day's change in a true skill.
const DRIFT: f64 = 0.3;
/// What the model takes it to be.
const ASSUMED_DRIFT: f64 = DRIFT;

/// One number for each day and player.
type ByDay = Array2<f64>;

fn main() -> Result<()> {
    let lesson = Lesson::begin("Lesson 8: a league");
    let parameters = Parameters { tau: 0.0, draw_probability: 0.0, ..Parameters::default() };
    let circle = circle(TrueSkill::new(parameters)?)?;
    season(TrueSkill::new(Parameters { gamma: ASSUMED_DRIFT, ..parameters })?)?;

    heading("Try this");
    say! {"
        In examples/examples/trueskill_league.rs, set DRIFT to 1 and ASSUMED_DRIFT to 0. Guess first:
        what happens to a rating that grows ever surer of a skill that keeps moving?

        That was the last lesson. docs/tutorial.md ends with where to go from here.
    "};
    lesson.end(&[("circle", &circle)])
}

fn circle(model: TrueSkill) -> Result<Explanation> {
    heading("Three matches in a circle");
    say! {"
        Ana beats Ben, Ben beats Cy, and Cy beats Ana. TrueSkill is a filter, as in lesson 5: it rates
        each match as in lesson 7, and never looks back. THROUGH TIME is the smoother. It puts all the
        matches in one graph, which has a loop, and lets later results revise earlier ones. To keep
        this graph small, one factor adds both players' noise to the gap between their skills.
    "};
    let Parameters { mu, sigma, beta, .. } = *model.parameters();
    let (names, wins) = (["Ana", "Ben", "Cy"], [(0, 1), (1, 2), (2, 0)]);
    let mut graph = FactorGraph::new();
    let skills = names.map(|name| graph.real(name));
    for skill in skills {
        graph.add(Prior::from_mean_variance(mu, sigma * sigma), skill)?;
    }
    for (number, (winner, loser)) in (1..).zip(wins) {
        let [gap, lead] = ["gap", "lead"].map(|name| graph.real(format_args!("{name}{number}")));
        graph.add(Difference, (skills[winner], skills[loser], gap))?;
        graph.add(Noise::with_variance(2.0 * beta * beta), (gap, lead))?;
        graph.add(GreaterThan::new(0.0), lead)?;
    }
    let run = Explainer::new(&graph).title("Three matches in a circle").focus(skills).record()?;
    say!("Here is Ana's win in the first sweep, and again in the second, when it knows of the other two:");
    let first_of = |sweep| {
        run.steps().iter().find(|step| step.sweep() == Some(sweep) && step.title() == "GreaterThan₁ → lead1")
    };
    show_messages([1, 2].into_iter().filter_map(first_of));

    let log = MatchLog::from_matches(wins.map(|(winner, loser)| Match::win(winner, loser)))?;
    let mut league = League::new(model);
    league.rate_log(&log)?;
    let beliefs = run.posterior().marginals(&skills)?;
    let row = |player: usize| {
        format!("  {:6}{}   {}", names[player], league.rating(&player), Rating::from(beliefs[player]))
    };
    print_block(["        TrueSkill        Through Time".to_owned(), row(0), row(1), row(2)]);
    say!("The filter ranks them by the order in which they happened to play. The smoother sees a dead heat.");

    let mut history = History::new(model, log);
    history.set_tolerance(1e-8)?;
    let curves = history.smooth()?;
    let library = [0, 1, 2].map(|id| curves.of(id)[0].rating).map(Gaussian::from);
    check_gaussian("History::smooth gives the same in one call", &beliefs, &library, 1e-6)?;
    Ok(run)
}

fn season(model: TrueSkill) -> Result<()> {
    heading("A season with known skills");
    let (truth, days) = simulate(model.parameters());
    let (filtered, filtered_sigma) = filter(model, &days)?;
    let (smoothed, smoothed_sigma) = smooth(model, &days)?;
    let (slow, fast) = (elo(model, 0.4, &days)?, elo(model, 0.8, &days)?);
    let methods = [&slow, &fast, &filtered, &smoothed];
    let shown = || (1..=DAYS).filter(|day| [1, 2, 5].contains(day) || day % 10 == 0);
    let header = "  day   slow Elo   fast Elo   TrueSkill   Through Time";
    let row = |day: usize, [a, b, c, d]: [f64; 4]| format!("{day:5}{a:11.1}{b:11.1}{c:12.1}{d:15.1}");

    let mut by_skill: Vec<usize> = (0..PLAYERS).collect();
    by_skill.sort_by(|&a, &b| truth[[0, b]].total_cmp(&truth[[0, a]]));
    let strong = by_skill[PLAYERS / 10];
    say! {"
        We make up {PLAYERS} players whose skills drift, and pair them at random each day for {DAYS} days. The
        methods see only who won. ELO keeps one number per player, and moves it by a fixed multiple of
        the surprise; we try a small multiple and a large one. Watch them find one strong player:
    "};
    let follow = |day: usize| {
        let of_player = |skills: &ByDay| skills[[day - 1, strong]];
        format!("{}{:8.1}", row(day, methods.map(of_player)), of_player(&truth))
    };
    print_block([format!("{header}   truth")].into_iter().chain(shown().map(follow)));

    say!("And here is how far off they are over all players, as a root mean square:");
    let errors = methods
        .map(|ratings| (ratings - &truth).pow2().sum_axis(Axis(1)).mapv(|sum| (sum / PLAYERS as f64).sqrt()));
    let on = |day: usize| row(day, errors.each_ref().map(|error| error[day - 1]));
    print_block([header.to_owned()].into_iter().chain(shown().map(on)));

    let coverage = |mu: &ByDay, sigma: &ByDay| {
        ((mu - &truth) / sigma).iter().filter(|z| z.abs() < 1.96).count() as f64 / truth.len() as f64
    };
    let covered = [coverage(&filtered, &filtered_sigma), coverage(&smoothed, &smoothed_sigma)];
    say! {"
        Elo must choose between learning fast and settling down. TrueSkill need not: σ sets its step,
        large at first and smaller later. Through Time knows the first day as well as the last, because it
        looks back. On the last day it has no future to learn from, and the filter has all but caught up.

        An honest σ puts the truth within 1.96 σ of μ 95% of the time. TrueSkill did so {:.0}% of the time,
        and Through Time {:.0}%.
    ", 100.0 * covered[0], 100.0 * covered[1]};
    if ASSUMED_DRIFT == DRIFT {
        check("against the true skills, both keep that promise", &covered, &[0.95, 0.95], 0.05)?;
    }
    Ok(())
}

/// Each day's matches, as winner and loser.
type Days = Vec<Vec<(usize, usize)>>;

/// The true skills, and the results that they lead to.
fn simulate(parameters: &Parameters) -> (ByDay, Days) {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut skills, mut days) = (ByDay::zeros((DAYS, PLAYERS)), Vec::new());
    let mut order: Vec<usize> = (0..PLAYERS).collect();
    for day in 0..DAYS {
        for player in 0..PLAYERS {
            skills[[day, player]] = match day {
                0 => sample(&mut random, parameters.mu, parameters.sigma),
                _ => sample(&mut random, skills[[day - 1, player]], DRIFT),
            };
        }
        random.shuffle(&mut order);
        let mut perform = |player| sample(&mut random, skills[[day, player]], parameters.beta);
        let play = |&[a, b]: &[usize; 2]| if perform(a) > perform(b) { (a, b) } else { (b, a) };
        days.push(order.as_chunks().0.iter().map(play).collect());
    }
    (skills, days)
}

fn elo(model: TrueSkill, alpha: f64, days: &Days) -> Result<ByDay> {
    let elo = Elo { alpha, beta: model.parameters().beta };
    let (mut now, mut ratings) = ([model.parameters().mu; PLAYERS], ByDay::zeros((DAYS, PLAYERS)));
    for (day, matches) in days.iter().enumerate() {
        for &(winner, loser) in matches {
            (now[winner], now[loser]) = elo.rate(now[winner], now[loser], Outcome::Win)?;
            (ratings[[day, winner]], ratings[[day, loser]]) = (now[winner], now[loser]);
        }
    }
    Ok(ratings)
}

/// Each μ and σ, from the matches up to its day.
fn filter(model: TrueSkill, days: &Days) -> Result<(ByDay, ByDay)> {
    let (mut league, mut ratings) =
        (League::new(model), Array2::from_elem((DAYS, PLAYERS), model.newcomer()));
    for (day, matches) in days.iter().enumerate() {
        for &(winner, loser) in matches {
            league.rate(Match::win(winner, loser).at(day as f64))?;
            (ratings[[day, winner]], ratings[[day, loser]]) = (league.rating(&winner), league.rating(&loser));
        }
    }
    Ok((ratings.mapv(|rating| rating.mu), ratings.mapv(|rating| rating.sigma)))
}

/// Each μ and σ, from all the matches.
fn smooth(model: TrueSkill, days: &Days) -> Result<(ByDay, ByDay)> {
    let mut log = MatchLog::new();
    for (day, matches) in days.iter().enumerate() {
        matches.iter().try_for_each(|&(winner, loser)| log.push(Match::win(winner, loser).at(day as f64)))?;
    }
    let (mut history, mut ratings) =
        (History::new(model, log), Array2::from_elem((DAYS, PLAYERS), model.newcomer()));
    let curves = history.smooth()?;
    for (id, &player) in (0..).zip(history.log().keys()) {
        curves.of(id).iter().for_each(|point| ratings[[point.time as usize, player]] = point.rating);
    }
    Ok((ratings.mapv(|rating| rating.mu), ratings.mapv(|rating| rating.sigma)))
}
