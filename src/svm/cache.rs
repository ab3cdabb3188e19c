//! Keeps recent kernel rows, so that no n × n matrix is needed.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::Kernel;

/// How many kernel values are kept: 128 MB.
const CAPACITY: usize = 1 << 25;

pub(super) struct RowCache<'a> {
    pub kernel: &'a dyn Kernel,
    rows: Vec<Option<Cow<'a, [f32]>>>,
    oldest_first: VecDeque<usize>,
    most_rows: usize,
}

impl<'a> RowCache<'a> {
    pub fn new(kernel: &'a dyn Kernel) -> Self {
        Self::holding(kernel, CAPACITY / kernel.size().max(1))
    }

    pub fn holding(kernel: &'a dyn Kernel, most_rows: usize) -> Self {
        Self { kernel, rows: vec![None; kernel.size()], oldest_first: VecDeque::new(), most_rows }
    }

    pub fn row(&mut self, sample: usize) -> &[f32] {
        if self.rows[sample].is_none() {
            if self.oldest_first.len() >= self.most_rows
                && let Some(oldest) = self.oldest_first.pop_front()
            {
                self.rows[oldest] = None;
            }
            self.oldest_first.push_back(sample);
        }
        self.rows[sample].get_or_insert_with(|| self.kernel.row(sample))
    }
}
