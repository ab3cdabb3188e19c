//! A thread's events, seen from inside each activation: its own points and calls, in order.

use crate::trace::{Event, Events, Name, limits};

/// One thing that an activation does itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    /// Nothing is known: the time before the start, or a gap.
    Unknown,
    Start,
    Point(Name),
    /// `from` is the last point before the call, which tells two calls of one function apart.
    Call {
        callee: Name,
        from: Option<Name>,
    },
    Return,
    /// The run ended with this frame open, as after `exit` or a crash.
    Stop,
}

/// Enough for any name, and for none.
const NAME_BITS: u32 = limits::NAMES.most.ilog2() + 1;

impl Step {
    /// Tells steps apart, but for where a call is from: the step before it says that.
    #[inline]
    pub fn code(self) -> u32 {
        let (kind, name) = match self {
            Self::Unknown => (0, 0),
            Self::Start => (1, 0),
            Self::Point(name) => (2, name.0),
            Self::Call { callee, .. } => (3, callee.0),
            Self::Return => (4, 0),
            Self::Stop => (5, 0),
        };
        kind << NAME_BITS | name
    }

    /// The point that the step is, or is taken from.
    pub fn point(self) -> Option<Name> {
        match self {
            Self::Point(point) => Some(point),
            Self::Call { from, .. } => from,
            _ => None,
        }
    }
}

/// Steps in a row in one activation. A shorter pattern begins with [`Step::Unknown`].
#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    /// The function that takes the steps. Steps outside every frame have none.
    pub owner: Option<Name>,
    steps: [Step; Self::LONGEST],
}

impl Pattern {
    /// The most steps in a pattern.
    pub const LONGEST: usize = 3;

    pub fn new(owner: Option<Name>, steps: &[Step]) -> Self {
        let empty = Self { owner, steps: [Step::Unknown; Self::LONGEST] };
        steps.iter().fold(empty, |pattern, &step| pattern.then(step))
    }

    /// The last steps once `step` is taken. No pattern spans a gap.
    pub fn then(self, step: Step) -> Self {
        let [_, second, third] = self.steps;
        let steps =
            if step == Step::Unknown { [step; Self::LONGEST] } else { [second, third, step] };
        Self { steps, ..self }
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps[self.steps.iter().take_while(|&&step| step == Step::Unknown).count()..]
    }

    /// The pattern as one number, quick to hash and to sort: by owner, and then shorter ones first.
    pub fn key(&self) -> u128 {
        const STEP_BITS: u32 = NAME_BITS + 3;
        const _: () = assert!(2 * NAME_BITS + Pattern::LONGEST as u32 * STEP_BITS <= u128::BITS);
        let number = |name: Option<Name>| u128::from(name.map_or(0, |name| name.0 + 1));
        let append = |key, step: &Step| key << STEP_BITS | u128::from(step.code());
        let from = self.steps().first().and_then(|step| step.point());
        self.steps.iter().fold(number(self.owner), append) << NAME_BITS | number(from)
    }

    /// What gives the pattern a chance to occur: its first step or, for a lone step, the start.
    pub fn premise(&self) -> Self {
        match self.steps() {
            [] => *self,
            [first, _, ..] => Self::new(self.owner, &[*first]),
            _ => Self::new(self.owner, &[Step::Start]),
        }
    }

    /// The step at which the activation chose the last one; a lone step stands for itself.
    pub fn choice(&self) -> Step {
        match self.steps() {
            [.., choice, _] | [choice] => *choice,
            [] => Step::Unknown,
        }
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
    let mut from = None;
    // What lies outside every frame starts with the run and again with each line of a sequence.
    let mut line_is_open = false;
    for (at, event) in events.iter().enumerate() {
        if !line_is_open {
            line_is_open = true;
            walker.step(&mut frame, Step::Start, at);
        }
        match event {
            Event::Point(point) => {
                walker.step(&mut frame, Step::Point(point), at);
                from = Some(point);
            }
            Event::Enter(function) => {
                walker.step(&mut frame, Step::Call { callee: function, from }, at);
                let callee = walker.open(Some(function), Some(&frame));
                callers.push((std::mem::replace(&mut frame, callee), from.take()));
                walker.step(&mut frame, Step::Start, at);
            }
            Event::Exit(_) => {
                if let Some(caller) = callers.pop() {
                    walker.step(&mut frame, Step::Return, at);
                    (frame, from) = caller;
                }
            }
            Event::LineEnd if callers.is_empty() => {
                walker.step(&mut frame, Step::Return, at);
                (frame, from) = (walker.open(None, None), None);
                line_is_open = false;
            }
            Event::Gap | Event::Reboot => {
                walker.step(&mut frame, Step::Unknown, at);
                from = None;
            }
            Event::LineEnd | Event::Thread(_) => {}
        }
    }
    if line_is_open {
        let last = if callers.is_empty() { Step::Return } else { Step::Stop };
        let outer = callers.into_iter().rev().map(|(frame, _)| frame);
        for mut frame in std::iter::once(frame).chain(outer) {
            walker.step(&mut frame, last, events.len() - 1);
        }
    }
}
