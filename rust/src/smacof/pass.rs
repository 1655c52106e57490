//! One pass over the pairs: stress, and its gradient or its share per object.

use crate::pairs::{Axes, Pairs, Tile};
use crate::real::{PAD, Real, load, store};
use fearless_simd::{Level, dispatch, prelude::*};
use std::ops::Range;

/// What a pass adds up for each object.
#[derive(Clone, Copy)]
pub enum Wanted {
    /// Half the gradient of Σw(d − d̂)² − loss · Σwd², with the disparities d̂ held fixed.
    ///
    /// When `loss` is the ratio of the two sums, this is the gradient of that ratio up to a
    /// factor. An earlier step's loss does as well: the error lies along the map's scale.
    Gradient { loss: f64 },
    /// Σw(d − d̂)² over the object's pairs.
    Residuals,
}

#[derive(Clone, Copy, Default)]
pub struct Sums {
    /// Σw(d − d̂)².
    pub residual: f64,
    /// Σwd².
    pub total: f64,
}

impl Sums {
    /// The square of stress-1. A map shrunk to a point explains nothing.
    pub fn loss(&self) -> f64 {
        if self.total > 0.0 {
            self.residual / self.total
        } else {
            1.0
        }
    }

    fn add(&mut self, other: Self) {
        self.residual += other.residual;
        self.total += other.total;
    }
}

#[derive(Clone)]
struct Block<T> {
    distances: Vec<T>,
    terms: Vec<T>,
    per_object: Axes<T>,
    sums: Sums,
}

/// The workspace of a pass.
pub struct Pass<'a, T> {
    /// These two may be swapped for others of the same size.
    pub pairs: &'a Pairs,
    pub weights: Option<&'a [T]>,
    blocks: Vec<Block<T>>,
}

impl<'a, T: Real> Pass<'a, T> {
    /// `weights` must be followed by padding.
    pub fn new(pairs: &'a Pairs, weights: Option<&'a [T]>, n_axes: usize) -> Self {
        let block = Block {
            distances: pairs.tile_buffer(),
            terms: pairs.tile_buffer(),
            per_object: Axes::zeros(pairs.n_objects(), n_axes),
            sums: Sums::default(),
        };
        Self {
            pairs,
            weights,
            blocks: vec![block; pairs.blocks().len()],
        }
    }

    /// Runs the pass, and writes what is `wanted` to `out`, one axis after another.
    ///
    /// `disparities` is given consecutive pairs and their distances, and writes their disparities.
    pub fn run(
        &mut self,
        points: &Axes<T>,
        disparities: impl Fn(Range<usize>, &[T], &mut [T]) + Sync,
        wanted: Wanted,
        out: &mut [f64],
    ) -> Sums {
        self.accumulate(points, disparities, wanted);
        let mut sums = Sums::default();
        out.fill(0.0);
        for block in &mut self.blocks {
            sums.add(std::mem::take(&mut block.sums));
            block.per_object.drain_into(out, 1.0);
        }
        sums
    }

    /// Returns Σw(d − d̂)², and writes its gradient at the first object alone.
    ///
    /// The others' gradients are left to pile up, so the workspace serves no other pass after this.
    pub fn first_gradient(&mut self, points: &Axes<T>, disparities: &[T], out: &mut [f64]) -> f64 {
        self.accumulate(points, given(disparities), Wanted::Gradient { loss: 0.0 });
        out.fill(0.0);
        for block in &mut self.blocks {
            for (axis, out) in block.per_object.iter_mut().zip(&mut *out) {
                *out += 2.0 * std::mem::take(&mut axis[0]).into();
            }
        }
        self.blocks
            .iter_mut()
            .map(|block| std::mem::take(&mut block.sums).residual)
            .sum()
    }

    /// Moves the points down the gradient of ½Σw(d − d̂)², by `rate` times its size.
    pub fn step(&mut self, points: &mut Axes<T>, disparities: &[T], rate: T) {
        self.accumulate(points, given(disparities), Wanted::Gradient { loss: 0.0 });
        self.blocks
            .iter_mut()
            .for_each(|block| points.drain_from(&mut block.per_object, -rate));
    }

    fn accumulate(
        &mut self,
        points: &Axes<T>,
        disparities: impl Fn(Range<usize>, &[T], &mut [T]) + Sync,
        wanted: Wanted,
    ) {
        let (pairs, weights) = (self.pairs, self.weights);
        pairs.sweep(&mut self.blocks, |block, tiles| {
            for tile in tiles {
                pairs.distances(tile, points, &mut block.distances);
                disparities(tile.pairs.clone(), &block.distances, &mut block.terms);
                block.compare(tile, weights, wanted);
                match wanted {
                    Wanted::Gradient { .. } => {
                        pairs.pull(tile, &block.terms, points, &mut block.per_object)
                    }
                    Wanted::Residuals => pairs.total(tile, &block.terms, &mut block.per_object),
                }
            }
        });
    }
}

/// Disparities that are known beforehand, in the form that [`Pass::run`] takes.
pub fn given<T: Real>(disparities: &[T]) -> impl Fn(Range<usize>, &[T], &mut [T]) + Sync {
    |pairs, _, out| out[..pairs.len()].copy_from_slice(&disparities[pairs])
}

impl<T: Real> Block<T> {
    /// Turns the disparities in `terms` into each pair's term.
    fn compare(&mut self, tile: &Tile, weights: Option<&[T]>, wanted: Wanted) {
        let len = tile.pairs.len();
        let weights = weights.map(|weights| &weights[tile.pairs.start..]);
        let (distances, terms) = (
            &mut self.distances[..len + PAD],
            &mut self.terms[..len + PAD],
        );
        distances[len..].fill(T::default());
        terms[len..].fill(T::default());
        self.sums
            .add(dispatch!(Level::new(), simd => compare(simd, distances, terms, weights, wanted)));
    }
}

#[inline(always)]
fn compare<S: Simd, T: Real>(
    simd: S,
    distances: &[T],
    terms: &mut [T],
    weights: Option<&[T]>,
    wanted: Wanted,
) -> Sums {
    let width = T::Lanes::<S>::LEN;
    let zero = T::Lanes::<S>::splat(simd, T::default());
    let (mut residuals, mut totals) = (zero, zero);
    for step in 0..(distances.len() - PAD).div_ceil(width) {
        let at = step * width;
        let distance = load(simd, distances, at);
        let residual = distance - load(simd, terms, at);
        let (weighted_distance, weighted_residual) = match weights {
            Some(weights) => {
                let weight = load(simd, weights, at);
                (weight * distance, weight * residual)
            }
            None => (distance, residual),
        };
        residuals = weighted_residual.mul_add(residual, residuals);
        totals = weighted_distance.mul_add(distance, totals);
        let term = match wanted {
            Wanted::Gradient { loss } => {
                let force = weighted_distance.mul_add(T::of(-loss), weighted_residual);
                // Small errors in the pulls average out, and those of the loss stay as they are.
                let pull = match T::SINGLE {
                    true => force * distance.approximate_recip(),
                    false => force / distance,
                };
                // Coincident points pull in no direction.
                distance.simd_gt(T::of(1e-18)).select(pull, zero)
            }
            Wanted::Residuals => weighted_residual * residual,
        };
        store::<S, T>(term, terms, at);
    }
    Sums {
        residual: residuals.reduce_sum().into(),
        total: totals.reduce_sum().into(),
    }
}
