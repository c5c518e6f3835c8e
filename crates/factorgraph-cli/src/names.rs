//! Finds variables and states by the names that people type.

use std::cell::OnceCell;

use factorgraph_formats::{Network, Observation, Variable};
use factorgraph_terminal::did_you_mean;
use foldhash::HashMap;

const LISTED_STATES: usize = 12;

pub struct Names<'n> {
    variables: &'n [Variable],
    /// Built on first use. Several variables may differ only in case or padding.
    by_folded_name: OnceCell<HashMap<String, Vec<usize>>>,
}

fn folded(name: &str) -> String {
    name.trim().to_lowercase()
}

/// Of names that are the same but for case and padding: the exact one, or else the only one.
fn choose<'n>(typed: &str, alike: &[usize], name: impl Fn(usize) -> &'n str) -> Option<usize> {
    match alike {
        [only] => Some(*only),
        _ => alike.iter().copied().find(|&index| name(index) == typed),
    }
}

impl<'n> Names<'n> {
    pub fn new(network: &'n Network) -> Self {
        Self { variables: network.variables(), by_folded_name: OnceCell::new() }
    }

    pub fn variable(&self, typed: &str) -> Result<usize, String> {
        let names = self.variables.iter().map(|variable| variable.name.as_str());
        let index = self.by_folded_name.get_or_init(|| {
            let mut index: HashMap<_, Vec<_>> = HashMap::default();
            names
                .clone()
                .enumerate()
                .for_each(|(variable, name)| index.entry(folded(name)).or_default().push(variable));
            index
        });
        let found = index
            .get(&folded(typed))
            .and_then(|alike| choose(typed, alike, |index| &self.variables[index].name));
        found.ok_or_else(|| format!("there is no variable {typed:?}{}", did_you_mean(typed, names)))
    }

    pub fn observation(&self, variable: &str, typed: &str) -> Result<Observation, String> {
        let variable = self.variable(variable)?;
        let Variable { name, states } = &self.variables[variable];
        let wanted = folded(typed);
        let alike: Vec<_> = (0..states.len()).filter(|&state| folded(&states[state]) == wanted).collect();
        let state = choose(typed, &alike, |state| &states[state]).ok_or_else(|| {
            let listed: Vec<_> =
                states.iter().take(LISTED_STATES).map(|state| format!("{state:?}")).collect();
            let more = if states.len() > LISTED_STATES { ", ..." } else { "" };
            let suggestion = did_you_mean(typed, states.iter().map(String::as_str));
            format!("{name:?} has no state {typed:?}, only {}{more}{suggestion}", listed.join(", "))
        })?;
        Ok(Observation { variable, state })
    }
}
