//! Choosing a format, and handing a network to its reader or writer.

use std::fmt;
use std::path::Path;

use crate::error::{Error, cite};
use crate::file::read_text;
use crate::network::Network;
use crate::scanner::{Comments, Scanner};
use crate::{bif, dot, net, uai, xmlbif};

/// A file format for networks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The Bayesian Interchange Format: `.bif`.
    Bif,
    /// XMLBIF 0.3: `.xml`, `.xmlbif` or `.bifxml`.
    XmlBif,
    /// Hugin's NET language: `.net`.
    Net,
    /// The UAI competition format, which holds undirected networks too, but no names: `.uai`.
    Uai,
    /// A Graphviz drawing of the structure, written but not read: `.dot` or `.gv`.
    Dot,
}

impl Format {
    /// The format that a file's extension stands for, in any letter case and before any `.gz`.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let name = path.as_ref().file_name()?.to_string_lossy().to_lowercase();
        match name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.')?.1 {
            "bif" => Some(Self::Bif),
            "xml" | "xmlbif" | "bifxml" => Some(Self::XmlBif),
            "net" => Some(Self::Net),
            "uai" => Some(Self::Uai),
            "dot" | "gv" => Some(Self::Dot),
            _ => None,
        }
    }

    /// The format that a text's first word shows it to be in.
    pub fn from_text(text: &str) -> Option<Self> {
        let opens_with = |comments, keywords: &[&str]| {
            let mut scanner = Scanner::new(text, comments);
            keywords.iter().any(|keyword| scanner.eat_keyword(keyword))
        };
        if text.trim_start().starts_with('<') {
            Some(Self::XmlBif)
        } else if opens_with(Comments::Slashes, &["network", "variable", "probability"]) {
            Some(Self::Bif)
        } else if opens_with(net::COMMENTS, &["net", "class", "node"]) {
            Some(Self::Net)
        } else {
            opens_with(uai::COMMENTS, &["MARKOV", "BAYES"]).then_some(Self::Uai)
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bif => "BIF",
            Self::XmlBif => "XMLBIF",
            Self::Net => "NET",
            Self::Uai => "UAI",
            Self::Dot => "DOT",
        })
    }
}

impl Network {
    /// Reads a file as [`read_text`] does. The content decides the format, since `.bif` files often hold XMLBIF.
    ///
    /// # Errors
    /// The file cannot be read or is not a network that we support. The error names the file, line and cause.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let text = read_text(path)?;
        let network = match Format::from_text(&text).or_else(|| Format::from_path(path)) {
            _ if text.trim().is_empty() => Err(Error::new("the file is empty")),
            Some(format) => Self::parse(&text, format),
            None => Err(Error::new("this is not a network in BIF, XMLBIF, NET or UAI")),
        };
        network.map_err(|error| error.in_file(path))
    }

    /// Parses a text. Rows of a conditional table that miss 1 by rounding, and NET rows of counts, are scaled.
    ///
    /// # Errors
    /// Bad syntax, short tables, missing rows, directed cycles, or nodes other than discrete chance nodes.
    pub fn parse(text: &str, format: Format) -> Result<Self, Error> {
        let network = match format {
            Format::Bif => bif::parse(text),
            Format::XmlBif => xmlbif::parse(text),
            Format::Net => net::parse(text),
            Format::Uai => uai::parse(text),
            Format::Dot => return Err(Error::new("DOT holds no tables, so it is written but not read")),
        };
        network.map_err(|fault| fault.locate(text))
    }

    /// The network in a format, to stream with `write!`. It reads back exactly, though UAI keeps no names.
    ///
    /// # Errors
    /// The format cannot hold the network: only UAI and DOT take undirected ones.
    pub fn display(&self, format: Format) -> Result<impl fmt::Display, Error> {
        if !self.directed && !matches!(format, Format::Uai | Format::Dot) {
            let cause =
                format!("{format} holds only Bayesian networks, and this one is undirected; use UAI or DOT");
            return Err(Error::new(cause));
        }
        if format == Format::XmlBif
            && let Some(name) = xmlbif::unwritable_name(self)
        {
            return Err(Error::new(format!("XML cannot hold the control character in {}", cite(name))));
        }
        Ok(fmt::from_fn(move |out| match format {
            Format::Bif => bif::write(self, out),
            Format::XmlBif => xmlbif::write(self, out),
            Format::Net => net::write(self, out),
            Format::Uai => uai::write(self, out),
            Format::Dot => dot::write(self, out),
        }))
    }

    /// [`display`](Self::display) as a string.
    ///
    /// # Errors
    /// The format cannot hold the network.
    pub fn to_text(&self, format: Format) -> Result<String, Error> {
        Ok(self.display(format)?.to_string())
    }
}
