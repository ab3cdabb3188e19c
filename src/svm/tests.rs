//! Holds the solver to two other implementations, and to itself.

use libsvm_rs::predict::predict_values;
use libsvm_rs::train::svm_train;
use libsvm_rs::types::{KernelType, SvmNode, SvmParameter, SvmProblem, SvmType};
use ndarray::Array2;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const FEATURES: u32 = 24;
const SHAPES: [KernelShape; 2] = [KernelShape::Linear, KernelShape::Rbf { gamma: 0.4 }];

impl Kernel for Array2<f32> {
    fn size(&self) -> usize {
        self.nrows()
    }

    fn diagonal(&self, sample: usize) -> f32 {
        self[[sample, sample]]
    }

    fn row(&self, sample: usize) -> std::borrow::Cow<'_, [f32]> {
        ndarray::ArrayRef::row(self, sample).to_vec().into()
    }
}

fn from_scratch(kernel: &dyn Kernel, positive: &[bool], costs: &[f64]) -> Fit {
    two_class(kernel, positive, costs, &vec![0.0; costs.len()])
}

/// Vectors with common and rare features, and labels that follow the first two, with noise.
fn samples(count: usize, seed: u64) -> (Vectors, Vec<bool>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut vectors, mut positive) = (Vectors::default(), Vec::new());
    for _ in 0..count {
        let value = |at| if random.u32(0..=at / 2) == 0 { random.f32() } else { 0.0 };
        let values: Vec<_> = (0..FEATURES).map(value).collect();
        positive.push(values[0] - values[1] + 0.4 * random.f32() > 0.3);
        vectors.push((0..).zip(values));
    }
    positive[..2].copy_from_slice(&[true, false]);
    (vectors, positive)
}

fn libsvm(vectors: &Vectors, labels: &[bool], shape: KernelShape, base: SvmParameter) -> Vec<f64> {
    let node = |&(at, value): &(u32, f32)| SvmNode { index: at as i32 + 1, value: value.into() };
    let problem = SvmProblem {
        labels: labels.iter().map(|&is| if is { 1.0 } else { -1.0 }).collect(),
        instances: vectors.iter().map(|vector| vector.iter().map(node).collect()).collect(),
    };
    let (kernel_type, gamma) = match shape {
        KernelShape::Linear => (KernelType::Linear, 0.0),
        KernelShape::Rbf { gamma } => (KernelType::Rbf, gamma),
    };
    libsvm_rs::set_quiet(true);
    let model = svm_train(&problem, &SvmParameter { kernel_type, gamma, eps: 1e-6, ..base });
    let decide = |instance: &Vec<SvmNode>| {
        let mut value = [0.0];
        predict_values(&model, instance, &mut value);
        value[0]
    };
    problem.instances.iter().map(decide).collect()
}

#[track_caller]
fn assert_close(ours: &[f64], theirs: &[f64]) {
    assert_eq!(ours.len(), theirs.len());
    let worst = ours.iter().zip(theirs).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    assert!(worst < 0.02, "decisions differ by {worst}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn one_class_agrees_with_libsvm(seed: u64, count in 20..400_usize, nu in 0.05..0.7) {
        let (vectors, labels) = samples(count, seed);
        for shape in SHAPES {
            let fit = one_class(&VectorKernel::new(&vectors, shape), &vec![1.0; count], nu);
            let base = SvmParameter { svm_type: SvmType::OneClass, nu, ..Default::default() };
            assert!(fit.converged);
            assert_close(&fit.decisions, &libsvm(&vectors, &labels, shape, base));
        }
    }

    #[test]
    fn two_class_agrees_with_libsvm(seed: u64, count in 20..400_usize, c in 0.5..10.0) {
        let (vectors, labels) = samples(count, seed);
        let costs: Vec<_> = labels.iter().map(|&is| if is { 3.0 * c } else { c }).collect();
        for shape in SHAPES {
            let kernel = VectorKernel::new(&vectors, shape);
            let base = SvmParameter { c, weight: vec![(1, 3.0)], ..Default::default() };
            let theirs = libsvm(&vectors, &labels, shape, base);
            assert_close(&from_scratch(&kernel, &labels, &costs).decisions, &theirs);
            let other = from_scratch(&kernel, &labels, &vec![20.0; count]).coefficients;
            assert_close(&two_class(&kernel, &labels, &costs, &other).decisions, &theirs);
        }
    }

    #[test]
    fn a_weight_is_as_many_copies(seed: u64, weights in prop::collection::vec(0..5_usize, 80)) {
        let (vectors, labels) = samples(weights.len(), seed);
        let copies: Vec<_> = (0..weights.len()).flat_map(|at| vec![at; weights[at]]).collect();
        let copied: Vectors = copies.iter().map(|&at| vectors.get(at).to_vec()).collect();
        let copied_labels: Vec<_> = copies.iter().map(|&at| labels[at]).collect();
        let weights: Vec<_> = weights.iter().map(|&weight| weight as f64).collect();
        let ones = vec![1.0; copies.len()];
        for shape in SHAPES {
            let few = VectorKernel::new(&vectors, shape);
            let many = VectorKernel::new(&copied, shape);
            for (weighted, duplicated) in [
                (one_class(&few, &weights, 0.3), one_class(&many, &ones, 0.3)),
                (from_scratch(&few, &labels, &weights), from_scratch(&many, &copied_labels, &ones)),
            ] {
                let outside: Vec<_> =
                    vectors.iter().map(|vector| duplicated.decide(&many.row_of(vector))).collect();
                assert_close(&weighted.decisions, &outside);
            }
        }
    }
}

#[test]
fn two_class_agrees_with_smartcore() {
    use smartcore::linalg::basic::matrix::DenseMatrix;
    use smartcore::svm::Kernels;
    use smartcore::svm::svc::{SVC, SVCParameters};

    let (vectors, labels) = samples(120, 7);
    let mut rows = vec![vec![0.0; FEATURES as usize]; labels.len()];
    for (row, vector) in rows.iter_mut().zip(vectors.iter()) {
        vector.iter().for_each(|&(at, value)| row[at as usize] = f64::from(value));
    }
    let x = DenseMatrix::from_2d_vec(&rows).unwrap();
    let y: Vec<i32> = labels.iter().map(|&is| if is { 1 } else { -1 }).collect();
    let parameters = SVCParameters::default().with_kernel(Kernels::linear());
    let parameters = parameters.with_c(1.0).with_epoch(10).with_seed(Some(1));
    let theirs = SVC::fit(&x, &y, &parameters).unwrap().decision_function(&x).unwrap();
    let kernel = VectorKernel::new(&vectors, KernelShape::Linear);
    assert_close(&from_scratch(&kernel, &labels, &[1.0; 120]).decisions, &theirs);
}

#[test]
fn neither_the_kernels_form_nor_the_caches_size_changes_a_bit() {
    let (vectors, labels) = samples(200, 3);
    let kernel = VectorKernel::new(&vectors, SHAPES[1]);
    let rows: Vec<_> = (0..200).map(|sample| kernel.row(sample)).collect();
    let matrix = Array2::from_shape_fn((200, 200), |(a, b)| rows[a][b]);
    let fit = |kernel: &dyn Kernel| from_scratch(kernel, &labels, &[2.0; 200]);
    assert_eq!(fit(&kernel), fit(&matrix));

    let dual = Dual { targets: &[0.0; 200], lower: &[0.0; 200], upper: &[1.0; 200] };
    let holding = |rows| dual.solve(&mut RowCache::holding(&kernel, rows), vec![0.25; 200]);
    assert_eq!(holding(1), holding(200));
}

#[test]
fn degenerate_problems_have_finite_answers() {
    assert_eq!(one_class(&Array2::zeros((0, 0)), &[], 0.5).decisions, [0.0; 0]);
    let equal = Array2::ones((3, 3));
    for nu in [0.0, 0.5, 1.0] {
        assert_eq!(one_class(&equal, &[1.0, 2.0, 3.0], nu).decisions, [0.0; 3]);
    }
    assert_eq!(from_scratch(&equal, &[true; 3], &[1.0; 3]).decisions, [1.0; 3]);
    assert_eq!(from_scratch(&equal, &[true, false, false], &[1.0; 3]).decisions, [-1.0; 3]);
}

#[test]
fn decay_is_the_exponential() {
    for x in (0..4000).map(|step| step as f32 / 100.0) {
        let error = f64::from(kernel::decay(x)) / libm::exp(-f64::from(x)) - 1.0;
        assert!(error.abs() < 2e-7, "off by {error} at {x}");
    }
}

#[test]
fn folds_share_out_both_classes() {
    let positive: Vec<_> = (0..60).map(|sample| sample % 6 == 0).collect();
    let folds = stratified_folds(&positive, 5, 1);
    for fold in 0..5 {
        let count = |is| (0..60).filter(|&at| folds[at] == fold && positive[at] == is).count();
        assert_eq!((count(true), count(false)), (2, 10));
    }
    assert_ne!(folds, stratified_folds(&positive, 5, 2));
}
