//! Finds the moments at which a run shows a suspect's evidence.

use super::clues::Bound;
use super::profile::Profile;
use super::ranking::Ranked;
use super::steps::{Pattern, Step, Walker, walk};
use crate::trace::{Events, Name};

/// Recognises a clue in a stream of steps.
#[derive(Clone, Copy)]
pub struct Seeker {
    sought: Pattern,
    /// The pattern is a caller's and ends by calling the suspect, so the moment is the next step.
    enters: bool,
    is_next: bool,
    /// How many moments it takes for the clue to hold.
    pub times: u32,
}

impl Seeker {
    pub fn new(profile: &Profile, suspect: &Ranked) -> Self {
        let pattern = profile.patterns[suspect.clue.pattern];
        // What did not happen cannot be found, but its chance to happen can.
        let (sought, times) = match suspect.clue.bound {
            Bound::AtLeast(times) => (pattern, times),
            Bound::FewerThan(_) => (pattern.premise(), 1),
        };
        Self { sought, enters: suspect.clue_is_callers, is_next: false, times }
    }

    /// Seeks the chances that the clue has, for a run in which it may not hold.
    pub fn premise(self) -> Self {
        let first = self.sought.steps().get(..1).unwrap_or_default();
        Self { sought: Pattern::new(self.sought.owner, first), enters: false, ..self }
    }

    /// Whether this is such a moment. It must be shown a frame's last steps after every step.
    pub fn finds(&mut self, recent: &Pattern) -> bool {
        let occurs = recent.ends_with(&self.sought);
        if self.enters { std::mem::replace(&mut self.is_next, occurs) } else { occurs }
    }

    /// Tells `found` the event number of each moment in one thread.
    pub fn search(self, events: &Events, found: impl FnMut(usize)) {
        walk(events, &mut Search { seeker: self, found });
    }
}

struct Search<F> {
    seeker: Seeker,
    found: F,
}

impl<F: FnMut(usize)> Walker for Search<F> {
    type Frame = Pattern;

    fn open(&mut self, owner: Option<Name>, _: Option<&Pattern>) -> Pattern {
        Pattern::new(owner, &[])
    }

    fn step(&mut self, recent: &mut Pattern, step: Step, at: usize) {
        *recent = recent.then(step);
        if self.seeker.finds(recent) {
            (self.found)(at);
        }
    }
}
