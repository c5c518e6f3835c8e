//! The two passes over a junction tree.
//!
//! Only the pass towards the roots can underflow, and it stops before it does. On the way back each
//! cluster's product is a true distribution, in which anything too small to hold is too small to count.

use num_traits::One;
use smallvec::SmallVec;

use super::linking::SMALLEST_SHARED;
use super::lists::Lists;
use super::model::{Finding, Model};
use super::tree::{FIXED, PRUNED, Source, Tree};
use crate::numerics::{Wide, power_of_two};
use crate::tables::{
    Axes, Input, Output, SAFE_DEPTH, Scaling, Scratch, Semiring, Sum, Weight, axes_of, contract, entries,
};

/// Why the pass towards the roots stopped.
pub(super) enum Halt {
    /// The number type is too narrow.
    Underflow,
    /// This table, or the message of this cluster, is all zero.
    Zero(Source),
    /// The system refused the memory.
    OutOfMemory,
}

/// The tables and messages of a tree, after the pass towards the roots.
pub(super) struct Propagation<'a, N> {
    model: &'a Model<'a>,
    tree: &'a Tree,
    findings: &'a [Finding],
    values: Vec<N>,
    /// By step, the evidence that the tree has not absorbed. Empty if there is none.
    likelihoods: Lists<N>,
    /// The power of two by which each cluster's message was divided.
    exponents: Vec<i16>,
    /// The offset and the scaling of each table that others may share.
    scalings: Vec<(usize, Scaling)>,
    scratch: Scratch<N>,
    /// The sum, or the maximum, of the product of all tables.
    pub total: Wide,
}

impl<'a, N: Weight> Propagation<'a, N> {
    /// Passes messages to the roots. `advance` is told the entries of each cluster that is done.
    pub fn collect<S: Semiring>(
        model: &'a Model<'a>,
        tree: &'a Tree,
        findings: &'a [Finding],
        advance: &mut dyn FnMut(usize),
    ) -> Result<Self, Halt> {
        let mut run = Self {
            model,
            tree,
            findings,
            values: Vec::new(),
            likelihoods: Lists::default(),
            exponents: Vec::with_capacity(tree.clusters.len()),
            scalings: Vec::new(),
            scratch: Scratch::default(),
            total: Wide::one(),
        };
        run.values.try_reserve_exact(tree.stored + tree.outgoing).map_err(|_| Halt::OutOfMemory)?;
        for &table in &tree.constants {
            let value = model.tables[table as usize][run.layout(&model.scopes[table as usize]).start];
            if value == 0.0 {
                return Err(Halt::Zero(Source::Table(table)));
            }
            run.total = run.total * value;
        }
        let likelihood_depths = run.load_likelihoods();
        let mut depths: Vec<i16> = Vec::with_capacity(tree.clusters.len());
        for (index, cluster) in tree.clusters.iter().enumerate() {
            let (axes, eliminated) = (&tree.axes[index], usize::from(cluster.eliminated));
            let mut depth: i64 =
                axes[..eliminated].iter().filter_map(|&step| likelihood_depths.get(step as usize)).sum();
            let mut exponent = 0;
            for member in &tree.members[index] {
                if let Source::Table(table) = member.source {
                    let scaling = run.load(table as usize, member.offset).ok_or(Halt::Zero(member.source))?;
                    (depth, exponent) = (depth + scaling.depth, exponent + scaling.exponent);
                } else if let Source::Cluster(child) = member.source {
                    depth += i64::from(depths[child as usize]);
                }
            }
            if depth > SAFE_DEPTH {
                return Err(Halt::Underflow);
            }
            let sizes = tree.sizes(axes);
            run.values.resize(cluster.offset + sizes[eliminated..].iter().product::<usize>(), N::zero());
            let (earlier, message) = run.values.split_at_mut(cluster.offset);
            let inputs = inputs(tree, index, &sizes, earlier, &run.likelihoods);
            let output = Output { axes: separator(axes.len(), eliminated), values: message };
            contract::<S, N>(&sizes, &inputs, &mut [output], &mut run.scratch);

            let scaling = N::rescale(message).ok_or(Halt::Zero(Source::Cluster(index as u32)))?;
            depths.push(scaling.depth as i16);
            run.exponents.push(scaling.exponent as i16);
            run.total *= Wide::new(1.0, exponent + scaling.exponent);
            if cluster.is_root {
                run.total *= message[0].widen();
            }
            advance(sizes.iter().product());
        }
        Ok(run)
    }

    /// Copies a table to its place in the tree's order, unless it is there. `None` if it is all zero.
    #[inline]
    fn load(&mut self, table: usize, offset: usize) -> Option<Scaling> {
        if offset < self.values.len() {
            return Some(self.scalings[self.scalings.partition_point(|&(start, _)| start < offset)].1);
        }
        let entries = &self.model.tables[table][..];
        self.layout(&self.model.scopes[table]).for_each_row(|start, len, stride| {
            self.values.extend((0..len).map(|column| N::from(entries[start + column * stride])));
        });
        let scaling = N::rescale(&mut self.values[offset..])?;
        if self.values.len() - offset >= SMALLEST_SHARED {
            self.scalings.push((offset, scaling));
        }
        Some(scaling)
    }

    /// Returns the depth of each step's likelihood.
    fn load_likelihoods(&mut self) -> Vec<i64> {
        let mut any = false;
        for (&step, finding) in self.tree.step_of.iter().zip(self.findings) {
            match finding {
                Finding::Nothing => {}
                _ if step == FIXED => self.total = self.total * finding.weight(finding.fixed_state()),
                _ => any = true,
            }
        }
        let steps = if any { &self.tree.steps[..] } else { &[] };
        let depths = steps.iter().enumerate().map(|(step, &(variable, size))| {
            let finding = &self.findings[variable as usize];
            let states = if *finding == Finding::Nothing { 0..0 } else { 0..size };
            self.likelihoods.push(states.map(|state| finding.weight(state).into()));
            N::rescale(&mut self.likelihoods[step]).map_or(0, |scaling| {
                self.total *= Wide::new(1.0, scaling.exponent);
                scaling.depth
            })
        });
        depths.collect()
    }

    /// Passes messages back from the roots, and returns the distribution of each readout.
    pub fn distribute(mut self, advance: &mut dyn FnMut(usize)) -> Lists<f64> {
        let (model, tree) = (self.model, self.tree);
        let mut results = Lists::with_capacity(tree.readouts.len(), 4 * tree.readouts.len());
        for (readout, scope) in tree.readouts.iter().enumerate() {
            results.push(std::iter::repeat_n(0.0, scope.iter().map(|&v| model.sizes[v as usize]).product()));
            if scope.iter().all(|&variable| tree.step_of[variable as usize] == FIXED) {
                results[readout][self.layout(scope).start] = 1.0;
            }
        }
        self.values.resize(tree.stored + tree.outgoing, N::zero());
        let mut values = std::mem::take(&mut self.values);
        let (stored, outgoing) = values.split_at_mut(tree.stored);
        for (index, cluster) in tree.clusters.iter().enumerate().rev().filter(|(_, cluster)| cluster.is_read)
        {
            let sizes = tree.sizes(&tree.axes[index]);
            if cluster.is_root {
                reverse(&mut stored[cluster.offset..], &[N::one()], self.exponents[index]);
            }
            let receivers = tree.members[index].iter().filter(|member| match member.source {
                Source::Cluster(child) => tree.clusters[child as usize].is_read,
                source => matches!(source, Source::Readout(_)),
            });
            let mut outputs: SmallVec<[Output<N>; 8]> = SmallVec::new();
            let mut unused = &mut outgoing[..];
            for member in receivers.clone() {
                let values;
                (values, unused) = unused.split_at_mut(entries(&sizes, member.axes));
                values.fill(N::zero());
                outputs.push(Output { axes: member.axes, values });
            }
            let mut inputs = inputs(tree, index, &sizes, stored, &self.likelihoods);
            let axes = separator(sizes.len(), cluster.eliminated.into());
            inputs.push(Input { axes, values: &stored[cluster.offset..][..entries(&sizes, axes)] });
            contract::<Sum, N>(&sizes, &inputs, &mut outputs, &mut self.scratch);
            drop(inputs);

            for (member, Output { values: marginal, .. }) in receivers.zip(&outputs) {
                if let Source::Cluster(child) = member.source {
                    reverse(&mut stored[member.offset..], marginal, self.exponents[child as usize]);
                } else if let Source::Readout(readout) = member.source {
                    let (total, result) = (Sum::total(marginal), &mut results[readout as usize]);
                    let mut weights = marginal.iter();
                    self.layout(&tree.readouts[readout as usize]).for_each_row(|start, len, stride| {
                        for (column, &weight) in (0..len).zip(&mut weights) {
                            result[start + column * stride] = (weight / total).lane(0);
                        }
                    });
                }
            }
            advance(sizes.iter().product());
        }
        results
    }

    /// After a pass with the maximum: a state of each variable that attains it. Each cluster chooses
    /// given the choices above it, so ties cannot mix two best states into a worse one.
    pub fn decode(&self) -> Vec<usize> {
        let tree = self.tree;
        let mut states: Vec<usize> = self.findings.iter().map(Finding::fixed_state).collect();
        let mut weights = Vec::new();
        let mut scratch = Scratch::default();
        let mut slices = Lists::default();
        for (index, cluster) in
            tree.clusters.iter().enumerate().rev().filter(|(_, cluster)| cluster.eliminated > 0)
        {
            let (sizes, eliminated) = (tree.sizes(&tree.axes[index]), usize::from(cluster.eliminated));
            let variable = |axis: usize| tree.steps[tree.axes[index][axis] as usize].0 as usize;
            let chosen = separator(sizes.len(), eliminated);
            let mut inputs = inputs(tree, index, &sizes, &self.values, &self.likelihoods);
            slices.clear();
            for input in &inputs {
                let known = input.axes & chosen;
                let start =
                    axes_of(known).fold(0, |start, axis| start * sizes[axis] + states[variable(axis)]);
                slices.push(input.values[start..].iter().step_by(entries(&sizes, known)).copied());
            }
            for (input, values) in inputs.iter_mut().zip(slices.iter()) {
                *input = Input { axes: input.axes & !chosen, values };
            }
            weights.clear();
            weights.resize(sizes[..eliminated].iter().product(), N::zero());
            let output = Output { axes: separator(eliminated, 0), values: &mut weights };
            contract::<Sum, N>(&sizes[..eliminated], &inputs, &mut [output], &mut scratch);
            let mut best = (0..weights.len())
                .fold(0, |best, at| if weights[at].above(weights[best]) { at } else { best });
            for axis in (0..eliminated).rev() {
                (states[variable(axis)], best) = (best % sizes[axis], best / sizes[axis]);
            }
        }
        states
    }

    fn layout(&self, scope: &[u32]) -> Layout {
        let mut layout = Layout { start: 0, axes: SmallVec::new() };
        let mut stride = 1;
        for &variable in scope.iter().rev() {
            let (step, size) = (self.tree.step_of[variable as usize], self.model.sizes[variable as usize]);
            debug_assert_ne!(step, PRUNED);
            if step == FIXED {
                layout.start += stride * self.findings[variable as usize].fixed_state();
            } else if let Some(repeated) = layout.axes.iter_mut().find(|axis| axis.0 == step) {
                repeated.2 += stride;
            } else {
                layout.axes.push((step, size, stride));
            }
            stride *= size;
        }
        layout.axes.sort_unstable_by_key(|axis| axis.0);
        layout
    }
}

/// The axes of a cluster's message.
fn separator(axes: usize, eliminated: usize) -> Axes {
    (1 << axes) - (1 << eliminated)
}

/// The tables, evidence and messages from children that a cluster multiplies.
#[inline]
fn inputs<'v, N>(
    tree: &Tree,
    cluster: usize,
    sizes: &[usize],
    stored: &'v [N],
    likelihoods: &'v Lists<N>,
) -> SmallVec<[Input<'v, N>; 8]> {
    let mut inputs = SmallVec::new();
    for member in tree.members[cluster].iter().filter(|member| !matches!(member.source, Source::Readout(_))) {
        inputs.push(Input {
            axes: member.axes,
            values: &stored[member.offset..][..entries(sizes, member.axes)],
        });
    }
    if likelihoods.len() > 0 {
        let eliminated = tree.axes[cluster].iter().take(tree.clusters[cluster].eliminated.into());
        let evidence = eliminated
            .enumerate()
            .map(|(axis, &step)| Input { axes: 1 << axis, values: &likelihoods[step as usize] });
        inputs.extend(evidence.filter(|input| !input.values.is_empty()));
    }
    inputs
}

/// Turns the message from a cluster into the message to it, given the marginal of their axes.
fn reverse<N: Weight>(message: &mut [N], marginal: &[N], exponent: i16) {
    let scale = N::from(power_of_two(exponent.into()));
    for (weight, &probability) in message.iter_mut().zip(marginal) {
        *weight = N::select(weight.equals(0.0), N::zero(), probability / (*weight * scale));
    }
}

/// Where the entries of a table in the tree's order are in the same table in the user's order.
struct Layout {
    /// The offset of the observed states.
    start: usize,
    /// The step, size and stride of each free variable, in the tree's order.
    axes: SmallVec<[(u32, usize, usize); 8]>,
}

impl Layout {
    /// Calls `visit(start, length, stride)` for each run of the last axis.
    #[inline]
    fn for_each_row(&self, mut visit: impl FnMut(usize, usize, usize)) {
        let Some((&(_, len, stride), outer)) = self.axes.split_last() else { return visit(self.start, 1, 0) };
        let mut digits: SmallVec<[usize; 8]> = SmallVec::from_elem(0, outer.len());
        let mut start = self.start;
        'rows: loop {
            visit(start, len, stride);
            for (digit, &(_, size, stride)) in digits.iter_mut().zip(outer).rev() {
                (*digit, start) = (*digit + 1, start + stride);
                if *digit < size {
                    continue 'rows;
                }
                (*digit, start) = (0, start - size * stride);
            }
            return;
        }
    }
}
