//! Hugin's NET language, as far as discrete chance nodes.

use std::borrow::Cow;
use std::fmt;

use foldhash::{HashMap, HashSet};

use crate::builder::{Builder, Rows};
use crate::error::{Fault, cite};
use crate::network::{Network, Table, Variable};
use crate::scanner::{Comments, Scanner};
use crate::spelling::{Quoted, joined, numbers};

pub(crate) const COMMENTS: Comments = Comments::Line(b'%');

/// NET names a node by a C identifier. Any other name is kept in this attribute, which other tools ignore.
const FULL_NAME: &str = "factorgraph_name";

const UNSUPPORTED: [(&str, &str); 6] = [
    ("decision", "an influence diagram's decision nodes"),
    ("utility", "an influence diagram's utility nodes"),
    ("continuous", "continuous nodes"),
    ("function", "function nodes"),
    ("instance", "instances of other classes"),
    ("temporal", "temporal clones"),
];

pub(crate) fn parse(text: &str) -> Result<Network, Fault> {
    let mut reader = Reader {
        scanner: Scanner::new(text, COMMENTS),
        builder: Builder::default(),
        nodes: HashMap::default(),
    };
    let in_class = reader.scanner.eat_keyword("class");
    if in_class {
        reader.builder.name = Some(reader.scanner.name("the class's name")?.into_owned());
        reader.scanner.expect(b'{')?;
    }
    while if in_class { !reader.scanner.eat(b'}') } else { reader.scanner.peek().is_some() } {
        reader.item(in_class)?;
    }
    if reader.scanner.peek().is_some() {
        return Err(reader.scanner.unexpected("the end of the file, since only one class is supported"));
    }
    reader.builder.finish(true)
}

struct Reader<'t> {
    scanner: Scanner<'t>,
    builder: Builder,
    nodes: HashMap<Cow<'t, str>, usize>,
}

impl<'t> Reader<'t> {
    fn item(&mut self, in_class: bool) -> Result<(), Fault> {
        let at = self.scanner.offset();
        self.scanner.eat_keyword("discrete");
        if let Some((_, kind)) = UNSUPPORTED.iter().find(|(keyword, _)| self.scanner.eat_keyword(keyword)) {
            Err(Fault::new(at, format!("{kind} are not supported, only discrete chance nodes")))
        } else if self.scanner.eat_keyword("node") {
            self.node(at)
        } else if self.scanner.eat_keyword("potential") {
            self.potential(at)
        } else if self.scanner.eat_keyword("net") {
            self.scanner.expect(b'{')?;
            while !self.scanner.eat(b'}') {
                if self.attribute()? == "name" {
                    self.builder.name = Some(self.list()?.concat());
                } else {
                    self.skip_value()?;
                }
            }
            Ok(())
        } else if in_class {
            self.attribute()?;
            self.skip_value()
        } else {
            Err(self.scanner.unexpected("`net`, `node` or `potential`"))
        }
    }

    /// Reads `name =`, and gives the name in lower case.
    fn attribute(&mut self) -> Result<String, Fault> {
        let rest = self.scanner.rest();
        let name = &rest[..rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len())];
        if name.is_empty() {
            return Err(self.scanner.unexpected("an attribute or `}`"));
        }
        self.scanner.advance(name.len());
        self.scanner.expect(b'=')?;
        Ok(name.to_ascii_lowercase())
    }

    fn value_ends(&mut self) -> bool {
        self.scanner.eat(b';') || self.scanner.peek() == Some(b'}')
    }

    fn skip_value(&mut self) -> Result<(), Fault> {
        while !self.value_ends() {
            self.scanner.skip_token("`;`")?;
        }
        Ok(())
    }

    /// The words and strings of an attribute's value.
    fn list(&mut self) -> Result<Vec<Cow<'t, str>>, Fault> {
        let mut items = Vec::new();
        let bracketed = self.scanner.eat(b'(');
        while if bracketed { !self.scanner.eat(b')') } else { !self.value_ends() } {
            items.push(self.scanner.name("a string")?);
        }
        if bracketed && !self.value_ends() {
            return Err(self.scanner.unexpected("`;`"));
        }
        Ok(items)
    }

    fn node(&mut self, at: usize) -> Result<(), Fault> {
        let identifier = self.scanner.name("a node's name")?;
        let mut name = identifier.to_string();
        let (mut states, mut values) = (Vec::new(), Vec::new());
        self.scanner.expect(b'{')?;
        while !self.scanner.eat(b'}') {
            match self.attribute()?.as_str() {
                "states" => states = self.list()?,
                "state_values" => values = self.list()?,
                FULL_NAME => name = self.list()?.concat(),
                _ => self.skip_value()?,
            }
        }
        // Hugin lets numbered and interval nodes, and indeed any, leave their labels blank.
        if states.len() > 1 && states.iter().all(|state| state.is_empty()) {
            let label = |index: usize| match values.len().checked_sub(states.len()) {
                Some(0) => values[index].clone(),
                Some(1) => format!("{} - {}", values[index], values[index + 1]).into(),
                _ => index.to_string().into(),
            };
            states = (0..states.len()).map(label).collect();
        }
        let index = self.builder.declare(at, Variable::new(name, states))?;
        match self.nodes.insert(identifier.clone(), index) {
            Some(_) => Err(Fault::new(at, format!("node {} is declared twice", cite(&identifier)))),
            None => Ok(()),
        }
    }

    fn potential(&mut self, at: usize) -> Result<(), Fault> {
        self.scanner.expect(b'(')?;
        let child = self.declared_node()?;
        let mut scope = Vec::new();
        if self.scanner.eat(b'|') {
            while self.scanner.peek() != Some(b')') {
                scope.push(self.declared_node()?);
            }
        }
        scope.push(child);
        self.scanner.expect(b')')?;
        self.scanner.expect(b'{')?;
        let mut data = None;
        while !self.scanner.eat(b'}') {
            if self.attribute()? != "data" {
                self.skip_value()?;
            } else if data.replace(self.data(child)?).is_some() {
                return Err(Fault::new(at, "a potential has `data` twice"));
            }
        }
        let (values, offsets) = data.ok_or_else(|| {
            let name = cite(&self.builder.variables()[child].name);
            Fault::new(at, format!("the potential of {name} has no `data`; expressions are not supported"))
        })?;
        self.builder.add_conditional(at, Table { scope, values }, Rows::Counts(&offsets))
    }

    fn declared_node(&mut self) -> Result<usize, Fault> {
        let at = self.scanner.offset();
        let name = self.scanner.name("a node's name")?;
        let found = self.nodes.get(&name).copied();
        found.ok_or_else(|| Fault::new(at, format!("{} is not a declared node", cite(&name))))
    }

    /// The values of `data`, and the offset of each row.
    fn data(&mut self, child: usize) -> Result<(Vec<f64>, Vec<usize>), Fault> {
        let Variable { name, states } = self.builder.variables()[child].clone();
        let (mut values, mut offsets) = (Vec::new(), Vec::new());
        while !self.value_ends() {
            let at = self.scanner.offset();
            let row_is_whole = values.len() % states.len() == 0;
            if self.scanner.eat(b'(') || self.scanner.eat(b')') {
                if !row_is_whole {
                    let cause =
                        format!("a row of {} does not have the {} values needed", cite(&name), states.len());
                    return Err(Fault::new(at, cause));
                }
            } else {
                offsets.extend(row_is_whole.then_some(at));
                values.push(self.scanner.value()?);
            }
        }
        Ok((values, offsets))
    }
}

/// Each variable's name if NET allows it, or else a unique identifier close to it.
fn identifiers(variables: &[Variable]) -> Vec<Cow<'_, str>> {
    let allowed = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let taken: HashSet<&str> = variables.iter().map(|variable| variable.name.as_str()).collect();
    let mut serial = 0;
    let identifier =
        |name: &str| name.chars().all(allowed) && name.starts_with(|first: char| !first.is_ascii_digit());
    let mut substitute = |name: &str| loop {
        serial += 1;
        let candidate = format!("n{serial}_{}", name.replace(|character| !allowed(character), "_"));
        if !taken.contains(candidate.as_str()) {
            return candidate;
        }
    };
    let names = variables.iter().map(|variable| variable.name.as_str());
    names.map(|name| if identifier(name) { name.into() } else { substitute(name).into() }).collect()
}

pub(crate) fn write(network: &Network, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    let identifiers = identifiers(network.variables());
    writeln!(out, "net\n{{\n  name = {};\n}}", Quoted(network.name()))?;
    for (Variable { name, states }, identifier) in network.variables().iter().zip(&identifiers) {
        writeln!(out, "\nnode {identifier}\n{{\n  label = {};", Quoted(name))?;
        if name != identifier {
            writeln!(out, "  {FULL_NAME} = {};", Quoted(name))?;
        }
        writeln!(out, "  states = ({});\n}}", joined(states.iter().map(|state| Quoted(state)), " "))?;
    }
    for ((child, parents, values), identifier) in network.conditionals().zip(&identifiers) {
        let given = joined(parents.iter().map(|&parent| &identifiers[parent]), " ");
        let bar = if parents.is_empty() { "" } else { " | " };
        write!(out, "\npotential ({identifier}{bar}{given})\n{{\n  data =")?;
        // One pair of brackets per variable: a parent's pair spans the rows of all its states.
        let mut spans = vec![1];
        for &parent in parents.iter().rev() {
            spans.push(spans[spans.len() - 1] * network.variables()[parent].states.len());
        }
        let brackets = |boundary: usize| spans.iter().filter(|&&span| boundary.is_multiple_of(span)).count();
        for (index, row) in values.chunks(child.states.len()).enumerate() {
            let (open, close) = ("(".repeat(brackets(index)), ")".repeat(brackets(index + 1)));
            write!(out, "\n    {open:>width$}{}{close}", numbers(row, " "), width = spans.len())?;
        }
        writeln!(out, ";\n}}")?;
    }
    Ok(())
}
