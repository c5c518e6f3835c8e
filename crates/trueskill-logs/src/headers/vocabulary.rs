//! The usual names of columns.

use crate::Role;

/// A header in lower case, with only its letters and digits. `#` counts as "no", as in `Game #`.
pub fn squash(header: &str) -> String {
    let name = header.split_once(['(', '[']).map_or(header, |(name, _unit)| name);
    crate::name_key(&name.replace('#', "no")).chars().filter(|c| c.is_alphanumeric()).collect()
}

/// Each role's names in tiers, the surest first. Two columns in the best tier are ambiguous.
const NAMES: &[(Role, &[&str])] = &[
    (
        Role::Time,
        &[
            "date datetime",
            "matchdate gamedate racedate dateplayed playedat playedon timestamp datum fecha",
            "tourneydate tournamentdate eventdate utcdate startdate starttime startedat kickoff",
            "time",
            "createdat played when day",
        ],
    ),
    (
        Role::Match,
        &[
            "matchid gameid raceid",
            "match matchno matchnum matchnumber gameno gamenum gamenumber raceno racenumber",
            "game race heat bout contest contestid",
            "event eventid racename round roundid session",
        ],
    ),
    (Role::Team, &["team", "teamid teamno teamnumber", "teamname side"]),
    (
        Role::Player,
        &[
            "player",
            "playername",
            "name driver athlete competitor participant runner rider racer username user bot agent",
            "playerid driverid athleteid userid",
        ],
    ),
    (
        Role::Rank,
        &[
            "rank",
            "place placement placing finish finishposition finishingposition finalposition",
            "position pos",
            "ranking standing",
        ],
    ),
    (Role::Score, &["score", "points pts goals finalscore totalscore"]),
    (Role::Weight, &["weight", "participation"]),
    (Role::Home, &["home ishome athome homeaway"]),
    (Role::Draw, &["draw isdraw drawn tie istie tied"]),
    (Role::Result, &["result", "outcome ftr res matchresult wl", "winner winningteam won win"]),
    (Role::Neutral, &["neutral isneutral neutralsite neutralvenue neutralground"]),
];

/// The tier in which a squashed header names a role.
pub fn tier(role: Role, header: &str) -> Option<usize> {
    let (_, tiers) = NAMES.iter().find(|&&(named, _)| named == role)?;
    tiers.iter().position(|names| names.split(' ').any(|name| name == header))
}

/// How a log tells its two sides apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pairing {
    WinnerLoser,
    HomeAway,
    WhiteBlack,
    RedBlue,
    OneTwo,
    AB,
    Opponent,
}

/// A header that belongs to one of two sides, such as `winner_name`, `Team 2 Player 1` or `HomeGoals`.
#[derive(Debug, Clone, Copy)]
pub struct SideHeader {
    pub pairing: Pairing,
    /// 0, 1, or more for `Player 3`.
    pub side: usize,
    pub is_score: bool,
    /// Which of the side's players, from 1.
    pub member: Option<usize>,
    pub tier: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Word {
    Side(Pairing, usize),
    Number(usize),
    /// A word for a score, with its tier.
    Score(usize),
    /// A word for whoever plays.
    Noun,
    Name,
    Id,
    Partner,
}

const WORDS: &[(&str, Word)] = &[
    ("winners winner winning victor", Word::Side(Pairing::WinnerLoser, 0)),
    ("losers loser losing defeated", Word::Side(Pairing::WinnerLoser, 1)),
    ("home host heim", Word::Side(Pairing::HomeAway, 0)),
    ("away visitors visitor visiting guest road gast", Word::Side(Pairing::HomeAway, 1)),
    ("white", Word::Side(Pairing::WhiteBlack, 0)),
    ("black", Word::Side(Pairing::WhiteBlack, 1)),
    ("red", Word::Side(Pairing::RedBlue, 0)),
    ("blue", Word::Side(Pairing::RedBlue, 1)),
    ("opponent opp", Word::Side(Pairing::Opponent, 1)),
    ("score", Word::Score(0)),
    ("goals goal points pts runs", Word::Score(1)),
    ("games sets frames legs", Word::Score(2)),
    ("players player team side club fighter competitor model user", Word::Noun),
    ("names name", Word::Name),
    ("id", Word::Id),
    ("partner", Word::Partner),
    ("one", Word::Number(1)),
    ("two", Word::Number(2)),
    ("p", Word::Noun),
    ("a", Word::Side(Pairing::AB, 0)),
    ("b", Word::Side(Pairing::AB, 1)),
];

/// Splits a squashed header into known words, if it has no others.
fn words(header: &str) -> Option<Vec<Word>> {
    if header.is_empty() {
        return Some(Vec::new());
    }
    let digits = header.bytes().take_while(u8::is_ascii_digit).count();
    let number = header[..digits].parse().ok().map(|number| (&header[digits..], Word::Number(number)));
    let known = WORDS.iter().flat_map(|&(spellings, word)| {
        spellings.split(' ').filter_map(move |spelling| Some((header.strip_prefix(spelling)?, word)))
    });
    number.into_iter().chain(known).find_map(|(rest, word)| Some([vec![word], words(rest)?].concat()))
}

pub fn side_header(header: &str) -> Option<SideHeader> {
    const LONGEST: usize = 32;
    let words = match header {
        "fthg" | "hg" => words("homegoals"),
        "ftag" | "ag" => words("awaygoals"),
        _ if header.len() > LONGEST => None,
        _ => words(header),
    }?;
    let mut numbers =
        words.iter().filter_map(|word| if let Word::Number(n) = word { Some(*n) } else { None });
    let mut sides =
        words.iter().filter_map(|word| if let Word::Side(p, s) = word { Some((*p, *s)) } else { None });
    let score = words.iter().find_map(|word| if let Word::Score(tier) = word { Some(*tier) } else { None });
    let has = |word: Word| words.contains(&word);
    let (pairing, side) = match sides.next() {
        Some(side) => side,
        None => match numbers.next() {
            Some(number) if words.len() > 1 => (Pairing::OneTwo, number.checked_sub(1)?),
            None if !words.is_empty() && words != [Word::Id] => (Pairing::Opponent, 0),
            _ => return None,
        },
    };
    let letter = sides.next();
    let member = match (letter, numbers.next()) {
        (None, number) => number.or(has(Word::Partner).then_some(2)),
        (Some((Pairing::AB, letter)), None) => Some(letter + 1),
        _ => return None,
    };
    if numbers.next().is_some() || (score.is_some() && member.is_some()) {
        return None;
    }
    let tier = match score {
        Some(tier) => tier,
        None if has(Word::Id) => 3,
        None if has(Word::Name) => 0,
        None if has(Word::Noun) => 1,
        None => 2,
    };
    Some(SideHeader { pairing, side, is_score: score.is_some(), member, tier })
}
