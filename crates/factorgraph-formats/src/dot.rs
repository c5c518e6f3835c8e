//! Graphviz drawings: arrows for a directed network, the factor graph for an undirected one.

use std::fmt::{self, Display, Write};

use crate::network::Network;

/// Graphviz expands backslash escapes and HTML entities inside a quoted label.
fn label(name: &str) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        for character in name.chars() {
            match character {
                '"' | '\\' | '\n' => write!(f, "{}", character.escape_default())?,
                '&' => f.write_str("&amp;")?,
                _ if character.is_control() => f.write_char(' ')?,
                _ => f.write_char(character)?,
            }
        }
        f.write_char('"')
    })
}

pub(crate) fn write(network: &Network, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    writeln!(
        out,
        "{} {} {{",
        if network.is_directed() { "digraph" } else { "graph" },
        label(network.name())
    )?;
    for (index, variable) in network.variables().iter().enumerate() {
        writeln!(out, "  v{index} [label={}];", label(&variable.name))?;
    }
    if network.is_directed() {
        for (child, (_, parents, _)) in network.conditionals().enumerate() {
            parents.iter().try_for_each(|parent| writeln!(out, "  v{parent} -> v{child};"))?;
        }
    } else {
        writeln!(out, "  node [shape=square, style=filled, fillcolor=black, label=\"\", width=0.15];")?;
        for (index, table) in network.tables().iter().enumerate() {
            writeln!(out, "  f{index};")?;
            table.scope.iter().try_for_each(|variable| writeln!(out, "  f{index} -- v{variable};"))?;
        }
    }
    writeln!(out, "}}")
}
