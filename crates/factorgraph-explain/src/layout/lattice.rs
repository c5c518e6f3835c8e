//! Chains and grids: variables on a lattice, joined in pairs, with their priors and observations hung beside them.

use super::{FACTOR_RADIUS, LABEL_GAP, Layout, Point, Side, Sketch, VARIABLE_RADIUS, distances};

/// What hangs from a lattice variable: a factor, and perhaps the observed variable beyond it.
type Pendant = (usize, Option<usize>);

pub(super) fn place(sketch: &Sketch) -> Option<Layout> {
    let is_reading = |variable: usize| sketch.observed[variable] && sketch.neighbours[variable].len() == 1;
    // One observation at the end of a chain reads better in line.
    let hang_readings = (0..sketch.variables).filter(|&variable| is_reading(variable)).count() > 1;
    let hangs = |variable: usize| hang_readings && is_reading(variable);

    let mut pendants: Vec<Vec<Pendant>> = vec![Vec::new(); sketch.variables];
    let mut links = Vec::new();
    let mut adjacent = vec![Vec::new(); sketch.variables];
    for factor in sketch.factors() {
        match sketch.neighbours[factor][..] {
            [site] if !hangs(site) => pendants[site].push((factor, None)),
            [site, reading] | [reading, site] if hangs(reading) && !hangs(site) => {
                pendants[site].push((factor, Some(reading)))
            }
            [a, b] if !hangs(a) && !adjacent[a].contains(&b) => {
                links.push((factor, a, b));
                adjacent[a].push(b);
                adjacent[b].push(a);
            }
            _ => return None,
        }
    }
    let sites: Vec<usize> = (0..sketch.variables).filter(|&variable| !hangs(variable)).collect();
    let cells = coordinates(&adjacent, &sites)?;
    let mut plan =
        Plan { sketch, centres: vec![[0.0; 2]; sketch.len()], sides: vec![Side::Hidden; sketch.len()] };
    let is_grid = cells.iter().any(|[_, row]| *row > 0);
    if is_grid {
        plan.grid(&sites, &cells, &pendants)?;
    } else {
        plan.chain(&sites, &cells, &links, pendants)?;
    }
    for (factor, a, b) in links {
        plan.centres[factor] = [0, 1].map(|axis| plan.centres[a][axis].midpoint(plan.centres[b][axis]));
    }
    Some(Layout { is_grid, ..Layout::with_straight_edges(sketch, plan.centres, plan.sides) })
}

/// The column and row of each site, if they form a full rectangle. Distances from two corners give both.
fn coordinates(adjacent: &[Vec<usize>], sites: &[usize]) -> Option<Vec<[usize; 2]>> {
    let fewest = sites.iter().map(|&site| adjacent[site].len()).min()?;
    let corners: Vec<usize> =
        sites.iter().copied().filter(|&site| adjacent[site].len() == fewest).take(4).collect();
    let from_origin = distances(adjacent, corners[0]);
    corners[1..].iter().find_map(|&corner| {
        let (from_corner, width) = (distances(adjacent, corner), from_origin[corner]? + 1);
        let height = sites.len() / width;
        let mut cells = vec![[0; 2]; adjacent.len()];
        let mut taken = vec![false; width * height];
        for &site in sites {
            let column = (from_origin[site]? + width - 1).checked_sub(from_corner[site]?)? / 2;
            let row = from_origin[site]?.checked_sub(column)?;
            if column >= width || std::mem::replace(taken.get_mut(row * width + column)?, true) {
                return None;
            }
            cells[site] = [column, row];
        }
        let touch =
            |a: usize, b: usize| cells[a][0].abs_diff(cells[b][0]) + cells[a][1].abs_diff(cells[b][1]) == 1;
        let is_lattice = sites.iter().all(|&site| adjacent[site].iter().all(|&next| touch(site, next)));
        is_lattice.then(|| sites.iter().map(|&site| cells[site]).collect())
    })
}

struct Plan<'s> {
    sketch: &'s Sketch,
    centres: Vec<Point>,
    sides: Vec<Side>,
}

impl Plan<'_> {
    fn put(&mut self, node: usize, centre: Point, side: Side) {
        (self.centres[node], self.sides[node]) = (centre, side);
    }

    fn widest(&self, nodes: impl IntoIterator<Item = usize>) -> f64 {
        nodes.into_iter().map(|node| self.sketch.labels[node][0]).fold(0.0, f64::max)
    }

    fn chain(
        &mut self,
        sites: &[usize],
        cells: &[[usize; 2]],
        links: &[(usize, usize, usize)],
        mut pendants: Vec<Vec<Pendant>>,
    ) -> Option<()> {
        // A chain's prior leads in from the left.
        let first = sites[cells.iter().position(|&cell| cell == [0, 0])?];
        let others_have =
            sites.iter().filter(|&&site| site != first).map(|&site| pendants[site].len()).min()?;
        let prior = pendants[first].iter().position(|(_, reading)| reading.is_none());
        let prior = prior
            .filter(|_| pendants[first].len() > others_have)
            .map(|place| pendants[first].remove(place).0);
        if pendants.iter().any(|hung| hung.len() > 1) {
            return None;
        }
        let in_line: Vec<usize> = links.iter().map(|link| link.0).chain(prior).collect();
        let hung =
            pendants.iter().flatten().flat_map(|&(factor, reading)| [factor].into_iter().chain(reading));
        // The labels of factors in line go under it, and those of variables over it, so each has a whole pitch.
        let needs = [
            self.widest(sites.to_vec()),
            self.widest(in_line.clone()) + 2.0 * VARIABLE_RADIUS,
            self.widest(hung) + 2.0 * FACTOR_RADIUS,
        ];
        let pitch = needs.into_iter().fold(110.0, f64::max) + 2.0 * LABEL_GAP;
        for (&site, [column, _]) in sites.iter().zip(cells) {
            let x = pitch * *column as f64;
            self.put(site, [x, 0.0], Side::Above);
            for &(factor, reading) in &pendants[site] {
                self.put(factor, [x, 72.0], if reading.is_some() { Side::Right } else { Side::Below });
                reading.into_iter().for_each(|reading| self.put(reading, [x, 136.0], Side::Below));
            }
        }
        in_line.into_iter().for_each(|factor| self.put(factor, [-pitch / 2.0, 0.0], Side::Below));
        Some(())
    }

    fn grid(&mut self, sites: &[usize], cells: &[[usize; 2]], pendants: &[Vec<Pendant>]) -> Option<()> {
        let has_readings = pendants.iter().flatten().any(|(_, reading)| reading.is_some());
        if pendants.iter().any(|hung| hung.len() > 1) {
            return None;
        }
        let label = self.widest(sites.to_vec());
        let pitch = if has_readings {
            [(label + 136.0).max(160.0), 160.0]
        } else {
            [(label + 64.0).max(108.0), 108.0]
        };
        for (&site, cell) in sites.iter().zip(cells) {
            let [x, y] = [0, 1].map(|axis| pitch[axis] * cell[axis] as f64);
            self.put(site, [x, y], Side::Corner([1.0, 1.0]));
            for &(factor, reading) in &pendants[site] {
                self.put(factor, [x - 33.0, y - 33.0], Side::Hidden);
                reading.into_iter().for_each(|reading| self.put(reading, [x - 72.0, y - 72.0], Side::Hidden));
            }
        }
        Some(())
    }
}
