//! The trace as plain text.

use std::fmt::{self, Display, Formatter};

use unicode_width::UnicodeWidthStr;

use crate::notation::rounded;
use crate::trace::{Step, Trace};

/// With its indent, a line fits 100 columns.
const LINE_COLUMNS: usize = 87;

/// The title, then indented lines: the rule, its inputs, the working and the result.
impl Display for Step {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.title)?;
        part(f, "rule", self.rule.lines())?;
        part(f, "inputs", self.inputs.iter().map(|input| format!("{}: {}", input.symbol, input.value.text)))?;
        part(f, "numbers", &self.working)?;
        let Some(message) = &self.message else { return part(f, "", [self.gist]) };
        part(f, "message", [&message.value.text])?;
        part(f, "belief", self.beliefs.iter().map(|(_, belief)| &belief.text))
    }
}

fn part(
    f: &mut Formatter<'_>,
    mut heading: &str,
    lines: impl IntoIterator<Item = impl Display>,
) -> fmt::Result {
    for line in lines {
        write!(f, "\n    {:9}", std::mem::take(&mut heading))?;
        let mut column = 0;
        for term in terms(&line.to_string()) {
            if column > 0 && column + term.width() > LINE_COLUMNS {
                write!(f, "\n{:14}", "")?;
                column = 1;
            }
            f.write_str(term)?;
            column += term.width();
        }
    }
    Ok(())
}

/// Cuts before each operator that a long line may break at.
fn terms(line: &str) -> impl Iterator<Item = &str> {
    let starts_term =
        move |&at: &usize| [" × ", " + "].iter().any(|operator| line[at..].starts_with(operator));
    let ends = line.match_indices(' ').map(|(at, _)| at).filter(starts_term).chain([line.len()]);
    ends.scan(0, move |start, end| Some(&line[std::mem::replace(start, end)..end]))
}

pub(crate) fn write(trace: &Trace, f: &mut Formatter<'_>) -> fmt::Result {
    writeln!(f, "{}\n", trace.title)?;
    let mut sweep = None;
    for (index, step) in trace.steps.iter().enumerate() {
        if step.sweep != sweep && step.message.is_some() {
            match step.sweep {
                Some(sweep) => writeln!(f, "Sweep {sweep}\n")?,
                None => writeln!(f, "After the sweeps\n")?,
            }
            sweep = step.sweep;
        }
        writeln!(f, "{}. {step}\n", index + 1)?;
    }
    writeln!(f, "Beliefs")?;
    let beliefs = trace.beliefs_after(usize::MAX);
    for (variable, belief) in trace.listed.iter().map(|&index| (&trace.variables[index], beliefs[index])) {
        write!(f, "    {}: {}", variable.name, belief.text)?;
        match variable.exact.as_ref().filter(|exact| exact.text != belief.text) {
            Some(exact) => writeln!(f, "  (exact: {})", exact.text)?,
            None => writeln!(f)?,
        }
    }
    write!(f, "\n{}", trace.verdict)
}

/// How a run stood after a sweep.
pub(crate) fn progress(sweep: &crate::Sweep) -> String {
    let step = sweep.step_size.is_finite().then(|| format!("step size {}", rounded(sweep.step_size, 2)));
    let error = sweep.error.map(|error| format!("true error {}", rounded(error, 2)));
    step.into_iter().chain(error).collect::<Vec<_>>().join(", ")
}
