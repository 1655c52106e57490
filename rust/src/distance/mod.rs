//! Distances between rows of features: all pairs, listed pairs, or pairs a fixed shift apart.

mod dense;
mod metrics;
mod sparse;

pub use dense::Dense;
pub use sparse::Sparse;

use crate::error::{Error, Result, require};
use crate::square::{each, row_start, split_rows};
use fearless_simd::{Level, dispatch};
use metrics::*;
use std::ops::Range;

const BAND: usize = 32;
/// Rows that stay in the cache while every shift passes by.
const RUN: usize = 512;

/// Rows of features, however they are stored.
pub trait Table: Sync {
    fn rows(&self) -> usize;

    fn columns(&self) -> usize;

    /// The distance from row `i` to row `j` of `other`.
    fn pair<M: Metric<N>, const N: usize, const GAPS: bool>(
        &self,
        i: usize,
        other: &Self,
        j: usize,
    ) -> f64;

    /// The distances from every row to its partners in `other`.
    fn cross<M: Metric<N>, const N: usize, const GAPS: bool>(
        &self,
        other: &Self,
        layout: Layout,
        out: &mut [f64],
    );
}

/// Each row's distances follow the last row's. With `upper`, row i meets only rows j > i.
#[derive(Clone, Copy)]
pub struct Layout {
    partners: usize,
    upper: bool,
}

impl Layout {
    #[inline(always)]
    fn first_partner(self, row: usize) -> usize {
        if self.upper { row + 1 } else { 0 }
    }

    #[inline(always)]
    fn start(self, row: usize) -> usize {
        if self.upper {
            row_start(row, self.partners)
        } else {
            row * self.partners
        }
    }

    /// Gives `fill` runs of rows, each with its part of `out`.
    fn fill_bands(
        self,
        rows: usize,
        out: &mut [f64],
        fill: impl Fn(Range<usize>, &mut [f64]) + Sync,
    ) {
        let bands = split_rows(out, rows, BAND, |row| self.start(row));
        each(bands, |(rows, out)| fill(rows, out));
    }
}

/// Which pairs to measure, and where their distances go.
pub enum Request<'a> {
    /// Every row of the first table with every row of the second, or only with the later rows.
    Cross { upper: bool, out: &'a mut [f64] },
    /// Row `first[p]` with row `second[p]`.
    Listed {
        first: &'a [usize],
        second: &'a [usize],
        out: &'a mut [f64],
    },
    /// For each shift in turn, every row i with row (i + shift) mod n.
    Shifted {
        shifts: &'a [usize],
        out: &'a mut [f32],
    },
}

/// Measures pairs of rows of `a` and `b`. Set `gaps` if either holds NaN.
pub fn measure<T: Table>(metric: &str, gaps: bool, a: &T, b: &T, request: Request) -> Result<()> {
    require(
        a.columns() == b.columns(),
        "the tables have different numbers of columns",
    )?;
    macro_rules! by_name {
        ($($name:literal => $metric:ty),*) => {
            match (metric, gaps) {
                $(($name, false) => run::<T, $metric, _, false>(a, b, request),
                ($name, true) => run::<T, $metric, _, true>(a, b, request),)*
                _ => Err(Error::Input(format!("there is no kernel for the metric {metric}"))),
            }
        };
    }
    by_name!(
        "euclidean" => Euclidean, "manhattan" => Manhattan, "unit cosine" => UnitCosine,
        "cosine" => Cosine, "correlation" => Correlation, "jaccard" => Jaccard,
        "hamming" => Hamming, "braycurtis" => BrayCurtis, "gower" => Gower,
        "chebyshev" => Chebyshev, "haversine" => Haversine
    )
}

fn run<T: Table, M: Metric<N>, const N: usize, const GAPS: bool>(
    a: &T,
    b: &T,
    request: Request,
) -> Result<()> {
    let (level, n) = (Level::new(), b.rows());
    match request {
        Request::Cross { upper, out } => {
            let layout = Layout { partners: n, upper };
            let fits = (!upper || a.rows() <= n) && out.len() == layout.start(a.rows());
            require(fits, "the output does not match the tables")?;
            a.cross::<M, N, GAPS>(b, layout, out);
        }
        Request::Listed { first, second, out } => {
            let fits = first.len() == out.len() && second.len() == out.len();
            require(fits, "the lists of rows differ in length")?;
            let known = first.iter().all(|&i| i < a.rows()) && second.iter().all(|&j| j < n);
            require(known, "a pair names a row that is not in the table")?;
            let runs = first.chunks(RUN).zip(second.chunks(RUN));
            each(out.chunks_mut(RUN).zip(runs), |(out, (first, second))| {
                dispatch!(level, _simd => for ((cell, &i), &j) in out.iter_mut().zip(first).zip(second) {
                    *cell = a.pair::<M, N, GAPS>(i, b, j);
                })
            });
        }
        Request::Shifted { shifts, out } => {
            let fits = n > 0 && a.rows() == n && out.len() == shifts.len() * n;
            require(fits, "the output does not match the shifts")?;
            let mut runs: Vec<Vec<&mut [f32]>> = (0..n).step_by(RUN).map(|_| vec![]).collect();
            for line in out.chunks_mut(n) {
                runs.iter_mut()
                    .zip(line.chunks_mut(RUN))
                    .for_each(|(run, part)| run.push(part));
            }
            each(runs.into_iter().enumerate(), |(run, parts)| {
                dispatch!(level, _simd => for (part, shift) in parts.into_iter().zip(shifts) {
                    let shift = shift % n;
                    for (cell, i) in part.iter_mut().zip(run * RUN..) {
                        let j = if i + shift < n { i + shift } else { i + shift - n };
                        *cell = a.pair::<M, N, GAPS>(i, b, j) as f32;
                    }
                })
            });
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const METRICS: [&str; 9] = [
        "euclidean",
        "manhattan",
        "cosine",
        "correlation",
        "jaccard",
        "hamming",
        "braycurtis",
        "gower",
        "chebyshev",
    ];

    fn all_pairs<T: Table>(metric: &str, gaps: bool, table: &T, upper: bool) -> Vec<f64> {
        let mut out = vec![
            0.0;
            Layout {
                partners: table.rows(),
                upper
            }
            .start(table.rows())
        ];
        measure(
            metric,
            gaps,
            table,
            table,
            Request::Cross {
                upper,
                out: &mut out,
            },
        )
        .unwrap();
        out
    }

    fn agree(a: &[f64], b: &[f64]) -> bool {
        a.len() == b.len()
            && a.iter()
                .zip(b)
                .all(|(a, b)| (a - b).abs() < 1e-10 || a.is_nan() && b.is_nan())
    }

    proptest! {
        #[test]
        fn every_shape_and_storage_gives_the_same_distances(
            cells in prop::collection::vec(0u8..6, 20..400), columns in 1usize..11,
            metric in prop::sample::select(&METRICS[..]), gaps: bool,
        ) {
            let n = cells.len() / columns;
            let value = |&cell: &u8| if gaps && cell == 5 { f64::NAN } else { f64::from(cell / 2) };
            let values: Vec<_> = cells[..n * columns].iter().map(value).collect();
            let dense = Dense::new(&values, columns).unwrap();
            let square = all_pairs(metric, gaps, &dense, false);

            let (first, second): (Vec<_>, Vec<_>) =
                (0..n).flat_map(|i| (i + 1..n).map(move |j| (i, j))).unzip();
            let upper: Vec<_> = first.iter().zip(&second).map(|(i, j)| square[i * n + j]).collect();
            prop_assert!(agree(&all_pairs(metric, gaps, &dense, true), &upper));

            let mut listed = vec![0.0; upper.len()];
            let request = Request::Listed { first: &first, second: &second, out: &mut listed };
            measure(metric, gaps, &dense, &dense, request).unwrap();
            prop_assert!(agree(&listed, &upper));

            let filled: Vec<_> = (0..values.len()).filter(|&cell| values[cell] != 0.0).collect();
            let starts: Vec<_> =
                (0..=n).map(|i| filled.partition_point(|&cell| cell < i * columns) as i64).collect();
            let (indices, kept): (Vec<_>, Vec<_>) =
                filled.iter().map(|&cell| ((cell % columns) as i64, values[cell])).unzip();
            let sparse = Sparse::new(&starts, &indices, &kept, columns).unwrap();
            prop_assert!(agree(&all_pairs(metric, gaps, &sparse, true), &upper));
        }
    }
}
