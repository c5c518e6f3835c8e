//! f(x₁ … xₙ, y) = δ(y − Σ wᵢxᵢ).
//!
//! ```text
//! to y:   Σ wᵢ cavity(xᵢ)
//! to xⱼ:  (cavity(y) − Σ_{i ≠ j} wᵢ cavity(xᵢ)) / wⱼ
//! ```

use smallvec::SmallVec;

use crate::numerics::{ExactSum, Mask, Number};
use crate::{Check, Context, Error, Factor, Gaussian, Notation, Port, PortList, Ports, Real, Value};

/// On `(terms, total)`: `total` is the sum of the terms.
#[derive(Clone, Copy, Debug)]
pub struct Sum;

/// On `(terms, total)`: `total` is the sum of the terms, each times its weight.
#[derive(Clone, Debug)]
pub struct WeightedSum {
    weights: SmallVec<[Value; 2]>,
}

/// On `(terms, total)`: `total` is the sum of the terms, each with Gaussian noise of its own. It gives what a
/// [`Noise`](super::Noise) on each term and a [`Sum`] would, in fewer steps.
#[derive(Clone, Copy, Debug)]
pub struct NoisySum {
    variance: Value,
}

impl NoisySum {
    /// Noise of this variance on each term.
    pub fn with_variance(variance: impl Into<Value>) -> Self {
        Self { variance: variance.into() }
    }
}

impl WeightedSum {
    /// One weight for each term.
    pub fn new(weights: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        Self { weights: weights.into_iter().map(Into::into).collect() }
    }
}

/// The sum of independent Gaussians. With `FLATS`, flat ones are counted rather than added; without, they
/// spoil the sum.
#[derive(Clone, Copy)]
struct Total<N, const FLATS: bool = true> {
    mean: ExactSum<N>,
    variance: ExactSum<N>,
    flats: N,
}

impl<N: Number, const FLATS: bool> Total<N, FLATS> {
    /// A Gaussian's share of the three fields.
    #[inline(always)]
    fn shares(term: Gaussian<N>) -> (N, N, N) {
        let is_flat = term.is_flat() & Mask::splat(FLATS);
        let finite = Gaussian::select(is_flat, Gaussian::point(N::zero()), term);
        (finite.mean(), finite.variance(), N::select(is_flat, N::one(), N::zero()))
    }

    #[inline(always)]
    fn of(terms: PortList<'_, Real, N>, weights: &impl Weights<N>) -> Self {
        let mut total = Self { mean: ExactSum::zero(), variance: ExactSum::zero(), flats: N::zero() };
        for index in 0..terms.len() {
            let (mean, variance, flats) = Self::shares(weights.term(index, terms.get(index)));
            total = Self {
                mean: total.mean.plus(mean),
                variance: total.variance.plus(variance),
                flats: total.flats + flats,
            };
        }
        Self { mean: total.mean.settled(), variance: total.variance.settled(), ..total }
    }

    #[inline(always)]
    fn without(self, term: Gaussian<N>) -> Gaussian<N> {
        let (mean, variance, flats) = Self::shares(term);
        let variance =
            N::select(self.flats.above(flats), f64::INFINITY.into(), self.variance.without(variance));
        Gaussian::from_mean_variance(self.mean.without(mean), variance)
    }

    #[inline(always)]
    fn whole(self) -> Gaussian<N> {
        self.without(Gaussian::point(N::zero()))
    }
}

/// Lets the rules be written once, while a plain sum does no multiplying or dividing.
trait Weights<N: Number> {
    fn weigh(&self, index: usize, cavity: Gaussian<N>) -> Gaussian<N>;
    fn unweigh(&self, index: usize, message: Gaussian<N>) -> Gaussian<N>;

    #[inline(always)]
    fn term(&self, index: usize, port: Port<'_, Real, N>) -> Gaussian<N> {
        if port.is_source() { self.weigh(index, port.cavity()) } else { Gaussian::point(N::zero()) }
    }
}

impl<N: Number> Weights<N> for Sum {
    #[inline(always)]
    fn weigh(&self, _: usize, cavity: Gaussian<N>) -> Gaussian<N> {
        cavity
    }

    #[inline(always)]
    fn unweigh(&self, _: usize, message: Gaussian<N>) -> Gaussian<N> {
        message
    }
}

/// Weights of 1, with noise of this variance.
struct Blur<N>(N);

impl<N: Number> Weights<N> for Blur<N> {
    #[inline(always)]
    fn weigh(&self, _: usize, cavity: Gaussian<N>) -> Gaussian<N> {
        cavity.widened(self.0)
    }

    #[inline(always)]
    fn unweigh(&self, _: usize, message: Gaussian<N>) -> Gaussian<N> {
        message.widened(self.0)
    }
}

impl<N: Number> Weights<N> for (&[Value], &Context<'_, N>) {
    #[inline(always)]
    fn weigh(&self, index: usize, cavity: Gaussian<N>) -> Gaussian<N> {
        cavity.scaled(self.1.value(self.0[index]))
    }

    #[inline(always)]
    fn unweigh(&self, index: usize, message: Gaussian<N>) -> Gaussian<N> {
        let inverse = N::one() / self.1.value(self.0[index]);
        let solved = message.scaled(inverse);
        // A term with no weight learns nothing. If the others are all certain, they may contradict the sum.
        let has_weight = inverse.abs().below(f64::INFINITY);
        self.1.doubt(!has_weight & message.is_point());
        Gaussian::select(has_weight & !solved.is_flat(), solved, Gaussian::flat())
    }
}

#[inline(always)]
fn send<N: Number>(terms: PortList<'_, Real, N>, y: Port<'_, Real, N>, weights: &impl Weights<N>) {
    let total = Total::<N, false>::of(terms, weights);
    if total.whole().variance().abs().below(f64::INFINITY).all() {
        deliver(total, terms, y, weights);
    } else {
        send_with_flats(terms, y, weights);
    }
}

#[cold]
fn send_with_flats<N: Number>(terms: PortList<'_, Real, N>, y: Port<'_, Real, N>, weights: &impl Weights<N>) {
    deliver(Total::<N>::of(terms, weights), terms, y, weights);
}

#[inline(always)]
fn deliver<N: Number, const FLATS: bool>(
    total: Total<N, FLATS>,
    terms: PortList<'_, Real, N>,
    y: Port<'_, Real, N>,
    weights: &impl Weights<N>,
) {
    if y.is_wanted() {
        y.send(total.whole());
    }
    if y.is_source() {
        let target = y.cavity();
        for index in 0..terms.len() {
            let x = terms.get(index);
            if x.is_wanted() {
                x.send(weights.unweigh(index, target.minus(total.without(weights.term(index, x)))));
            }
        }
    }
}

impl Factor for Sum {
    type Scope = (Vec<Real>, Real);
    const EXACT: bool = true;

    #[inline(always)]
    fn send<N: Number>(&self, (terms, y): Ports<Self, N>, _: &Context<N>) {
        send(terms, y, self);
    }

    #[inline(always)]
    fn log_evidence<N: Number>(&self, (terms, y): Ports<Self, N>, _: &Context<N>) -> N {
        Total::<N>::of(terms, self).whole().log_overlap(y.cavity())
    }

    fn formula(&self, of: &dyn Notation) -> Option<String> {
        Some(formula(&[], of))
    }

    fn rule(&self, port: usize, of: &dyn Notation) -> Option<String> {
        Some(rule(&[], port, of))
    }
}

impl Factor for NoisySum {
    type Scope = (Vec<Real>, Real);
    const EXACT: bool = true;

    #[inline(always)]
    fn send<N: Number>(&self, (terms, y): Ports<Self, N>, context: &Context<N>) {
        send(terms, y, &Blur(context.value(self.variance)));
    }

    #[inline(always)]
    fn log_evidence<N: Number>(&self, (terms, y): Ports<Self, N>, context: &Context<N>) -> N {
        Total::<N>::of(terms, &Blur(context.value(self.variance))).whole().log_overlap(y.cavity())
    }

    fn check(&self, check: &mut Check) -> Result<(), Error> {
        check.non_negative("variance", self.variance).map(|_| ())
    }
}

impl Factor for WeightedSum {
    type Scope = (Vec<Real>, Real);
    const EXACT: bool = true;

    #[inline(always)]
    fn send<N: Number>(&self, (terms, y): Ports<Self, N>, context: &Context<N>) {
        send(terms, y, &(&self.weights[..], context));
    }

    #[inline(always)]
    fn log_evidence<N: Number>(&self, (terms, y): Ports<Self, N>, context: &Context<N>) -> N {
        let total = Total::<N>::of(terms, &(&self.weights[..], context));
        let mut evidence = total.whole().log_overlap(y.cavity());
        if total.flats.above(0.0).any() {
            // Integrating the delta over a flat term x gives 1 / |w|.
            for (x, &weight) in terms.iter().zip(&self.weights) {
                let size = context.value(weight).abs();
                evidence -= N::select(x.cavity().is_flat() & size.above(0.0), size.ln(), N::zero());
            }
        }
        evidence
    }

    fn check(&self, check: &mut Check) -> Result<(), Error> {
        if self.weights.len() + 1 != check.arity() {
            return Err(check.reject(format!(
                "it has {} weights for {} terms",
                self.weights.len(),
                check.arity() - 1
            )));
        }
        self.weights.iter().try_for_each(|&weight| check.finite("weight", weight).map(|_| ()))
    }

    fn formula(&self, of: &dyn Notation) -> Option<String> {
        Some(formula(&self.weights, of))
    }

    fn rule(&self, port: usize, of: &dyn Notation) -> Option<String> {
        Some(rule(&self.weights, port, of))
    }
}

/// A term's weight with `power` after it, unless it is 1.
fn coefficient(weights: &[Value], term: usize, power: &str, of: &dyn Notation) -> Option<String> {
    let weight = weights.get(term).map(|&weight| of.number(weight)).filter(|weight| weight != "1")?;
    Some(if weight.starts_with('-') { format!("({weight}){power}") } else { weight + power })
}

fn weighted(weights: &[Value], term: usize, power: &str, text: String, of: &dyn Notation) -> String {
    coefficient(weights, term, power, of).map_or(String::new(), |weight| weight + "×") + &text
}

fn formula(weights: &[Value], of: &dyn Notation) -> String {
    let total = of.arity() - 1;
    let terms: Vec<_> = (0..total).map(|term| weighted(weights, term, "", of.variable(term), of)).collect();
    format!("δ({} = {})", of.variable(total), terms.join(" + "))
}

fn rule(weights: &[Value], port: usize, of: &dyn Notation) -> String {
    let total = of.arity() - 1;
    let solved = |sign: &str, power: &str, text: &dyn Fn(usize) -> String| {
        let others = [total].into_iter().chain(0..total).filter(|&other| other != port);
        let sum = others
            .map(|other| weighted(weights, other, power, text(other), of))
            .collect::<Vec<_>>()
            .join(sign);
        coefficient(weights, port, power, of).map_or(sum.clone(), |weight| format!("({sum}) / {weight}"))
    };
    let mean = solved(if port == total { " + " } else { " − " }, "", &|other| of.mean(other));
    format!("N({mean}, {})", solved(" + ", "²", &|other| of.variance(other)))
}
