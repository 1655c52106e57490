//! Rows and columns in one map, in which no point may fly off.

use super::{Free, Model, Preconditioner, Shape, Stiffness};

/// How many root-mean-square radii from the centre a point may go for free.
const REACH: f64 = 3.0;

/// A few far points would swell stress's denominator and so hide the misfit of all others.
///
/// The penalty is Σ mass · (radius / root-mean-square radius − `REACH`)₊². Most maps pay none.
pub struct Joint {
    pub free: Free,
    /// Each point's weight in the centre and the radius. They sum to 1.
    pub masses: Vec<f64>,
}

impl Model for Joint {
    fn shape(&self) -> Shape {
        self.free.shape
    }

    fn configure(&self, parameters: &[f64], source: usize, map: &mut [f64]) {
        self.free.configure(parameters, source, map);
    }

    fn pull_back(&self, parameters: &[f64], source: usize, at_map: &[f64], gradient: &mut [f64]) {
        self.free.pull_back(parameters, source, at_map, gradient);
    }

    fn preconditioner(&self, parameters: &[f64], stiffness: Stiffness) -> Preconditioner<'_> {
        self.free.preconditioner(parameters, stiffness)
    }

    fn penalise(&self, parameters: &[f64], gradient: &mut [f64]) -> f64 {
        let (n, masses) = (self.masses.len(), &self.masses);
        let mean = |values: &[f64]| crate::real::dot(values, masses);
        let mut squares = vec![0.0; n];
        let centres: Vec<_> = parameters.chunks(n).map(mean).collect();
        for (axis, centre) in parameters.chunks(n).zip(&centres) {
            (squares.iter_mut().zip(axis)).for_each(|(sum, x)| *sum += (x - centre).powi(2));
        }
        let size = mean(&squares);
        // pull · (xᵢ − centre) is the gradient with the centre and the size held still.
        let (mut total, mut outward, mut pulls) = (0.0, 0.0, Vec::new());
        for point in (0..n).filter(|&point| squares[point] > REACH * REACH * size) {
            let radius = (squares[point] / size).sqrt();
            let pull = 2.0 * masses[point] * (radius - REACH) / (radius * size);
            total += masses[point] * (radius - REACH).powi(2);
            outward += pull * squares[point] / size;
            pulls.push((point, pull));
        }
        let axes = parameters
            .chunks(n)
            .zip(gradient.chunks_mut(n))
            .zip(centres);
        for ((axis, slopes), centre) in axes.filter(|_| total > 0.0) {
            let mut net = 0.0;
            for &(point, pull) in &pulls {
                slopes[point] += pull * (axis[point] - centre);
                net += pull * (axis[point] - centre);
            }
            for ((slope, x), mass) in slopes.iter_mut().zip(axis).zip(masses) {
                *slope -= mass * (net + outward * (x - centre));
            }
        }
        total
    }
}
