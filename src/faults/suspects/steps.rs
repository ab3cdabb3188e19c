//! A thread's events, seen from inside each activation: its own points and calls, in order.

use crate::trace::{Event, Events, Name};

/// One thing that an activation does itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    /// Nothing is known: the time before the start, or a gap.
    Unknown,
    Start,
    Point(Name),
    Call(Name),
    Return,
    /// The run ended with this frame innermost, as after `exit` or a crash.
    Stop,
}

/// The most steps in a pattern.
pub const LONGEST: usize = 3;

/// Steps in a row in one activation. A shorter pattern begins with [`Step::Unknown`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pattern {
    /// The function that takes the steps. Steps outside every frame have none.
    pub owner: Option<Name>,
    steps: [Step; LONGEST],
}

impl Pattern {
    pub fn new(owner: Option<Name>, steps: &[Step]) -> Self {
        let empty = Self { owner, steps: [Step::Unknown; LONGEST] };
        steps.iter().fold(empty, |pattern, &step| pattern.then(step))
    }

    /// The last steps once `step` is taken. No pattern spans a gap.
    pub fn then(self, step: Step) -> Self {
        let [_, second, third] = self.steps;
        let steps = if step == Step::Unknown { [step; LONGEST] } else { [second, third, step] };
        Self { steps, ..self }
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps[self.steps.iter().take_while(|&&step| step == Step::Unknown).count()..]
    }

    /// The patterns that occur whenever this one does and end with it, itself included.
    pub fn endings(&self) -> impl Iterator<Item = Self> {
        let steps = self.steps();
        (0..steps.len()).map(move |skipped| Self::new(self.owner, &steps[skipped..]))
    }

    pub fn ends_with(&self, ending: &Self) -> bool {
        self.owner == ending.owner && self.steps.ends_with(ending.steps())
    }
}

/// Follows the steps of a thread, keeping a value of its own for each open frame.
pub trait Walker {
    type Frame;

    /// A frame has opened. Its first step, [`Step::Start`], follows.
    fn open(&mut self, owner: Option<Name>, caller: Option<&Self::Frame>) -> Self::Frame;

    /// `frame` takes a step, at the thread's event number `at`.
    fn step(&mut self, frame: &mut Self::Frame, step: Step, at: usize);
}

/// Leads `walker` through the events of one thread.
#[inline]
pub fn walk<W: Walker>(events: &Events, walker: &mut W) {
    let mut callers = Vec::new();
    let mut frame = walker.open(None, None);
    // What lies outside every frame starts with the run and again with each line of a sequence.
    let mut line_is_open = false;
    for (at, event) in events.iter().enumerate() {
        if !line_is_open {
            line_is_open = true;
            walker.step(&mut frame, Step::Start, at);
        }
        match event {
            Event::Point(point) => walker.step(&mut frame, Step::Point(point), at),
            Event::Enter(function) => {
                walker.step(&mut frame, Step::Call(function), at);
                let callee = walker.open(Some(function), Some(&frame));
                callers.push(std::mem::replace(&mut frame, callee));
                walker.step(&mut frame, Step::Start, at);
            }
            Event::Exit(_) => {
                if let Some(caller) = callers.pop() {
                    walker.step(&mut frame, Step::Return, at);
                    frame = caller;
                }
            }
            Event::LineEnd if callers.is_empty() => {
                walker.step(&mut frame, Step::Return, at);
                frame = walker.open(None, None);
                line_is_open = false;
            }
            Event::Gap | Event::Reboot => walker.step(&mut frame, Step::Unknown, at),
            Event::LineEnd | Event::Thread(_) => {}
        }
    }
    if line_is_open {
        let last = if callers.is_empty() { Step::Return } else { Step::Stop };
        walker.step(&mut frame, last, events.len() - 1);
    }
}
