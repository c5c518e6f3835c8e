//! Lesson 2. The sum-product algorithm on four trees, and the work that it saves. The tables are made up.

use anyhow::Result;
use factorgraph::factors::Table;
use factorgraph::ndarray::{Array, Axis, Dimension, array, stack};
use factorgraph::{Discrete, FactorGraph, Variable};
use factorgraph_examples::{BruteForce, Lesson, Operations, heading, print_block, say, show_messages};
use factorgraph_explain::{Explainer, Explanation};

fn main() -> Result<()> {
    let lesson = Lesson::begin("Lesson 2: the sum-product algorithm");
    say! {"
        A MARGINAL is the distribution of one variable, with all the others summed out. Brute force
        visits every joint state, and each new variable doubles their number. But ab + ac is
        a(b + c): a factor can step outside any sum over a variable that it does not mention.

          Σ_A Σ_B P(A) P(B|A) P(C|B)  =  Σ_B P(C|B) × [ Σ_A P(B|A) × P(A) ]

        The bracket is one number for each state of B. It is a message, and two rules make them all:

          A variable sends a factor the PRODUCT of what its other factors sent it.
          A factor multiplies itself by what its other variables sent it, and SUMS them out.

        A variable with only one message to pass on sends it unchanged; those steps are not shown.
        One with none sends equal weights: a FLAT message, which says nothing.
    "};
    let runs = [chain()?, three_causes()?, explaining_away()?, any_factors()?];
    longer_chains()?;

    heading("Try this");
    say! {"
        In examples/examples/sum_product.rs, set `has_stopped` to false. Guess first: how likely is
        a dead bulb then? Next, observe nothing in `chain`, and see which messages turn flat.

        Next: cargo run --example hidden_markov
    "};
    lesson.end(&[("chain", &runs[0]), ("causes", &runs[1]), ("explaining", &runs[2]), ("factors", &runs[3])])
}

fn chain() -> Result<Explanation> {
    heading("A chain: P(A) P(B|A) P(C|B) P(D|C), with D observed");
    say!("A rumour goes from A to D, and anyone may garble it. D heard yes. What did the others say?");
    let mut graph = FactorGraph::new();
    let [a, b, c, d] = yes_or_no(&mut graph, ["A", "B", "C", "D"]);
    graph.add(Table::new(array![0.3, 0.7]), [a])?;
    graph.add(chance_of_yes(array![0.9, 0.2]), [a, b])?;
    graph.add(chance_of_yes(array![0.7, 0.1]), [b, c])?;
    graph.add(chance_of_yes(array![0.8, 0.2]), [c, d])?;
    graph.observe(d, "yes")?;
    two_passes(&graph, Explainer::new(&graph).title("A chain, with D observed"))
}

fn three_causes() -> Result<Explanation> {
    heading("Three causes: P(A) P(B) P(C) P(D|A,B,C) P(E|D), with C and E observed");
    say!("A factor with more variables waits for more messages. An observed variable needs no sum.");
    let mut graph = FactorGraph::new();
    let [a, b, c, d, e] = yes_or_no(&mut graph, ["A", "B", "C", "D", "E"]);
    graph.add(Table::new(array![0.4, 0.6]), [a])?;
    graph.add(Table::new(array![0.3, 0.7]), [b])?;
    graph.add(Table::new(array![0.5, 0.5]), [c])?;
    graph.add(chance_of_yes(array![[[0.99, 0.9], [0.8, 0.7]], [[0.6, 0.5], [0.3, 0.1]]]), [a, b, c, d])?;
    graph.add(chance_of_yes(array![0.9, 0.2]), [d, e])?;
    graph.observe(c, "no")?;
    graph.observe(e, "yes")?;
    two_passes(&graph, Explainer::new(&graph).title("Three causes, with C and E observed"))
}

fn explaining_away() -> Result<Explanation> {
    heading("Explaining away: P(A) P(B) P(C) P(D|A,B) P(E|C,D) P(F|D), with E observed");
    say! {"
        A storm (A) or roadworks (B) can cut the power (D), which stops the fridge (F). The lamp is
        dark (E): either the power is cut, or the bulb is dead (C).
    "};
    let mut graph = FactorGraph::new();
    let [a, b, c, d, e, f] = yes_or_no(&mut graph, ["A", "B", "C", "D", "E", "F"]);
    graph.add(Table::new(array![0.1, 0.9]), [a])?;
    graph.add(Table::new(array![0.2, 0.8]), [b])?;
    graph.add(Table::new(array![0.1, 0.9]), [c])?;
    graph.add(chance_of_yes(array![[0.8, 0.6], [0.3, 0.01]]), [a, b, d])?;
    graph.add(chance_of_yes(array![[1.0, 1.0], [1.0, 0.01]]), [c, d, e])?;
    graph.add(chance_of_yes(array![0.95, 0.02]), [d, f])?;
    let before = graph.infer()?.marginal(c)?[0];
    graph.observe(e, "yes")?;
    let run = two_passes(&graph, Explainer::new(&graph).title("Explaining away, with E observed"))?;

    let dark = run.posterior().marginal(c)?[0];
    let has_stopped = true;
    graph.observe(f, if has_stopped { "yes" } else { "no" })?;
    let fridge = if has_stopped { "stopped" } else { "running" };
    let explained = graph.infer()?.marginal(c)?[0];
    say! {"
        Now listen to the fridge. It has nothing to do with the bulb, and yet:

          P(dead bulb)                             = {before:.4}
          P(dead bulb | dark lamp)                 = {dark:.4}
          P(dead bulb | dark lamp, fridge {fridge:7}) = {explained:.4}

        A power cut EXPLAINS AWAY the darkness. Independent causes compete once you see their effect.
    "};
    Ok(run)
}

/// Figure 1 of Kschischang, Frey and Loeliger (2001), with tables of our own.
fn any_factors() -> Result<Explanation> {
    heading("Any factors: fA(x1) fB(x2) fC(x1,x2,x3) fD(x3,x4) fE(x3,x5)");
    say!("Nothing so far needed the factors to be probabilities. Any weights that are not negative will do.");
    let mut graph = FactorGraph::new();
    let [x1, x2, x3, x4, x5] = yes_or_no(&mut graph, ["x1", "x2", "x3", "x4", "x5"]);
    let factors = [
        ("fA", graph.add(Table::new(array![1., 3.]), [x1])?),
        ("fB", graph.add(Table::new(array![4., 1.]), [x2])?),
        ("fC", graph.add(Table::new(array![[[5., 1.], [1., 2.]], [[2., 1.], [3., 4.]]]), [x1, x2, x3])?),
        ("fD", graph.add(Table::new(array![[4., 2.], [1., 3.]]), [x3, x4])?),
        ("fE", graph.add(Table::new(array![[1., 2.], [6., 1.]]), [x3, x5])?),
    ];
    let explainer = Explainer::new(&graph).title("Factors that are not probabilities");
    two_passes(&graph, factors.into_iter().fold(explainer, |all, (name, factor)| all.label(factor, name)))
}

/// Shows the way in, the way out, the check and the bill.
fn two_passes(graph: &FactorGraph, explainer: Explainer) -> Result<Explanation> {
    let (run, cost) = (explainer.record()?, Operations::count(graph)?);
    let root = graph.name(cost.root);
    let mut from_factors = (0..run.steps().len()).filter(|&step| run.steps()[step].is_from_factor());
    let turn = from_factors.nth(cost.inward_messages - 1).map_or(0, |last| last + 1);
    let (inward, outward) = run.steps().split_at(turn);

    say!("INWARD, from the leaves to {root}:");
    show_messages(inward);
    say! {"
        {root} has heard from all sides, so that belief is its marginal. It took {} multiplications
        and additions; brute force takes {}. OUTWARD, reusing those messages, for all the others:
    ", cost.inward, cost.brute_force_one};
    show_messages(outward);
    print_block(run.posterior().to_string().lines().map(|line| format!("  {line}")));
    say!("All marginals: {} operations, against {} by brute force.", cost.both_passes, cost.brute_force_all);
    BruteForce::new(graph)?.check(run.posterior())?;
    Ok(run)
}

fn longer_chains() -> Result<()> {
    heading("Why it matters");
    say!("On graphs this small the saving is small, or none. Here are all the marginals of longer chains:");
    let mut table = vec!["  variables   messages   brute force".to_owned()];
    for length in [4, 10, 20, 50, 100] {
        let mut graph = FactorGraph::new();
        let chain: Vec<_> = (0..length).map(|place| graph.discrete(place, ["yes", "no"])).collect();
        graph.add(Table::new(array![0.3, 0.7]), [chain[0]])?;
        for pair in chain.windows(2) {
            graph.add(chance_of_yes(array![0.9, 0.2]), [pair[0], pair[1]])?;
        }
        graph.observe(chain[length - 1], "yes")?;
        let cost = Operations::count(&graph)?;
        let brute_force = cost.brute_force_all;
        let brute_force =
            if brute_force < 1e9 { brute_force.to_string() } else { format!("{brute_force:.1e}") };
        table.push(format!("{length:11}{:11}{brute_force:>14}", cost.both_passes));
    }
    print_block(table);
    Ok(())
}

fn yes_or_no<const N: usize>(graph: &mut FactorGraph, names: [&str; N]) -> [Variable<Discrete>; N] {
    names.map(|name| graph.discrete(name, ["yes", "no"]))
}

/// The table P(child | parents), from the chance of yes for each state of the parents, yes first.
fn chance_of_yes(yes: Array<f64, impl Dimension>) -> Table {
    let (no, child) = (1.0 - &yes, Axis(yes.ndim()));
    Table::new(stack![child, yes, no])
}
