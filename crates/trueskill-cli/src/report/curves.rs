//! Skill curves in the compact form that the page reads.

/// The points in all curves together, which keeps the largest page to a few megabytes.
const MOST_POINTS: usize = 400_000;

/// Time, mu and sigma.
pub type Point = [f64; 3];

/// Rounds points to whole units and stores each as a step from the one before.
pub struct CurveCoder {
    /// Of time, and of skill.
    pub units: [f64; 2],
    longest: usize,
}

impl CurveCoder {
    pub fn new(curves: &[Vec<Point>], skill_decimals: usize) -> Self {
        let times = || curves.iter().flatten().map(|point| point[0]);
        let span = times().fold(f64::MIN, f64::max) - times().fold(f64::MAX, f64::min);
        let are_whole = times().all(|time| time.fract() == 0.0);
        let time_unit = if are_whole { 1.0 } else { 10_f64.powf(span.max(1.0).log10().floor() - 5.0) };
        let fits = |longest: usize| {
            curves.iter().map(|curve| curve.len().min(longest)).sum::<usize>() <= MOST_POINTS
        };
        // The page draws a curve a few hundred pixels wide.
        let longest = (1..=11).rev().map(|power| 1 << power).find(|&longest| fits(longest)).unwrap_or(2);
        Self { units: [time_unit, 0.1_f64.powi(skill_decimals as i32)], longest }
    }

    /// A curve that is too long is thinned evenly, and keeps both its ends.
    pub fn encode(&self, curve: &[Point]) -> Vec<i64> {
        let kept = curve.len().min(self.longest);
        let units = [self.units[0], self.units[1], self.units[1]];
        let (mut steps, mut last) = (Vec::with_capacity(3 * kept), [0_i64; 3]);
        for index in 0..kept {
            let point = curve[index * (curve.len() - 1) / (kept - 1).max(1)];
            for part in 0..3 {
                let value = (point[part] / units[part]).round() as i64;
                steps.push(value.saturating_sub(std::mem::replace(&mut last[part], value)));
            }
        }
        steps
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_become_steps() {
        let curves = [vec![[100.0, 25.0, 3.0], [107.0, 24.5, 2.996]], vec![]];
        let coder = CurveCoder::new(&curves, 2);
        assert_eq!(curves.map(|curve| coder.encode(&curve)), [vec![100, 2500, 300, 7, -50, 0], vec![]]);
    }

    #[test]
    fn a_long_curve_is_thinned_and_keeps_its_ends() {
        let curves = [(0..=9999).map(|day| [f64::from(day), 0.0, 1.0]).collect::<Vec<_>>()];
        let steps = CurveCoder::new(&curves, 2).encode(&curves[0]);
        assert_eq!((steps.len(), steps[0], steps.iter().step_by(3).sum::<i64>()), (3 * 2048, 0, 9999));
    }
}
