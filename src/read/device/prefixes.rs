//! The table of what hosts, simulators and firmware put before a message, and of the lines that
//! are no message at all. Prefixes stack, so rows are tried until none fits.
//! [`notation`](super::notation) says how a row is written.

use super::notation::{can_begin, fit};
use super::time::{Form, Stamp};
use crate::bits::ones;
use crate::trace::Label;

/// What a row means, beyond its fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Prefix,
    /// A prefix of cells, as a spreadsheet saves a log. The message is the last cell.
    Cells,
    /// A prefix that `module: ` may follow.
    Logger,
    /// Like a logger, with a time that starts again at each boot.
    Uptime,
    /// The line says that the node is starting.
    Boot,
    /// The line is noise while the node is starting, and a message later.
    Booting,
    /// The host wrote the line.
    Host,
    /// The host began to log here, perhaps in mid-line.
    Start,
    Verdict(Label),
}

use Role::{Boot, Booting, Cells, Host, Logger, Prefix, Start, Uptime, Verdict};

const CONTIKI: &str = "[%l%_:%_%M]%_";

#[rustfmt::skip]
const ROWS: &[(&str, Role)] = &[
    // Cooja's saved log and test scripts.
    ("%\"%m%,ID:%n%,", Cells), ("%u ID:%n ", Prefix), ("%m ID:%n ", Prefix),
    ("%u node-%n ", Prefix), ("%u:%n:", Prefix),
    ("Random seed:", Host), ("Test ended ", Host),
    ("TEST OK ", Verdict(Label::Pass)), ("TEST FAILED ", Verdict(Label::Fail)),
    // IoT-LAB's aggregator.
    ("%\"%t%,%N%,", Cells), ("%t;%n;", Prefix), ("%t;Aggregator ", Host),
    ("Platform starting in ", Boot), ("GO! ", Booting), ("[in clock_init() ", Booting),
    // Contiki-NG.
    (CONTIKI, Prefix), ("[%w: %d] ", Prefix),
    ("Starting Contiki", Boot), ("Contiki-%w started", Boot), ("Contiki %w started", Boot),
    ("- Routing: ", Booting), ("- Net: ", Booting), ("- MAC: ", Booting), ("- 802.15.4 ", Booting),
    ("Node ID: ", Booting), ("Link-layer address: ", Booting), ("Tentative link-local ", Booting),
    ("using saved target ", Host), ("rlwrap ", Host), ("connecting to /dev/", Host),
    // RIOT and its pyterm.
    ("%c - %l # ", Prefix), ("%c # ", Prefix), ("> ", Prefix),
    ("main(): This is RIOT!", Boot), ("Connect to serial port ", Host),
    ("Welcome to pyterm!", Host), ("Type '/exit' to exit.", Host), ("Exiting Pyterm", Host),
    // Zephyr.
    ("[%_%m] <%l> ", Uptime), ("<%l> ", Logger), ("%w:~$ ", Prefix),
    ("*** Booting ", Boot), ("*** Using ", Booting),
    // ESP-IDF and the ROMs of the ESP32 and ESP8266.
    ("%l (%c) ", Logger), ("%l (%m) ", Uptime),
    ("rst:0x", Boot), ("ets %w %d %d", Boot), ("ESP-ROM:", Boot),
    ("Build:", Booting), ("Saved PC:", Booting), ("SPIWP:", Booting), ("configsip:", Booting),
    ("clk_drv:", Booting), ("mode:%w clock div", Booting), ("load:0x", Booting),
    ("load 0x", Booting), ("ho %d tail", Booting), ("tail %d", Booting), ("chksum 0x", Booting),
    ("csum 0x", Booting), ("entry 0x", Booting),
    // Arduino's and PlatformIO's monitors.
    ("%c -> ", Prefix), ("%c > ", Prefix),
    // PuTTY.
    ("=~=~=~=~=~=~=~=~=~=~=~= PuTTY log ", Start),
    // The fence of a pasted code block, and a spreadsheet's note of its separator.
    ("```", Host), ("sep=%,%$", Host),
    // Tera Term, minicom, and any other stamp.
    ("[%_%t] ", Prefix), ("[%d %c] ", Prefix), ("[%w %w %d %c %d] ", Prefix),
    ("%c: ", Prefix), ("%c ", Prefix),
];

/// Modules whose `INFO` lines describe the system as it starts: Contiki-NG's, then ESP-IDF's.
#[rustfmt::skip]
const BOOT_MODULES: &[&str] = &[
    "IoT-LAB", "Zoul",
    "boot", "esp_image", "cpu_start", "heap_init", "spi_flash", "app_init", "app_start",
    "efuse_init", "main_task", "sleep", "sleep_gpio", "coexist",
];

/// What the prefixes of a line say, and the text that is left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Prefixed<'a> {
    /// The outermost time.
    pub stamp: Option<Stamp>,
    /// The firmware's own time since it booted.
    pub uptime: Option<i64>,
    pub node: Option<&'a [u8]>,
    pub module: &'a [u8],
    pub level: &'a [u8],
    /// The cell that the text is in began with a quote.
    pub in_quotes: bool,
    /// Whether any row fitted.
    pub known: bool,
    /// [`Role::Prefix`] unless the line is of a special kind.
    pub role: Role,
    pub text: &'a [u8],
}

impl<'a> Prefixed<'a> {
    pub fn bare(text: &'a [u8]) -> Self {
        Self { text, ..Self::default() }
    }

    /// Takes every known prefix off the text.
    pub fn strip(mut self) -> Self {
        // More than any real stack, and a bound on the work for one line.
        const DEEPEST: usize = 6;
        for _ in 0..DEEPEST {
            let rows =
                self.text.first().map_or([0; 2], |&first| ROWS_BY_FIRST_BYTE[usize::from(first)]);
            let mut rows = ones(rows).map(|row| ROWS[row]);
            let Some((found, role)) =
                rows.find_map(|(row, role)| Some((fit(row, self.text)?, role)))
            else {
                break;
            };
            self.known = true;
            self.stamp = self.stamp.or(found.stamp);
            if !matches!(role, Prefix | Cells | Logger | Uptime) {
                // The text stays whole, in case it turns out to be a message.
                return Self { role, ..self };
            }
            let uptime = found.stamp.filter(|stamp| role == Uptime && stamp.form != Form::Dated);
            self.uptime = uptime.map(|stamp| stamp.microseconds).or(self.uptime);
            self.node = self.node.or(found.node);
            self.text = found.text;
            if role == Cells {
                self.text = last_cell(self.text, found.in_quotes);
            }
            if !found.level.is_empty() {
                (self.level, self.module) = (found.level, found.module);
            }
            if matches!(role, Logger | Uptime)
                && let Some(named) = fit("%M: ", self.text).filter(|it| !it.module.contains(&b' '))
            {
                (self.module, self.text) = (named.module, named.text);
            }
        }
        let family = self.module.split(|&byte| byte == b'.').next().unwrap_or_default();
        if self.level.starts_with(b"I") && BOOT_MODULES.iter().any(|it| it.as_bytes() == family) {
            self.role = Booting;
        }
        self
    }

    /// Splits off a second message that was printed before this one's line had ended.
    pub fn split_glued(&mut self) -> Option<&'a [u8]> {
        let text = self.text;
        let at = memchr::memchr_iter(b'[', text)
            .find(|&at| at > 0 && fit(CONTIKI, &text[at..]).is_some())?;
        self.text = &text[..at];
        Some(&text[at..])
    }
}

/// For each byte, the set of rows that can begin with it.
static ROWS_BY_FIRST_BYTE: [[u64; 2]; 256] = {
    let mut sets = [[0; 2]; 256];
    let mut at = 0;
    while at < ROWS.len() * 256 {
        let (row, byte) = (at / 256, (at % 256) as u8);
        sets[byte as usize][row / 64] |= (can_begin(ROWS[row].0, byte) as u64) << (row % 64);
        at += 1;
    }
    sets
};

/// A row's last cell, without its closing quote and the empty cells after it.
fn last_cell(text: &[u8], in_quotes: bool) -> &[u8] {
    let end = text.iter().rposition(|byte| !b"\t,; ".contains(byte)).map_or(0, |at| at + 1);
    text[..end].strip_suffix(b"\"").filter(|_| in_quotes).unwrap_or(&text[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `time|node|module|text`
    fn fields(line: &str) -> String {
        let found = Prefixed::bare(line.as_bytes()).strip();
        let time = found.stamp.map(|stamp| stamp.microseconds.to_string()).unwrap_or_default();
        let rest = [found.node.unwrap_or_default(), found.module, found.text].join(&b'|');
        format!("{time}|{}", String::from_utf8(rest).unwrap())
    }

    #[test]
    fn prefixes_stack_and_leave_the_message() {
        for (line, expected) in [
            ("00:02.500\tID:3\t[DBG : RPL BR    ] [br.c: 7] up", "2500000|3|RPL BR|up"),
            ("00:02.500,ID:3,\"up, at last\"", "2500000|3||up, at last"),
            ("\"00:02.500\";\"ID:3\";\"[INFO: App ] up\";;", "2500000|3|App|up"),
            ("17.5\tm3-4\tup", "17500000|m3-4||up"),
            ("17.5; m3-4; up;", "17500000|m3-4||up"),
            ("2500\tID:3\tup", "2500000|3||up"),
            ("2500000 node-3 up", "2500000|3||up"),
            ("2500000:3:up: yes", "2500000|3||up: yes"),
            ("17.5;m3-4;a;b", "17500000|m3-4||a;b"),
            ("1970-01-01 00:00:02,500 - INFO # > up", "2500000|||up"),
            ("[00002500] <wrn> radio: up", "2500000||radio|up"),
            ("[    2.500000] <wrn> no module: here", "2500000|||no module: here"),
            ("00:00:09.000 -> W (2500) wifi: up", "9000000||wifi|up"),
            ("[0 00:00:02.500] uart:~$ up", "2500000|||up"),
            ("[Sat Mar 01 00:00:02.500 2025] up", "2500000|||up"),
        ] {
            assert_eq!(fields(line), expected);
        }
    }

    #[test]
    fn messages_that_only_resemble_a_prefix_stay_whole() {
        for line in [
            "[1] task up",
            "00:12:4b:00 joined",
            "I (think) so",
            "3.5 volts",
            "[NOTE: x] y",
            "1.5,temp,21",
            "sep=;x",
        ] {
            assert_eq!(fields(line), format!("|||{line}"));
        }
    }
}
