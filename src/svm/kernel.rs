//! What the solver asks of a kernel, and the kernel on sparse vectors.

use std::borrow::Cow;

use multiversion::multiversion;

use super::Vectors;

/// A symmetric, positive semi-definite similarity between samples, read one row at a time.
pub trait Kernel: Sync {
    /// The number of samples.
    fn size(&self) -> usize;

    /// A sample's similarity to itself.
    fn diagonal(&self, sample: usize) -> f32;

    /// A sample's similarity to every sample.
    fn row(&self, sample: usize) -> Cow<'_, [f32]>;

    /// Numbers that rise with each sample's closeness to the weighted mean, if they come cheaply.
    /// They only choose where the one-class solver starts.
    fn centrality(&self, _weights: &[f64]) -> Option<Vec<f64>> {
        None
    }
}

/// How two vectors are compared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KernelShape {
    /// `x · y`
    Linear,
    /// `exp(−gamma · |x − y|²)`
    Rbf { gamma: f64 },
}

/// A feature's values in all samples.
enum Column {
    Sparse(Vec<(u32, f32)>),
    Dense(Vec<f32>),
}

/// With SIMD, a column is quicker dense once one sample in this many has the feature.
const DENSE_FROM_ONE_IN: usize = 8;

/// A kernel on sparse vectors. It keeps them by feature, so a row costs only the shared features.
pub struct VectorKernel<'a> {
    vectors: &'a Vectors,
    shape: KernelShape,
    columns: Vec<Column>,
    squares: Vec<f32>,
}

impl<'a> VectorKernel<'a> {
    pub fn new(vectors: &'a Vectors, shape: KernelShape) -> Self {
        let mut counts = vec![0; vectors.features()];
        vectors.iter().flatten().for_each(|&(feature, _)| counts[feature as usize] += 1);
        let column = |count: usize| match count > vectors.len() / DENSE_FROM_ONE_IN {
            true => Column::Dense(vec![0.0; vectors.len()]),
            false => Column::Sparse(Vec::with_capacity(count)),
        };
        let mut columns: Vec<_> = counts.into_iter().map(column).collect();
        for (sample, vector) in vectors.iter().enumerate() {
            for &(feature, value) in vector {
                match &mut columns[feature as usize] {
                    Column::Dense(values) => values[sample] = value,
                    Column::Sparse(entries) => entries.push((sample as u32, value)),
                }
            }
        }
        Self { vectors, shape, columns, squares: vectors.iter().map(square).collect() }
    }

    /// The similarity of any vector to every sample, as [`Fit::decide`](super::Fit::decide) takes.
    pub fn row_of(&self, vector: &[(u32, f32)]) -> Vec<f32> {
        let mut row = vec![0.0; self.vectors.len()];
        add_products(&mut row, &self.columns, vector);
        if let KernelShape::Rbf { gamma } = self.shape {
            products_to_rbf(&mut row, &self.squares, square(vector), gamma as f32);
        }
        row
    }
}

impl Kernel for VectorKernel<'_> {
    fn size(&self) -> usize {
        self.vectors.len()
    }

    fn diagonal(&self, sample: usize) -> f32 {
        match self.shape {
            KernelShape::Linear => self.squares[sample],
            KernelShape::Rbf { .. } => 1.0,
        }
    }

    fn row(&self, sample: usize) -> Cow<'_, [f32]> {
        self.row_of(self.vectors.get(sample)).into()
    }

    fn centrality(&self, weights: &[f64]) -> Option<Vec<f64>> {
        let total: f64 = weights.iter().sum();
        let mut mean = vec![0.0; self.columns.len()];
        for (vector, weight) in self.vectors.iter().zip(weights) {
            let share = weight / total.max(f64::MIN_POSITIVE);
            vector.iter().for_each(|&(at, value)| mean[at as usize] += share * f64::from(value));
        }
        let closeness = |(vector, &square): (&[(u32, f32)], &f32)| {
            let along: f64 = vector.iter().map(|&(at, v)| mean[at as usize] * f64::from(v)).sum();
            match self.shape {
                KernelShape::Linear => along,
                KernelShape::Rbf { .. } => 2.0 * along - f64::from(square),
            }
        };
        Some(self.vectors.iter().zip(&self.squares).map(closeness).collect())
    }
}

fn square(vector: &[(u32, f32)]) -> f32 {
    vector.iter().map(|&(_, value)| value * value).sum()
}

#[multiversion(targets("x86_64+avx2"))]
fn add_products(row: &mut [f32], columns: &[Column], vector: &[(u32, f32)]) {
    for &(feature, value) in vector {
        match columns.get(feature as usize) {
            Some(Column::Dense(values)) => {
                for (sum, other) in row.iter_mut().zip(values) {
                    *sum += value * other;
                }
            }
            Some(Column::Sparse(entries)) => {
                for &(sample, other) in entries {
                    row[sample as usize] += value * other;
                }
            }
            None => {}
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn products_to_rbf(row: &mut [f32], squares: &[f32], own_square: f32, gamma: f32) {
    for (value, square) in row.iter_mut().zip(squares) {
        *value = decay(gamma * (own_square + square - 2.0 * *value));
    }
}

/// `exp(−x)` for `x ≥ 0`, without branches or calls so that a loop over it becomes SIMD.
#[inline(always)]
pub(super) fn decay(x: f32) -> f32 {
    /// Beyond this the result is as good as 0, and products with it would be slow subnormals.
    const LARGEST: f32 = 40.0;
    /// Adding 1.5 · 2²³ leaves the nearest integer in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    /// ln 2 in two parts, the first short enough for its multiples to be exact.
    const LN_2: (f32, f32) = (355.0 / 512.0, -2.121_944_4e-4);
    let x = if x > 0.0 { x } else { 0.0 };
    let x = if x < LARGEST { x } else { LARGEST };
    let rounded = x * std::f32::consts::LOG2_E + ROUNDER;
    let halvings = rounded - ROUNDER;
    let r = halvings * LN_2.0 - x + halvings * LN_2.1;
    let tail = 1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0 + r * (1.0 / 5040.0)));
    let taylor = 1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * tail)));
    f32::from_bits(taylor.to_bits().wrapping_sub(rounded.to_bits() << 23))
}
