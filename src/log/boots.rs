//! Each time that a node started, and why.

use std::ops::Range;

use super::shapes::Look;
use super::table::Table;
use super::wording::{Sense, Wording};

/// A reason is sought in this many of a boot's first rows.
const REASON_ROWS: usize = 80;
/// A restart counts as announced by one of this many rows before it.
const LAST_ROWS: usize = 4;

/// Why a node started.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// Power came on, or the reset pin or a debugger was used.
    Outside,
    /// It woke from a deep sleep, as it was meant to.
    Wake,
    /// Its own code asked for it, which a panic handler also does.
    Software,
    /// A watchdog, a brownout or a lock-up.
    Fault,
    Unknown,
}

/// One start of a node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Boot {
    /// Its first row.
    pub row: usize,
    pub cause: Cause,
    /// The reset reason in the log's words.
    pub reason: Option<String>,
    /// The node was running before, in this log.
    pub is_restart: bool,
}

/// The boots of a table, in order. `wordings` are those of its shapes.
pub fn find(table: &Table, wordings: &[Wording]) -> Vec<Boot> {
    let mut has_begun = vec![false; table.node_count()];
    let begins = |&row: &usize| {
        (table.restarts(row) || table.look(row) == Look::Banner)
            && (!std::mem::replace(&mut has_begun[table.node(row) as usize], true)
                || table.restarts(row))
    };
    let boot = |row: usize| {
        let later =
            own_rows(table, row, row + 1..table.len()).take_while(|&it| !table.restarts(it));
        let reason =
            [row].into_iter().chain(later).take(REASON_ROWS).find_map(|it| reason(table, it));
        let earlier = own_rows(table, row, 0..row).rev().take(LAST_ROWS);
        let slept =
            earlier.map(|it| wordings[table.shape_id(it) as usize]).any(|it| it.has(Sense::Wake));
        let cause = match reason.as_deref().map_or(Cause::Unknown, cause) {
            Cause::Unknown | Cause::Outside if slept => Cause::Wake,
            cause => cause,
        };
        Boot { row, cause, reason, is_restart: table.restarts(row) }
    };
    (0..table.len()).filter(begins).map(boot).collect()
}

/// Those of the nearest `rows` that the node of `row` printed.
pub fn own_rows(
    table: &Table,
    row: usize,
    rows: Range<usize>,
) -> impl DoubleEndedIterator<Item = usize> {
    /// Bounds the work where many nodes print between two lines of one.
    const REACH: usize = 5_000;
    let near = rows.start.max(row.saturating_sub(REACH))..rows.end.min(row + REACH);
    near.filter(move |&other| table.node(other) == table.node(row))
}

/// What `rst:0xc (SW_CPU_RESET)` or `Reset reason: watchdog` gives as the reason.
fn reason(table: &Table, row: usize) -> Option<String> {
    const KEYS: [&str; 8] = [
        "reset reason",
        "reset cause",
        "reset_reason",
        "restartreason",
        "restart reason",
        "boot reason",
        "reboot reason",
        "reset source",
    ];
    let shape = table.shape(row);
    let lower = shape.text.to_ascii_lowercase();
    if shape.manner.look == Look::Banner && lower.starts_with("rst:") {
        return Some(table.message(row).split(['(', ')']).nth(1)?.into());
    }
    if shape.manner.look == Look::Banner && lower.contains("rst cause:") {
        // The ESP8266's ROM gives a number, which is the same for a wake as for the reset pin.
        return Some(match table.message(row).split("rst cause:").nth(1)?.chars().next()? {
            '1' => "power on".into(),
            '2' => "reset pin or software".into(),
            '3' | '4' => "watchdog".into(),
            other => format!("cause {other}"),
        });
    }
    let key = KEYS.iter().find(|key| lower.contains(*key))?;
    let message = table.message(row);
    let rest = &message[message.to_ascii_lowercase().find(key)? + key.len()..];
    let rest = rest.trim_start_matches([' ', ':', '=', '"']).split([',', '"']).next()?.trim();
    (!rest.is_empty()).then(|| rest.into())
}

fn cause(reason: &str) -> Cause {
    #[rustfmt::skip]
    const SIGNS: [(Cause, &[&str]); 4] = [
        (Cause::Wake, &["sleep", "wake", "standby"]),
        (Cause::Fault, &["wdt", "wdg", "wdog", "watchdog", "brown", "lockup", "panic", "exception", "fault"]),
        (Cause::Software, &["sw", "soft"]),
        (Cause::Outside, &["power", "por", "pin", "ext", "usb", "jtag"]),
    ];
    let reason = reason.to_ascii_lowercase();
    let found = SIGNS.iter().find(|(_, signs)| signs.iter().any(|sign| reason.contains(sign)));
    found.map_or(Cause::Unknown, |&(cause, _)| cause)
}
