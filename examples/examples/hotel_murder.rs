//! Lesson 1. Prior, likelihood and posterior, and then the same as two messages. The crime is made up.

use anyhow::Result;
use factorgraph::FactorGraph;
use factorgraph::factors::Table;
use factorgraph::ndarray::array;
use factorgraph_examples::{Lesson, check, heading, print_block, say, show_messages};
use factorgraph_explain::Explainer;

const SUSPECTS: [&str; 2] = ["chef", "part-timer"];
const WEAPONS: [&str; 3] = ["knife", "crowbar", "poison"];
/// The chance that the chef did it, before any clue.
const CHEF: f64 = 0.2;
/// The weapon that was found, as a position in `WEAPONS`.
const FOUND: usize = 0;

fn main() -> Result<()> {
    let lesson = Lesson::begin("Lesson 1: a murder at the hotel");
    let prior = array![CHEF, 1.0 - CHEF];
    // A row for each suspect, a column for each weapon.
    let habits = array![[0.8, 0.1, 0.1], [0.3, 0.5, 0.2]];

    let found = WEAPONS[FOUND];
    say! {"
        A guest lies dead, and only the chef and the part-timer were in the hotel. Before any
        clue, we hold a PRIOR belief about who did it. We also know what each would reach for:
    "};
    let row = |i: usize| format!("  {:12}{:5.2}    {}", SUSPECTS[i], prior[i], habits.row(i));
    print_block([format!("  {:12}prior    {}", "", WEAPONS.join(", ")), row(0), row(1)]);

    heading("By Bayes' rule");
    let likelihood = habits.column(FOUND);
    let joint = &prior * &likelihood;
    let evidence: f64 = joint.sum();
    let by_hand = &joint / evidence;
    say! {"
        The police find the {found}. Its column of the table is the LIKELIHOOD: how well each
        suspect explains the clue. Multiply by the prior, and rescale to get the POSTERIOR.
    "};
    let row = |i: usize| {
        format!(
            "  {:12}{:5.2} × {:10} = {:7.2} {:12.2}",
            SUSPECTS[i], prior[i], likelihood[i], joint[i], by_hand[i]
        )
    };
    print_block([format!("  {:12}prior × likelihood = product    posterior", ""), row(0), row(1)]);
    say!("The products add up to P({found}) = {evidence:.2}, which is called the EVIDENCE.");

    heading("As two messages");
    let mut graph = FactorGraph::new();
    let culprit = graph.discrete("culprit", SUSPECTS);
    let weapon = graph.discrete("weapon", WEAPONS);
    graph.add(Table::new(prior), [culprit])?;
    graph.add(Table::new(habits), [culprit, weapon])?;
    graph.observe(weapon, found)?;

    say! {"
        P(culprit, weapon) is a product of two tables, its FACTORS. Join each factor ■ to the
        variables ○ that it mentions, and you have a FACTOR GRAPH:

              ■──────────○──────────────■──────────────○
          P(culprit)  culprit   P(weapon|culprit)   weapon = {found}

        Each factor tells `culprit` what it knows, as one weight per suspect. That is a MESSAGE,
        written m[from → to]. A variable's BELIEF is the product of the messages it has so far.
        The observed `weapon` sends 1 for what was found and 0 for the rest, which picks out a column.
    "};
    let run = Explainer::new(&graph).title("A murder at the hotel").record()?;
    show_messages(run.steps());

    let posterior = graph.infer()?;
    let (verdict, chance) = (posterior.marginal(culprit)?, posterior.log_evidence().exp());
    say! {"
        The first message is the prior. The second is the likelihood, rescaled: only the ratios
        within a message matter. Their product is the posterior:

          {verdict:.2}, and P({found}) = {chance:.2}
    "};
    let (engine, pencil) = ([verdict[0], verdict[1], chance], [by_hand[0], by_hand[1], evidence]);
    check("the messages agree with Bayes' rule", &engine, &pencil, 1e-12)?;

    heading("Try this");
    say! {"
        In examples/examples/hotel_murder.rs, set FOUND to 1, the crowbar. Guess first: how sure
        can you be now? Then go back to the knife, and find the value of CHEF that makes it a toss-up.

        Next: cargo run --example sum_product
    "};
    lesson.end(&[("murder", &run)])
}
