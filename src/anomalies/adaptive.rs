//! The default method: surprising patterns and the one-class SVM, moved by every verdict.

use super::Answer;
use super::groups::{Groups, sample};
use super::outliers::outlier_scores;
use super::patterns::Patterns;
use crate::svm::{Kernel, KernelShape, VectorKernel, Vectors};

pub const MOST_TRAINED: usize = 1000;

pub struct Adaptive {
    vectors: Vectors,
    prior: Vec<f64>,
}

const SHAPE: KernelShape = KernelShape::Rbf { gamma: 1.0 };

impl Adaptive {
    pub fn new(groups: &Groups, patterns: &Patterns) -> Self {
        let unit = |list: &'_ [u32]| {
            list.iter().map(|&at| (at, (list.len() as f32).sqrt().recip())).collect::<Vec<_>>()
        };
        let vectors: Vectors = patterns.of_group.iter().map(unit).collect();
        let outlying =
            outlier_scores(&vectors, &sample(groups.reference(), MOST_TRAINED), SHAPE, 0.1);
        let scale = outlying.iter().fold(f64::MIN_POSITIVE, |most, score| score.abs().max(most));
        let prior = patterns.of_group.iter().zip(outlying).map(|(list, outlying)| {
            let surprise =
                list.iter().map(|&at| patterns.surprise[at as usize]).fold(0.0, f64::max);
            surprise / 10.0 + outlying / scale / 4.0
        });
        Self { vectors, prior: prior.collect() }
    }

    pub fn scores(&mut self, answers: &[(usize, Answer)]) -> Vec<f64> {
        let kernel = VectorKernel::new(&self.vectors, SHAPE);
        let mut scores = self.prior.clone();
        for &(group, answer) in answers {
            let error = f64::from(answer == Answer::Bug) - scores[group];
            let row = kernel.row(group);
            scores
                .iter_mut()
                .zip(row.iter())
                .for_each(|(score, &k)| *score += error * f64::from(k));
        }
        scores
    }
}
