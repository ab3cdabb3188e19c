//! The dual problem, solved by decomposition.
//!
//! Each round picks the few samples that break the optimality conditions most, lets [`Smo`] improve
//! those alone, and only then updates everyone's gradient. So the many small steps touch a block
//! that fits in the processor's nearest cache, however many samples there are.

use multiversion::multiversion;

use super::Fit;
use super::cache::RowCache;
use super::smo::{BLOCK, Smo, Variable};

/// The largest violation of the optimality conditions that is left. It is LIBSVM's default.
const TOLERANCE: f64 = 1e-3;
/// A round ends once its own violation has shrunk to this share, as others then matter more.
const ROUND_SHRINK: f64 = 0.1;
/// The budget of steps is this many, and `STEPS_PER_SAMPLE` more for each sample.
const STEPS: u64 = 1_000_000;
const STEPS_PER_SAMPLE: u64 = 100;

/// Minimise `½ βᵀKβ − targetsᵀβ` with `lower ≤ β ≤ upper`, keeping the sum of `β` as it starts.
pub(super) struct Dual<'a> {
    pub targets: &'a [f64],
    pub lower: &'a [f64],
    pub upper: &'a [f64],
}

/// The least gradient among coefficients that can rise, and the greatest among those that can fall.
/// At the optimum the first is no less than the second.
#[derive(Clone, Copy)]
struct Extremes {
    rising: f64,
    falling: f64,
}

impl Dual<'_> {
    pub fn solve(&self, rows: &mut RowCache, mut beta: Vec<f64>) -> Fit {
        let mut gradient: Vec<f64> = self.targets.iter().map(|target| -target).collect();
        for (sample, &value) in beta.iter().enumerate().filter(|&(_, &value)| value != 0.0) {
            add_scaled(&mut gradient, rows.row(sample), value);
        }
        let mut steps_left = STEPS + STEPS_PER_SAMPLE * beta.len() as u64;
        let mut smo = Smo::new(beta.len());
        let mut kept = Vec::new();
        let mut extremes = self.extremes(&beta, &gradient);
        while extremes.falling - extremes.rising >= TOLERANCE && steps_left > 0 {
            let variable = |sample: usize| Variable {
                sample,
                value: beta[sample],
                lower: self.lower[sample],
                upper: self.upper[sample],
                // Centred, so that single precision is enough within a round.
                gradient: (gradient[sample] - extremes.rising.midpoint(extremes.falling)) as f32,
            };
            let block = self.block(&beta, &gradient, extremes, &kept);
            let mut block: Vec<_> = block.into_iter().map(variable).collect();
            let goal = (ROUND_SHRINK * (extremes.falling - extremes.rising)).max(TOLERANCE / 2.0);
            let steps = smo.improve(&mut block, rows, goal as f32);
            steps_left = if steps == 0 { 0 } else { steps_left.saturating_sub(steps) };
            kept.clear();
            for Variable { sample, value, lower, upper, .. } in block {
                if value != beta[sample] {
                    add_scaled(&mut gradient, rows.row(sample), value - beta[sample]);
                    beta[sample] = value;
                    if lower < value && value < upper && kept.len() < BLOCK / 2 {
                        kept.push(sample);
                    }
                }
            }
            extremes = self.extremes(&beta, &gradient);
        }
        let offset = self.offset(&beta, &gradient, extremes);
        let decisions = gradient.iter().zip(self.targets).map(|(g, t)| g + t - offset).collect();
        let converged = extremes.falling - extremes.rising < TOLERANCE;
        Fit { coefficients: beta, offset, decisions, converged }
    }

    fn extremes(&self, beta: &[f64], gradient: &[f64]) -> Extremes {
        let mut found = Extremes { rising: f64::INFINITY, falling: f64::NEG_INFINITY };
        for (sample, (&value, &slope)) in beta.iter().zip(gradient).enumerate() {
            if slope < found.rising && value < self.upper[sample] {
                found.rising = slope;
            }
            if slope > found.falling && value > self.lower[sample] {
                found.falling = slope;
            }
        }
        found
    }

    /// The next round's samples: the worst violators on each side, and those `kept` from the last
    /// round, without which rounds would undo each other's work.
    fn block(&self, beta: &[f64], gradient: &[f64], ends: Extremes, kept: &[usize]) -> Vec<usize> {
        let (mut rising, mut falling) = (Vec::new(), Vec::new());
        for (sample, (&value, &slope)) in beta.iter().zip(gradient).enumerate() {
            if slope < ends.falling && value < self.upper[sample] {
                rising.push((slope, sample));
            }
            if slope > ends.rising && value > self.lower[sample] {
                falling.push((-slope, sample));
            }
        }
        let room = BLOCK - kept.len();
        let rising_room = (room / 2).max(room.saturating_sub(falling.len())).min(rising.len());
        let mut block = kept.to_vec();
        for (mut side, room) in [(rising, rising_room), (falling, room - rising_room)] {
            if side.len() > room {
                side.select_nth_unstable_by(room, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            }
            block.extend(side.iter().take(room).map(|&(_, sample)| sample));
        }
        block.sort_unstable();
        block.dedup();
        block
    }

    /// The gradient shared by the coefficients between their bounds, or failing that the middle of
    /// the range that the others allow.
    fn offset(&self, beta: &[f64], gradient: &[f64], ends: Extremes) -> f64 {
        let free = (0..beta.len()).filter(|&i| self.lower[i] < beta[i] && beta[i] < self.upper[i]);
        let mut slopes: Vec<f64> = free.map(|sample| gradient[sample]).collect();
        if slopes.is_empty() {
            slopes.extend([ends.rising, ends.falling].into_iter().filter(|end| end.is_finite()));
        }
        slopes.iter().sum::<f64>() / slopes.len().max(1) as f64
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn add_scaled(sums: &mut [f64], row: &[f32], factor: f64) {
    for (sum, &value) in sums.iter_mut().zip(row) {
        *sum += factor * f64::from(value);
    }
}
