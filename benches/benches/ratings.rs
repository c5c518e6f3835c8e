//! TrueSkill through the public API beside the `skillratings` crate, per match, on one thread.
//!
//! The peer gets its parameters at run time. Where it may treat them as constants it gains only under
//! link-time optimisation: `CARGO_PROFILE_BENCH_LTO=fat cargo bench --bench ratings -- constant`.

use std::hint::black_box;

use factorgraph_benches::{Race, normal};
use fastrand::Rng;
use skillratings::trueskill::{self as peer, TrueSkillConfig, TrueSkillRating};
use skillratings::{MultiTeamOutcome, Outcomes};
use trueskill::{League, Match, MatchLog, Outcome, Rating, TrueSkill};

fn main() {
    let mut race = Race::from_args();
    single_matches(&mut race);
    logs(&mut race);
    awkward_logs(&mut race);
    race.finish();
}

fn single_matches(race: &mut Race) {
    let mut random = Rng::with_seed(1);
    let ours: Vec<_> = (0..4096)
        .map(|_| Rating { mu: 20.0 + 10.0 * random.f64(), sigma: 1.0 + 7.0 * random.f64() })
        .collect();
    let theirs: Vec<_> = ours.iter().map(|rating| TrueSkillRating::from((rating.mu, rating.sigma))).collect();
    let (model, config) = (TrueSkill::default(), TrueSkillConfig::new());
    // Each job rates one match for every `size` ratings.
    macro_rules! compare {
        ($work:expr, $size:expr, |$players:ident| $our_match:expr, $their_match:expr) => {
            let matches = ours.len() / $size;
            let peer = race.time($work, "skillratings", matches, || {
                theirs.chunks($size).for_each(|$players| _ = black_box($their_match))
            });
            race.enter($work, matches, peer, || {
                ours.chunks($size).for_each(|$players| _ = black_box($our_match.unwrap()))
            });
        };
    }
    for (work, outcome, their_outcome) in
        [("one 1v1", Outcome::Win, Outcomes::WIN), ("one 1v1 draw", Outcome::Draw, Outcomes::DRAW)]
    {
        compare!(
            work,
            2,
            |players| black_box(&model).rate_1v1(players[0], players[1], black_box(outcome)),
            peer::trueskill(&players[0], &players[1], black_box(&their_outcome), black_box(&config))
        );
    }
    compare!(
        "one 1v1, constant parameters",
        2,
        |players| model.rate_1v1(players[0], players[1], Outcome::Win),
        peer::trueskill(&players[0], &players[1], &Outcomes::WIN, &TrueSkillConfig::new())
    );
    compare!(
        "one 4v4",
        8,
        |players| black_box(&model).rate(black_box(&[&players[..4], &players[4..]]), black_box(&[1, 2])),
        peer::trueskill_two_teams(
            &players[..4],
            &players[4..],
            black_box(&Outcomes::WIN),
            black_box(&config)
        )
    );
    compare!(
        "one 8-way",
        8,
        |players| black_box(&model).rate(players.as_chunks::<1>().0, black_box(&[1, 2, 3, 4, 5, 6, 7, 8])),
        peer::trueskill_multi_team(
            &std::array::from_fn::<_, 8, _>(|place| (
                &players[place..=place],
                MultiTeamOutcome::new(place + 1)
            )),
            black_box(&config),
            None
        )
    );
    compare!(
        "quality of a 4v4",
        8,
        |players| black_box(&model).quality(&[&players[..4], &players[4..]]),
        peer::match_quality_two_teams(&players[..4], &players[4..], black_box(&config))
    );
}

/// Matches between random players, who perform at their skill plus noise. `sizes` gives each match's teams.
fn simulate(
    players: usize,
    matches: usize,
    mut sizes: impl FnMut(&mut Rng) -> Vec<usize>,
) -> Vec<Match<u32>> {
    let mut random = Rng::with_seed(2);
    let skills: Vec<f64> = (0..players).map(|_| 25.0 / 3.0 * normal(&mut random)).collect();
    let mut pool: Vec<u32> = (0..players as u32).collect();
    let play = |_| {
        let sizes = sizes(&mut random);
        (0..sizes.iter().sum()).for_each(|seat| pool.swap(seat, random.usize(seat..players)));
        let mut seated = pool.iter().copied();
        let teams: Vec<Vec<u32>> = sizes.iter().map(|&size| seated.by_ref().take(size).collect()).collect();
        let mut perform = |player: &u32| skills[*player as usize] + 25.0 / 6.0 * normal(&mut random);
        let performances: Vec<f64> = teams.iter().map(|team| team.iter().map(&mut perform).sum()).collect();
        Match::ranked(
            teams,
            performances.iter().map(|own| performances.iter().filter(|&other| other > own).count() as u32),
        )
    };
    (0..matches).map(play).collect()
}

fn rate_log<K: std::hash::Hash + Eq + Clone + std::fmt::Debug>(log: &MatchLog<K>) -> League<K> {
    let mut league = League::new(black_box(TrueSkill::default()));
    league.rate_log(log).unwrap();
    league
}

/// The peer on a log of `TEAMS` teams of `SIZE`, with its ratings in a plain array.
fn peer_on_log<K, const TEAMS: usize, const SIZE: usize>(
    race: &mut Race,
    work: &str,
    log: &MatchLog<K>,
    most: usize,
) -> Option<f64> {
    let game = |game: trueskill::MatchView| {
        let teams: [[u32; SIZE]; TEAMS] = game.players().as_chunks().0.try_into().unwrap();
        (teams, <[u32; TEAMS]>::try_from(game.ranks()).unwrap())
    };
    let (games, config) = (log.range(0..most).map(game).collect::<Vec<_>>(), TrueSkillConfig::new());
    race.time(work, "skillratings", games.len(), || {
        let mut ratings = vec![TrueSkillRating::new(); log.player_count()];
        for (teams, ranks) in &games {
            let (before, config) =
                (teams.map(|team| team.map(|id| ratings[id as usize])), black_box(&config));
            let mut store = |team: usize, after: &[TrueSkillRating]| {
                teams[team].iter().zip(after).for_each(|(&id, &rating)| ratings[id as usize] = rating);
            };
            let outcome = &[Outcomes::WIN, Outcomes::DRAW, Outcomes::LOSS]
                [(ranks[0].cmp(&ranks[1]) as i8 + 1) as usize];
            if TEAMS > 2 {
                let ranked: [_; TEAMS] = std::array::from_fn(|team| {
                    (&before[team][..], MultiTeamOutcome::new(ranks[team] as usize))
                });
                let after = peer::trueskill_multi_team(&ranked, config, None).unwrap();
                after.iter().enumerate().for_each(|(team, after)| store(team, after));
            } else if SIZE > 1 {
                let (first, second) = peer::trueskill_two_teams(&before[0], &before[1], outcome, config);
                store(0, &first);
                store(1, &second);
            } else {
                let (first, second) = peer::trueskill(&before[0][0], &before[1][0], outcome, config);
                store(0, &[first]);
                store(1, &[second]);
            }
        }
        ratings
    })
}

fn logs(race: &mut Race) {
    fn compare<const TEAMS: usize, const SIZE: usize>(race: &mut Race, work: &str, matches: usize) {
        let log = MatchLog::from_matches(simulate(20_000, matches, |_| vec![SIZE; TEAMS])).unwrap();
        // The peer would take minutes over all the 8-way matches.
        let peer = peer_on_log::<_, TEAMS, SIZE>(race, work, &log, if TEAMS > 2 { 5000 } else { matches });
        race.enter(work, matches, peer, || rate_log(&log));
    }
    compare::<2, 1>(race, "log of 1v1", 1_000_000);
    compare::<2, 4>(race, "log of 4v4", 400_000);
    compare::<8, 1>(race, "log of 8-way", 100_000);

    let Some(data) = std::env::var_os("FACTORGRAPH_DATA") else {
        return eprintln!("FACTORGRAPH_DATA is not set, so the football log is left out");
    };
    let path = std::path::Path::new(&data).join("matches/football.csv");
    let log = trueskill_logs::read_logs(&[trueskill_logs::Input::from_path(path)], &Default::default())
        .unwrap()
        .log;
    let peer = peer_on_log::<_, 2, 1>(race, "football log", &log, log.len());
    race.enter("football log", log.len(), peer, || rate_log(&log));
}

fn awkward_logs(race: &mut Race) {
    let mut random = Rng::with_seed(3);
    let duels = simulate(20_000, 100_000, |_| vec![1, 1]);
    race.enter("league, 1v1 by 1v1", duels.len(), None, || {
        let mut league = League::new(TrueSkill::default());
        duels.iter().for_each(|game| league.rate(game.clone()).unwrap());
    });
    let weighted = simulate(20_000, 50_000, |_| vec![4, 4])
        .into_iter()
        .map(|game| game.weights([(); 8].map(|()| random.f64())));
    let awkward = [
        (
            "log with one player in every 1v1",
            (1..100_000)
                .map(|rival| if rival % 3 == 0 { Match::win(rival, 0) } else { Match::win(0, rival) })
                .collect(),
        ),
        ("log of 1v1 among a million players", simulate(1_000_000, 2_000_000, |_| vec![1, 1])),
        ("log of 4v4 with weights", weighted.collect()),
        (
            "log of 2 to 8 teams of 1 to 6",
            simulate(20_000, 5000, |random| (0..random.usize(2..=8)).map(|_| random.usize(1..=6)).collect()),
        ),
        ("log of 1,000-way", simulate(20_000, 50, |_| vec![1; 1000])),
    ];
    for (work, matches) in awkward {
        let log = MatchLog::from_matches(matches).unwrap();
        race.enter(work, log.len(), None, || rate_log(&log));
    }
}
