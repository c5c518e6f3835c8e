//! The Bayesian Interchange Format, version 0.15, and its dialects.

use std::borrow::Cow;
use std::fmt::{self, Display};

use crate::builder::{Builder, Rows, StateIndex};
use crate::error::{Fault, cite};
use crate::limits;
use crate::network::{Network, Table, Variable, row_states};
use crate::scanner::{Comments, Scanner};
use crate::spelling::{Quoted, joined, numbers};

pub(crate) fn parse(text: &str) -> Result<Network, Fault> {
    let mut reader = Reader {
        scanner: Scanner::new(text, Comments::Slashes),
        builder: Builder::default(),
        states: StateIndex::default(),
        filled_by_default: 0,
    };
    // A table may come before the variables that it names.
    let mut postponed = Vec::new();
    while reader.scanner.peek().is_some() {
        if reader.scanner.eat_keyword("variable") {
            reader.variable()?;
        } else if reader.scanner.eat_keyword("probability") {
            let start = reader.scanner.clone();
            if let Ok(scope) = reader.scope() {
                reader.probability(start.offset(), scope)?;
            } else {
                postponed.push(start);
                if reader.skip_block().is_err() {
                    break;
                }
            }
        } else if reader.scanner.eat_keyword("network") {
            reader.header()?;
        } else if !reader.scanner.eat(b';') {
            return Err(reader.scanner.unexpected("`network`, `variable` or `probability`"));
        }
    }
    for start in postponed {
        let at = start.offset();
        reader.scanner = start;
        let scope = reader.scope()?;
        reader.probability(at, scope)?;
    }
    reader.builder.finish(true)
}

struct Reader<'t> {
    scanner: Scanner<'t>,
    builder: Builder,
    states: StateIndex<'t>,
    filled_by_default: usize,
}

/// The entries of a `probability` block as the file gives them, so that nothing is sized by a claim.
struct Entries {
    /// The index and the offset of each row in `values`.
    rows: Vec<(usize, usize)>,
    values: Vec<f64>,
    default: Option<(usize, Vec<f64>)>,
}

impl<'t> Reader<'t> {
    fn header(&mut self) -> Result<(), Fault> {
        let mut words = Vec::new();
        while self.scanner.peek() != Some(b'{') {
            words.push(self.scanner.name("`{`")?);
        }
        self.builder.name = Some(words.join(" "));
        self.skip_block()
    }

    fn skip_block(&mut self) -> Result<(), Fault> {
        while !self.scanner.eat(b'}') {
            if !self.property()? {
                self.scanner.skip_token("`}`")?;
            }
        }
        Ok(())
    }

    /// Skips a property if one is next. Its text is free, so `//` in it starts no comment.
    fn property(&mut self) -> Result<bool, Fault> {
        if !self.scanner.eat_keyword("property") {
            return Ok(false);
        }
        let (mut quoted, mut depth) = (false, 0_usize);
        let rest = self.scanner.rest();
        let end = rest.bytes().position(|byte| {
            match byte {
                b'"' => quoted = !quoted,
                b'{' if !quoted => depth += 1,
                b'}' if !quoted && depth > 0 => depth -= 1,
                b'}' | b';' => return !quoted,
                _ => {}
            }
            false
        });
        let end =
            end.ok_or_else(|| Fault::new(self.scanner.offset(), "a property is never closed with `;`"))?;
        if rest[..end].split_whitespace().eq(["function", "max"]) {
            let cause =
                "noisy-MAX nodes give only some of their rows and are not supported; export full tables";
            return Err(Fault::new(self.scanner.offset(), cause));
        }
        self.scanner.advance(end);
        self.scanner.eat(b';');
        Ok(true)
    }

    fn variable(&mut self) -> Result<(), Fault> {
        let at = self.scanner.offset();
        let name = self.scanner.name("a variable's name")?;
        let mut states = Vec::new();
        self.scanner.expect(b'{')?;
        while !self.scanner.eat(b'}') {
            if states.is_empty() && self.scanner.eat_keyword("type") {
                self.states(&name, &mut states)?;
            } else if !self.property()? && !self.scanner.eat(b';') {
                return Err(self.scanner.unexpected("`type`, `property` or `}`"));
            }
        }
        let index = self.builder.declare(at, Variable::new(name, states.iter().map(|state| &**state)))?;
        self.states.insert(index, states);
        Ok(())
    }

    fn states(&mut self, name: &str, states: &mut Vec<Cow<'t, str>>) -> Result<(), Fault> {
        let at = self.scanner.offset();
        if !self.scanner.eat_keyword("discrete") {
            return Err(self.scanner.unexpected("`discrete`, the only type of variable supported"));
        }
        self.scanner.expect(b'[')?;
        let count = self.scanner.integer("the number of states")?;
        self.scanner.expect(b']')?;
        self.scanner.expect(b'{')?;
        self.state_list(b'}', count, states)?;
        if states.len() != count {
            let cause = format!("{} declares {count} states but lists {}", cite(name), states.len());
            return Err(Fault::new(at, cause));
        }
        Ok(())
    }

    /// Reads names up to `close`. Where that gives too many, unquoted names may hold spaces: `{very low, high}`.
    fn state_list(&mut self, close: u8, count: usize, names: &mut Vec<Cow<'t, str>>) -> Result<(), Fault> {
        let (start, text) = (self.scanner.offset(), self.scanner.rest());
        names.clear();
        while self.scanner.peek() != Some(close) {
            names.push(self.scanner.name("a state's name")?);
        }
        let text = &text[..self.scanner.offset() - start];
        if names.len() > count && !text.contains('"') && text.split(',').count() == count {
            *names = text.split(',').map(|name| Cow::Borrowed(name.trim())).collect();
        }
        self.scanner.expect(close)
    }

    /// Reads `(child | parents)` as the parents, then the child.
    fn scope(&mut self) -> Result<Vec<usize>, Fault> {
        self.scanner.expect(b'(')?;
        let mut scope = Vec::new();
        while scope.is_empty() || !self.scanner.eat(b')') {
            let at = self.scanner.offset();
            scope.push(self.builder.find(at, &self.scanner.name("a variable's name")?)?);
            if scope.len() == 1 {
                self.scanner.eat(b'|');
            }
        }
        scope.rotate_left(1);
        Ok(scope)
    }

    fn probability(&mut self, at: usize, scope: Vec<usize>) -> Result<(), Fault> {
        let size = self.builder.entries(at, &scope)?;
        let (parents, child) = (&scope[..scope.len() - 1], scope[scope.len() - 1]);
        let width = self.builder.variables()[child].states.len();
        let room = size.min(1 << 12);
        let mut entries = Entries {
            rows: Vec::with_capacity(room / width),
            values: Vec::with_capacity(room),
            default: None,
        };
        let mut labels = Vec::new();
        self.scanner.expect(b'{')?;
        while !self.scanner.eat(b'}') {
            let at = self.scanner.offset();
            if self.scanner.eat(b'(') {
                self.state_list(b')', parents.len(), &mut labels)?;
                entries.rows.push((self.row_index(at, parents, &labels)?, at));
                self.row(at, child, &mut entries.values)?;
            } else if self.scanner.eat_keyword("table") {
                let mut by_child = Vec::new();
                self.values(&mut by_child)?;
                self.builder.check_length(at, &scope, by_child.len())?;
                for row in 0..size / width {
                    entries.rows.push((row, at));
                    entries.values.extend(by_child[row..].iter().step_by(size / width));
                }
            } else if entries.default.is_none() && self.scanner.eat_keyword("default") {
                self.row(at, child, &mut entries.default.insert((at, Vec::new())).1)?;
            } else if !self.property()? && !self.scanner.eat(b';') {
                return Err(self.scanner.unexpected("a row, `table`, `default`, `property` or `}`"));
            }
        }
        self.assemble(at, scope, size, entries)
    }

    fn row_index(&self, at: usize, parents: &[usize], labels: &[Cow<'t, str>]) -> Result<usize, Fault> {
        if labels.len() != parents.len() {
            return Err(Fault::new(
                at,
                format!("a row names {} states for {} parents", labels.len(), parents.len()),
            ));
        }
        parents.iter().zip(labels).try_fold(0, |row, (&parent, label)| {
            let Variable { name, states } = &self.builder.variables()[parent];
            match self.states.get(parent, states, label.clone()) {
                Some(state) => Ok(row * states.len() + state),
                None => Err(Fault::new(at, format!("{} is not a state of {}", cite(label), cite(name)))),
            }
        })
    }

    fn values(&mut self, values: &mut Vec<f64>) -> Result<(), Fault> {
        while !self.scanner.eat(b';') && !matches!(self.scanner.peek(), Some(b'}' | b'(')) {
            values.push(self.scanner.value()?);
        }
        Ok(())
    }

    fn row(&mut self, at: usize, child: usize, values: &mut Vec<f64>) -> Result<(), Fault> {
        let before = values.len();
        self.values(values)?;
        let (found, Variable { name, states }) = (values.len() - before, &self.builder.variables()[child]);
        if found == states.len() {
            return Ok(());
        }
        Err(Fault::new(
            at,
            format!("a row of {} has {found} values where {} are needed", cite(name), states.len()),
        ))
    }

    fn assemble(&mut self, at: usize, scope: Vec<usize>, size: usize, entries: Entries) -> Result<(), Fault> {
        let (parents, child) = (&scope[..scope.len() - 1], scope[scope.len() - 1]);
        let width = self.builder.variables()[child].states.len();
        if entries.default.is_some() {
            self.filled_by_default =
                self.filled_by_default.saturating_add(size.saturating_sub(entries.values.len()));
            if self.filled_by_default > limits::DEFAULT_ENTRIES {
                let cause = format!(
                    "`default` rows would fill more than {} entries, the limit",
                    limits::DEFAULT_ENTRIES
                );
                return Err(Fault::new(at, cause));
            }
        }
        let mut order: Vec<_> = entries.rows.iter().zip(entries.values.chunks_exact(width)).collect();
        order.sort_unstable_by_key(|(row, _)| *row);
        if let Some([_, ((row, at), _)]) = order.windows(2).find(|pair| pair[0].0.0 == pair[1].0.0) {
            let name = self.builder.describe_row(parents, child, *row);
            return Err(Fault::new(*at, format!("the row for {name} is given twice")));
        }
        let mut given = order.into_iter().peekable();
        let (mut values, mut offsets) =
            (Vec::with_capacity(entries.values.len()), Vec::with_capacity(entries.rows.len()));
        for row in 0..size / width {
            let (at, row) = match (given.next_if(|((index, _), _)| *index == row), &entries.default) {
                (Some(((_, at), row)), _) => (at, row),
                (None, Some((at, row))) => (at, &row[..]),
                (None, None) => {
                    let name = self.builder.describe_row(parents, child, row);
                    return Err(Fault::new(at, format!("the row for {name} is missing")));
                }
            };
            values.extend_from_slice(row);
            offsets.push(*at);
        }
        self.builder.add_conditional(at, Table { scope, values }, Rows::Probabilities(&offsets))
    }
}

/// Quotes only where needed, because some readers take no quotes.
fn word(name: &str) -> impl Display {
    let plain = |character: char| character.is_alphanumeric() || "_-+.<>=".contains(character);
    let bare = !name.is_empty() && name.chars().all(plain);
    fmt::from_fn(move |f| if bare { f.write_str(name) } else { Quoted(name).fmt(f) })
}

pub(crate) fn write(network: &Network, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    let variables = network.variables();
    writeln!(out, "network {} {{\n}}", word(network.name()))?;
    for Variable { name, states } in variables {
        let list = joined(states.iter().map(|state| word(state)), ", ");
        writeln!(out, "variable {} {{\n  type discrete [ {} ] {{ {list} }};\n}}", word(name), states.len())?;
    }
    for (child, parents, values) in network.conditionals() {
        if parents.is_empty() {
            writeln!(
                out,
                "probability ( {} ) {{\n  table {};\n}}",
                word(&child.name),
                numbers(values, ", ")
            )?;
            continue;
        }
        let names = joined(parents.iter().map(|&parent| word(&variables[parent].name)), ", ");
        writeln!(out, "probability ( {} | {names} ) {{", word(&child.name))?;
        for (index, row) in values.chunks(child.states.len()).enumerate() {
            let labels = row_states(variables, parents, index);
            writeln!(
                out,
                "  ({}) {};",
                joined(labels.iter().map(|label| word(label)), ", "),
                numbers(row, ", ")
            )?;
        }
        writeln!(out, "}}")?;
    }
    Ok(())
}
