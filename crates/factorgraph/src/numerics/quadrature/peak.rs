//! Finding the peaks of a log density from its values alone.

use smallvec::{Array, SmallVec};

use super::finite_or_zero;

/// Each loop here changes a length by a steady ratio, so this many turns span any sensible range.
const MAX_TURNS: usize = 200;
/// A peak's side ends where the log density has dropped by this much.
const DROP: f64 = 1.0;
const MAX_LANDMARKS: usize = 4;

/// A local maximum of a log density.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Peak {
    pub(super) at: f64,
    pub(super) height: f64,
    /// Roughly how far the nearer side is.
    pub(super) width: f64,
}

/// The highest peaks of `log_density` that show on a scan over all usual magnitudes, or from `hint`.
pub(crate) fn survey(log_density: &dyn Fn(f64) -> f64, hint: Option<f64>) -> SmallVec<[Peak; 1]> {
    const PER_SIGN: usize = 26;
    const SMALLEST: f64 = 1.0 / (1 << 16) as f64;
    let function = |x| finite_or_zero(log_density(x));
    let node = |index: usize| match index.abs_diff(PER_SIGN) {
        0 => 0.0,
        away => (SMALLEST * (1u64 << (2 * away - 2)) as f64).copysign(index as f64 - PER_SIGN as f64),
    };
    let values: [f64; 2 * PER_SIGN + 1] = std::array::from_fn(|index| function(node(index)));
    let mut peaks = SmallVec::new();
    for index in local_maxima(&values) {
        let bracket = [index.saturating_sub(1), index, (index + 1).min(2 * PER_SIGN)];
        // Going to the very top finds a needle that shares its centre with a hill, as in models of outliers.
        Peak::within(&function, bracket.map(|index| (node(index), values[index])), 1e-14)
            .keep_among(&mut peaks, MAX_LANDMARKS);
    }
    if let Some(hint) = hint {
        let step = (hint.abs() * f64::EPSILON).max(1e-30);
        Peak::climb(&function, hint, step).keep_among(&mut peaks, MAX_LANDMARKS + 1);
    }
    peaks
}

/// The places where `values` stop rising.
pub(super) fn local_maxima(values: &[f64]) -> impl Iterator<Item = usize> {
    let value = |index: usize| values.get(index).copied().unwrap_or(f64::NEG_INFINITY);
    (0..values.len())
        .filter(move |&index| value(index) > value(index.wrapping_sub(1)) && value(index) >= value(index + 1))
}

impl Peak {
    /// Walks uphill from `start` in growing steps.
    pub(super) fn climb(function: &dyn Fn(f64) -> f64, start: f64, step: f64) -> Self {
        let point = |x: f64| (x, function(x));
        let mut bracket = [start - step, start, start + step].map(point);
        if bracket[0].1 > bracket[2].1 {
            bracket.reverse();
        }
        for _ in 0..MAX_TURNS {
            let [behind, here, ahead] = bracket;
            if ahead.1 <= here.1 {
                return Self::within(function, bracket, 0.25 * DROP);
            }
            bracket = [here, ahead, point(ahead.0 + 2.0 * (ahead.0 - behind.0))];
        }
        Self { at: bracket[2].0, height: f64::INFINITY, width: step }
    }

    /// Narrows three points `(x, function(x))`, of which the middle one is highest, by golden section,
    /// until their heights differ by no more than `level`.
    fn within(
        function: &dyn Fn(f64) -> f64,
        [mut near, mut best, mut far]: [(f64, f64); 3],
        level: f64,
    ) -> Self {
        const GOLDEN_SHARE: f64 = 0.381_966;
        for _ in 0..MAX_TURNS {
            if (near.0 - best.0).abs() > (far.0 - best.0).abs() {
                (near, far) = (far, near);
            }
            let x = best.0 + GOLDEN_SHARE * (far.0 - best.0);
            if near.1.min(far.1) >= best.1 - level || x == best.0 {
                break;
            }
            let tried = (x, function(x));
            if tried.1 > best.1 {
                (near, best) = (best, tried);
            } else {
                far = tried;
            }
        }
        let width = (far.0 - near.0).abs().max(best.0.abs() * f64::EPSILON).max(f64::MIN_POSITIVE);
        let mut peak = Self { at: best.0, height: best.1, width };
        let has_dropped =
            |width: f64| function(best.0 - width).min(function(best.0 + width)) <= best.1 - DROP;
        for _ in 0..MAX_TURNS {
            if has_dropped(2.0 * peak.width) {
                break;
            }
            peak.width *= 2.0;
        }
        peak
    }

    /// The distance to the peak's side in a direction (±1), which a cliff on the other side does not shorten.
    pub(super) fn side(&self, function: &dyn Fn(f64) -> f64, direction: f64) -> f64 {
        let distances = std::iter::successors(Some(self.width), |distance| Some(2.0 * distance));
        let mut dropped =
            distances.take(2 * MAX_TURNS).filter(|d| function(self.at + direction * d) <= self.height - DROP);
        dropped.next().unwrap_or(f64::INFINITY)
    }

    /// Inserts this into a list of at most `limit` distinct peaks, highest first.
    pub(super) fn keep_among<A: Array<Item = Self>>(self, peaks: &mut SmallVec<A>, limit: usize) {
        let is_same = |other: &Self| {
            let (narrow, wide) = (self.width.min(other.width), self.width.max(other.width));
            (self.at - other.at).abs() <= narrow && wide <= 4.0 * narrow
        };
        let rank = peaks.partition_point(|other| other.height >= self.height);
        if self.height > f64::NEG_INFINITY && rank < limit && !peaks.iter().any(is_same) {
            peaks.truncate(limit - 1);
            peaks.insert(rank, self);
        }
    }
}
