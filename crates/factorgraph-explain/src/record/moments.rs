//! A step of expectation propagation, with the true factor traced out for any factor type.

use factorgraph::{FactorGraph, Gaussian, Sent};

use crate::draw::plot::Window;
use crate::notation::{gaussian, number};
use crate::trace::Projection;

const SAMPLES: usize = 241;

pub(super) fn project(
    graph: &FactorGraph,
    sent: &Sent,
    cavity: Gaussian,
    message: Gaussian,
) -> Option<Projection> {
    let fit = Some(cavity * message).filter(|fit| fit.is_proper())?;
    // Show the cavity too, but never so much of it that the fit becomes a spike.
    let [near, far, wide] = [(fit, 4.0), (fit, 24.0), (if cavity.is_proper() { cavity } else { fit }, 3.2)]
        .map(|(gaussian, reach)| Window::around([gaussian], reach));
    let window =
        Window { low: wide.low.clamp(far.low, near.low), high: wide.high.clamp(near.high, far.high) };

    // A factor's evidence under a point mass is its value there.
    let mut cavities: Vec<_> = sent.cavities().map(|(_, copy)| copy.reals().to_vec()).collect();
    let height = |x: f64| {
        cavities[sent.port] = vec![x, 0.0];
        Some((x, graph.log_integral(sent.factor, &cavities).filter(|log| *log < f64::INFINITY)?))
    };
    let log_factor = window.points(SAMPLES).map(height).collect::<Option<_>>()?;
    Some(Projection { cavity, log_factor, fit, message })
}

pub(super) fn working(&Projection { cavity, fit, message, .. }: &Projection) -> Vec<String> {
    let precision = |gaussian: Gaussian| 1.0 / gaussian.variance();
    let mut lines = vec![
        format!("cavity × factor has mean {} and variance {}", number(fit.mean()), number(fit.variance())),
        format!("{} ÷ {}:", gaussian(fit, 4), gaussian(cavity, 4)),
        format!(
            "1/σ² = 1/{} − 1/{} = {}",
            number(fit.variance()),
            number(cavity.variance()),
            number(precision(message))
        ),
    ];
    if !message.is_flat() {
        let [fit, cavity] =
            [fit, cavity].map(|part| format!("{}/{}", number(part.mean()), number(part.variance())));
        lines.push(format!("μ = σ² × ({fit} − {cavity}) = {}", number(message.mean())).replace("− -", "+ "));
    }
    lines
}
