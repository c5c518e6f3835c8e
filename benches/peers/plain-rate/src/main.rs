//! Rates a clean log with `csv` and `skillratings`, and prints `player,mu,sigma`.
//!
//! It reads `date,winner,loser`, or `match,date,player,rank` with each match's rows together.

use std::collections::HashMap;
use std::error::Error;

use skillratings::trueskill::{TrueSkillConfig, TrueSkillRating, trueskill, trueskill_multi_team};
use skillratings::{MultiTeamOutcome, Outcomes};

#[derive(Default)]
struct League {
    ids: HashMap<String, usize>,
    ratings: Vec<TrueSkillRating>,
}

impl League {
    fn id(&mut self, name: &str) -> usize {
        if let Some(&id) = self.ids.get(name) {
            return id;
        }
        self.ids.insert(name.to_owned(), self.ratings.len());
        self.ratings.push(TrueSkillRating::new());
        self.ratings.len() - 1
    }

    /// Rates the players gathered for one match, and empties the list.
    fn rate(&mut self, field: &mut Vec<(usize, usize)>) -> Result<(), Box<dyn Error>> {
        let ratings = &mut self.ratings;
        if let [(a, rank_a), (b, rank_b)] = field[..] {
            let outcome = match rank_a.cmp(&rank_b) {
                std::cmp::Ordering::Less => Outcomes::WIN,
                std::cmp::Ordering::Equal => Outcomes::DRAW,
                std::cmp::Ordering::Greater => Outcomes::LOSS,
            };
            (ratings[a], ratings[b]) = trueskill(&ratings[a], &ratings[b], &outcome, &TrueSkillConfig::new());
        } else if !field.is_empty() {
            let team = |&(id, rank): &(usize, usize)| (&ratings[id..=id], MultiTeamOutcome::new(rank));
            let teams: Vec<_> = field.iter().map(team).collect();
            let rated = trueskill_multi_team(&teams, &TrueSkillConfig::new(), None)?;
            field.iter().zip(rated).for_each(|(&(id, _), team)| ratings[id] = team[0]);
        }
        field.clear();
        Ok(())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut reader = csv::Reader::from_path(std::env::args().nth(1).ok_or("usage: plain-rate LOG")?)?;
    let has_row_per_player = &reader.headers()?[0] == "match";
    let (mut league, mut row) = (League::default(), csv::StringRecord::new());
    let (mut current_match, mut field) = (String::new(), Vec::new());
    while reader.read_record(&mut row)? {
        if has_row_per_player {
            if row[0] != current_match {
                league.rate(&mut field)?;
                row[0].clone_into(&mut current_match);
            }
            field.push((league.id(&row[2]), row[3].parse()?));
        } else {
            field.extend([(league.id(&row[1]), 1), (league.id(&row[2]), 2)]);
            league.rate(&mut field)?;
        }
    }
    league.rate(&mut field)?;

    let mut players: Vec<_> = league.ids.iter().map(|(name, &id)| (name, league.ratings[id])).collect();
    players.sort_by(|a, b| b.1.rating.total_cmp(&a.1.rating));
    let mut writer = csv::Writer::from_writer(std::io::stdout().lock());
    writer.write_record(["player", "mu", "sigma"])?;
    for (name, rating) in players {
        writer.serialize((name, rating.rating, rating.uncertainty))?;
    }
    Ok(writer.flush()?)
}
