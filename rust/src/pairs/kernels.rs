//! The vector loops from objects to a tile of pairs, and back.
//!
//! Loops run in whole vectors. What they write past the end of a run is overwritten by the next
//! run or lands in padding, and what they read there is masked.

use super::{Axes, Layout, Pairs, Run, TILE, Tile};
use crate::real::{PAD, Real, load, store};
use fearless_simd::{Level, dispatch, prelude::*};

impl Pairs {
    /// Room for one value per pair of any tile.
    pub fn tile_buffer<T: Real>(&self) -> Vec<T> {
        vec![T::default(); self.count().min(TILE) + PAD]
    }

    /// Writes the distances of a tile's pairs into a [`Pairs::tile_buffer`].
    pub fn distances<T: Real>(&self, tile: &Tile, points: &Axes<T>, out: &mut [T]) {
        let runs = self.runs[tile.runs.clone()].iter().copied();
        match &self.layout {
            Layout::Star => {
                dispatch!(Level::new(), simd => measure::<_, T, false>(simd, runs, points, out))
            }
            Layout::Band => {
                dispatch!(Level::new(), simd => measure::<_, T, true>(simd, runs, points, out))
            }
            Layout::Listed(ends) => measure_listed(&ends[tile.pairs.clone()], points, out),
        }
    }

    /// In a rectangle, writes a vector of distances for each object of the first side: those to
    /// the objects of the second side from its `first` on.
    pub fn across<T: Real>(&self, first: usize, points: &Axes<T>, out: &mut [T]) {
        let (side, len) = (self.first_side(), T::WIDTH);
        let second = side + first;
        let runs = (0..side).map(|first| Run { first, second, len });
        dispatch!(Level::new(), simd => measure::<_, T, false>(simd, runs, points, out))
    }

    /// For each pair (i, j) with strength c, adds c(xᵢ − xⱼ) to i and subtracts it from j.
    ///
    /// This is the product of a graph Laplacian with the points, as in the Guttman transform.
    pub fn pull<T: Real>(&self, tile: &Tile, strengths: &[T], points: &Axes<T>, out: &mut Axes<T>) {
        for (axis, out) in points.iter().zip(out.iter_mut()) {
            self.spread::<T, true>(tile, strengths, axis, out);
        }
    }

    /// Adds each pair's value to both of its objects, on the first axis of `out`.
    pub fn total<T: Real>(&self, tile: &Tile, values: &[T], out: &mut Axes<T>) {
        for out in out.iter_mut().take(1) {
            self.spread::<T, false>(tile, values, &[], out);
        }
    }

    fn spread<T: Real, const PULL: bool>(
        &self,
        tile: &Tile,
        values: &[T],
        axis: &[T],
        out: &mut [T],
    ) {
        let runs = &self.runs[tile.runs.clone()];
        match &self.layout {
            Layout::Star => {
                dispatch!(Level::new(), simd => spread::<_, T, false, PULL>(simd, runs, values, axis, out))
            }
            Layout::Band => {
                dispatch!(Level::new(), simd => spread::<_, T, true, PULL>(simd, runs, values, axis, out))
            }
            Layout::Listed(ends) => {
                for (&[i, j], &value) in ends[tile.pairs.clone()].iter().zip(values) {
                    let (i, j) = (i as usize, j as usize);
                    let term = if PULL {
                        value * (axis[i] - axis[j])
                    } else {
                        value
                    };
                    out[i] += term;
                    out[j] += if PULL { -term } else { term };
                }
            }
        }
    }
}

#[inline(always)]
fn measure<S: Simd, T: Real, const BAND: bool>(
    simd: S,
    runs: impl Iterator<Item = Run>,
    points: &Axes<T>,
    out: &mut [T],
) {
    // A literal axis count lets the compiler unroll the innermost loop.
    match points.n_axes() {
        2 => measure_axes::<S, T, BAND>(simd, runs, points, 2, out),
        3 => measure_axes::<S, T, BAND>(simd, runs, points, 3, out),
        n_axes => measure_axes::<S, T, BAND>(simd, runs, points, n_axes, out),
    }
}

#[inline(always)]
fn measure_axes<S: Simd, T: Real, const BAND: bool>(
    simd: S,
    runs: impl Iterator<Item = Run>,
    points: &Axes<T>,
    n_axes: usize,
    mut out: &mut [T],
) {
    let width = T::Lanes::<S>::LEN;
    for run in runs {
        let padded = &mut out[..run.len.next_multiple_of(width)];
        for (step, out) in padded.chunks_exact_mut(width).enumerate() {
            let mut sum = T::Lanes::<S>::splat(simd, T::default());
            for axis in 0..n_axes {
                let (axis, at) = (points.axis(axis), step * width);
                let first = match BAND {
                    true => load(simd, axis, run.first + at),
                    false => T::Lanes::<S>::splat(simd, axis[run.first]),
                };
                let gap = first - load(simd, axis, run.second + at);
                sum = gap.mul_add(gap, sum);
            }
            sum.sqrt().store_slice(out);
        }
        out = &mut out[run.len..];
    }
}

fn measure_listed<T: Real>(ends: &[[u32; 2]], points: &Axes<T>, out: &mut [T]) {
    out[..ends.len()].fill(T::default());
    for axis in points.iter() {
        for (&[i, j], sum) in ends.iter().zip(&mut *out) {
            let gap = axis[i as usize] - axis[j as usize];
            *sum += gap * gap;
        }
    }
    for sum in &mut out[..ends.len()] {
        *sum = T::of((*sum).into().sqrt());
    }
}

#[inline(always)]
fn spread<S: Simd, T: Real, const BAND: bool, const PULL: bool>(
    simd: S,
    runs: &[Run],
    mut values: &[T],
    axis: &[T],
    out: &mut [T],
) {
    let width = T::Lanes::<S>::LEN;
    for &run in runs {
        let mut spreader = Spreader::<S, T, BAND, PULL> {
            simd,
            run,
            axis,
            out,
            centre: if PULL { axis[run.first] } else { T::default() },
            sum: T::Lanes::<S>::splat(simd, T::default()),
        };
        // On a long run, a short first step aligns the stores of the others.
        let mut at = if run.len > 8 * width {
            run.second.wrapping_neg() % width
        } else {
            0
        };
        spreader.add_part(0, at, values);
        for values in values[at..run.len].chunks_exact(width) {
            spreader.add(at, T::Lanes::<S>::from_slice(simd, values));
            at += width;
        }
        spreader.add_part(at, run.len - at, values);
        if !BAND {
            let sum = spreader.sum.reduce_sum();
            out[run.first] += sum;
        }
        values = &values[run.len..];
    }
}

/// Adds the terms of one run to its objects, a vector at a time.
struct Spreader<'a, S: Simd, T: Real, const BAND: bool, const PULL: bool> {
    simd: S,
    run: Run,
    axis: &'a [T],
    out: &'a mut [T],
    /// The coordinate of a star's centre, and the terms that it is still owed.
    centre: T,
    sum: T::Lanes<S>,
}

impl<S: Simd, T: Real, const BAND: bool, const PULL: bool> Spreader<'_, S, T, BAND, PULL> {
    #[inline(always)]
    fn add(&mut self, at: usize, value: T::Lanes<S>) {
        let (simd, first, second) = (self.simd, self.run.first + at, self.run.second + at);
        let term = match (PULL, BAND) {
            (false, _) => value,
            (true, false) => {
                value * (T::Lanes::<S>::splat(simd, self.centre) - load(simd, self.axis, second))
            }
            (true, true) => value * (load(simd, self.axis, first) - load(simd, self.axis, second)),
        };
        match BAND {
            true => store::<S, T>(load(simd, self.out, first) + term, self.out, first),
            false => self.sum += term,
        }
        let before = load(simd, self.out, second);
        store::<S, T>(
            if PULL { before - term } else { before + term },
            self.out,
            second,
        );
    }

    /// Adds `len` values, fewer than a vector holds.
    #[inline(always)]
    fn add_part(&mut self, at: usize, len: usize, values: &[T]) {
        if len > 0 {
            let lanes = T::Lanes::<S>::from_fn(self.simd, |lane| T::from(lane as u8));
            let zero = T::Lanes::<S>::splat(self.simd, T::default());
            self.add(
                at,
                lanes
                    .simd_lt(T::from(len as u8))
                    .select(load(self.simd, values, at), zero),
            );
        }
    }
}
