//! TrueSkill Through Time.

use factorgraph::FactorGraph;
use factorgraph::factors::{Difference, GreaterThan, Noise, Prior};
use trueskill::{Curves, Error, History, League, Match, MatchLog, Parameters, Rating, TrueSkill};

use crate::assert_close;
use crate::simulation::{Simulation, every_term, public_log, public_path};

fn history<K: std::hash::Hash + Eq + std::fmt::Debug>(
    parameters: Parameters,
    log: MatchLog<K>,
    tolerance: f64,
) -> History<K> {
    let mut history = History::new(TrueSkill::new(parameters).unwrap(), log);
    history.set_tolerance(tolerance).unwrap();
    history
}

/// The largest difference in any mu or sigma, between histories whose players may have different ids.
fn distance<K: std::hash::Hash + Eq + std::fmt::Debug>(
    a: (&MatchLog<K>, &Curves),
    b: (&MatchLog<K>, &Curves),
) -> f64 {
    let mut largest = 0.0_f64;
    for (id, key) in (0..).zip(a.0.keys()) {
        let (ours, theirs) = (a.1.of(id), b.0.id(key).map_or(&[][..], |id| b.1.of(id)));
        assert_eq!(ours.len(), theirs.len());
        for (x, y) in ours.iter().zip(theirs) {
            assert_eq!(x.time, y.time);
            largest =
                largest.max((x.rating.mu - y.rating.mu).abs()).max((x.rating.sigma - y.rating.sigma).abs());
        }
    }
    largest
}

fn through_time(gamma: f64, draw_probability: f64) -> Parameters {
    Parameters { mu: 0.0, sigma: 1.6, beta: 1.0, tau: 0.0, gamma, draw_probability, ..Parameters::default() }
}

#[test]
fn equals_the_graph_written_out() {
    let games = [(0, 1, 0.0), (1, 2, 4.0), (2, 0, 4.0), (0, 1, 9.0), (0, 2, 30.0)];
    let mut graph = FactorGraph::new();
    let mut chains = [const { Vec::new() }; 3];
    for (winner, loser, time) in games {
        let [first, second] = [winner, loser].map(|player: usize| {
            let [skill, performance] = ["skill", "performance"].map(|name| graph.real(name));
            match chains[player].last() {
                Some(&(then, last)) => {
                    graph.add(Noise::with_variance(0.01 + 0.04 * (time - then)), (last, skill))
                }
                None => graph.add(Prior::from_mean_variance(0.0, 1.6 * 1.6 + 0.01), skill),
            }
            .unwrap();
            chains[player].push((time, skill));
            graph.add(Noise::with_variance(1.0), (skill, performance)).unwrap();
            performance
        });
        let lead = graph.real("lead");
        graph.add(Difference, (first, second, lead)).and(graph.add(GreaterThan::new(0.0), lead)).unwrap();
    }
    let expected = graph.infer().unwrap();

    let log = MatchLog::from_matches(games.map(|(winner, loser, time)| Match::win(winner, loser).at(time)));
    let curves =
        history(Parameters { tau: 0.1, ..through_time(0.2, 0.0) }, log.unwrap(), 1e-9).smooth().unwrap();
    assert_close(curves.log_evidence(), expected.log_evidence(), 1e-8);
    assert_eq!([0, 1, 2].map(|id| curves.of(id).len()), [4, 3, 2]);
    for (id, chain) in (0..).zip(&chains) {
        for point in curves.of(id) {
            let skill = chain.iter().rfind(|(time, _)| *time == point.time).unwrap().1;
            assert_close(point.rating.mu, expected.marginal(skill).unwrap().mean(), 1e-8);
            assert_close(point.rating.sigma, expected.marginal(skill).unwrap().deviation(), 1e-8);
        }
    }
}

/// One player meets a newcomer in every match, so the graph is a tree and the filter's last step is exact
/// but for moment matching. Readings this sharp leave nothing to match.
#[test]
fn the_filter_and_the_smoother_are_one_model() {
    let parameters = Parameters { margin_weight: 1e4, context_sigma: 0.0, ..every_term() };
    let game = |day: u32| {
        Match::win(0, day).at(f64::from(day * day)).scores([9.0 + f64::from(day), 1.0]).home(day as usize % 2)
    };
    let mut cases = vec![(parameters, (1..9).map(game).collect::<Vec<_>>())];
    let crowd =
        Match::ranked([vec![0, 1], vec![2], vec![3, 4]], [3, 1, 1]).weights([1.0, 0.5, 1.0, 0.7, 0.2]);
    cases.push((every_term(), vec![crowd.at(1.0).scores([1.0, 5.0, 6.0]).home(0).context("clay")]));
    for (parameters, matches) in cases {
        let log = MatchLog::from_matches(matches).unwrap();
        let mut league = League::new(TrueSkill::new(parameters).unwrap());
        let evidence = league.rate_log_with_evidence(&log).unwrap();
        let curves = history(parameters, log, 1e-9).smooth().unwrap();
        let last = curves.of(0).last().unwrap().rating;
        assert_close(last.mu, league.rating(&0).mu, 1e-7);
        assert_close(last.sigma, league.rating(&0).sigma, 1e-7);
        assert_close(curves.log_evidence(), evidence, 1e-7);
    }
}

#[test]
fn edits_restart_warm_and_end_where_a_fresh_history_does() {
    for parameters in [Parameters { gamma: 0.1, ..Parameters::default() }, every_term()] {
        let mut matches = Simulation::mixed(parameters, 30, 200).run(1).matches;
        let log = |matches: &[Match<u32>]| MatchLog::from_matches(matches.iter().cloned()).unwrap();
        let mut edited = history(parameters, log(&matches), 1e-5);
        let cold = edited.smooth().unwrap().sweeps();
        assert!(edited.smooth().unwrap().sweeps() < cold);

        let late = Match::ranked([vec![3, 99], vec![4]], [1, 2]).at(7.0);
        matches.insert(edited.add(late.clone()).unwrap(), late);
        for (index, time) in [(100, 19.0), (10, 30.5), (190, 2.0)] {
            let corrected = Match::draw(5, 6).at(time).context("ice");
            matches.remove(index);
            matches.insert(edited.correct(index, corrected.clone()).unwrap(), corrected);
        }
        matches.remove(50);
        edited.remove(50).unwrap();
        assert!(edited.add(Match::win(1, 1).at(3.0)).is_err() && edited.add(Match::win(1, 2)).is_err());
        assert_eq!(edited.remove(200), Err(Error::NoSuchMatch { index: 200, matches: 200 }));

        let mut fresh = history(parameters, log(&matches), 1e-5);
        let (warm, cold) = (edited.smooth().unwrap(), fresh.smooth().unwrap());
        assert!(distance((edited.log(), &warm), (fresh.log(), &cold)) < 2e-5);
        assert_close(warm.log_evidence(), cold.log_evidence(), 1e-4);
    }
}

#[test]
fn the_order_of_listing_plays_no_part() {
    let races = [
        (["a", "b", "c", "d"], [1, 2, 2, 2]),
        (["d", "c", "e", "a"], [1, 2, 3, 3]),
        (["b", "e", "a", "c"], [1, 1, 2, 3]),
    ];
    let [mut listed, mut reversed] = [false, true].map(|is_reversed| {
        let games = races.map(|(mut players, mut ranks)| {
            if is_reversed {
                players.reverse();
                ranks.reverse();
            }
            Match::ranked(players.map(|player| [player]), ranks)
        });
        history(Parameters::default(), MatchLog::from_matches(games).unwrap(), 1e-8)
    });
    let (first, second) = (listed.smooth().unwrap(), reversed.smooth().unwrap());
    assert!(distance((listed.log(), &first), (reversed.log(), &second)) < 1e-7);
}

#[test]
fn intervals_cover_the_true_skills() {
    let truth = Parameters { newcomer_rate: 0.0, draw_rate: 0.0, margin_weight: 0.0, ..every_term() };
    let simulated = Simulation { team_size: 1..=2, ..Simulation::duels(truth, 300, 4000) }.run(2);
    let mut history = history(truth, simulated.log(), 1e-2);
    let curves = history.smooth().unwrap();
    let (mut covered, mut count) = (0.0, 0.0);
    for (id, &key) in (0..).zip(history.log().keys()) {
        for point in curves.of(id) {
            let error = simulated.skills[&(key, point.time as u64)] - point.rating.mu;
            (covered, count) = (covered + f64::from(error.abs() < 1.96 * point.rating.sigma), count + 1.0);
        }
    }
    assert_close(covered / count, 0.95, 0.04);
}

#[test]
fn priors_empty_logs_and_impossible_draws() {
    let mut empty = History::new(TrueSkill::default(), MatchLog::new());
    empty.set_prior("Ana", Rating { mu: 40.0, sigma: 1.0 }).unwrap();
    assert!(empty.smooth().unwrap().of(0).is_empty());
    empty.add(Match::win("Ben", "Ana")).unwrap();
    assert_close(empty.smooth().unwrap().of(0)[0].rating.mu, 39.8, 0.05);

    let log = MatchLog::from_matches([Match::win(1, 2), Match::draw(1, 2)]).unwrap();
    let expected = Error::InMatch { index: 1, source: Box::new(Error::DrawImpossible) };
    assert_eq!(history(through_time(0.0, 0.0), log, 1e-4).smooth(), Err(expected));
}

#[test]
#[ignore = "needs FACTORGRAPH_DATA"]
fn agrees_with_trueskillthroughtime() {
    for (name, parameters) in
        [("atp_2019", through_time(0.036, 0.0)), ("football_2018_2019", through_time(0.01, 0.25))]
    {
        let loaded = public_log(&format!("{name}.csv"), None);
        let curves = history(parameters, loaded.log.clone(), 1e-6).smooth().unwrap();
        let expected =
            std::fs::read_to_string(public_path(&format!("expected/matches/{name}_history.csv"))).unwrap();
        for line in expected.lines().skip(1) {
            let [sigma, mu, date, player] = line.rsplitn(4, ',').collect::<Vec<_>>()[..] else {
                panic!("{line}")
            };
            let curve = curves.of(loaded.log.id(player).unwrap());
            let point = curve.iter().find(|point| loaded.time_scale.format(point.time) == date).unwrap();
            assert_close(point.rating.mu, mu.parse().unwrap(), 1e-5);
            assert_close(point.rating.sigma, sigma.parse().unwrap(), 1e-5);
        }
        let points: usize = (0..loaded.log.player_count() as u32).map(|id| curves.of(id).len()).sum();
        assert_eq!(points, expected.lines().count() - 1);
    }
}

#[test]
#[ignore = "needs FACTORGRAPH_DATA"]
fn whole_logs_reach_the_tolerance_in_few_sweeps() {
    for (name, parameters, most_sweeps) in [
        ("football.csv", through_time(0.01, 0.25), 50),
        ("atp.csv.gz", through_time(0.036, 0.0), 50),
        ("football.csv", Parameters::default(), 300),
        ("f1.csv", Parameters::default(), 300),
    ] {
        let mut history = History::new(TrueSkill::new(parameters).unwrap(), public_log(name, None).log);
        let found = history.smooth().unwrap();
        history.set_tolerance(1e-7 * parameters.beta).unwrap();
        let settled = history.smooth().unwrap();
        let error = distance((history.log(), &found), (history.log(), &settled)) / parameters.beta;
        println!("{name}: {} sweeps, error {error:.1e} beta", found.sweeps());
        assert!(error < 1e-4 && found.sweeps() <= most_sweeps);
    }
}

#[test]
fn a_tolerance_that_rounding_puts_out_of_reach_is_an_error() {
    let circle = (0..60_u32).map(|round| Match::win(round % 5, (round + 1 + round / 5 % 4) % 5));
    let log = MatchLog::from_matches(circle.chain([Match::win(0, 1), Match::win(0, 2)])).unwrap();
    let vague = Parameters { sigma: 1e4, tau: 0.0, ..Parameters::default() };
    let curves = history(vague, log.clone(), 1e-3).smooth().unwrap();
    assert_close((0..5).map(|id| curves.of(id)[0].rating.mu).sum::<f64>() / 5.0, 25.0, 1e-3);
    assert!(matches!(history(vague, log, 1e-12).smooth(), Err(Error::NotConverged { .. })));
}
