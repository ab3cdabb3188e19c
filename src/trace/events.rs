//! What happened in a run, in order.

use std::borrow::Cow;

use foldhash::HashMap;

use super::Name;
use super::packed::Packed;

/// One step of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Event {
    Enter(Name),
    /// Always closes the innermost open frame of its thread. A run may end with frames open.
    Exit(Name),
    /// A trace point, basic block or log message. It belongs to the open frame, if there is one.
    Point(Name),
    /// The events that follow happened on this thread or node.
    Thread(Name),
    /// Data was lost here.
    Gap,
    /// The current node started again. It has no open frames.
    Reboot,
    /// The end of a line of a sequence file.
    LineEnd,
}

const KIND_BITS: u32 = 2;

impl Event {
    /// The function, point or thread that the event names.
    pub fn name(self) -> Option<Name> {
        match self {
            Self::Enter(name) | Self::Exit(name) | Self::Point(name) | Self::Thread(name) => {
                Some(name)
            }
            Self::Gap | Self::Reboot | Self::LineEnd => None,
        }
    }

    /// The same kind of event under another name.
    pub fn renamed(self, rename: impl FnOnce(Name) -> Name) -> Self {
        match self {
            Self::Enter(name) => Self::Enter(rename(name)),
            Self::Exit(name) => Self::Exit(rename(name)),
            Self::Point(name) => Self::Point(rename(name)),
            Self::Thread(name) => Self::Thread(rename(name)),
            Self::Gap | Self::Reboot | Self::LineEnd => self,
        }
    }

    #[inline]
    fn code(self) -> u64 {
        let (kind, rest) = match self {
            Self::Enter(name) => (0, name.0),
            Self::Exit(name) => (1, name.0),
            Self::Point(name) => (2, name.0),
            Self::Gap => (3, 0),
            Self::Reboot => (3, 1),
            Self::LineEnd => (3, 2),
            Self::Thread(name) => (3, 3 + name.0),
        };
        u64::from(rest) << KIND_BITS | kind
    }

    /// Two tests of a bit avoid the indirect jump that a match on the kind becomes.
    #[inline(always)]
    fn from_code(code: u64) -> Self {
        let rest = (code >> KIND_BITS) as u32;
        match (code & 2 == 0, code & 1 == 0) {
            (true, true) => Self::Enter(Name(rest)),
            (true, false) => Self::Exit(Name(rest)),
            (false, true) => Self::Point(Name(rest)),
            (false, false) => match rest {
                0 => Self::Gap,
                1 => Self::Reboot,
                2 => Self::LineEnd,
                _ => Self::Thread(Name(rest - 3)),
            },
        }
    }
}

/// A sequence of events, at about two bytes each. It is read in order, never indexed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Events {
    codes: Packed,
    len: usize,
    unnamed: usize,
    gaps: usize,
    switches: usize,
}

impl Events {
    #[inline(always)]
    pub(super) fn push(&mut self, event: Event) {
        self.codes.push(event.code());
        self.len += 1;
        self.unnamed += usize::from(event.name().is_none());
        self.gaps += usize::from(event == Event::Gap);
        self.switches += usize::from(matches!(event, Event::Thread(_)));
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.codes.shrink_to_fit();
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The number of entries, exits and points, which is what a user calls events.
    pub fn steps(&self) -> usize {
        self.len - self.unnamed - self.switches
    }

    pub fn gaps(&self) -> usize {
        self.gaps
    }

    pub fn iter(&self) -> impl Iterator<Item = Event> + Clone + '_ {
        self.codes.iter().map(Event::from_code)
    }

    /// From the last event to the first.
    pub fn backwards(&self) -> impl Iterator<Item = Event> + '_ {
        self.codes.backwards().map(Event::from_code)
    }

    /// Each thread's own events, without [`Event::Thread`], in order of first appearance.
    /// Events before the first switch belong to a thread with no name.
    pub fn by_thread(&self) -> Vec<(Option<Name>, Cow<'_, Events>)> {
        if self.switches == 0 {
            return vec![(None, Cow::Borrowed(self))];
        }
        let mut threads = vec![(None, Events::default())];
        let mut indices = HashMap::default();
        let mut current = 0;
        for event in self.iter() {
            if let Event::Thread(name) = event {
                current = *indices.entry(name).or_insert_with(|| {
                    threads.push((Some(name), Events::default()));
                    threads.len() - 1
                });
            } else {
                threads[current].1.push(event);
            }
        }
        threads.retain(|(_, events)| !events.is_empty());
        threads.into_iter().map(|(name, events)| (name, Cow::Owned(events))).collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::trace::testing::{notation, trace};

    #[test]
    fn threads_come_apart() {
        let trace = trace(&["#a f( #b g( #a x ! ) #b )"]);
        let threads = trace.bodies[0].by_thread();
        let shown: Vec<_> = threads.iter().map(|(_, events)| notation(&trace, events)).collect();
        assert_eq!(shown, ["f( x ! )", "g( )"]);
    }
}
