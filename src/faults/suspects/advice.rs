//! Says where the runs cannot tell, and which run would help.

use super::{Contrast, Suspects};
use crate::trace::Trace;

impl Suspects {
    pub(super) fn advice(&self, _trace: &Trace, _contrast: &Contrast) -> Vec<String> {
        let unmatched = self.excluded.unmatched.iter();
        unmatched.map(|text| format!("The exclusion pattern `{text}` matches nothing.")).collect()
    }
}
