//! From the spellings in a file to players.

use std::hash::BuildHasher;

use caseless::Caseless;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use trueskill::MatchLog;
use unicode_normalization::UnicodeNormalization;

use crate::error::quoted;
use crate::limits;

/// What two names share if they differ only in letter case, spacing or Unicode form.
///
/// ```
/// use trueskill_logs::name_key;
///
/// assert_eq!(name_key("Zoë  Strauß"), name_key("ZOE\u{308} STRAUSS"));
/// assert_ne!(name_key("Zoë"), name_key("Zoe"));
/// ```
pub fn name_key(name: &str) -> String {
    if name.is_ascii() {
        without_spaces(name.chars().map(|c| c.to_ascii_lowercase()))
    } else {
        without_spaces(name.nfkd().default_case_fold().nfkc())
    }
}

fn is_spacing(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{2060}' | '\u{feff}')
}

/// A space between digits stays, since `Team 1 2` is not `Team 12`.
fn without_spaces(name: impl Iterator<Item = char>) -> String {
    let (mut key, mut after_space) = (String::with_capacity(name.size_hint().0), false);
    for c in name {
        if !is_spacing(c) {
            if after_space && c.is_ascii_digit() && key.ends_with(|last: char| last.is_ascii_digit()) {
                key.push(' ');
            }
            key.push(c);
        }
        after_space = is_spacing(c);
    }
    key
}

/// A name as it is shown: single spaces, and accents composed.
pub(crate) fn tidy(name: &str) -> String {
    if name.bytes().all(|byte| (b' '..=b'~').contains(&byte)) && !name.contains("  ") {
        return name.to_owned();
    }
    name.split(is_spacing).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").nfc().collect()
}

/// The players whose name is another's with a stray full stop or comma, each after that other.
pub(crate) fn look_alikes(log: &MatchLog<String>) -> Vec<[String; 2]> {
    let pair = |name: &String| Some([log.key(log.id(name.strip_suffix(['.', ','])?)?).clone(), name.clone()]);
    log.keys().filter_map(pair).collect()
}

/// A mark that most of the first names hold, as in "Ana & Ben".
pub(crate) fn likely_team_separator(log: &MatchLog<String>) -> Option<&'static str> {
    let names = log.keys().take(100);
    let is_common = |mark: &&str| 2 * names.clone().filter(|name| name.contains(mark)).count() > names.len();
    ["&", "/", "+", " and "].into_iter().find(is_common)
}

/// The text of a cell that should be a name, or why it is none.
pub(crate) fn check_name(cell: &[u8]) -> Result<&str, String> {
    const SPREADSHEET_ERRORS: [&str; 7] =
        ["#N/A", "#REF!", "#NAME?", "#VALUE!", "#DIV/0!", "#NULL!", "#NUM!"];
    let cause = match str::from_utf8(cell) {
        Err(_) => "is not UTF-8 text: save the file as CSV UTF-8".to_owned(),
        Ok(name) if name.len() > limits::NAME_BYTES => {
            format!("is longer than the limit of {} bytes", limits::NAME_BYTES)
        }
        Ok(name) if name.contains(['\n', '\r']) && name.contains([',', ';', '\t', '|']) => {
            "runs into the next row: a quote is not closed".to_owned()
        }
        Ok(name) if SPREADSHEET_ERRORS.contains(&name) => "is a spreadsheet error".to_owned(),
        Ok(name) if name.chars().all(is_spacing) => "is blank".to_owned(),
        Ok(name) => return Ok(name),
    };
    Err(format!("the name {} {cause}", quoted(cell)))
}

/// Gives each distinct text a dense id.
#[derive(Debug, Default)]
pub(crate) struct Spellings {
    slots: HashTable<Slot>,
    hasher: RandomState,
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

/// Most names fit in `sketch`, so a look-up touches nothing but the table.
#[derive(Debug)]
struct Slot {
    sketch: Sketch,
    length: u32,
    id: u32,
}

/// The first and last bytes of a short text, which may overlap, or the hash of a long one.
type Sketch = [u64; 2];

/// Texts up to this long are equal if their lengths and sketches are.
const SKETCHED: usize = 16;

#[inline(always)]
fn sketch(hasher: &RandomState, text: &[u8]) -> Sketch {
    if text.len() > SKETCHED {
        [hasher.hash_one(text), 0]
    } else if let (Some(first), Some(last)) = (text.first_chunk(), text.last_chunk()) {
        [u64::from_le_bytes(*first), u64::from_le_bytes(*last)]
    } else if let (Some(first), Some(last)) = (text.first_chunk(), text.last_chunk()) {
        [u32::from_le_bytes(*first).into(), u32::from_le_bytes(*last).into()]
    } else {
        [text.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)), 0]
    }
}

#[inline(always)]
fn hash(hasher: &RandomState, [first, last]: Sketch, length: u32) -> u64 {
    hasher.hash_one((first, last.wrapping_add(length.into())))
}

impl Spellings {
    pub fn len(&self) -> u32 {
        self.ends.len() as u32
    }

    pub fn text(&self, id: u32) -> &[u8] {
        &self.bytes[id.checked_sub(1).map_or(0, |before| self.ends[before as usize])..self.ends[id as usize]]
    }

    #[inline(always)]
    pub fn find(&self, text: &[u8]) -> Option<u32> {
        let sketch = sketch(&self.hasher, text);
        let is_same = |slot: &Slot| {
            slot.sketch == sketch
                && slot.length as usize == text.len()
                && (text.len() <= SKETCHED || self.text(slot.id) == text)
        };
        self.slots.find(hash(&self.hasher, sketch, text.len() as u32), is_same).map(|slot| slot.id)
    }

    #[inline(never)]
    pub fn intern(&mut self, text: &[u8]) -> u32 {
        self.find(text).unwrap_or_else(|| {
            let slot = Slot { sketch: sketch(&self.hasher, text), length: text.len() as u32, id: self.len() };
            self.bytes.extend_from_slice(text);
            self.ends.push(self.bytes.len());
            let rehash = |slot: &Slot| hash(&self.hasher, slot.sketch, slot.length);
            self.slots.insert_unique(rehash(&slot), slot, rehash).get().id
        })
    }

    pub fn clear(&mut self) {
        self.slots.clear();
        self.bytes.clear();
        self.ends.clear();
    }
}

/// Groups the spellings of one name.
pub(crate) struct Names {
    spellings: Spellings,
    /// For each spelling, the first spelling of the same name.
    firsts: Vec<u32>,
    is_exact: bool,
    /// For each name that players spell in several ways: those ways, the commonest first.
    variants: foldhash::HashMap<u32, Vec<(String, usize)>>,
    /// How many spellings of each of those names are players', and not just the labels of teams.
    player_spellings: foldhash::HashMap<u32, usize>,
}

impl Names {
    /// `players` are the spellings of all entries in time order, so the earliest of equally common ones is shown.
    pub fn new(spellings: Spellings, players: &[u32], is_exact: bool) -> Self {
        let (mut keys, mut first_of_key) = (Spellings::default(), Vec::new());
        keys.slots = HashTable::with_capacity(spellings.ends.len());
        let mut firsts: Vec<u32> = (0..spellings.len()).collect();
        let mut is_shared = vec![false; firsts.len()];
        for id in (0..spellings.len()).filter(|_| !is_exact) {
            let Ok(name) = str::from_utf8(spellings.text(id)) else { continue };
            match first_of_key.get(keys.intern(name_key(name).as_bytes()) as usize) {
                Some(&first) => {
                    (firsts[id as usize], is_shared[id as usize], is_shared[first as usize]) =
                        (first, true, true)
                }
                None => first_of_key.push(id),
            }
        }
        let (variants, player_spellings) = Default::default();
        let mut names = Self { spellings, firsts, is_exact, variants, player_spellings };
        if is_shared.contains(&true) {
            names.count_variants(
                players.iter().copied().filter(|&id| is_shared.get(id as usize) == Some(&true)),
            );
        }
        names
    }

    fn count_variants(&mut self, uses: impl Iterator<Item = u32>) {
        let (mut counts, mut in_order) = (vec![0; self.firsts.len()], Vec::new());
        for id in uses {
            if counts[id as usize] == 0 {
                in_order.push(id);
            }
            counts[id as usize] += 1;
        }
        let mut positions = foldhash::HashMap::default();
        for id in in_order {
            *self.player_spellings.entry(self.firsts[id as usize]).or_default() += 1;
            let variants = self.variants.entry(self.firsts[id as usize]).or_default();
            let spelling = tidy(&String::from_utf8_lossy(self.spellings.text(id)));
            let position = *positions.entry(spelling).or_insert_with_key(|spelling| {
                variants.push((spelling.clone(), 0));
                variants.len() - 1
            });
            variants[position].1 += counts[id as usize];
        }
        self.variants
            .values_mut()
            .for_each(|variants| variants.sort_by_key(|&(_, count)| std::cmp::Reverse(count)));
    }

    pub fn spelling_count(&self) -> usize {
        self.firsts.len()
    }

    /// The id that all spellings of this name share. Codes that are not spellings stay as they are.
    #[inline]
    pub fn canonical(&self, spelling: u32) -> u32 {
        self.firsts.get(spelling as usize).copied().unwrap_or(spelling)
    }

    /// The name as it is shown, or why the spelling is no name.
    pub fn shown(&self, spelling: u32) -> Result<String, String> {
        let name = check_name(self.spellings.text(spelling))?;
        let first = self.canonical(spelling);
        Ok(match self.variants.get(&first) {
            Some(variants) => variants[0].0.clone(),
            None if self.is_exact => name.to_owned(),
            None => tidy(&String::from_utf8_lossy(self.spellings.text(first))),
        })
    }

    /// The spellings of each player who has several, the one shown first.
    pub fn merged(&self) -> Vec<Vec<String>> {
        let spellings =
            |variants: &Vec<(String, usize)>| variants.iter().map(|(name, _)| name.clone()).collect();
        let several = self.player_spellings.iter().filter(|(_, count)| **count > 1);
        let mut merged: Vec<_> = several.map(|(first, _)| spellings(&self.variants[first])).collect();
        merged.sort();
        merged
    }
}
