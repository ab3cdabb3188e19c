//! The ways in which logs write times, so that a time is shown as its log wrote it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::words::{counted, number};

pub const MILLISECOND: i64 = 1_000;
pub const SECOND: i64 = 1_000_000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

/// How a time stamp was written. The order of these is part of the stored format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    /// `2025-03-01 10:00:00.120`
    Dated,
    /// `Mar  1 10:00:00`
    Yearless,
    /// `10:00:00.120`, or `01:02.345`
    Clock,
    /// `1.250000`
    Seconds,
    /// `1250`, in a unit that the log's format gives.
    Count,
    /// `1250`, in an unknown unit. A tick is kept as a millisecond.
    Ticks,
}

impl Form {
    /// A stamp of so many microseconds, in this form. Dates are in UTC.
    pub fn write(self, stamp: i64) -> String {
        let fraction = match stamp.rem_euclid(SECOND) {
            0 => String::new(),
            micros if micros % MILLISECOND == 0 => format!(".{:03}", micros / MILLISECOND),
            micros => format!(".{micros:06}"),
        };
        let date = || {
            let time = Timestamp::from_microsecond(stamp).unwrap_or_default();
            jiff::tz::Offset::UTC.to_datetime(time).date()
        };
        let clock = |micros: i64| {
            let (minutes, seconds) = (micros % HOUR / MINUTE, micros % MINUTE / SECOND);
            format!("{:02}:{minutes:02}:{seconds:02}{fraction}", micros / HOUR)
        };
        let of_day = || clock(stamp.rem_euclid(DAY));
        match self {
            Self::Dated => {
                format!("{}-{:02}-{:02} {}", date().year(), date().month(), date().day(), of_day())
            }
            Self::Yearless => format!("{:02}-{:02} {}", date().month(), date().day(), of_day()),
            Self::Clock => clock(stamp.max(0)),
            Self::Seconds => format!("{}{fraction}", stamp.div_euclid(SECOND)),
            Self::Count | Self::Ticks => (stamp / MILLISECOND).to_string(),
        }
    }

    /// A length of time between two stamps of this form, rounded for a sentence.
    pub fn duration(self, micros: i64) -> String {
        let in_units = |unit: i64, name: &str| match micros as f64 / unit as f64 {
            amount if amount < 9.95 => format!("{} {name}", (amount * 10.0).round() / 10.0),
            amount => format!("{} {name}", number(amount.round() as u64)),
        };
        match micros {
            _ if self == Self::Ticks => counted(micros.max(0) / MILLISECOND, "tick"),
            ..SECOND => in_units(MILLISECOND, "ms"),
            _ if micros < 2 * MINUTE => in_units(SECOND, "s"),
            _ if micros < 2 * HOUR => in_units(MINUTE, "min"),
            _ if micros < 2 * DAY => in_units(HOUR, "h"),
            _ => in_units(DAY, "days"),
        }
    }
}

/// When a line was printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    /// In microseconds. It goes on rising past midnight, a wrap and a reboot.
    pub time: i64,
    pub dial: Dial,
}

/// What turns a time back into its stamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dial {
    pub form: Form,
    /// What was added to the stamp.
    pub offset: i64,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_and_durations_read_as_people_write_them() {
        assert_eq!(Form::Clock.write(52_573_267_000), "14:36:13.267");
        assert_eq!(Form::Dated.write(1_740_823_200_000_000), "2025-03-01 10:00:00");
        assert_eq!(Form::Seconds.write(1_250_007), "1.250007");
        let durations = [800_000, 1_260_000, 300 * SECOND, 8 * HOUR];
        assert_eq!(
            durations.map(|it| Form::Clock.duration(it)),
            ["800 ms", "1.3 s", "5 min", "8 h"]
        );
        assert_eq!(Form::Ticks.duration(655_000), "655 ticks");
    }
}
