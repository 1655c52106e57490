//! The disparities of a table, which are regressed afresh for every map, in either precision.
//!
//! With an anchor of weight A, the loss is (P²·R + A·Q)/(1 + A) over Σwd², where R is the residual
//! from the disparities and Q that from the best multiple of the ranks. Up to a constant, that is
//! one residual from their weighted mean, so one pass serves both.

use super::fitting::{Fitting, Penalised};
use super::source::{Regression, Source};
use crate::pairs::{Axes, Pairs};
use crate::real::{PAD, Real, load, store};
use crate::scaling::short_rows::Workspace;
use crate::scaling::table::Table;
use crate::scaling::variation::{Stretch, penalty_and_price};
use fearless_simd::{Level, dispatch, prelude::*};
use rayon::prelude::*;
use std::ops::Range;

pub struct Tabular<'a, T> {
    pairs: &'a Pairs,
    table: &'a Table,
    total_weight: f64,
    /// The groups' cells, one group after another.
    cells: Vec<T>,
    groups: Vec<Group<T>>,
    /// What a unit of m²/σ² cost at the last map.
    price: Option<f64>,
}

#[derive(Clone, Default)]
struct Group<T> {
    index: usize,
    stretch: Stretch<T>,
    /// The best multiple of each row's ranks.
    slope: [T; PAD],
    /// Its mean squared gap from the distances, and from the disparities.
    misfit: [T; PAD],
    gap: [T; PAD],
}

impl<'a, T: Real> Fitting<'a> for Tabular<'a, T> {
    type Real = T;

    fn new(pairs: &'a Pairs, source: &'a Source, _: bool) -> Self {
        let Regression::Table(table) = &source.regression else {
            unreachable!("a problem's sources are all tables, or none is")
        };
        let (each, all) = table.sizes::<T>();
        let groups = (0..all / each).map(|index| Group {
            index,
            ..Group::default()
        });
        Self {
            pairs,
            table,
            total_weight: source.total_weight,
            cells: vec![T::default(); all],
            groups: groups.collect(),
            price: None,
        }
    }

    fn refit(&mut self, points: &Axes<T>, _: f64) -> Penalised {
        self.fit(points, true)
    }

    /// The pairs must start a run of a tile, and `out` must be padded.
    fn disparities(&self, mut pairs: Range<usize>, _: &[T], mut out: &mut [T]) {
        let (rows, block) = (self.table.rows, self.table.conditions.columns * T::WIDTH);
        while !pairs.is_empty() {
            let (column, row) = (pairs.start / rows, pairs.start % rows);
            let len = pairs.len().min(rows - row);
            let blocks = self.cells[row / T::WIDTH * block..].chunks_exact(block);
            for (out, block) in out[..len.next_multiple_of(T::WIDTH)]
                .chunks_exact_mut(T::WIDTH)
                .zip(blocks)
            {
                out.copy_from_slice(&block[column * T::WIDTH..][..T::WIDTH]);
            }
            (pairs.start, out) = (pairs.start + len, &mut out[len..]);
        }
    }
}

impl<T: Real> Tabular<'_, T> {
    /// Finds the disparities that minimise P² × residual, and may `blend` the anchor into them.
    pub fn fit(&mut self, points: &Axes<T>, blend: bool) -> Penalised {
        let (pairs, table, price) = (self.pairs, self.table, self.price);
        let (penalised, anchor) = (table.conditions.penalty > 0.0, table.conditions.anchor);
        self.each(|group, cells, workspace| {
            let blocks = cells
                .chunks_mut(table.conditions.columns * T::WIDTH)
                .zip(group.index..);
            blocks.for_each(|(out, block)| pairs.across(block * T::WIDTH, points, out));
            table.reorder(group.index, cells, false, workspace);
            dispatch!(Level::new(), simd => group.regress(simd, table, cells, price, workspace));
            if !penalised {
                table.reorder(group.index, cells, true, workspace);
            }
        });
        if !penalised {
            return Penalised::NOT;
        }
        let own = self.balance().powi(2);
        let blended = if blend { anchor } else { 0.0 };
        let pull = blended / (own + blended);
        self.each(|group, cells, workspace| {
            dispatch!(Level::new(), simd => group.write(simd, table, cells, pull));
            table.reorder(group.index, cells, true, workspace);
        });
        let offset = match blend {
            true => pull * (1.0 - pull) * self.mean(|group| &group.gap),
            false => anchor / own * self.mean(|group| &group.misfit),
        };
        Penalised {
            factor: (own + blended) / (1.0 + anchor),
            offset: offset * self.total_weight,
        }
    }

    /// Finds the price at which the rows' choices imply that same price. Returns P.
    fn balance(&mut self) -> f64 {
        let (table, mut earlier, mut rounds) = (self.table, None::<[f64; 2]>, 0..100);
        loop {
            let ratio = self.mean(|group| &group.stretch.ratio);
            let residual = self.mean(|group| &group.stretch.residual);
            let (penalty, implied) = penalty_and_price(table.conditions.penalty, ratio, residual);
            let used = self.price.replace(implied);
            let settled =
                used.is_some_and(|used| (implied - used).abs() <= precision::<T>() * used);
            if settled || rounds.next().is_none() {
                return penalty;
            }
            // The secant method, on logarithms.
            let latest = used.map(|used| [used, implied]);
            if let (Some([used, _]), Some(then)) = (latest, std::mem::replace(&mut earlier, latest))
            {
                let slope = ((implied / then[1]).ln() / (used / then[0]).ln()).clamp(0.0, 0.85);
                self.price = Some(
                    implied
                        * (implied / used)
                            .powf(slope / (1.0 - slope))
                            .clamp(0.25, 4.0),
                );
            }
            let price = self.price;
            self.each(|group, cells, _| {
                let Group { index, stretch, .. } = group;
                dispatch!(Level::new(), simd => stretch.choose(&table.lanes(simd, *index, cells), price, precision::<T>()))
            });
        }
    }

    fn each(&mut self, work: impl Fn(&mut Group<T>, &mut [T], &mut Workspace<T>) + Sync) {
        let (table, len) = (self.table, self.table.sizes::<T>().0);
        let groups = self
            .groups
            .par_iter_mut()
            .zip(self.cells.par_chunks_mut(len));
        groups
            .with_min_len(16_384usize.div_ceil(len))
            .for_each_init(
                || table.workspace(),
                |workspace, (group, cells)| work(group, cells, workspace),
            );
    }

    /// The weighted mean of a quantity over the rows.
    fn mean(&self, pick: impl Fn(&Group<T>) -> &[T; PAD]) -> f64 {
        let groups = self.groups.iter().zip(self.table.shares.chunks(T::WIDTH));
        let sums = groups.map(|(group, shares)| {
            let terms = shares.iter().zip(pick(group));
            terms
                .map(|(share, &value)| share * value.into())
                .sum::<f64>()
        });
        sums.sum()
    }
}

/// How closely the shifts and the price are found. The loss errs by about the square of this, and
/// by ever less in a descent, since each map sets out from the last one's values.
fn precision<T: Real>() -> f64 {
    if T::SINGLE { 2e-2 } else { 1e-3 }
}

impl<T: Real> Group<T> {
    #[inline(always)]
    fn regress<S: Simd>(
        &mut self,
        simd: S,
        table: &Table,
        cells: &mut [T],
        price: Option<f64>,
        workspace: &mut Workspace<T>,
    ) {
        if table.conditions.penalty == 0.0 {
            return table.regress(
                self.index,
                &mut table.lanes(simd, self.index, cells),
                workspace,
            );
        }
        let [mean, square, along, length] = table.ranked_lanes(simd, self.index, cells).means(
            #[inline(always)]
            |distance, rank| [distance, distance * distance, distance * rank, rank * rank],
        );
        let slope = along / length;
        store::<S, T>(slope, &mut self.slope, 0);
        store::<S, T>(square - slope * along, &mut self.misfit, 0);
        let mut rows = table.lanes(simd, self.index, cells);
        table.regress(self.index, &mut rows, workspace);
        self.stretch
            .describe(&mut rows, [mean, square], table.ordinal);
        self.stretch.choose(&rows, price, precision::<T>());
    }

    /// Writes the disparities, moved this share of the way to the anchor.
    #[inline(always)]
    fn write<S: Simd>(&mut self, simd: S, table: &Table, cells: &mut [T], pull: f64) {
        let (mut rows, slope) = (
            table.ranked_lanes(simd, self.index, cells),
            load(simd, &self.slope, 0),
        );
        self.stretch.apply(&mut rows);
        if pull > 0.0 {
            let [gap] = rows.means(
                #[inline(always)]
                |own, rank| [(slope * rank - own) * (slope * rank - own)],
            );
            store::<S, T>(gap, &mut self.gap, 0);
            rows.update(
                #[inline(always)]
                |own, rank| (slope * rank - own).mul_add(T::of(pull), own),
            );
        }
    }
}
