//! Fitting and backtests, on leagues of many kinds.

use fastrand::Rng;
use trueskill::{Backtest, Error, Fit, League, Match, MatchLog, Parameter, Parameters};

use crate::assert_close;
use crate::simulation::{Simulation, public_log};

fn plain() -> Parameters {
    Parameters { sigma: 5.0, tau: 0.2, draw_probability: 0.2, ..Parameters::default() }
}

fn backtest(matches: impl IntoIterator<Item = Match<u32>>) -> Backtest {
    Fit::new(&MatchLog::from_matches(matches).unwrap()).backtest(0.3).unwrap()
}

/// The log loss of the true model on the same matches.
fn best_possible(truth: Parameters, log: &MatchLog<u32>) -> f64 {
    let fit = Parameter::ALL.iter().fold(Fit::new(log), |fit, &each| fit.hold(each, truth[each]));
    fit.backtest(0.3).unwrap().fitted.log_loss
}

#[test]
fn coin_flips_score_ln_2_even_with_the_winner_listed_first() {
    let mut rng = Rng::with_seed(1);
    let flips = (0..3000).map(|round| {
        let winner = rng.u32(..40);
        let game = Match::win(winner, (winner + rng.u32(1..40)) % 40).scores([f64::from(rng.u8(3..9)), 2.0]);
        game.at(f64::from(round / 7)).home(rng.usize(..2))
    });
    let Backtest { fitted, elo, fit, scored, .. } = backtest(flips);
    assert_close(fitted.log_loss, std::f64::consts::LN_2, 2e-3);
    assert_close(elo.log_loss, std::f64::consts::LN_2, 2e-3);
    assert_close(fitted.accuracy, 0.5, 0.05);
    assert_eq!((scored, fit.model.has_terms()), (900, false));
}

#[test]
fn dice_with_draws_score_ln_3() {
    let mut rng = Rng::with_seed(7);
    let throws = (0..3000).map(|_| {
        let first = rng.u32(..40);
        Match::ranked([[first], [(first + rng.u32(1..40)) % 40]], [1, rng.u32(..3)])
    });
    let Backtest { fitted, elo, .. } = backtest(throws);
    assert_close(fitted.log_loss, 3.0_f64.ln(), 4e-3);
    assert_close(elo.log_loss, 3.0_f64.ln(), 4e-3);
}

#[test]
fn strangers_are_a_coin_flip_and_a_first_draw_is_no_error() {
    let games = (0..20).map(|round| Match::win(2 * round, 2 * round + 1));
    assert_close(backtest(games.clone()).fitted.accuracy, 0.5, 1e-12);
    let Backtest { fitted, published, elo, .. } = backtest(games.chain([Match::draw(0, 1)]));
    assert!([fitted, published, elo].iter().all(|score| score.log_loss < 2.0));
}

#[test]
fn the_held_out_matches_do_not_shape_the_model() {
    let mut matches = Simulation { points: Some(1.0), ..Simulation::duels(plain(), 20, 300) }.run(2).matches;
    let before = backtest(matches.clone()).fit;
    for (game, newcomer) in matches[210..].iter_mut().zip(100..) {
        *game =
            Match::ranked([vec![0, newcomer], vec![1], vec![2]], [1, 1, 2]).at(9e3).scores([7e3, 7e3, 9e3]);
    }
    assert_eq!(backtest(matches).fit, before);
}

#[test]
fn recovers_the_parameters_of_a_simulated_league() {
    let truth = Parameters { home_advantage: 1.5, context_sigma: 2.0, improvement: 5.0, ..plain() };
    let simulated = Simulation::duels(truth, 300, 12_000).run(3);
    let fitted = Fit::new(&simulated.log()).run().unwrap();
    use Parameter::*;
    for (parameter, tolerance) in
        [(Sigma, 0.6), (DrawProbability, 0.015), (HomeAdvantage, 0.3), (ContextSigma, 0.4)]
    {
        assert_close(fitted.model.parameters()[parameter], truth[parameter], tolerance);
    }
    assert!(fitted.unsupported.contains(&DrawRate) && fitted.interval(MarginWeight).is_none());
}

#[test]
fn intervals_cover_parameters_and_skills() {
    let truth = Parameters { home_advantage: 2.0, tau: 0.4, ..plain() };
    let (mut parameters, mut skills) = (Vec::new(), Vec::new());
    for seed in 0..12 {
        let simulated = Simulation::duels(truth, 100, 2000).run(seed);
        let log = simulated.log();
        let fitted = Fit::new(&log).run().unwrap();
        for parameter in
            [Parameter::Sigma, Parameter::Tau, Parameter::DrawProbability, Parameter::HomeAdvantage]
        {
            parameters.push(fitted.interval(parameter).unwrap().contains(&truth[parameter]));
        }
        let mut league = League::new(fitted.model);
        league.rate_log(&log).unwrap();
        let error = |(&key, player): (&u32, &trueskill::Player)| {
            (
                simulated.skills[&(key, player.last_played.unwrap() as u64)] - player.rating.mu,
                player.rating.sigma,
            )
        };
        // Results tell nothing about the level that all skills share.
        let level = league.players().map(|player| error(player).0).sum::<f64>() / 100.0;
        skills.extend(league.players().map(error).map(|(error, sigma)| (error - level).abs() < 1.96 * sigma));
    }
    let share = |hits: &[bool]| hits.iter().filter(|&&hit| hit).count() as f64 / hits.len() as f64;
    println!("coverage: parameters {:.3}, skills {:.3}", share(&parameters), share(&skills));
    assert_close(share(&parameters), 0.95, 0.1);
    assert_close(share(&skills), 0.95, 0.03);
}

#[test]
fn the_unit_and_direction_of_scores_change_nothing() {
    let loss = |points| {
        backtest(Simulation { points, ..Simulation::duels(plain(), 200, 2500) }.run(4).matches)
            .fitted
            .log_loss
    };
    let usual = loss(Some(1.0));
    assert!(usual < loss(None) - 0.003);
    [1e-6, 1e9, -30.0].into_iter().for_each(|points| assert_close(loss(Some(points)), usual, 1e-5));
}

#[test]
fn comes_close_to_the_true_model_on_leagues_of_other_kinds() {
    let uneven = Parameters { head_count: -22.0, ..plain() };
    let crowded = Parameters { draw_probability: 0.05, ..plain() };
    for (name, simulation) in [
        ("five a side", Simulation { team_size: 5..=5, ..Simulation::duels(plain(), 60, 1500) }),
        ("uneven teams", Simulation { team_size: 1..=4, ..Simulation::duels(uneven, 60, 1500) }),
        ("free for all", Simulation { teams: 4..=8, ..Simulation::duels(crowded, 60, 300) }),
        ("mixed, with scores", Simulation::mixed(uneven, 60, 500)),
    ] {
        let log = simulation.run(5).log();
        let (found, best) = (Fit::new(&log).backtest(0.3).unwrap(), best_possible(simulation.truth, &log));
        println!(
            "{name}: fitted {:.4}, true {best:.4}, Elo {:.4}",
            found.fitted.log_loss, found.elo.log_loss
        );
        assert!(found.fitted.log_loss < best + 0.01 && found.fitted.versus_elo < 0.0, "{name}");
    }
}

#[test]
fn tiny_logs_stay_near_sensible_values() {
    let one_sided =
        MatchLog::from_matches((0..20).map(|_| Match::win(0, 1).scores([9.0, 0.0]).home(0))).unwrap();
    let simulated = (0..10)
        .map(|seed| Simulation { points: Some(2.0), ..Simulation::duels(plain(), 6, 20) }.run(seed).log());
    for log in
        simulated.chain([one_sided, MatchLog::new(), MatchLog::from_matches([Match::draw(0, 1)]).unwrap()])
    {
        let found = *Fit::new(&log).run().unwrap().model.parameters();
        assert!(
            (1.0..17.0).contains(&found.sigma) && found.tau < 0.5 && found.draw_probability < 0.9,
            "{found:?}"
        );
        assert!(found.home_advantage.abs() < 5.0 && found.improvement.abs() < 9.0, "{found:?}");
    }
}

#[test]
fn held_parameters_stay_and_faults_are_named() {
    let log = Simulation::duels(plain(), 10, 100).run(6).log();
    let fitted = Fit::new(&log).hold(Parameter::Beta, 1.0).hold(Parameter::Tau, 0.0).run().unwrap();
    assert_eq!((fitted.model.parameters().beta, fitted.model.parameters().tau), (1.0, 0.0));
    assert!(fitted.interval(Parameter::Tau).is_none());
    assert!(matches!(Fit::new(&log).hold(Parameter::DrawProbability, 0.0).run(), Err(Error::InMatch { .. })));
    assert!(matches!(Fit::new(&log).hold(Parameter::Beta, f64::NAN).run(), Err(Error::InvalidNumber { .. })));
    assert_eq!(Fit::new(&log).backtest(0.001), Err(Error::TooFewMatches { matches: 100 }));
}

#[test]
#[ignore = "needs FACTORGRAPH_DATA"]
fn beats_elo_on_public_logs() {
    for (name, context, highest) in [
        ("football.csv", None, 0.872),
        ("atp.csv.gz", Some("surface"), 0.592),
        ("atp_doubles.csv.gz", None, 0.634),
        ("f1.csv", None, f64::INFINITY),
    ] {
        let Backtest { fitted, published, .. } =
            Fit::new(&public_log(name, context).log).backtest(0.3).unwrap();
        assert!(fitted.log_loss <= highest.min(published.log_loss), "{name}: {}", fitted.log_loss);
        assert!(fitted.versus_elo < -3.0 * fitted.standard_error.unwrap(), "{name}");
    }
}
