//! Each team's chance of the best performance: ∫ N(x; team) Π Φ(x; other) dx.

use factorgraph::Gaussian;
use factorgraph::numerics::normal_cdf;

/// A performance is taken to lie within this many deviations of its mean.
const REACH: f64 = 8.5;

/// The width of a panel, in deviations of the narrowest performance that reaches it. The best of many
/// varies several times less than each.
const PANEL: f64 = 0.25;

/// The four-point Gauss–Legendre rule on 0 to 1.
const RULE: [(f64, f64); 4] = [
    (0.069_431_844_202_973_71, 0.173_927_422_568_726_93),
    (0.330_009_478_207_571_87, 0.326_072_577_431_273_07),
    (0.669_990_521_792_428_1, 0.326_072_577_431_273_07),
    (0.930_568_155_797_026_3, 0.173_927_422_568_726_93),
];

/// The chances, which sum to 1, for independent performances of positive variance.
pub(crate) fn first_place_chances(performances: &[Gaussian]) -> Vec<f64> {
    // Below this floor some team is sure to be better. Measuring from it keeps the panels' digits.
    let floor = |team: &Gaussian| team.mean() - REACH * team.deviation();
    let Some(anchor) = performances.iter().max_by(|a, b| floor(a).total_cmp(&floor(b))) else {
        return Vec::new();
    };
    let place =
        |team: &Gaussian| (team.mean() - anchor.mean() + REACH * anchor.deviation(), team.deviation());
    let teams: Vec<(f64, f64)> = performances.iter().map(place).collect();
    let narrowest_at = |x: f64| {
        let reaching = teams.iter().filter(|(mean, deviation)| mean + REACH * deviation > x);
        reaching.map(|&(_, deviation)| deviation).reduce(f64::min)
    };

    let (mut chances, mut below, mut start) = (vec![0.0; teams.len()], vec![0.0; teams.len()], 0.0_f64);
    while let Some(width) = narrowest_at(start).map(|deviation| PANEL * deviation) {
        for (node, weight) in RULE {
            let x = start + node * width;
            let standard = || teams.iter().map(|(mean, deviation)| (x - mean) / deviation);
            below.iter_mut().zip(standard()).for_each(|(below, z)| *below = normal_cdf(z.max(-REACH)));
            let all_below: f64 = below.iter().product();
            for (((chance, z), below), team) in chances.iter_mut().zip(standard()).zip(&below).zip(&teams) {
                *chance += weight * width / team.1 * (-0.5 * z * z).exp() * (all_below / below);
            }
        }
        start = (start + width).max(start.next_up());
    }
    let total: f64 = chances.iter().sum();
    chances.iter().map(|chance| chance / total).collect()
}
