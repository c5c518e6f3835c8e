//! 250 matches against the 100-digit reference in `cases/oracle.py`.

use serde_json::Value;
use trueskill::{League, Match, MatchLog, Outcome, Parameters, Rating, TrueSkill};

use crate::Team;

struct Case {
    name: String,
    model: TrueSkill,
    teams: Vec<Team>,
    ranks: Vec<u32>,
    expected: Value,
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn list<T>(value: &Value, item: impl Fn(&Value) -> T) -> Vec<T> {
    value.as_array().unwrap().iter().map(item).collect()
}

fn rating(value: &Value) -> Rating {
    Rating { mu: number(&value["mu"]), sigma: number(&value["sigma"]) }
}

fn cases() -> Vec<Case> {
    let cases = list(&serde_json::from_str(include_str!("../cases/match_updates.json")).unwrap(), |case| {
        let [beta, tau, draw_probability] =
            ["beta", "tau", "draw_probability"].map(|name| number(&case["params"][name]));
        Case {
            name: case["name"].to_string(),
            model: TrueSkill::new(Parameters { beta, tau, draw_probability, ..Parameters::default() })
                .unwrap(),
            teams: list(&case["teams"], |team| {
                list(team, |player| (rating(player), number(&player["weight"])))
            }),
            ranks: list(&case["ranks"], |rank| number(rank) as u32),
            expected: case["expected"].clone(),
        }
    });
    assert_eq!(cases.len(), 250);
    cases
}

impl Case {
    fn check(&self, ratings: &[Rating], log_evidence: f64) {
        let expected = list(&self.expected["teams"], |team| list(team, rating)).concat();
        assert_eq!(ratings.len(), expected.len());
        for ((found, expected), (prior, _)) in ratings.iter().zip(expected).zip(self.teams.concat()) {
            let slack = 1e-9 * prior.sigma.hypot(self.model.parameters().tau);
            let is_close =
                |found: f64, expected: f64| (found - expected).abs() <= slack + 1e-15 * expected.abs();
            assert!(
                is_close(found.mu, expected.mu) && is_close(found.sigma, expected.sigma),
                "{}: {found:?} is not {expected:?}",
                self.name
            );
        }
        let expected = number(&self.expected["log_evidence"]);
        assert!(
            (log_evidence - expected).abs() <= 1e-7 * expected.abs().max(1.0),
            "{}: {log_evidence} is not {expected}",
            self.name
        );
    }
}

#[test]
fn one_at_a_time() {
    for case in cases() {
        let Case { model, teams, ranks, name, expected } = &case;
        let rated = model.rate(teams, ranks).expect(name);
        case.check(rated.ratings(), model.log_evidence(teams, ranks).expect(name));
        let (quality, expected) = (model.quality(teams).expect(name), number(&expected["quality"]));
        assert!(
            (quality - expected).abs() <= 1e-9 * expected + 1e-300,
            "{name}: quality {quality} is not {expected}"
        );

        if let [(first, 1.0), (second, 1.0)] = teams.concat()[..] {
            let outcome =
                [Outcome::Win, Outcome::Draw, Outcome::Loss][(ranks[0].cmp(&ranks[1]) as i8 + 1) as usize];
            assert_eq!(model.rate_1v1(first, second, outcome).unwrap(), (rated[0][0], rated[1][0]));
        }
    }
}

#[test]
fn on_lanes() {
    // Enough separate copies of each match to fill some lanes and leave others spare.
    const COPIES: usize = 5;
    for case in cases() {
        let players = case.teams.concat();
        let (mut league, mut log) = (League::new(case.model), MatchLog::new());
        for copy in 0..COPIES {
            players
                .iter()
                .enumerate()
                .for_each(|(index, player)| league.set_rating((copy, index), player.0).unwrap());
            let mut keys = (0..).map(|index| (copy, index));
            let teams = case.teams.iter().map(|team| keys.by_ref().take(team.len()).collect::<Vec<_>>());
            log.push(Match::ranked(teams, case.ranks.clone()).weights(players.iter().map(|player| player.1)))
                .unwrap();
        }
        let log_evidence = league.rate_log_with_evidence(&log).expect(&case.name) / COPIES as f64;
        for copy in 0..COPIES {
            let ratings: Vec<_> = (0..players.len()).map(|index| league.rating(&(copy, index))).collect();
            case.check(&ratings, log_evidence);
            assert_eq!(
                ratings,
                case.model.rate(&case.teams, &case.ranks).unwrap().ratings(),
                "{}",
                case.name
            );
        }
    }
}
