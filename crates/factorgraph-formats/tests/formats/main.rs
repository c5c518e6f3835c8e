//! Reading and writing networks.

mod dialects;
mod inference;
mod mutations;
mod public_data;
mod refusals;
mod round_trips;

use factorgraph_formats::{Format, Network};

const READABLE: [Format; 4] = [Format::Bif, Format::XmlBif, Format::Net, Format::Uai];

/// A made-up garden whose tables are asymmetric, so that any wrong order shows.
const GARDEN: &str = "network garden {}
variable rain { type discrete [2] { yes, no }; }
variable hose { type discrete [3] { off, low, high }; }
variable grass { type discrete [2] { wet, dry }; }
probability (rain) { table 0.25, 0.75; }
probability (hose) { table 0.5, 0.375, 0.125; }
probability (grass | rain, hose) {
  (yes, off) 0.75, 0.25;
  (yes, low) 0.875, 0.125;
  (yes, high) 1, 0;
  (no, off) 0, 1;
  (no, low) 0.5, 0.5;
  (no, high) 0.625, 0.375;
}
";

fn garden() -> Network {
    Network::parse(GARDEN, Format::Bif).unwrap()
}
