//! Fills in the page. The template escapes all text; the script gets its data as JSON.

use std::io::{self, Write};

use askama::Template;
use serde::Serialize;

/// In the order that they import each other.
const MODULES: [&str; 7] = [
    include_str!("page/dom.js"),
    include_str!("page/league.js"),
    include_str!("page/leaderboard.js"),
    include_str!("page/axes.js"),
    include_str!("page/chart.js"),
    include_str!("page/duel.js"),
    include_str!("page/main.js"),
];

#[derive(Template)]
#[template(path = "index.html")]
pub struct Page {
    pub title: String,
    pub overview: String,
    pub preview: Vec<StandingText>,
    pub forecast_note: String,
    pub upsets: Vec<UpsetText>,
    pub model: String,
    /// Name, meaning and value.
    pub parameters: Vec<(String, &'static str, String)>,
    pub league: LeagueData,
}

pub struct StandingText {
    pub rank: usize,
    pub name: String,
    pub rating: String,
    pub mu: String,
    pub sigma: String,
    pub record: String,
    pub last: String,
}

pub struct UpsetText {
    pub chance: String,
    pub winner: String,
    pub verb: &'static str,
    pub loser: String,
    pub score: String,
    pub time: String,
}

/// What the script works from. `page/league.js` describes the fields.
#[derive(Serialize)]
pub struct LeagueData {
    pub time_scale: &'static str,
    pub decimals: usize,
    pub curve_units: [f64; 2],
    pub draw_margin: f64,
    pub players: Vec<Player>,
}

#[derive(Serialize)]
pub struct Player {
    pub rank: usize,
    pub name: String,
    pub mu: f64,
    pub sigma: f64,
    pub rating: f64,
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
    pub last: Option<f64>,
    pub performance: [f64; 2],
    pub curve: Vec<i64>,
}

impl Page {
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_into(out)
    }

    fn style(&self) -> &'static str {
        include_str!("page/style.css")
    }

    /// The modules as one, since a page that is one file cannot import.
    fn script(&self) -> String {
        let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
        lines
            .filter(|line| !line.starts_with("import "))
            .map(|line| line.trim_start_matches("export "))
            .collect()
    }

    /// Without any `<`, no name can end the element that holds the JSON.
    fn data(&self) -> serde_json::Result<String> {
        Ok(serde_json::to_string(&self.league)?.replace('<', "\\u003c"))
    }
}
