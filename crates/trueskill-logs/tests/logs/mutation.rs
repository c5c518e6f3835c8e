//! Damaged files give a log or an error, never a panic. `MUTATIONS` sets a longer run.

use fastrand::Rng;
use trueskill_logs::{Input, Options, read_priors};

use crate::containers::gzip;
use crate::forms::CLEAN;
use crate::workbooks::{archive, ods, xlsx};
use crate::{columns, describe, options, read};

const PIECES: &[&str] = &[
    ",",
    ";",
    "\n",
    "\r",
    "\"",
    "\"\"",
    " ",
    "-",
    ".",
    "/",
    ":",
    "0",
    "1",
    "99999999999",
    "1e308",
    "NaN",
    "DNF",
    "é",
    "½",
    "年",
    "\0",
    "T",
    "%",
    "&",
    "<",
    ">",
    "pm",
    "+01",
    "Mar",
    "team",
    "result",
    "weight",
    "time",
    ",,,,",
    "Ana",
];

fn mutated(text: impl AsRef<[u8]>, random: &mut Rng) -> Vec<u8> {
    let mut bytes = text.as_ref().to_vec();
    for _ in 0..random.usize(1..4) {
        let start = random.usize(..=bytes.len());
        let span = start..bytes.len().min(start + random.usize(..12));
        match random.u8(..5) {
            0 => drop(bytes.drain(span)),
            1 => drop(bytes.splice(start..start, bytes[span].to_vec())),
            2 => bytes.insert(start, random.u8(..)),
            3 => drop(bytes.splice(span, random.choice(PIECES).unwrap().bytes())),
            _ => drop(bytes.splice(start..start, random.choice(PIECES).unwrap().bytes())),
        }
    }
    bytes
}

fn rounds() -> u64 {
    std::env::var("MUTATIONS").map_or(3000, |rounds| rounds.parse().unwrap())
}

/// Returns whether the file was read.
fn survives(bytes: &[u8], options: &Options) -> bool {
    let outcome = std::panic::catch_unwind(|| match read(bytes, options) {
        Ok(loaded) => {
            assert_eq!(describe(&loaded).len(), loaded.summary.matches);
            assert!(loaded.summary.to_string().starts_with("Read"));
            true
        }
        Err(error) => {
            assert!(!error.problems().is_empty());
            false
        }
    });
    outcome.unwrap_or_else(|_| panic!("on {:?}", bytes.escape_ascii().to_string()))
}

#[test]
fn text_survives_mutation() {
    let seeds = [
        CLEAN,
        "Date;Time;Home;Away;HG;AG;Result;Neutral\n25/3/24;19:30;A&C;B;1,5;0;H;no\n1/4/24;7 pm;B;\"A\";;;2-2;1\n",
        "date,winner1,winner2,loser1,loser2,draw\n2024-03-01T10:00:00+02:00,A,B,C,D,\n1 Mar 2024,A,,C,,x\n",
        "game,date,player,result,weight,home\na,45352,A&D,W,0.5,h\n,,B,L,,\nb,20240302,A,D,1,\nb,,B,D,1,a\n",
        "player,mu,sigma\nA,25,8.333\nB,1e3,1\n",
    ];
    let mut choices =
        [Options::default(), columns(&["context=date"]), columns(&["match=date", "match=game"])].to_vec();
    choices
        .push(options(|options| (options.team_separator, options.outcomes_only) = (Some("&".into()), true)));
    let mut random = Rng::with_seed(1);
    let mut read_count = 0;
    for _ in 0..rounds() {
        let bytes = mutated(random.choice(seeds).unwrap(), &mut random);
        read_count += u64::from(survives(&bytes, random.choice(&choices).unwrap()));
        let priors = read_priors(&Input::from_bytes("priors", &bytes), &choices[0]);
        assert!(priors.iter().flatten().all(|prior| prior.mu.is_finite() && prior.sigma > 0.0));
    }
    assert!(read_count > rounds() / 20, "the mutations should leave some files readable");
}

#[test]
fn archives_survive_mutation() {
    let mut random = Rng::with_seed(2);
    let books = [xlsx(&[("Results", CLEAN)]), ods(CLEAN, "")];
    for _ in 0..rounds() / 10 {
        let book = random.choice(&books).unwrap();
        let mut parts: Vec<_> =
            book.iter().map(|(name, xml)| (name.clone(), xml.clone().into_bytes())).collect();
        let (_, part) = &mut parts[random.usize(..book.len())];
        *part = mutated(&part, &mut random);
        for bytes in [archive(&parts), mutated(archive(book), &mut random), mutated(gzip(CLEAN), &mut random)]
        {
            survives(&bytes, &Options::default());
        }
    }
}
