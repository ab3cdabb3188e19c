//! What is remembered of one node from line to line.

use super::time::{DAY, Form, Stamp};
use super::tinyos::Debris;
use crate::trace::limits::PastLimit;
use crate::trace::{Builder, Event, Name};

/// A logger may print its messages a little out of order.
const UPTIME_SLACK: i64 = 1_000_000;

#[derive(Default)]
pub struct Node {
    /// It has printed a message since it last booted.
    pub running: bool,
    /// Its last event was a gap.
    in_gap: bool,
    /// It has printed points since its last line end.
    pub in_line: bool,
    pub debris: Debris,
    uptime: Option<i64>,
    /// What turns its uptime into the run's time.
    booted_at: Option<i64>,
}

impl Node {
    /// Adds an event of this node, which has `name`, from the line with this number.
    #[inline]
    pub fn push(
        &mut self,
        event: Event,
        name: Option<Name>,
        line: u64,
        builder: &mut Builder,
    ) -> Result<(), PastLimit> {
        let was_in_gap = std::mem::replace(&mut self.in_gap, event == Event::Gap);
        if was_in_gap && event == Event::Gap {
            return Ok(());
        }
        match event {
            Event::Point(_) => (self.running, self.in_line) = (true, true),
            Event::LineEnd => self.in_line = false,
            _ => {}
        }
        builder.at_line(line.max(1));
        if let Some(name) = name {
            builder.thread(name)?;
        }
        builder.push(event)
    }

    /// Notes the uptime on a line, and tells whether it shows that the node has booted again.
    pub fn uptime_fell(&mut self, uptime: Option<i64>) -> bool {
        let Some(uptime) = uptime else { return false };
        let fell = self.uptime.replace(uptime).is_some_and(|last| uptime < last - UPTIME_SLACK);
        if fell {
            self.booted_at = None;
        }
        fell
    }

    pub fn boot(&mut self) {
        (self.running, self.uptime, self.booted_at) = (false, None, None);
    }
}

/// Turns stamps into times that go on past midnight and past a reboot.
#[derive(Default)]
pub struct Clock {
    now: Option<i64>,
    last_of_day: i64,
    midnights: i64,
}

impl Clock {
    /// The time of a line that has these stamps.
    pub fn time(
        &mut self,
        node: &mut Node,
        stamp: Option<Stamp>,
        uptime: Option<i64>,
        host_time: Option<i64>,
    ) -> Option<i64> {
        let time = match stamp {
            // A capture's ports share the host's clock; an uptime only makes it finer.
            Some(stamp) if uptime == Some(stamp.microseconds) => {
                let by_host = host_time.map(|time| time.saturating_sub(stamp.microseconds));
                let booted_at = node.booted_at.get_or_insert(by_host.or(self.now).unwrap_or(0));
                Some(booted_at.saturating_add(stamp.microseconds))
            }
            Some(Stamp { microseconds, form }) if host_time.is_none() => {
                if form == Form::Clock {
                    self.midnights += i64::from(microseconds < self.last_of_day - DAY / 2);
                    self.last_of_day = microseconds;
                }
                Some(microseconds.saturating_add(self.midnights.saturating_mul(DAY)))
            }
            _ => host_time,
        };
        self.now = time.or(self.now);
        time
    }
}
