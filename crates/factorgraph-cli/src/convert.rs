//! `factorgraph convert`

use std::path::PathBuf;

use clap::Args;
use factorgraph_formats::{Format, Network};
use factorgraph_terminal::{Failure, OutputFile, Progress, note};

#[derive(Args)]
pub struct Convert {
    /// A network in BIF, XMLBIF, NET or UAI, gzipped or not; - is standard input
    model: PathBuf,

    /// The file to write: .bif, .xml (or .xmlbif, .bifxml), .net, .uai or .dot, with .gz to compress
    out: PathBuf,
}

impl Convert {
    pub fn run(&self) -> Result<(), Failure> {
        let format = Format::from_path(&self.out).ok_or_else(|| {
            let name = self.out.display();
            Failure::usage(format!(
                "cannot tell a format from {name}; end it in .bif, .xml, .net, .uai or .dot"
            ))
        })?;
        let file = OutputFile::new(&self.out, [&self.model])?;
        let progress = Progress::new("converting");
        let network = Network::read(&self.model)?;
        let text = network.display(format)?;
        file.write(|out| write!(out, "{text}"))?;
        drop(progress);
        let is_named = network
            .variables()
            .iter()
            .enumerate()
            .any(|(index, variable)| variable.name != index.to_string());
        if format == Format::Uai && is_named {
            note("note: UAI keeps no names, so variables and states are numbered from 0 in their order");
        }
        Ok(())
    }
}
