//! The terms that the published model lacks.

use fastrand::Rng;
use trueskill::{League, Match, MatchLog, Occasion, Parameters, Rating, TrueSkill};

use crate::assert_close;
use crate::simulation::{Simulation, every_term};

fn rated(parameters: Parameters, matches: impl IntoIterator<Item = Match<u32>>) -> League<u32> {
    let mut league = League::new(TrueSkill::new(parameters).unwrap());
    league.rate_log(&MatchLog::from_matches(matches).unwrap()).unwrap();
    league
}

#[test]
fn a_log_gives_the_bits_of_match_by_match_through_storage() {
    let matches = Simulation::mixed(every_term(), 20, 150).run(3).matches;
    let (whole, mut stepwise) = (rated(every_term(), matches.clone()), rated(every_term(), []));
    for game in matches {
        stepwise.rate(game).unwrap();
        stepwise = serde_json::from_str(&serde_json::to_string(&stepwise).unwrap()).unwrap();
    }
    assert_eq!(serde_json::to_string(&whole).unwrap(), serde_json::to_string(&stepwise).unwrap());
    let occasion = Occasion { context: Some("clay"), ..Occasion::default() };
    assert_eq!(whole.predict(&[[1], [77]], &occasion), stepwise.predict(&[[1], [77]], &occasion));
}

#[test]
fn previews_rate_as_bulk_does_and_give_the_evidence() {
    let parameters = Parameters { gamma: 0.2, ..Parameters::default() };
    for (simulation, is_duels) in
        [(Simulation::mixed(parameters, 30, 200), false), (Simulation::duels(parameters, 30, 200), true)]
    {
        let log = simulation.run(4).log();
        let (mut bulk, mut previewed, mut total) = (rated(parameters, []), rated(parameters, []), 0.0);
        let evidence = bulk.rate_log_with_evidence(&log).unwrap();
        let watch = |preview: &trueskill::Preview<'_>| {
            let (chances, ranks) = (preview.chances(0, 1), preview.game().ranks());
            total +=
                [chances.win, chances.draw, chances.loss][(ranks[0].cmp(&ranks[1]) as i8 + 1) as usize].ln();
        };
        previewed.rate_log_with_previews(&log, watch).unwrap();
        assert_eq!(bulk.leaderboard(), previewed.leaderboard());
        if is_duels {
            assert_close(total, evidence, 1e-9);
        }
    }
}

#[test]
fn a_wider_win_never_earns_less() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..200 {
        let direction = if rng.bool() { 1.0 } else { -1.0 };
        let parameters = Parameters {
            margin_weight: 10.0_f64.powf(4.0 * rng.f64() - 2.0),
            margin_bonus: 6.0 * rng.f64() - 3.0,
            margin_power: 1.5 * rng.f64(),
            margin_relative: rng.f64(),
            margin_unit: direction * (0.1 + 3.0 * rng.f64()),
            ..every_term()
        };
        let (loser, prior) = (f64::from(rng.i8(-3..6)), Rating { mu: 50.0 * rng.f64(), sigma: 3.0 });
        let earned = [-2.0, 0.0, 1.0, 2.0, 5.0, 40.0, 1e300].map(|margin| {
            let mut league = rated(parameters, []);
            league.set_rating(0, prior).unwrap();
            league.rate(Match::win(0, 1).scores([loser + direction * margin, loser])).unwrap();
            league.rating(&0).mu
        });
        assert!(earned.windows(2).all(|pair| pair[0] <= pair[1] + 1e-12), "{earned:?} under {parameters:?}");
    }
}

#[test]
fn home_advantage_and_head_count_act_as_skill() {
    let (published, at) = (TrueSkill::default(), |mu| Rating { mu, sigma: 25.0 / 3.0 });
    let parameters = Parameters { home_advantage: 2.0, head_count: -20.0, ..Parameters::default() };
    let league = rated(parameters, [Match::ranked([vec![0], vec![1, 2]], [1, 2]).home(0)]);
    let expected = published.rate(&[vec![at(7.0)], vec![at(5.0), at(5.0)]], &[1, 2]).unwrap();
    assert_close(league.rating(&0).mu, expected[0][0].mu + 18.0, 1e-12);
    assert_close(league.rating(&1).mu, expected[1][0].mu + 20.0, 1e-12);
    let alone = league.model().rate(&[vec![at(27.0)], vec![at(25.0), at(25.0)]], &[1, 2]).unwrap();
    assert_close(alone[1][0].mu, league.rating(&1).mu, 1e-12);
}

#[test]
fn offsets_tell_contexts_apart() {
    let games = (0..40).map(|day| {
        if day % 2 == 0 { Match::win(0, 1).context("clay") } else { Match::win(1, 0).context("grass") }
    });
    let league = rated(Parameters { context_sigma: 3.0, ..Parameters::default() }, games);
    let chance =
        |context| league.predict(&[[0], [1]], &Occasion { context, ..Occasion::default() }).unwrap().win[0];
    assert!(chance(Some("clay")) > 0.75 && chance(Some("grass")) < 0.2);
    assert_close(chance(None), 0.45, 0.1);
    assert!(league.offset(&0, "clay").unwrap().mu > 1.0 && league.offset(&0, "ice").is_none());
}

#[test]
fn skills_improve_decay_and_newcomers_follow_the_pool() {
    let certain = Parameters { sigma: 1e-9, tau: 0.0, ..Parameters::default() };
    let games = || (0..11).map(|round| Match::win(0, 1).at(f64::from(round) * 100.0));
    let mu = |parameters, player| rated(parameters, games()).rating(&player).mu;
    assert_close(mu(Parameters { improvement: 4.0, improvement_matches: 10.0, ..certain }, 0), 27.0, 1e-9);
    assert_close(mu(Parameters { decay: 1.0, decay_days: 300.0, ..certain }, 0), 22.5, 1e-9);
    let start = mu(Parameters { newcomer_rate: 0.5, newcomer_offset: -4.0, ..certain }, 2);
    assert_close(start, 21.0 + 4.0 / 2048.0, 1e-9);
}
