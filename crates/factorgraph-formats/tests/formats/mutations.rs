//! Damaged copies of our own samples are either read as a valid network or refused with a line.

use factorgraph_formats::{Format, Network, parse_evidence};

use crate::{GARDEN, READABLE, garden};

const SPLINTERS: [&str; 22] = [
    "\"",
    "\\",
    "(",
    ")",
    "{",
    "}",
    ";",
    "/*",
    "%",
    "#",
    "<",
    "&",
    "é",
    "\0",
    "0",
    "-1",
    "1e999",
    "18446744073709551615",
    " default ",
    " property ",
    "<![CDATA[",
    "\u{feff}",
];

fn mutate(text: &str, random: &mut fastrand::Rng) -> String {
    let mut text = text.to_owned();
    for _ in 0..random.usize(1..4) {
        let start = text.floor_char_boundary(random.usize(..=text.len()));
        let end = text.floor_char_boundary(start + random.usize(..30));
        match random.u8(..8) {
            0 => text.truncate(start),
            1 | 2 => text.replace_range(start..end, ""),
            3 | 4 => text = format!("{}{}", &text[..end], &text[start..]),
            _ => text.insert_str(start, SPLINTERS[random.usize(..SPLINTERS.len())]),
        }
    }
    text
}

#[test]
fn no_mutation_panics_or_gives_an_invalid_network() {
    let mut random = fastrand::Rng::with_seed(2);
    let written = READABLE.map(|format| (garden().to_text(format).unwrap(), format));
    let with_default = (GARDEN.replace("(no, low)", "property \"p\"; default"), Format::Bif);
    for (sample, format) in written.into_iter().chain([with_default]) {
        let mut accepted = 0;
        for _ in 0..10_000 {
            let text = mutate(&sample, &mut random);
            match Network::parse(&text, format) {
                Ok(network) => {
                    accepted += 1;
                    let (variables, tables) = (network.variables().to_vec(), network.tables().to_vec());
                    assert_eq!(
                        Network::directed(network.name(), variables, tables).unwrap(),
                        network,
                        "{text}"
                    );
                }
                Err(error) => assert!(error.line().is_some(), "{error}"),
            }
        }
        assert!(accepted > 0, "{format}");
    }
}

#[test]
fn mutated_evidence_stays_within_the_network() {
    let (mut random, network) = (fastrand::Rng::with_seed(3), garden());
    for _ in 0..5_000 {
        for seen in parse_evidence(&mutate("1 2 1 2 0 1", &mut random), &network).unwrap_or_default() {
            assert!(seen.state < network.variables()[seen.variable].states.len());
        }
    }
}
