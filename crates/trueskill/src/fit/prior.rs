//! What is believed about a parameter before any match, as a map from a standard normal coordinate.

use factorgraph::numerics::Number;

#[derive(Clone, Copy)]
pub(super) struct Prior {
    scale: Scale,
    centre: f64,
    spread: f64,
}

#[derive(Clone, Copy)]
enum Scale {
    Linear,
    Log,
    /// As `Log`, with a long tail toward 0.
    Vanishing,
    /// Between 0 and this.
    Logit(f64),
}

impl Prior {
    pub fn normal(mean: f64, deviation: f64) -> Self {
        Self { scale: Scale::Linear, centre: mean, spread: deviation }
    }

    /// Positive; `spread` is the deviation of the logarithm.
    pub fn log_normal(median: f64, spread: f64) -> Self {
        Self { scale: Scale::Log, centre: Number::ln(median), spread }
    }

    /// Positive, and possibly next to nothing: two deviations down is a fifteenth of the median.
    pub fn vanishing(median: f64) -> Self {
        Self { scale: Scale::Vanishing, ..Self::log_normal(median, 0.7) }
    }

    /// Between 0 and `limit`; `spread` is the deviation of the log odds.
    pub fn logit_normal(median: f64, limit: f64, spread: f64) -> Self {
        Self { scale: Scale::Logit(limit), centre: Number::ln(median / (limit - median)), spread }
    }

    /// The value that lies `z` deviations from the centre.
    pub fn value(self, z: f64) -> f64 {
        let x = self.centre + self.spread * z;
        match self.scale {
            Scale::Linear => x,
            Scale::Log => Number::exp(x),
            Scale::Vanishing => Number::exp(x + 0.2 * (1.0 - Number::exp(-z))),
            Scale::Logit(limit) => (limit / (1.0 + Number::exp(-x))).min(limit.next_down()),
        }
    }
}
