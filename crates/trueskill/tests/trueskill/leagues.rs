//! A log rated in bulk equals the same matches rated one by one.

use fastrand::Rng;
use trueskill::{League, Match, MatchLog, Outcome, Parameters, Rating, TrueSkill};

use crate::{assert_close, random_match};

fn assert_bulk_equals_single(matches: Vec<Match<u32>>) {
    let model = TrueSkill::new(Parameters { gamma: 0.02, ..Parameters::default() }).unwrap();
    let (mut bulk, mut single) = (League::new(model), League::new(model));
    for half in matches.chunks(matches.len() * 9 / 10) {
        bulk.rate_log(&MatchLog::from_matches(half.to_vec()).unwrap()).unwrap();
    }
    matches.into_iter().for_each(|game| single.rate(game).unwrap());
    assert!(bulk.players().eq(single.players()) && bulk.matches() == single.matches());
}

#[test]
fn duels() {
    let mut rng = Rng::with_seed(1);
    let duel = |_| {
        let first = rng.u32(..300);
        Match::ranked([[first], [(first + rng.u32(1..300)) % 300]], [rng.u32(..3), rng.u32(..3)])
    };
    assert_bulk_equals_single((0..20_000).map(duel).collect());
}

#[test]
fn every_shape_with_ties_weights_and_times() {
    let (mut rng, mut players) = (Rng::with_seed(2), Vec::from_iter(0..3000));
    for simple in [true, false] {
        let game = |day: i32| {
            let (mut teams, ranks) = random_match(&mut rng);
            teams.iter_mut().for_each(|team| team.truncate(if simple { 1 } else { 2 }));
            (0..12).for_each(|seat| players.swap(seat, rng.usize(seat..3000)));
            let mut keys = players.iter().copied();
            let keyed = teams.iter().map(|team| keys.by_ref().take(team.len()).collect::<Vec<_>>());
            Match::ranked(keyed, ranks)
                .weights(teams.iter().flatten().map(|player| player.1))
                .at(f64::from(day / 10))
        };
        assert_bulk_equals_single((0..2000).map(game).collect());
    }
}

#[test]
fn skill_drifts_with_the_days_since_the_last_match() {
    let model = TrueSkill::new(Parameters { gamma: 0.5, ..Parameters::default() }).unwrap();
    let mut league = League::new(model);
    league.rate(Match::win("a", "b").at(100.0)).unwrap();
    let before = league.rating("a");
    league.rate(Match::draw("a", "c").at(136.0)).unwrap();
    let drifted = Rating { sigma: before.sigma.hypot(3.0), ..before };
    let (expected, _) = model.rate_1v1(drifted, model.newcomer(), Outcome::Draw).unwrap();
    assert_close(league.rating("a").mu, expected.mu, 1e-12);
    assert_eq!(league.leaderboard().iter().map(|entry| *entry.0).collect::<Vec<_>>(), ["a", "c", "b"]);
}

#[test]
fn a_stored_league_carries_on_where_it_stopped() {
    let mut league = League::new(TrueSkill::default());
    league.rate(Match::finishing_order([7, 8, 9])).unwrap();
    let text = serde_json::to_string(&league).unwrap();
    let mut restored: League<u32> = serde_json::from_str(&text).unwrap();
    league.rate(Match::win(9, 7)).and(restored.rate(Match::win(9, 7))).unwrap();
    assert!(league.players().eq(restored.players()));
    assert!(serde_json::from_str::<League<u32>>(&text.replace("\"version\":1", "\"version\":99")).is_err());
}

#[test]
fn many_uneven_teams_get_the_same_bits_in_parts_as_whole() {
    // One by one, such a match is rated team by team. In bulk, its whole graph runs on lanes.
    let (mut rng, mut players) = (Rng::with_seed(3), Vec::from_iter(0..2000));
    let game = |_| {
        (0..11).for_each(|seat| players.swap(seat, rng.usize(seat..2000)));
        let mut keys = players.iter().copied();
        let teams = [2, 1, 4, 1, 3].map(|size| keys.by_ref().take(size).collect::<Vec<_>>());
        Match::ranked(teams, [1, 2, 3, 4, 4 + rng.u32(..2)])
    };
    assert_bulk_equals_single((0..1000).map(game).collect());
}
