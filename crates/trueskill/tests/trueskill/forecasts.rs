//! Coming matches: chances and fair teams.

use fastrand::Rng;
use trueskill::{Error, League, Match, MatchLog, Occasion, Parameters, Rating, TrueSkill};

use crate::assert_close;
use crate::simulation::{Simulation, every_term, normal};

fn random_league(players: u32, parameters: Parameters, rng: &mut Rng) -> League<u32> {
    let mut league = League::new(TrueSkill::new(parameters).unwrap());
    for id in 0..players {
        league
            .set_rating(id, Rating { mu: 25.0 + 6.0 * normal(rng), sigma: 0.3 + 12.0 * rng.f64().powi(2) })
            .unwrap();
    }
    league
}

#[test]
fn chances_sum_to_one_and_agree_with_simulation() {
    const DRAWS: usize = 50_000;
    let (mut rng, parameters) =
        (Rng::with_seed(1), Parameters { head_count: -22.0, home_advantage: 2.0, ..Parameters::default() });
    let league = random_league(30, parameters, &mut rng);
    let crowd: Vec<_> = (0..30).map(|id| vec![id]).collect();
    for teams in [vec![vec![0], vec![1, 2]], vec![vec![3, 4], vec![5], vec![6, 7, 8], vec![99]], crowd] {
        let forecast = league.predict(&teams, &Occasion { home: Some(1), ..Occasion::default() }).unwrap();
        assert_close(forecast.win.iter().sum::<f64>() + forecast.draw, 1.0, 1e-12);
        let (mut wins, margin) =
            (vec![0.0; teams.len()], if teams.len() == 2 { league.draw_margin(3) } else { 0.0 });
        for _ in 0..DRAWS {
            let perform = |(index, team): (usize, &Vec<u32>)| {
                let each = team.iter().map(|id| league.rating(id)).map(|Rating { mu, sigma }| {
                    let spread = sigma.hypot(parameters.beta).hypot(parameters.tau);
                    mu - 22.0 + 2.0 * f64::from(index == 1) + spread * normal(&mut rng)
                });
                (each.sum::<f64>(), index)
            };
            let mut performances: Vec<_> = teams.iter().enumerate().map(perform).collect();
            performances.sort_by(|a, b| b.0.total_cmp(&a.0));
            wins[performances[0].1] +=
                f64::from(performances[0].0 - performances[1].0 > margin) / DRAWS as f64;
        }
        forecast.win.iter().zip(wins).for_each(|(&chance, share)| assert_close(chance, share, 0.008));
    }
}

#[test]
fn first_place_is_exact_at_any_mix_of_scales() {
    let parameters = Parameters { beta: 1e-3, tau: 0.0, draw_probability: 0.0, ..Parameters::default() };
    let mut league = League::new(TrueSkill::new(parameters).unwrap());
    for (id, mu, sigma) in [(0, 1e6, 1e-3), (1, 1e6 + 300.0, 1e3), (2, -1e6, 1.0)] {
        league.set_rating(id, Rating { mu, sigma }).unwrap();
    }
    let chance = |teams: &[[u32; 1]]| league.predict(teams, &Occasion::default()).unwrap().win[0];
    assert_close(chance(&[[0], [1], [2]]), chance(&[[0], [1]]), 1e-9);
}

#[test]
fn a_forecast_is_what_the_next_match_sees() {
    let mut league = League::new(TrueSkill::new(every_term()).unwrap());
    league.rate_log(&Simulation::mixed(every_term(), 15, 100).run(2).log()).unwrap();
    let teams = [vec![1, 2], vec![3, 77, 4]];
    let occasion = Occasion { time: Some(300.0), home: Some(0), context: Some("grass") };
    let forecast = league.predict(&teams, &occasion).unwrap();
    let next =
        MatchLog::from_matches([Match::ranked(teams, [1, 2]).at(300.0).home(0).context("grass")]).unwrap();
    let mut seen = None;
    league.rate_log_with_previews(&next, |preview| seen = Some(preview.chances(0, 1))).unwrap();
    assert_close(forecast.win[0], seen.unwrap().win, 1e-12);
    assert_close(forecast.draw, seen.unwrap().draw, 1e-12);
}

/// The highest quality of any split whose sizes differ by at most one.
fn best_quality(league: &League<u32>, players: u32, teams: u32) -> f64 {
    let quality = |code: u32| {
        let mut split = vec![Vec::new(); teams as usize];
        (0..players).for_each(|id| split[(code / teams.pow(id) % teams) as usize].push(league.rating(&id)));
        let is_even = split
            .iter()
            .all(|team| (players / teams..=players.div_ceil(teams)).contains(&(team.len() as u32)));
        is_even.then(|| league.model().quality(&split).unwrap())
    };
    (0..teams.pow(players)).filter_map(quality).fold(0.0, f64::max)
}

#[test]
fn the_split_is_the_best_of_all() {
    let mut rng = Rng::with_seed(3);
    for (players, teams) in [(2, 2), (3, 2), (9, 2), (14, 2), (4, 4), (7, 3), (9, 3), (7, 4), (8, 4)] {
        for head_count in [0.0, -23.0] {
            let league = random_league(players, Parameters { head_count, ..Parameters::default() }, &mut rng);
            let split = league.balance(&Vec::from_iter(0..players), teams as usize, None).unwrap();
            assert!(split.is_best);
            assert_close(split.quality, best_quality(&league, players, teams), 1e-12);
        }
    }
}

#[test]
fn no_swap_improves_a_large_split() {
    let mut rng = Rng::with_seed(4);
    for (players, teams) in [(20, 2), (41, 2), (30, 5), (200, 20)] {
        let league =
            random_league(players, Parameters { head_count: -20.0, ..Parameters::default() }, &mut rng);
        let split = league.balance(&Vec::from_iter(0..players), teams, None).unwrap();
        assert_eq!(split.is_best, players == 20);
        let mut everyone = split.teams.concat();
        everyone.sort_unstable();
        assert_eq!(everyone, Vec::from_iter(0..players));
        let ratings: Vec<Vec<_>> =
            split.teams.iter().map(|team| team.iter().map(|id| league.rating(id)).collect()).collect();
        for _ in 0..200 {
            let mut swapped = ratings.clone();
            let [(a, i), (b, j)] =
                [(); 2].map(|()| (rng.usize(..teams), rng.usize(..players as usize / teams)));
            (swapped[a][i], swapped[b][j]) = (ratings[b][j], ratings[a][i]);
            assert!(league.model().quality(&swapped).unwrap() <= split.quality * (1.0 + 1e-9));
        }
        let total = |team: &[Rating]| team.iter().map(|rating| rating.mu - 20.0).sum::<f64>();
        assert!(teams > 2 || (total(&ratings[0]) - total(&ratings[1])).abs() < 0.01);
    }
}

#[test]
fn faults_are_named() {
    let (league, neutral) = (League::new(TrueSkill::default()), Occasion::default());
    assert_eq!(league.predict(&[[1]], &neutral), Err(Error::TooFewTeams { teams: 1 }));
    assert_eq!(league.predict(&[vec![1], vec![]], &neutral), Err(Error::EmptyTeam { team: 2 }));
    assert_eq!(league.predict(&[[1], [1]], &neutral), Err(Error::RepeatedPlayer { player: "1".into() }));
    assert!(league.predict(&[[1], [2]], &Occasion { home: Some(2), ..neutral }).is_err());
    assert!(league.predict(&[[1], [2]], &Occasion { time: Some(f64::NAN), ..neutral }).is_err());
    assert_eq!(league.balance(&[1, 2], 3, None), Err(Error::TooFewPlayers { players: 2, teams: 3 }));
}
