//! Sequential minimal optimisation of one block of coefficients, with the second-order choice of
//! pairs of Fan, Chen and Lin (2005).
//!
//! The loops have no branches, so that they become SIMD. To find where a maximum lies, a lane's
//! number replaces the low bits of its value, and the maximum is taken over integers.

use multiversion::multiversion;
use ndarray::Array2;

use super::cache::RowCache;

/// The most coefficients in a block. A power of two.
pub(super) const BLOCK: usize = 128;
const LANE_BITS: i32 = BLOCK as i32 - 1;
/// Blocks are padded to a multiple of this, so that no loop has a scalar tail.
const PADDING: usize = 32;
const MOST_STEPS: u64 = 20 * BLOCK as u64;
/// Stands in for the curvature between two equal samples, which is 0.
const LEAST_CURVATURE: f32 = 1e-9;

/// A coefficient, with its bounds and the objective's slope along it.
pub(super) struct Variable {
    pub sample: usize,
    pub value: f64,
    pub lower: f64,
    pub upper: f64,
    pub gradient: f32,
}

/// A block's part of the kernel, reused from round to round.
pub(super) struct Smo {
    kernel: Array2<f32>,
}

/// A block's state, with one lane for each variable.
struct Lanes {
    width: usize,
    gradient: [f32; BLOCK],
    diagonal: [f32; BLOCK],
    /// 0 where the variable can rise, and infinite elsewhere.
    rise_barrier: [f32; BLOCK],
    /// 0 where the variable can fall, and infinite elsewhere.
    fall_barrier: [f32; BLOCK],
}

impl Smo {
    pub fn new(samples: usize) -> Self {
        let lanes = samples.min(BLOCK);
        Self { kernel: Array2::zeros((lanes, lanes.next_multiple_of(PADDING))) }
    }

    /// Takes steps until no pair violates optimality by `goal`, and returns how many it took.
    pub fn improve(&mut self, block: &mut [Variable], rows: &mut RowCache, goal: f32) -> u64 {
        take_steps(&mut self.kernel, block, rows, goal)
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn take_steps(
    kernel: &mut Array2<f32>,
    block: &mut [Variable],
    rows: &mut RowCache,
    goal: f32,
) -> u64 {
    let mut lanes = Lanes::new(block, rows);
    let width = lanes.width;
    // A lane's kernel row is gathered when it first moves, as many never do.
    let mut gathered = [false; BLOCK];
    let mut gather = |kernel: &mut Array2<f32>, block: &[Variable], lane: usize| {
        if !std::mem::replace(&mut gathered[lane], true) {
            let row = rows.row(block[lane].sample);
            let own = kernel.row_mut(lane).into_slice().expect("rows are contiguous");
            own.iter_mut().zip(block).for_each(|(value, other)| *value = row[other.sample]);
            own[block.len()..width].fill(0.0);
        }
    };
    for steps in 0..MOST_STEPS {
        let Some(up) = lanes.steepest() else { return steps };
        gather(kernel, block, up);
        let Some(down) = lanes.partner(up, lanes.row(kernel, up), goal) else { return steps };
        gather(kernel, block, down);
        let (up_row, down_row) = (lanes.row(kernel, up), lanes.row(kernel, down));

        let curve = curvature(lanes.diagonal[up], lanes.diagonal[down], up_row[down]);
        let ideal = f64::from((lanes.gradient[down] - lanes.gradient[up]) / curve);
        let (rising, falling) = (&block[up], &block[down]);
        let (headroom, legroom) = (rising.upper - rising.value, falling.value - falling.lower);
        let step = ideal.min(headroom).min(legroom);
        // Rounding must not leave a coefficient a hair short of its bound.
        let risen = if step == headroom { rising.upper } else { rising.value + step };
        let fallen = if step == legroom { falling.lower } else { falling.value - step };
        for (lane, value) in [(up, risen), (down, fallen)] {
            block[lane].value = value;
            lanes.set_barriers(lane, &block[lane]);
        }
        for ((slope, plus), minus) in lanes.gradient.iter_mut().zip(up_row).zip(down_row) {
            *slope += step as f32 * (plus - minus);
        }
    }
    MOST_STEPS
}

impl Lanes {
    fn new(block: &[Variable], rows: &RowCache) -> Self {
        let mut lanes = Self {
            width: block.len().next_multiple_of(PADDING),
            gradient: [0.0; BLOCK],
            diagonal: [0.0; BLOCK],
            rise_barrier: [f32::INFINITY; BLOCK],
            fall_barrier: [f32::INFINITY; BLOCK],
        };
        for (lane, variable) in block.iter().enumerate() {
            lanes.gradient[lane] = variable.gradient;
            lanes.diagonal[lane] = rows.kernel.diagonal(variable.sample);
            lanes.set_barriers(lane, variable);
        }
        lanes
    }

    #[inline(always)]
    fn row<'k>(&self, kernel: &'k Array2<f32>, lane: usize) -> &'k [f32] {
        &kernel.row(lane).to_slice().expect("rows are contiguous")[..self.width]
    }

    #[inline(always)]
    fn set_barriers(&mut self, lane: usize, variable: &Variable) {
        let barrier = |open| if open { 0.0 } else { f32::INFINITY };
        self.rise_barrier[lane] = barrier(variable.value < variable.upper);
        self.fall_barrier[lane] = barrier(variable.value > variable.lower);
    }

    /// The lane with the least gradient among those that can rise.
    #[inline(always)]
    fn steepest(&self) -> Option<usize> {
        let mut least = i32::MAX;
        for lane in 0..self.width.min(BLOCK) {
            let bits = (self.gradient[lane] + self.rise_barrier[lane]).to_bits() as i32;
            // Negative floats order backwards as integers.
            let ordered = bits ^ ((bits >> 31) & i32::MAX);
            least = least.min(ordered & !LANE_BITS | lane as i32);
        }
        Some((least & LANE_BITS) as usize).filter(|&lane| self.rise_barrier[lane] == 0.0)
    }

    /// The lane whose fall, as `up` rises, gains most; or none if no violation reaches `goal`.
    #[inline(always)]
    fn partner(&self, up: usize, row: &[f32], goal: f32) -> Option<usize> {
        let (mut best, mut widest) = (0, 0);
        for (lane, &shared) in row.iter().enumerate().take(BLOCK) {
            let gap = self.gradient[lane] - self.fall_barrier[lane] - self.gradient[up];
            let gap = if gap > 0.0 { gap } else { 0.0 };
            let gain = gap * gap / curvature(self.diagonal[up], self.diagonal[lane], shared);
            best = best.max(gain.to_bits() as i32 & !LANE_BITS | lane as i32);
            widest = widest.max(gap.to_bits() as i32);
        }
        (widest >= goal.to_bits() as i32 && best > LANE_BITS).then_some((best & LANE_BITS) as usize)
    }
}

#[inline(always)]
fn curvature(first: f32, second: f32, shared: f32) -> f32 {
    let curvature = (first - shared) + (second - shared);
    if curvature > LEAST_CURVATURE { curvature } else { LEAST_CURVATURE }
}
