//! XMLBIF 0.3. Entities declared in a DTD are never expanded.

use std::fmt::{self, Display, Write};

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::builder::{Builder, Rows};
use crate::error::{Fault, cite};
use crate::network::{Network, Table, Variable};
use crate::scanner::{Comments, Scanner};
use crate::spelling::numbers;

const OLD_VERSION: &str =
    "this is XMLBIF 0.2 or older, which orders its tables differently; save it as XMLBIF 0.3";

/// A `DEFINITION`, with the offset of each part, kept until all variables are declared.
#[derive(Default)]
struct Definition {
    at: usize,
    children: Vec<(usize, String)>,
    parents: Vec<(usize, String)>,
    values: Vec<f64>,
}

pub(crate) fn parse(text: &str) -> Result<Network, Fault> {
    let mut document = Document { text, reader: Reader::from_str(text) };
    document.reader.config_mut().expand_empty_elements = true;
    let (at, tag, root) = document.child()?.ok_or_else(|| Fault::new(0, "the file has no XML elements"))?;
    if tag != "BIF" {
        return Err(Fault::new(at, format!("the root element is {}, where XMLBIF has BIF", cite(&tag))));
    }
    if attribute(&root, "VERSION").is_some_and(|version| version == "0.2" || version == "0.1") {
        return Err(Fault::new(at, OLD_VERSION));
    }
    let mut network = None;
    while let Some((at, tag, start)) = document.child()? {
        if tag != "NETWORK" {
            document.skip(&start)?;
        } else if network.replace(document.network()?).is_some() {
            return Err(Fault::new(at, "the file holds a second NETWORK; only one is supported"));
        }
    }
    network.ok_or_else(|| Fault::new(at, "the file has no NETWORK"))
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let mut attributes = element.attributes();
    let found = attributes
        .with_checks(false)
        .map_while(Result::ok)
        .find(|found| found.key.as_ref().eq_ignore_ascii_case(name));
    found.map(|found| found.value.to_lowercase())
}

struct Document<'t> {
    text: &'t str,
    reader: Reader<&'t [u8]>,
}

impl<'t> Document<'t> {
    fn offset(&self) -> usize {
        self.reader.buffer_position() as usize
    }

    fn malformed(&self, error: impl Display) -> Fault {
        Fault::new(self.reader.error_position() as usize, format!("this is not well-formed XML: {error}"))
    }

    fn event(&mut self) -> Result<Event<'t>, Fault> {
        match self.reader.read_event().map_err(|error| self.malformed(error))? {
            Event::Eof => Err(Fault::new(self.text.len(), "the file ends before its XML does")),
            event => Ok(event),
        }
    }

    /// The next child of the open element, with its offset and its tag in capitals.
    fn child(&mut self) -> Result<Option<(usize, String, BytesStart<'t>)>, Fault> {
        loop {
            let at = self.offset();
            match self.event()? {
                Event::Start(start) => {
                    return Ok(Some((at, start.local_name().as_ref().to_ascii_uppercase(), start)));
                }
                Event::End(_) => return Ok(None),
                _ => {}
            }
        }
    }

    fn skip(&mut self, start: &BytesStart) -> Result<(), Fault> {
        self.reader.read_to_end(start.name()).map(drop).map_err(|error| self.malformed(error))
    }

    /// The text of the open element, trimmed before references are resolved so that `&#32;` survives.
    fn content(&mut self) -> Result<String, Fault> {
        let start = self.offset();
        let mut escaped = String::new();
        loop {
            let at = self.offset();
            match self.event()? {
                Event::Text(_) | Event::GeneralRef(_) => {
                    escaped.push_str(self.text.get(at..self.offset()).unwrap_or_default())
                }
                Event::CData(data) => escaped.push_str(&data.replace('&', "&amp;")),
                Event::Start(_) => return Err(Fault::new(at, "expected text, found an element")),
                Event::End(_) => break,
                _ => {}
            }
        }
        unescape(escaped.trim_ascii()).map(Into::into).map_err(|error| Fault::new(start, error))
    }

    fn network(&mut self) -> Result<Network, Fault> {
        let mut builder = Builder::default();
        let mut definitions = Vec::new();
        while let Some((at, tag, start)) = self.child()? {
            match tag.as_str() {
                "NAME" => builder.name = Some(self.content()?),
                "VARIABLE" => drop(builder.declare(at, self.variable(at, &start)?)?),
                "DEFINITION" | "PROBABILITY" => definitions.push(self.definition(at)?),
                _ => self.skip(&start)?,
            }
        }
        for Definition { at, children, parents, values } in definitions {
            if children.len() != 1 {
                return Err(Fault::new(at, "a DEFINITION needs exactly one FOR"));
            }
            let scope = parents.iter().chain(&children).map(|(at, name)| builder.find(*at, name));
            let scope = scope.collect::<Result<_, _>>()?;
            builder.add_conditional(at, Table { scope, values }, Rows::Probabilities(&[]))?;
        }
        builder.finish(true)
    }

    fn variable(&mut self, at: usize, element: &BytesStart) -> Result<Variable, Fault> {
        if let Some(kind) = attribute(element, "TYPE")
            .filter(|kind| !["nature", "chance", "discrete"].contains(&kind.as_str()))
        {
            return Err(Fault::new(
                at,
                format!("{} nodes are not supported, only discrete chance nodes", cite(&kind)),
            ));
        }
        let (mut name, mut states) = (None, Vec::new());
        while let Some((at, tag, start)) = self.child()? {
            match tag.as_str() {
                "NAME" => name = Some(self.content()?),
                "OUTCOME" => states.push(self.content()?),
                "VALUE" => return Err(Fault::new(at, OLD_VERSION)),
                _ => self.skip(&start)?,
            }
        }
        Ok(Variable::new(name.ok_or_else(|| Fault::new(at, "a VARIABLE has no NAME"))?, states))
    }

    fn definition(&mut self, at: usize) -> Result<Definition, Fault> {
        let mut definition = Definition { at, ..Definition::default() };
        while let Some((at, tag, start)) = self.child()? {
            match tag.as_str() {
                "FOR" => definition.children.push((at, self.content()?)),
                "GIVEN" => definition.parents.push((at, self.content()?)),
                "TABLE" => {
                    let content = self.content()?;
                    let mut scanner = Scanner::new(&content, Comments::None);
                    while scanner.peek().is_some() {
                        definition.values.push(scanner.value().map_err(|fault| Fault { at, ..fault })?);
                    }
                }
                _ => self.skip(&start)?,
            }
        }
        Ok(definition)
    }
}

/// A name with a character that XML 1.0 forbids even as a reference.
pub(crate) fn unwritable_name(network: &Network) -> Option<&String> {
    let forbidden = |character: char| matches!(character, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    let names =
        network.variables().iter().flat_map(|variable| variable.states.iter().chain([&variable.name]));
    names.chain([&network.name]).find(|name| name.contains(forbidden))
}

/// Escapes markup, and the white space that a reader would trim or normalise.
fn text(name: &str) -> impl Display {
    fmt::from_fn(move |f| {
        name.char_indices().try_for_each(|(at, character)| match character {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            ' ' if at != 0 && at + 1 != name.len() => f.write_char(' '),
            ' ' | '\t' | '\r' | '\n' => write!(f, "&#{};", character as u32),
            _ => f.write_char(character),
        })
    })
}

pub(crate) fn write(network: &Network, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<BIF VERSION=\"0.3\">\n<NETWORK>")?;
    writeln!(out, "<NAME>{}</NAME>", text(network.name()))?;
    for Variable { name, states } in network.variables() {
        writeln!(out, "<VARIABLE TYPE=\"nature\">\n  <NAME>{}</NAME>", text(name))?;
        states.iter().try_for_each(|state| writeln!(out, "  <OUTCOME>{}</OUTCOME>", text(state)))?;
        writeln!(out, "</VARIABLE>")?;
    }
    for (child, parents, values) in network.conditionals() {
        writeln!(out, "<DEFINITION>\n  <FOR>{}</FOR>", text(&child.name))?;
        for &parent in parents {
            writeln!(out, "  <GIVEN>{}</GIVEN>", text(&network.variables()[parent].name))?;
        }
        writeln!(out, "  <TABLE>")?;
        values.chunks(child.states.len()).try_for_each(|row| writeln!(out, "    {}", numbers(row, " ")))?;
        writeln!(out, "  </TABLE>\n</DEFINITION>")?;
    }
    writeln!(out, "</NETWORK>\n</BIF>")
}
