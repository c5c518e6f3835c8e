//! Searches for the split of players into teams that has the highest match quality.
//!
//! With team performances N(mᵢ, vᵢ) and their precision-weighted mean m, the part of −2 ln quality that
//! depends on the split is
//!
//! ```text
//! Σ (mᵢ − m)² / vᵢ  +  Σ ln vᵢ  +  ln Σ 1 / vᵢ
//! ```
//!
//! A swap changes two terms of each sum, so the search can afford millions.

use factorgraph::Gaussian;

/// Every split is tried if their number, times the square of the number of teams, is at most this.
const MOST_WORK: f64 = 12e6;

/// The number of swaps that the local search considers in all.
const SWAP_BUDGET: usize = 4_000_000;

/// The players in each team, and whether every split was tried. Sizes differ by at most one.
pub(crate) fn fairest_split(players: &[Gaussian], teams: usize) -> (Vec<Vec<usize>>, bool) {
    // In order of strength the result owes nothing to the order given, and in these units nothing overflows.
    let mut order: Vec<usize> = (0..players.len()).collect();
    let strength = |&player: &usize| (players[player].mean(), players[player].variance());
    order.sort_by(|a, b| strength(b).partial_cmp(&strength(a)).unwrap_or(std::cmp::Ordering::Equal));
    let unit = players.iter().map(|player| player.deviation()).fold(0.0, f64::max);
    let sorted: Vec<_> = order.iter().map(|&player| players[player].scaled(1.0 / unit)).collect();
    let sizes: Vec<_> = (0..teams).map(|team| (players.len() + teams - 1 - team) / teams).collect();
    let centre = sorted.iter().map(|player| player.mean()).sum::<f64>() / teams as f64;

    let mut split = Split::dealt(&sorted, &sizes, centre);
    let work = log_splits(&sizes) + 2.0 * (teams as f64).ln();
    let is_exhaustive = teams == players.len() || players.len() <= 64 && work <= MOST_WORK.ln();
    if teams < players.len() {
        split.team_of = if is_exhaustive { Enumeration::best(&split, &sizes) } else { split.searched() };
    }
    let mut members = vec![Vec::new(); teams];
    order.iter().zip(&split.team_of).for_each(|(&player, &team)| members[team].push(player));
    members.iter_mut().for_each(|team| team.sort_unstable());
    members.sort_unstable();
    (members, is_exhaustive)
}

/// The log of the number of splits, not counting the order of teams of one size.
fn log_splits(sizes: &[usize]) -> f64 {
    let log_factorial = |count: usize| (2..=count).map(|factor| (factor as f64).ln()).sum::<f64>();
    let orders = sizes.chunk_by(|a, b| a == b).map(<[usize]>::len).chain(sizes.iter().copied());
    log_factorial(sizes.iter().sum()) - orders.map(log_factorial).sum::<f64>()
}

/// The sums over teams that the cost is made of.
#[derive(Clone, Copy, Default)]
struct Sums {
    precision: f64,
    pull: f64,
    /// Σ mᵢ² / vᵢ + ln vᵢ
    rest: f64,
}

impl Sums {
    fn of(teams: &[Gaussian]) -> Self {
        teams.iter().fold(Self::default(), |sums, &team| sums.with(1.0, team))
    }

    fn with(self, sign: f64, team: Gaussian) -> Self {
        let (mean, precision) = (team.mean(), 1.0 / team.variance());
        Self {
            precision: self.precision + sign * precision,
            pull: self.pull + sign * mean * precision,
            rest: self.rest + sign * (mean * mean * precision - precision.ln()),
        }
    }

    fn cost(self) -> f64 {
        self.rest - self.pull * self.pull / self.precision + self.precision.ln()
    }
}

#[derive(Clone)]
struct Split<'a> {
    players: &'a [Gaussian],
    team_of: Vec<usize>,
    /// Each team's performance, less the mean of all.
    totals: Vec<Gaussian>,
    empty: Gaussian,
}

impl<'a> Split<'a> {
    /// Deals the players out, strongest first, back and forth. The smaller teams pick first.
    fn dealt(players: &'a [Gaussian], sizes: &[usize], centre: f64) -> Self {
        let mut team_of = Vec::new();
        for round in 0..sizes[0] {
            let open = (0..sizes.len()).filter(|&team| round < sizes[team]);
            if round % 2 == 0 { team_of.extend(open.rev()) } else { team_of.extend(open) }
        }
        let empty = Gaussian::point(-centre);
        let mut totals = vec![empty; sizes.len()];
        players.iter().zip(&team_of).for_each(|(&player, &team)| totals[team] = totals[team].plus(player));
        Self { players, team_of, totals, empty }
    }

    /// The two teams' totals after these players change places.
    fn swapped(&self, first: usize, second: usize) -> [Gaussian; 2] {
        [(first, second), (second, first)].map(|(leaving, joining)| {
            let (total, leaving, joining) =
                (self.totals[self.team_of[leaving]], self.players[leaving], self.players[joining]);
            let variance = (total.variance() - leaving.variance()).max(0.0) + joining.variance();
            Gaussian::from_mean_variance(total.mean() - leaving.mean() + joining.mean(), variance)
        })
    }

    fn swap(&mut self, first: usize, second: usize) {
        if self.team_of[first] != self.team_of[second] {
            [self.totals[self.team_of[first]], self.totals[self.team_of[second]]] =
                self.swapped(first, second);
            self.team_of.swap(first, second);
        }
    }

    /// Makes every swap that helps, until none does or the budget is spent. Returns the cost.
    fn descend(&mut self, budget: &mut usize) -> f64 {
        let (count, mut is_improving) = (self.players.len(), true);
        while std::mem::take(&mut is_improving) {
            let mut sums = Sums::of(&self.totals);
            // Near neighbours in strength come first: their swaps make the finest corrections.
            for distance in 1..count {
                if *budget == 0 {
                    break;
                }
                *budget = budget.saturating_sub(count - distance);
                for (first, second) in (0..).zip(distance..count) {
                    let (one, other) = (self.team_of[first], self.team_of[second]);
                    if one == other {
                        continue;
                    }
                    let [new_one, new_other] = self.swapped(first, second);
                    let without = sums.with(-1.0, self.totals[one]).with(-1.0, self.totals[other]);
                    let changed = without.with(1.0, new_one).with(1.0, new_other);
                    if changed.cost() < sums.cost() - 1e-12 {
                        self.swap(first, second);
                        (sums, is_improving) = (changed, true);
                    }
                }
            }
        }
        Sums::of(&self.totals).cost()
    }

    /// Iterated local search: shakes the best split so far with a few swaps, and descends again.
    fn searched(&self) -> Vec<usize> {
        let (mut best, mut random) = (self.clone(), fastrand::Rng::with_seed(1));
        let mut budget = SWAP_BUDGET.min(10_000 * self.players.len().pow(2));
        let mut lowest = best.descend(&mut budget);
        while budget > 0 {
            let mut trial = best.clone();
            for _ in 0..random.u32(2..6) {
                let [first, second] = [(); 2].map(|()| random.u32(..self.players.len() as u32) as usize);
                trial.swap(first, second);
            }
            let cost = trial.descend(&mut budget);
            if cost < lowest {
                (best, lowest) = (trial, cost);
            }
        }
        best.team_of
    }
}

/// Tries every split once, by placing one player after another.
struct Enumeration<'a> {
    current: Split<'a>,
    sizes: &'a [usize],
    filled: Vec<usize>,
    best: Vec<usize>,
    lowest: f64,
}

impl<'a> Enumeration<'a> {
    fn best(start: &Split<'a>, sizes: &'a [usize]) -> Vec<usize> {
        let current = Split { totals: vec![start.empty; sizes.len()], ..start.clone() };
        let (filled, best) = (vec![0; sizes.len()], start.team_of.clone());
        let mut search = Self { current, sizes, filled, best, lowest: f64::INFINITY };
        search.place(0);
        search.best
    }

    fn place(&mut self, player: usize) {
        let Some(&performance) = self.current.players.get(player) else {
            let cost = Sums::of(&self.current.totals).cost();
            if cost < self.lowest {
                self.lowest = cost;
                self.best.clone_from(&self.current.team_of);
            }
            return;
        };
        for team in 0..self.sizes.len() {
            // Of the empty teams of one size, only the first may be opened.
            let has_twin = team > 0 && self.filled[team - 1] == 0 && self.sizes[team - 1] == self.sizes[team];
            if self.filled[team] < self.sizes[team] && !has_twin {
                let before = self.current.totals[team];
                (self.current.totals[team], self.current.team_of[player]) = (before.plus(performance), team);
                self.filled[team] += 1;
                self.place(player + 1);
                self.filled[team] -= 1;
                self.current.totals[team] = before;
            }
        }
    }
}
