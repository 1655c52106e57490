//! Monotone regression of short rows in lanes, with primary ties and no branch on the data.
//!
//! Cells stand in rank order. Their trend is their positive rank, or 0 for the unobserved, which come last.

use super::lanes::Lanes;
use crate::real::{Real, load, store};
use fearless_simd::prelude::*;

/// The work grows with the square of a row's length. Up to here it is less than pooling takes.
pub const SHORT: usize = 200;
/// An unobserved cell at this distance joins no pool.
const FAR: f64 = 1e15;

/// The comparisons of Batcher's (1968) odd-even merge sort that can fall within one tie.
pub fn sorting_network(len: usize, longest_tie: usize) -> Vec<[usize; 2]> {
    let mut network = Vec::new();
    let powers = |below: usize| {
        (0..usize::BITS)
            .map(|bit| 1 << bit)
            .take_while(move |&power| power < below)
    };
    for run in powers(len) {
        for gap in powers(2 * run).collect::<Vec<_>>().into_iter().rev() {
            let firsts = (gap % run..len - gap).filter(|first| (first - gap % run) / gap % 2 == 0);
            let inside = firsts.filter(|first| first / (2 * run) == (first + gap) / (2 * run));
            network.extend(
                inside
                    .filter(|_| gap < longest_tie)
                    .map(|first| [first, first + gap]),
            );
        }
    }
    network
}

pub struct Workspace<T> {
    pub cells: Vec<T>,
    sums: Vec<T>,
    /// …, 1/3, 1/2, 1/1.
    inverses: Vec<T>,
}

impl<T: Real> Workspace<T> {
    pub fn new(columns: usize) -> Self {
        Self {
            cells: vec![T::default(); columns * T::WIDTH],
            sums: vec![T::default(); (columns + 1) * T::WIDTH],
            inverses: (1..=columns)
                .rev()
                .map(|count| T::of(1.0 / count as f64))
                .collect(),
        }
    }

    /// Replaces distances by their regression. `network` is empty if no row has a tie.
    #[inline(always)]
    pub fn regress<S: Simd>(&mut self, rows: &mut Lanes<S, T>, network: &[[usize; 2]]) {
        let (simd, width, ranks, len) = (rows.simd, T::WIDTH, rows.trend, rows.values.len());
        let (zero, far) = (rows.all(0.0), rows.all(FAR));
        let cells = &mut self.cells[..len];
        cells.copy_from_slice(rows.values);
        for &[one, other] in network {
            let (one, other) = (one * width, other * width);
            // Only tied cells can swap. A select would compile to a slow masked store.
            let apart = (load(simd, ranks, one) - load(simd, ranks, other)).abs() * far;
            let (a, b) = (load(simd, cells, one), load(simd, cells, other));
            store::<S, T>(a.min(b + apart), cells, one);
            store::<S, T>(b.max(a - apart), cells, other);
        }
        let mut sum = zero;
        for at in (0..len).step_by(width) {
            sum += load(simd, ranks, at)
                .simd_gt(zero)
                .select(load(simd, cells, at), far);
            store::<S, T>(sum, &mut self.sums, at + width);
        }
        // Level i is the greatest, over j ≤ i, of the least mean of cells j to k ≥ i.
        cells.fill(T::default());
        for first in 0..len / width {
            let (before, mut least) = (load(simd, &self.sums, first * width), far);
            let ends = cells
                .rchunks_exact_mut(width)
                .zip(self.sums.rchunks_exact(width));
            for ((level, sum), &inverse) in ends.zip(&self.inverses[first..]) {
                least = least.min((load(simd, sum, 0) - before) * inverse);
                store::<S, T>(least.max(load(simd, level, 0)), level, 0);
            }
        }
        if network.is_empty() {
            return rows.values.copy_from_slice(cells);
        }
        // Within a tie, the disparity is the distance clamped between the first and last level.
        let (mut rank, mut bound) = (far, zero);
        for at in (0..len).step_by(width) {
            let before = std::mem::replace(&mut rank, load(simd, ranks, at));
            bound = rank.simd_eq(before).select(bound, load(simd, cells, at));
            store::<S, T>(load(simd, rows.values, at).max(bound), rows.values, at);
        }
        rank = far;
        for at in (0..len).step_by(width).rev() {
            let after = std::mem::replace(&mut rank, load(simd, ranks, at));
            bound = rank.simd_eq(after).select(bound, load(simd, cells, at));
            store::<S, T>(load(simd, rows.values, at).min(bound), rows.values, at);
        }
    }
}
