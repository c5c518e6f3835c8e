//! Leagues drawn from the model's own story, written without the library's help.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use fastrand::Rng;
use trueskill::{Match, MatchLog, Parameters, TrueSkill};

pub fn normal(rng: &mut Rng) -> f64 {
    (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (std::f64::consts::TAU * rng.f64()).cos()
}

/// A model with every term on.
pub fn every_term() -> Parameters {
    Parameters {
        sigma: 4.0,
        tau: 0.1,
        gamma: 0.1,
        draw_probability: 0.2,
        home_advantage: 1.5,
        head_count: -20.0,
        context_sigma: 1.5,
        improvement: 4.0,
        improvement_matches: 10.0,
        decay: 2.0,
        decay_days: 100.0,
        newcomer_rate: 0.02,
        newcomer_offset: -3.0,
        draw_crowding: 0.5,
        draw_rate: 0.01,
        draw_share: 0.15,
        margin_weight: 1.0,
        margin_slope: 4.0,
        margin_bonus: 1.0,
        margin_power: 0.8,
        margin_relative: 0.3,
        margin_unit: 2.0,
        ..Parameters::default()
    }
}

#[derive(Clone)]
pub struct Simulation {
    pub truth: Parameters,
    pub players: u32,
    pub matches: usize,
    pub matches_a_day: usize,
    pub teams: RangeInclusive<usize>,
    pub team_size: RangeInclusive<usize>,
    /// Teams score this many points for each beta of performance, give or take one beta.
    pub points: Option<f64>,
}

pub struct Simulated {
    pub matches: Vec<Match<u32>>,
    /// Each player's true skill on each day played.
    pub skills: HashMap<(u32, u64), f64>,
}

impl Simulated {
    pub fn log(&self) -> MatchLog<u32> {
        MatchLog::from_matches(self.matches.iter().cloned()).unwrap()
    }
}

impl Simulation {
    pub fn duels(truth: Parameters, players: u32, matches: usize) -> Self {
        Self { truth, players, matches, matches_a_day: 5, teams: 2..=2, team_size: 1..=1, points: None }
    }

    /// Matches of many shapes, with scores.
    pub fn mixed(truth: Parameters, players: u32, matches: usize) -> Self {
        Self { teams: 2..=4, team_size: 1..=3, points: Some(3.0), ..Self::duels(truth, players, matches) }
    }

    /// Everyone starts from mu. The first team is at home in half of the matches.
    pub fn run(&self, seed: u64) -> Simulated {
        let (truth, mut rng) = (self.truth, Rng::with_seed(seed));
        let model = TrueSkill::new(truth).unwrap();
        let mut ids: Vec<u32> = (0..self.players).collect();
        let mut careers: HashMap<u32, (f64, f64, f64)> = HashMap::new();
        let mut offsets = HashMap::new();
        let mut result = Simulated { matches: Vec::new(), skills: HashMap::new() };
        for day in (0..self.matches).map(|index| (index / self.matches_a_day) as f64) {
            let (context, has_home) = (["clay", "grass", "hard"][rng.usize(..3)], rng.bool());
            let (mut teams, mut performances, mut taken) = (Vec::new(), Vec::new(), 0);
            for team in 0..rng.usize(self.teams.clone()) {
                let (mut members, mut performance) = (Vec::new(), 0.0);
                for _ in 0..rng.usize(self.team_size.clone()) {
                    let pick = rng.usize(taken..ids.len());
                    ids.swap(taken, pick);
                    let id = ids[taken];
                    let (skill, last, played) = careers
                        .entry(id)
                        .or_insert_with(|| (truth.mu + truth.sigma * normal(&mut rng), day, 0.0));
                    let (days, learned) = (day - *last, |n: f64| n / (n + truth.improvement_matches));
                    *skill += truth.tau.hypot(truth.gamma * days.sqrt()) * normal(&mut rng)
                        + truth.improvement * (learned(*played) - learned((*played - 1.0).max(0.0)))
                        - truth.decay * days / (days + truth.decay_days);
                    (*last, *played) = (day, *played + 1.0);
                    result.skills.insert((id, day as u64), *skill);
                    let offset = *offsets
                        .entry((id, context))
                        .or_insert_with(|| truth.context_sigma * normal(&mut rng));
                    let home = if has_home && team == 0 { truth.home_advantage } else { 0.0 };
                    performance += *skill + offset + home + truth.head_count + truth.beta * normal(&mut rng);
                    members.push(id);
                    taken += 1;
                }
                teams.push(members);
                performances.push(performance);
            }
            let mut order: Vec<usize> = (0..teams.len()).collect();
            order.sort_by(|&a, &b| performances[b].total_cmp(&performances[a]));
            let mut ranks = vec![1; teams.len()];
            for pair in order.windows(2) {
                let margin = model.draw_margin(teams[pair[0]].len() + teams[pair[1]].len());
                ranks[pair[1]] =
                    ranks[pair[0]] + u32::from(performances[pair[0]] - performances[pair[1]] > margin);
            }
            let mut game = Match::ranked(teams, ranks).at(day).context(context);
            if let Some(points) = self.points {
                game = game
                    .scores(performances.iter().map(|each| points * (each / truth.beta + normal(&mut rng))));
            }
            result.matches.push(if has_home { game.home(0) } else { game });
        }
        result
    }
}

/// A log of the public data, with this column as its context.
pub fn public_log(name: &str, context: Option<&str>) -> trueskill_logs::LoadedLog {
    let mut options = trueskill_logs::Options::default();
    options.columns.extend(context.map(|header| (trueskill_logs::Role::Context, header.to_owned())));
    trueskill_logs::read_logs(
        &[trueskill_logs::Input::from_path(public_path("matches").join(name))],
        &options,
    )
    .unwrap()
}

pub fn public_path(name: &str) -> std::path::PathBuf {
    let folder =
        std::env::var_os("FACTORGRAPH_DATA").expect("set FACTORGRAPH_DATA to the folder of public data");
    std::path::Path::new(&folder).join(name)
}
