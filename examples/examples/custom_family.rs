//! A message family of your own: Beta messages about a coin's bias, beside the built-in booleans.

use std::fmt;

use factorgraph::numerics::Number;
use factorgraph::{Context, Defect, Discrete, Error, Factor, FactorGraph, Family, Ports, Reals};

/// The function p^heads (1 - p)^tails of a bias p.
#[derive(Clone, Copy, Debug)]
struct Beta<N = f64> {
    heads: N,
    tails: N,
}

impl<N: Number> Beta<N> {
    fn mean(self) -> N {
        (self.heads + 1.0) / (self.heads + self.tails + 2.0)
    }

    fn log_mass(self) -> N {
        let log_factorial = |count: N| (count + 1.0).map(libm::lgamma);
        log_factorial(self.heads) + log_factorial(self.tails) - log_factorial(self.heads + self.tails + 1.0)
    }
}

impl fmt::Display for Beta {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Beta({:.2}, {:.2})", self.heads + 1.0, self.tails + 1.0)
    }
}

/// The family of variables between 0 and 1.
#[derive(Clone)]
struct Bias;

impl Family for Bias {
    type Message<'a, N: Number> = Beta<N>;
    type Belief = Beta;
    const WIDTH: Option<usize> = Some(2);

    fn read<N: Number>(reals: Reals<N>) -> Beta<N> {
        Beta { heads: reals.get(0), tails: reals.get(1) }
    }

    fn write<N: Number>(message: Beta<N>, out: Reals<N>) {
        out.assign([message.heads, message.tails]);
    }

    fn write_flat(out: Reals) {
        out.fill(0.0);
    }

    fn multiply<N: Number>(a: Beta<N>, b: Beta<N>, out: Reals<N>) {
        out.assign([a.heads + b.heads, a.tails + b.tails]);
    }

    fn squared_distance<N: Number>(old: Beta<N>, new: Beta<N>) -> N {
        let change =
            ((new.heads - old.heads).abs() + (new.tails - old.tails).abs()) / (new.heads + new.tails + 2.0);
        change * change
    }

    fn log_height<N: Number>(message: Beta<N>, marginal: Beta<N>) -> N {
        message.heads * marginal.mean().ln() + message.tails * (N::one() - marginal.mean()).ln()
    }

    fn log_mass<N: Number>(marginal: Beta<N>) -> N {
        marginal.log_mass()
    }

    fn is_proper<N: Number>(marginal: Beta<N>) -> N::Mask {
        marginal.heads.above(-1.0) & marginal.tails.above(-1.0)
    }

    fn is_divergent<N: Number>(cavity: Beta<N>) -> N::Mask {
        !Self::is_proper(cavity)
    }

    fn belief(&self, marginal: Beta) -> Result<Beta, Defect> {
        if Self::is_proper(marginal) { Ok(marginal) } else { Err(Defect::Divergent) }
    }

    fn write_belief(&self, belief: &Beta, out: Reals) -> Result<(), String> {
        Self::write(self.belief(*belief).map_err(|_| format!("{belief} is improper"))?, out);
        Ok(())
    }
}

/// A toss is true with the bias as its probability.
#[derive(Clone)]
struct Toss;

impl Factor for Toss {
    type Scope = (Bias, Discrete);

    fn send<N: Number>(&self, (bias, toss): Ports<Self, N>, _: &Context<N>) {
        let (cavity, one) = (bias.cavity(), N::one());
        let chances = [one - cavity.mean(), cavity.mean()];
        toss.send_with(|state| chances[state]);

        // The belief is a blend of "one more head" and "one more tail". Find the Beta with its two moments.
        let [tail, head] = [0, 1].map(|state| chances[state] * toss.cavity().get(state));
        let (a, total, share) = (cavity.heads + 1.0, cavity.heads + cavity.tails + 3.0, head / (head + tail));
        let mean = (a + share) / total;
        let square = (a + 1.0) * (a + share * 2.0) / (total * (total + 1.0));
        let strength = (mean - square) / (square - mean * mean);
        bias.send(Beta { heads: mean * strength - a, tails: (one - mean) * strength - (cavity.tails + 1.0) });
    }

    fn log_evidence<N: Number>(&self, (bias, toss): Ports<Self, N>, _: &Context<N>) -> N {
        let (mean, weights) = (bias.cavity().mean(), toss.cavity());
        bias.cavity().log_mass() + ((N::one() - mean) * weights.get(0) + mean * weights.get(1)).ln()
    }
}

fn main() -> Result<(), Error> {
    let mut graph = FactorGraph::new();
    let bias = graph.variable("bias", Bias);
    for heads in [true, true, false, true, true, true, false, true] {
        let toss = graph.boolean("toss");
        graph.add(Toss, (bias, toss))?;
        graph.observe(toss, heads)?;
    }
    let next = graph.boolean("next toss");
    graph.add(Toss, (bias, next))?;

    let posterior = graph.infer()?;
    println!("bias: {}", posterior.marginal(bias)?);
    println!("next toss: {:.2}", posterior.marginal(next)?);
    println!("probability of these tosses: 1 in {:.1}", (-posterior.log_evidence()).exp());
    Ok(())
}
