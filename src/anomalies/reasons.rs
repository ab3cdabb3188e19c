//! Says in words why a group is suspect.

use itertools::Itertools;

use super::Anomalies;

/// A sentence, and the index of the event that it is about.
pub struct Reason {
    pub text: String,
    pub place: Option<usize>,
}

impl Anomalies {
    /// At most `most` reasons, the strongest first.
    pub(super) fn reasons(&self, group: usize, most: usize) -> Vec<Reason> {
        let patterns = &self.capture.patterns;
        let own = patterns.of_group[group].iter().map(|&pattern| pattern as usize);
        let ranked = own.sorted_by(|&a, &b| patterns.surprise[b].total_cmp(&patterns.surprise[a]));
        let reason = |pattern| Reason {
            text: patterns.reason(pattern, &self.capture.alphabet),
            place: patterns.all[pattern].place(&self.capture.groups.events[group]),
        };
        ranked.take(most).map(reason).collect()
    }
}
