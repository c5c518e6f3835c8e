//! Sends a message through a channel that flips bits, and decodes it with a low-density parity-check
//! code. The graph has far too many loops for exact inference, so it asks for loopy belief propagation.

use factorgraph::factors::{Parity, Table};
use factorgraph::ndarray::array;
use factorgraph::{Error, FactorGraph, Settings};

const MESSAGE: &str = "Belief propagation is exact on trees, and works remarkably well where loops are long.";
const FLIP_PROBABILITY: f64 = 0.06;
const CHECKS_PER_BIT: usize = 4;

fn main() -> Result<(), Error> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut sent: Vec<bool> =
        MESSAGE.bytes().flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1 == 1)).collect();
    let length = sent.len();

    // A repeat-accumulate code: each check takes a few message bits and the check bit before it, and
    // adds the bit that makes their parity even.
    let mut checks = vec![Vec::new(); length];
    for _ in 0..CHECKS_PER_BIT {
        let mut bits: Vec<usize> = (0..length).collect();
        rng.shuffle(&mut bits);
        for (check, bit) in checks.iter_mut().zip(bits).filter(|(check, bit)| !check.contains(bit)) {
            check.push(bit);
        }
    }
    for (index, check) in checks.iter_mut().enumerate() {
        check.extend((index > 0).then_some(sent.len() - 1));
        sent.push(check.iter().fold(false, |parity, &bit| parity ^ sent[bit]));
        check.push(sent.len() - 1);
    }
    let received: Vec<bool> = sent.iter().map(|&bit| bit ^ (rng.f64() < FLIP_PROBABILITY)).collect();

    let mut graph = FactorGraph::new();
    let channel = Table::new(array![
        [1.0 - FLIP_PROBABILITY, FLIP_PROBABILITY],
        [FLIP_PROBABILITY, 1.0 - FLIP_PROBABILITY]
    ]);
    let bits: Vec<_> = (0..sent.len()).map(|index| graph.boolean(format_args!("sent {index}"))).collect();
    for (index, &value) in received.iter().enumerate() {
        let heard = graph.boolean(format_args!("received {index}"));
        graph.add(channel.clone(), [bits[index], heard])?;
        graph.observe(heard, value)?;
    }
    for check in &checks {
        graph.add(Parity::even(), check.iter().map(|&bit| bits[bit]).collect::<Vec<_>>())?;
    }

    let posterior = graph.propagate(Settings::new())?;
    let decoded = bits.iter().map(|&bit| Ok(posterior.marginal(bit)?.mode() == 1));
    let decoded = decoded.collect::<Result<Vec<bool>, Error>>()?;
    for (label, word) in [("received", &received), ("decoded", &decoded)] {
        let wrong = word.iter().zip(&sent).filter(|(bit, sent)| bit != sent).count();
        println!("{label}, with {wrong} of {} bits wrong:\n  {}", sent.len(), text(&word[..length]));
    }
    println!("after {} sweeps", posterior.ending().sweeps);
    Ok(())
}

fn text(bits: &[bool]) -> String {
    let bytes = bits.chunks(8).map(|bits| bits.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit)));
    bytes.map(|byte| if byte == b' ' || byte.is_ascii_graphic() { char::from(byte) } else { '?' }).collect()
}
