//! Bindings for condensing, distances and double centering.

use crate::distance::{self, Dense, Request, Sparse};
use crate::error::{Error, Result};
use crate::parallel::with_threads;
use crate::{centering, square};
use ndarray::Dimension;
use numpy::{
    Element, PyArray1, PyReadonlyArray, PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray1,
    PyUntypedArrayMethods,
};
use pyo3::prelude::*;

type Vector<'py, T = f64> = PyReadonlyArray1<'py, T>;
/// The least value, the greatest, and the number missing.
type Extent = (f64, f64, usize);

/// The values of an array in C order. `as_slice` alone would accept Fortran order too.
pub fn row_major<'a, T: Element, D: Dimension>(
    array: &'a PyReadonlyArray<T, D>,
) -> PyResult<&'a [T]> {
    if !array.is_c_contiguous() {
        return Err(Error::Input("the array is not in C order".to_owned()).into());
    }
    Ok(array.as_slice()?)
}

/// Runs `work` on `threads` threads, without the interpreter lock.
pub fn detached<T: Send>(
    py: Python,
    threads: usize,
    work: impl FnOnce() -> Result<T> + Send,
) -> PyResult<T> {
    Ok(py.detach(|| with_threads(threads, work))??)
}

/// As [`detached`], for work that goes through [`square::each`]. One thread is the caller's own,
/// since waking another takes longer than a small job.
fn scanned<T: Send>(
    py: Python,
    threads: usize,
    work: impl FnOnce() -> Result<T> + Send,
) -> PyResult<T> {
    match threads {
        1 => Ok(py.detach(work)?),
        _ => detached(py, threads, work),
    }
}

fn as_tuple(extent: square::Extent) -> Extent {
    (extent.least, extent.greatest, extent.missing)
}

#[pyfunction]
fn extent(py: Python, values: Vector, threads: usize) -> PyResult<Extent> {
    let values = row_major(&values)?;
    scanned(py, threads, || Ok(as_tuple(square::extent(values))))
}

#[pyfunction]
fn condense(
    py: Python,
    matrix: PyReadonlyArray2<f64>,
    mut out: PyReadwriteArray1<f64>,
    threads: usize,
) -> PyResult<(Extent, bool)> {
    // The mean of the triangles is the same in C and in Fortran order.
    let (values, n, out) = (matrix.as_slice()?, matrix.shape()[0], out.as_slice_mut()?);
    let (extent, symmetric) = scanned(py, threads, || square::condense(values, n, out))?;
    Ok((as_tuple(extent), symmetric))
}

#[pyfunction]
fn centred_product<'py>(
    py: Python<'py>,
    condensed: Vector,
    scale: f64,
    shift: f64,
    vectors: PyReadonlyArray2<f64>,
    threads: usize,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let (condensed, n, vectors) = (
        row_major(&condensed)?,
        vectors.shape()[1],
        row_major(&vectors)?,
    );
    let work = || centering::centred_product(condensed, n, scale, shift, vectors);
    Ok(PyArray1::from_vec(py, detached(py, threads, work)?))
}

#[derive(FromPyObject)]
enum Rows<'py> {
    Dense(PyReadonlyArray2<'py, f64>),
    /// Row starts, column indices, values, and the number of columns.
    Sparse(Vector<'py, i64>, Vector<'py, i64>, Vector<'py>, usize),
}

/// A metric, and the threads that compute it.
#[derive(FromPyObject)]
struct Kernel {
    metric: String,
    gaps: bool,
    threads: usize,
}

impl Kernel {
    fn measure(&self, py: Python, a: &Rows, b: &Rows, request: Request) -> PyResult<()> {
        let Self {
            metric,
            gaps,
            threads,
        } = self;
        match (a, b) {
            (Rows::Dense(a), Rows::Dense(b)) => {
                let a = Dense::new(row_major(a)?, a.shape()[1])?;
                let b = Dense::new(row_major(b)?, b.shape()[1])?;
                scanned(py, *threads, || {
                    distance::measure(metric, *gaps, &a, &b, request)
                })
            }
            _ => {
                let (a, b) = (a.sparse()?, b.sparse()?);
                scanned(py, *threads, || {
                    distance::measure(metric, *gaps, &a, &b, request)
                })
            }
        }
    }
}

impl Rows<'_> {
    fn sparse(&self) -> PyResult<Sparse<'_>> {
        let Self::Sparse(starts, indices, values, columns) = self else {
            return Err(Error::Input("one table is sparse and one dense".to_owned()).into());
        };
        Ok(Sparse::new(
            row_major(starts)?,
            row_major(indices)?,
            row_major(values)?,
            *columns,
        )?)
    }
}

#[pyfunction]
fn cross_distances(
    py: Python,
    kernel: Kernel,
    a: Rows,
    b: Rows,
    upper: bool,
    mut out: PyReadwriteArray1<f64>,
) -> PyResult<()> {
    kernel.measure(
        py,
        &a,
        &b,
        Request::Cross {
            upper,
            out: out.as_slice_mut()?,
        },
    )
}

#[pyfunction]
fn listed_distances(
    py: Python,
    kernel: Kernel,
    rows: Rows,
    first: Vector<usize>,
    second: Vector<usize>,
    mut out: PyReadwriteArray1<f64>,
) -> PyResult<()> {
    let (first, second, out) = (row_major(&first)?, row_major(&second)?, out.as_slice_mut()?);
    kernel.measure(py, &rows, &rows, Request::Listed { first, second, out })
}

#[pyfunction]
fn shifted_distances(
    py: Python,
    kernel: Kernel,
    rows: Rows,
    shifts: Vector<usize>,
    mut out: PyReadwriteArray1<f32>,
) -> PyResult<()> {
    let (shifts, out) = (row_major(&shifts)?, out.as_slice_mut()?);
    kernel.measure(py, &rows, &rows, Request::Shifted { shifts, out })
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(extent, module)?)?;
    module.add_function(wrap_pyfunction!(condense, module)?)?;
    module.add_function(wrap_pyfunction!(centred_product, module)?)?;
    module.add_function(wrap_pyfunction!(cross_distances, module)?)?;
    module.add_function(wrap_pyfunction!(listed_distances, module)?)?;
    module.add_function(wrap_pyfunction!(shifted_distances, module)?)
}
