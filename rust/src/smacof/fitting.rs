//! Disparities that follow a changing map: exact in `f64`, or coarse in `f32`.

use super::pass::{Sums, given};
use super::source::{Coarse, Regression, Source};
use crate::pairs::{Axes, Pairs};
use crate::real::{Real, add_scaled, dot};
use crate::scaling::bins::Bins;
use std::ops::Range;

/// How a source's loss departs from its squared stress.
#[derive(Clone, Copy)]
pub struct Penalised {
    pub factor: f64,
    /// Added to Σw(d − d̂)².
    pub offset: f64,
}

impl Penalised {
    pub const NOT: Self = Self {
        factor: 1.0,
        offset: 0.0,
    };

    /// The sums of a pass, as the loss counts them.
    pub fn counted(&self, sums: Sums) -> Sums {
        Sums {
            residual: sums.residual + self.offset,
            ..sums
        }
    }
}

pub trait Fitting<'a>: Send + Sync {
    type Real: Real;

    /// `elastic` says that the map can change this source's scale by itself.
    fn new(pairs: &'a Pairs, source: &'a Source, elastic: bool) -> Self;

    /// Regresses the distances of `points`, whose loss is about `loss`.
    fn refit(&mut self, points: &Axes<Self::Real>, loss: f64) -> Penalised;

    /// Writes the disparities of consecutive pairs that lie at these distances.
    fn disparities(&self, pairs: Range<usize>, distances: &[Self::Real], out: &mut [Self::Real]);
}

/// The source's targets, whatever the map.
///
/// The regression of a random map is flat, and then any even cloud is a minimum. A few steps
/// towards fixed targets give such a map a shape first.
pub struct Fixed<'a>(&'a Coarse);

impl<'a> Fitting<'a> for Fixed<'a> {
    type Real = f32;

    fn new(_: &'a Pairs, source: &'a Source, _: bool) -> Self {
        Self(coarse(source))
    }

    fn refit(&mut self, _: &Axes<f32>, _: f64) -> Penalised {
        Penalised::NOT
    }

    fn disparities(&self, pairs: Range<usize>, _: &[f32], out: &mut [f32]) {
        self.0.targets(pairs, out);
    }
}

fn coarse(source: &Source) -> &Coarse {
    source
        .coarse
        .as_ref()
        .expect("single precision is chosen only for coarse sources")
}

pub struct Exact<'a> {
    pairs: &'a Pairs,
    source: &'a Source,
    pub disparities: Vec<f64>,
}

impl<'a> Fitting<'a> for Exact<'a> {
    type Real = f64;

    fn new(pairs: &'a Pairs, source: &'a Source, _: bool) -> Self {
        Self {
            pairs,
            source,
            disparities: vec![0.0; pairs.count()],
        }
    }

    fn refit(&mut self, points: &Axes<f64>, _: f64) -> Penalised {
        let Regression::Whole(scaling) = &self.source.regression else {
            unreachable!("tables have a fitting of their own")
        };
        self.pairs.all_distances(points, &mut self.disparities);
        scaling.project(&mut self.disparities, self.source.weights(0));
        Penalised::NOT
    }

    fn disparities(&self, pairs: Range<usize>, distances: &[f64], out: &mut [f64]) {
        given(&self.disparities)(pairs, distances, out);
    }
}

/// A stress of 0.1, squared.
const LOOSE_FIT: f64 = 0.01;

pub struct Quick<'a> {
    pairs: &'a Pairs,
    source: &'a Source,
    coarse: &'a Coarse,
    elastic: bool,
    refits: usize,
    /// The bins' table, or the ratio level's one slope.
    table: Vec<f32>,
    blocks: Vec<Tally>,
}

/// One block's workspace. Single precision is quicker, and adds up a few tiles well enough.
#[derive(Clone)]
struct Tally {
    distances: Vec<f32>,
    recent: Vec<f32>,
    sums: Vec<f64>,
}

impl<'a> Fitting<'a> for Quick<'a> {
    type Real = f32;

    fn new(pairs: &'a Pairs, source: &'a Source, elastic: bool) -> Self {
        let coarse = coarse(source);
        let (table, count) = match coarse {
            Coarse::Ratio(_) => (vec![1.0], 1),
            Coarse::Binned(bins) => (bins.table(), bins.tally_count()),
        };
        let tally = Tally {
            distances: pairs.tile_buffer(),
            recent: vec![0.0; count],
            sums: vec![0.0; count],
        };
        let blocks = vec![tally; pairs.blocks().len()];
        Self {
            pairs,
            source,
            coarse,
            elastic,
            refits: 0,
            table,
            blocks,
        }
    }

    fn refit(&mut self, points: &Axes<f32>, loss: f64) -> Penalised {
        let fresh = self.refits == 0;
        self.refits += 1;
        // A loose fit's regression hardly changes with the map, once the first steps are over.
        if loss > LOOSE_FIT && self.refits > 3 && !self.refits.is_multiple_of(6) {
            return Penalised::NOT;
        }
        match self.coarse {
            Coarse::Ratio(values) if fresh || !self.elastic => self.refit_slope(values, points),
            Coarse::Ratio(_) => {}
            Coarse::Binned(bins) => {
                if fresh {
                    let stride = if self.blocks.len() > 1 { 4 } else { 1 };
                    (0..bins.warm_up()).for_each(|_| self.refit_table(bins, points, stride));
                }
                self.refit_table(bins, points, 1);
            }
        }
        Penalised::NOT
    }

    fn disparities(&self, pairs: Range<usize>, distances: &[f32], out: &mut [f32]) {
        match self.coarse {
            Coarse::Ratio(values) => {
                let slope = self.table[0];
                out.iter_mut()
                    .zip(&values[pairs])
                    .for_each(|(out, value)| *out = slope * value);
            }
            Coarse::Binned(bins) => bins.disparities(pairs, distances, &self.table, out),
        }
    }
}

impl Quick<'_> {
    fn refit_slope(&mut self, values: &[f32], points: &Axes<f32>) {
        let source = self.source;
        self.tally(points, 1, |pairs, distances, _, tallies| {
            if let Some(weights) = source.weights::<f32>(pairs.start) {
                distances
                    .iter_mut()
                    .zip(weights)
                    .for_each(|(distance, weight)| *distance *= weight);
            }
            tallies[0] += dot(distances, &values[pairs]) as f32;
        });
        // The values have a weighted mean square of 1.
        self.table[0] = (self.blocks[0].sums[0] / source.total_weight) as f32;
    }

    fn refit_table(&mut self, bins: &Bins, points: &Axes<f32>, stride: usize) {
        let source = self.source;
        self.tally(
            points,
            stride,
            |pairs, distances, table, tallies| match source.weights(pairs.start) {
                Some(weights) => {
                    bins.observe(pairs, distances, weights.iter().copied(), table, tallies)
                }
                None => bins.observe(
                    pairs,
                    distances,
                    distances.iter().map(|_| 1.0),
                    table,
                    tallies,
                ),
            },
        );
        bins.regress(&self.blocks[0].sums, &mut self.table);
    }

    /// Shows `observe` the distances of one tile in `stride`. The first block ends up with the sum.
    fn tally(
        &mut self,
        points: &Axes<f32>,
        stride: usize,
        observe: impl Fn(Range<usize>, &mut [f32], &[f32], &mut [f32]) + Sync,
    ) {
        let (pairs, table) = (self.pairs, &self.table);
        pairs.sweep(&mut self.blocks, |block, tiles| {
            block.sums.fill(0.0);
            for few in tiles.chunks(64) {
                for tile in few.iter().step_by(stride) {
                    pairs.distances(tile, points, &mut block.distances);
                    let distances = &mut block.distances[..tile.pairs.len()];
                    observe(tile.pairs.clone(), distances, table, &mut block.recent);
                }
                for (sum, recent) in block.sums.iter_mut().zip(&mut block.recent) {
                    *sum += f64::from(std::mem::take(recent));
                }
            }
        });
        if let [first, others @ ..] = &mut self.blocks[..] {
            for other in others {
                add_scaled(&mut first.sums, 1.0, &other.sums);
            }
        }
    }
}
