//! What a recording came to, in words.

use crate::trace::Label;
use crate::words::{counted, number};

#[derive(Default)]
pub struct Tally {
    pub passing: usize,
    pub failing: usize,
    /// The names of the tests or runs that each thing befell.
    pub timed_out: Vec<String>,
    /// These held many runs, and crashed or timed out.
    pub stopped: Vec<String>,
    pub cut: Vec<String>,
    pub overfull: Vec<String>,
    pub unjudged: Vec<String>,
    /// These ran no instrumented code. Each comes with the start of its standard error.
    pub silent: Vec<(String, String)>,
}

impl Tally {
    pub fn count(&mut self, label: Label) {
        match label {
            Label::Pass => self.passing += 1,
            Label::Fail => self.failing += 1,
        }
    }

    pub fn runs(&self) -> usize {
        self.passing + self.failing
    }

    pub fn outcomes(&self) -> String {
        format!("{} passing, {} failing", number(self.passing), number(self.failing))
    }

    pub fn warnings(&self) -> Vec<String> {
        let silent: Vec<_> = self.silent.iter().map(|(name, _)| name.clone()).collect();
        let troubles = [
            (&self.timed_out, "timed out, which counts as failing", "--timeout allows longer"),
            (&self.stopped, "of a suite ended early", "its later tests did not run"),
            (&self.cut, "had more events than were kept", "--max-events keeps more"),
            (&self.overfull, "filled the 1 GiB for one command", "run fewer tests in each"),
            (&self.unjudged, "had no label", "the reference crashed or timed out"),
            (&silent, "ran no instrumented code", "there is no trace of such a run"),
        ];
        let warning = |(names, what, advice): (&Vec<String>, &str, &str)| {
            let (count, first) = (counted(names.len(), "run"), names.iter().min()?);
            Some(format!("{count} {what} (such as `{first}`); {advice}"))
        };
        let mut warnings: Vec<_> = troubles.into_iter().filter_map(warning).collect();
        if self.runs() > 0 && (self.passing == 0 || self.failing == 0) {
            let missing = if self.failing == 0 { "failed" } else { "passed" };
            warnings.push(format!("no run {missing}, and suspects need both; --append adds more"));
        }
        warnings
    }
}
