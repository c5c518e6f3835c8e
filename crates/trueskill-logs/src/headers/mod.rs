//! Recognises a log's layout from its header row.

mod roles;
mod vocabulary;

use std::collections::BTreeMap;

use crate::Role;
use crate::error::quoted;
use crate::text::Mismatch;
use roles::{Candidates, HeaderRow};
use vocabulary::Pairing;
pub use vocabulary::squash;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    RowPerPlayer,
    WinnerLoser,
    TwoSides,
}

/// What the columns of a table mean.
#[derive(Debug, Clone)]
pub struct Layout {
    pub shape: Shape,
    pub roles: BTreeMap<Role, Vec<usize>>,
    /// The side that is at home unless the match is neutral.
    pub home_side: Option<usize>,
    /// Whether each row is one side's view of a match, by a header such as `Opponent` that no option named.
    pub names_opponents: bool,
}

impl Layout {
    pub fn columns(&self, role: Role) -> &[usize] {
        self.roles.get(&role).map_or(&[], Vec::as_slice)
    }

    pub fn column(&self, role: Role) -> Option<usize> {
        self.columns(role).first().copied()
    }
}

/// One way to read the headers.
struct Reading {
    shape: Shape,
    roles: Vec<(Role, Candidates)>,
    /// The first thing that the layout needs and the headers lack.
    missing: Option<&'static str>,
}

impl Reading {
    /// `needs` lists what is required, each with its alternative sets of roles.
    fn new(shape: Shape, roles: Vec<(Role, Candidates)>, needs: &[(&'static str, &[&[Role]])]) -> Self {
        let roles: Vec<_> = roles.into_iter().filter(|(_, candidates)| candidates.exist()).collect();
        let has = |role: &Role| roles.iter().any(|(found, _)| found == role);
        let missing = needs.iter().find(|(_, sets)| !sets.iter().any(|set| set.iter().all(has)));
        Self { shape, missing: missing.map(|&(what, _)| what), roles }
    }

    fn columns(&self, role: Role) -> &[usize] {
        self.roles.iter().find(|(found, _)| *found == role).map_or(&[], |(_, candidates)| &candidates.columns)
    }
}

const SIDE_PAIRINGS: [Pairing; 6] = [
    Pairing::HomeAway,
    Pairing::WhiteBlack,
    Pairing::RedBlue,
    Pairing::OneTwo,
    Pairing::AB,
    Pairing::Opponent,
];

pub fn recognise(headers: &[String], wanted: &[(Role, String)]) -> Result<Layout, Mismatch> {
    let row = HeaderRow::new(headers, wanted)?;
    // In order of preference: two sides can tell draws and who is at home, which winner and loser cannot.
    let mut readings = vec![row_per_player(&row)];
    readings.extend(SIDE_PAIRINGS.map(|pairing| two_sides(&row, pairing)));
    readings.push(winner_loser(&row));
    // `Event`, `Name` and `Result` also turn up beside two sides.
    let names_players =
        readings[0].columns(Role::Player).iter().any(|&column| row.squashed[column].starts_with("player"));
    if !names_players && readings[0].columns(Role::Rank).is_empty() {
        readings.rotate_left(1);
    }

    let named = |reading: &Reading| reading.roles.iter().filter(|(role, _)| row.is_named(*role)).count();
    let most_named = readings.iter().map(named).max().unwrap_or(0);
    readings.retain(|reading| named(reading) == most_named);
    let mut complete = readings.iter().filter(|reading| reading.missing.is_none());
    let Some(reading) = complete.next() else {
        let closest = readings.iter().rev().max_by_key(|reading| reading.roles.len());
        let missing = closest.filter(|reading| reading.roles.len() > 1).and_then(|reading| reading.missing);
        return Err(row.mismatch(missing.unwrap_or(
            "no match log is recognised. It needs match, player and rank; or winner and loser; or side_a, side_b \
             and result. Name them with --column ROLE=HEADER",
        )));
    };

    let ambiguous = |message: String| Err(Mismatch { closeness: Mismatch::AMBIGUOUS, message });
    if reading.shape == Shape::TwoSides {
        let sides = |reading: &Reading| [reading.columns(Role::SideA), reading.columns(Role::SideB)].concat();
        let rival = complete.find(|other| other.shape == Shape::TwoSides && sides(other) != sides(reading));
        if let Some(rival) = rival {
            let [these, those] = [reading, rival].map(|reading| row.list(sides(reading)).join(", "));
            return ambiguous(format!(
                "the sides could be {these} or {those}: choose with --column side_a=HEADER --column side_b=HEADER"
            ));
        }
        let is_numbered =
            |&column: &usize| row.sides[column].is_some_and(|side| side.pairing == Pairing::OneTwo);
        let third = row.side_players(Pairing::OneTwo, 2);
        if third.exist() && !row.is_named(Role::SideA) && sides(reading).iter().all(is_numbered) {
            return ambiguous(format!(
                "it is unclear which side {} is on: give --column side_a=HEADER or --column side_b=HEADER for \
                 each player's column",
                row.list(third.columns).join(", ")
            ));
        }
    }
    let mut roles = BTreeMap::new();
    let shared = [(Role::Time, time(&row, reading.shape)), (Role::Context, row.find(Role::Context))];
    for (role, Candidates { columns, are_rivals }) in reading.roles.iter().cloned().chain(shared) {
        let most = match role {
            Role::Match | Role::Player | Role::Winner | Role::Loser | Role::SideA | Role::SideB => usize::MAX,
            Role::Time => 2,
            _ => 1,
        };
        if are_rivals || columns.len() > most {
            let names = row.list(columns);
            return ambiguous(format!(
                "{} could each be the {role}: choose with --column {role}={}",
                names.join(" and "),
                names[0]
            ));
        }
        if !columns.is_empty() {
            roles.insert(role, columns);
        }
    }
    if let Some((role, header)) =
        wanted.iter().find(|(role, _)| row.is_named(*role) && !roles.contains_key(role))
    {
        return ambiguous(format!(
            "--column {role}={} does not fit the layout of the other columns",
            quoted(header)
        ));
    }
    let is_opponent =
        |&column: &usize| row.sides[column].is_some_and(|side| side.pairing == Pairing::Opponent);
    let names_opponents = !row.is_named(Role::SideB) && reading.columns(Role::SideB).iter().any(is_opponent);
    Ok(Layout { shape: reading.shape, home_side: home_side(&row, reading), names_opponents, roles })
}

fn row_per_player(row: &HeaderRow<'_>) -> Reading {
    let numbered = || {
        let sides =
            (0..).map(|number| row.side_players(Pairing::OneTwo, number)).take_while(Candidates::exist);
        let columns = sides.flat_map(|side| side.columns).collect();
        // With a result instead of a rank, `Player 1` and `Player 2` are opponents.
        Candidates {
            columns: if row.find(Role::Rank).exist() { columns } else { Vec::new() },
            are_rivals: false,
        }
    };
    let (player, team) =
        (row.named_or(Role::Player, || row.usual(Role::Player).or(numbered)), row.find(Role::Team));
    let rank = row.named_or(Role::Rank, || {
        if row.is_named(Role::Result) { Candidates::default() } else { row.usual(Role::Rank) }
    });
    let result = if rank.exist() { Candidates::default() } else { row.find(Role::Result) };
    let mut roles =
        vec![(Role::Player, player), (Role::Team, team), (Role::Rank, rank), (Role::Result, result)];
    roles.extend([Role::Match, Role::Score, Role::Weight, Role::Home].map(|role| (role, row.find(role))));
    // Teams stand for players only if no column of an unknown name could hold the players.
    let (time, context) = (row.find(Role::Time), row.find(Role::Context));
    let known: Vec<usize> = roles
        .iter()
        .map(|(_, found)| found)
        .chain([&time, &context])
        .flat_map(|found| found.columns.clone())
        .collect();
    if !roles[0].1.exist()
        && (0..row.headers.len()).all(|column| row.headers[column].is_empty() || known.contains(&column))
    {
        roles[0].1 = std::mem::take(&mut roles[1].1);
    }
    Reading::new(
        Shape::RowPerPlayer,
        roles,
        &[
            ("no column names the player: give --column player=HEADER", &[&[Role::Player]]),
            (
                "no column says which rows are one match: give --column match=HEADER (the date's, if there is one \
             match a day)",
                &[&[Role::Match]],
            ),
            (
                "no column says who won: give --column rank=HEADER (lowest wins) or --column score=HEADER (highest wins)",
                &[&[Role::Rank], &[Role::Score], &[Role::Result]],
            ),
        ],
    )
}

fn winner_loser(row: &HeaderRow<'_>) -> Reading {
    let pairing = Pairing::WinnerLoser;
    let mut roles = vec![
        (Role::Winner, row.named_or(Role::Winner, || row.side_players(pairing, 0))),
        (Role::Loser, row.named_or(Role::Loser, || row.side_players(pairing, 1))),
        (Role::Draw, row.find(Role::Draw)),
    ];
    let mut result = row.find(Role::Result);
    result.columns.retain(|column| !roles[0].1.columns.contains(column));
    roles.push((Role::Result, result));
    roles.extend(score_pair(row, [Role::WinnerScore, Role::LoserScore], &[pairing]));
    Reading::new(
        Shape::WinnerLoser,
        roles,
        &[
            ("no column names the winner: give --column winner=HEADER", &[&[Role::Winner]]),
            ("no column names the loser: give --column loser=HEADER", &[&[Role::Loser]]),
        ],
    )
}

fn two_sides(row: &HeaderRow<'_>, pairing: Pairing) -> Reading {
    let mut roles = vec![
        (Role::SideA, row.named_or(Role::SideA, || row.side_players(pairing, 0))),
        (Role::SideB, row.named_or(Role::SideB, || row.side_players(pairing, 1))),
        (Role::Neutral, row.find(Role::Neutral)),
    ];
    let scores = side_scores(row, [0, 1].map(|side| roles[side].1.columns.first().copied()));
    // A lone score column holds both scores, as in 3-1.
    let score_line = || if scores.is_empty() { row.usual(Role::Score) } else { Candidates::default() };
    roles.push((Role::Result, row.named_or(Role::Result, || row.usual(Role::Result).or(score_line))));
    roles.extend(scores);
    Reading::new(
        Shape::TwoSides,
        roles,
        &[
            ("no column names the first side: give --column side_a=HEADER", &[&[Role::SideA]]),
            ("no column names the second side: give --column side_b=HEADER", &[&[Role::SideB]]),
            (
                "no column says who won: give --column result=HEADER, or --column score_a=HEADER --column score_b=HEADER",
                &[&[Role::Result], &[Role::ScoreA, Role::ScoreB]],
            ),
        ],
    )
}

/// The score columns of the sides in these columns.
fn side_scores(row: &HeaderRow<'_>, [side_a, side_b]: [Option<usize>; 2]) -> Vec<(Role, Candidates)> {
    let roles = [Role::ScoreA, Role::ScoreB];
    let own = side_a
        .and_then(|column| row.sides[column])
        .filter(|header| header.side == 0)
        .map(|header| header.pairing);
    let scores = score_pair(row, roles, own.as_slice());
    if !scores.is_empty() {
        return scores;
    }
    let numbered = score_pair(row, roles, &[Pairing::AB, Pairing::OneTwo]);
    if !numbered.is_empty() && (own.is_none() || roles.iter().any(|&role| row.is_named(role))) {
        return numbered;
    }
    // Scores that are not named after their sides stand in the same order, as in Visitor, PTS, Home, PTS.
    let twins = row.named_or(Role::ScoreA, || row.usual(Role::Score)).columns;
    let mut columns = match (&numbered[..], &twins[..]) {
        ([(_, a), (_, b)], _) if !a.are_rivals && !b.are_rivals => [a.columns[0], b.columns[0]],
        (_, &[a, b]) if row.squashed[a] == row.squashed[b] => [a, b],
        _ => return numbered,
    };
    if (columns[0] < columns[1]) != (side_a < side_b) {
        columns.reverse();
    }
    roles
        .into_iter()
        .zip(columns.map(|column| Candidates { columns: vec![column], are_rivals: false }))
        .collect()
}

/// Both score columns of the first pairing that has both, or nothing.
fn score_pair(row: &HeaderRow<'_>, roles: [Role; 2], pairings: &[Pairing]) -> Vec<(Role, Candidates)> {
    let pair = |&pairing: &Pairing| {
        Vec::from(
            [0, 1].map(|side| (roles[side], row.named_or(roles[side], || row.side_score(pairing, side)))),
        )
    };
    pairings.iter().map(pair).find(|pair| pair.iter().all(|(_, score)| score.exist())).unwrap_or_default()
}

/// The date's column, and the time of day's if it comes next. Among rows of players, that is a finishing time.
fn time(row: &HeaderRow<'_>, shape: Shape) -> Candidates {
    row.named_or(Role::Time, || {
        let mut time = row.usual(Role::Time);
        if let [date] = time.columns[..]
            && shape != Shape::RowPerPlayer
            && row.squashed[date].ends_with("date")
            && row
                .squashed
                .get(date + 1)
                .is_some_and(|next| ["time", "utctime", "starttime", "kickoff"].contains(&&**next))
        {
            time.columns.push(date + 1);
        }
        time
    })
}

fn home_side(row: &HeaderRow<'_>, reading: &Reading) -> Option<usize> {
    let side_a = row.sides[*reading.columns(Role::SideA).first()?];
    let by_header = side_a.filter(|header| header.pairing == Pairing::HomeAway).map(|header| header.side);
    by_header.or(reading.columns(Role::Neutral).first().map(|_| 0))
}
