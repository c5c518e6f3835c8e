//! The factor graph of one match, as in figure 1 of Herbrich, Minka and Graepel (2006).

use factorgraph::factors::{Difference, Noise, NoisySum, Prior, WeightedSum, Within};
use factorgraph::{Error, FactorGraph, FactorId, Parameter, Real, Variable};
use smallvec::SmallVec;

/// All that decides a match's graph. Everything else is an input or a parameter, so one plan serves every
/// model and every outcome.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    /// The size of each team, best first.
    pub sizes: SmallVec<[u32; 8]>,
    pub weighted: bool,
    pub finish: Finish,
}

/// What is known about the teams' performances.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Finish {
    /// Each difference between neighbours is within bounds: a win or a draw.
    Ranked,
    /// Ranked, and the scores give a noisy reading of each difference.
    Scored,
    /// All are exactly equal.
    Level,
    /// Whatever is given to each as an input.
    Open,
}

pub(crate) struct MatchGraph {
    pub graph: FactorGraph,
    /// The variance of a performance about the skill.
    pub noise: Parameter,
    /// Each player's skill, team after team. Its input is the rating with drift.
    pub skills: Vec<Variable<Real>>,
    /// Each player's weight, if the shape has weights.
    pub weights: Vec<Parameter>,
    pub teams: Vec<Node>,
    pub differences: Vec<Node>,
    /// The lower and upper bound of each difference, if the finish is ranked.
    pub bounds: Vec<[Parameter; 2]>,
    /// The reading of each difference and its variance, if the finish is scored.
    pub readings: Vec<[Parameter; 2]>,
}

/// A variable, and the factor above it in the figure, whose message is its prior.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub variable: Variable<Real>,
    pub source: FactorId,
}

impl MatchGraph {
    /// `noise` is the first value of that parameter.
    pub fn new(shape: &Shape, noise: f64) -> Result<Self, Error> {
        let mut graph = FactorGraph::new();
        let noise = graph.parameter("beta squared", noise);
        let (mut skills, mut weights, mut teams) = (Vec::new(), Vec::new(), Vec::new());
        for (place, &size) in (1..).zip(&shape.sizes) {
            let players = skills.len() + 1..=skills.len() + size as usize;
            let members: Vec<_> = players.map(|player| graph.real(format_args!("skill {player}"))).collect();
            members.iter().try_for_each(|&skill| graph.input(skill))?;
            let team = graph.real(format_args!("performance of place {place}"));
            // A player performs their skill plus noise, and a team the weighted sum of its players.
            let source = match members[..] {
                _ if shape.weighted => {
                    let performances: Vec<_> = members.iter().map(|_| graph.real("performance")).collect();
                    for (&skill, &performance) in members.iter().zip(&performances) {
                        graph.add(Noise::with_variance(noise), (skill, performance))?;
                    }
                    let shares: Vec<_> = members.iter().map(|_| graph.parameter("weight", 1.0)).collect();
                    weights.extend(&shares);
                    graph.add(WeightedSum::new(shares), (performances, team))?
                }
                [skill] => graph.add(Noise::with_variance(noise), (skill, team))?,
                _ => graph.add(NoisySum::with_variance(noise), (&members, team))?,
            };
            skills.extend(members);
            teams.push(Node { variable: team, source });
        }

        let (mut differences, mut bounds, mut readings) = (Vec::new(), Vec::new(), Vec::new());
        for (place, pair) in (1..).zip(teams.windows(2)) {
            let variable = graph.real(format_args!("lead of place {place}"));
            let source = graph.add(Difference, (pair[0].variable, pair[1].variable, variable))?;
            differences.push(Node { variable, source });
            if shape.finish == Finish::Scored {
                let (reading, variance) =
                    (graph.parameter("margin", 0.0), graph.parameter("margin noise", 1.0));
                graph.add(Prior::from_mean_variance(reading, variance), variable)?;
                readings.push([reading, variance]);
            }
            match shape.finish {
                Finish::Ranked | Finish::Scored => {
                    let (lower, upper) =
                        (graph.parameter("lower", 0.0), graph.parameter("upper", f64::INFINITY));
                    graph.add(Within::new(lower, upper), variable)?;
                    bounds.push([lower, upper]);
                }
                Finish::Level => graph.observe(variable, 0.0)?,
                Finish::Open => {}
            }
        }
        if shape.finish == Finish::Open {
            teams.iter().try_for_each(|team| graph.input(team.variable))?;
        }
        Ok(Self { graph, noise, skills, weights, teams, differences, bounds, readings })
    }
}
