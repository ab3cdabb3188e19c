//! Keeps secrets and identities out of what is shared.
//!
//! [`private`] finds them in a line of text. A log's reader uses it to leave them out of the table
//! of lines altogether; any other text goes through a [`Redactor`] on its way out.

mod forms;
mod keys;

use std::borrow::Cow;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

/// A stretch of text that must not be shared, and a word for what it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Private {
    pub range: Range<usize>,
    pub kind: &'static str,
}

/// The private stretches of one line, in order and apart. They never depend on which digits the
/// line has, only on where it has them.
pub fn private(line: &[u8]) -> Vec<Private> {
    let mut found = Vec::new();
    keys::find(line, &mut found);
    forms::find(line, &mut found);
    found.sort_by_key(|it| (it.range.start, usize::MAX - it.range.end));
    found.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
        }
        overlaps
    });
    found
}

const ADDRESSES: [&str; 4] = ["mac", "ip", "email", "user"];

/// A path that reads the same whether or not its addresses have become placeholders.
pub fn unaddressed(path: &str) -> String {
    let mut path = path.to_owned();
    Redactor::default().apply_to_addresses(&mut path);
    for kind in ADDRESSES {
        let mark = format!("<{kind}-");
        let mut pieces = path.split(&mark);
        let first = pieces.next().unwrap_or_default().to_owned();
        path = pieces.fold(first, |path, rest| {
            path + &mark + rest.trim_start_matches(|it: char| it.is_ascii_digit())
        });
    }
    path
}

/// Puts numbered placeholders, such as `<mac-1>`, in place of what is private. Equal values get
/// equal placeholders, so texts that were equal stay so and texts that differed still do.
#[derive(Default)]
pub struct Redactor {
    placeholders: HashMap<String, String>,
    counts: HashMap<&'static str, usize>,
}

impl Redactor {
    /// `text`, of any number of lines, as it may be shared.
    pub fn text<'a>(&mut self, text: &'a str) -> Cow<'a, str> {
        self.kinds_in(text, |_| true)
    }

    fn kinds_in<'a>(&mut self, text: &'a str, is_wanted: fn(&str) -> bool) -> Cow<'a, str> {
        let (mut redacted, mut copied, mut start) = (String::new(), 0, 0);
        for line in text.split_inclusive('\n') {
            let found = private(line.trim_ascii_end().as_bytes());
            for Private { range, kind } in found.into_iter().filter(|it| is_wanted(it.kind)) {
                redacted.push_str(&text[copied..start + range.start]);
                redacted.push_str(self.placeholder(&line[range.clone()], kind));
                copied = start + range.end;
            }
            start += line.len();
        }
        if copied == 0 { text.into() } else { (redacted + &text[copied..]).into() }
    }

    /// The same, in place.
    pub fn apply(&mut self, text: &mut String) {
        if let Cow::Owned(redacted) = self.text(text) {
            *text = redacted;
        }
    }

    /// For text whose names stand between backticks, which are no part of a secret.
    pub fn sentence(&mut self, text: &str) -> String {
        text.split('`').map(|piece| self.text(piece).into_owned()).collect::<Vec<_>>().join("`")
    }

    /// For a file's path, whose long numbers and odd words are dates and folders.
    pub fn apply_to_addresses(&mut self, path: &mut String) {
        *path = self.kinds_in(path, |kind| ADDRESSES.contains(&kind)).into();
    }

    /// Redacts the chosen ones of some distinct names, which stay distinct even where one already
    /// has a placeholder.
    pub fn apply_to_distinct(&mut self, names: &mut [String], is_chosen: impl Fn(usize) -> bool) {
        let mut taken: Option<HashSet<String>> = None;
        for at in (0..names.len()).filter(|&at| is_chosen(at)) {
            let Cow::Owned(mut redacted) = self.text(&names[at]) else { continue };
            let taken = taken.get_or_insert_with(|| names.iter().cloned().collect());
            while !taken.insert(redacted.clone()) {
                redacted.push('′');
            }
            names[at] = redacted;
        }
    }

    fn placeholder(&mut self, value: &str, kind: &'static str) -> &str {
        self.placeholders.entry(value.into()).or_insert_with(|| {
            let count = self.counts.entry(kind).or_default();
            *count += 1;
            format!("<{kind}-{count}>")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redacted(text: &str) -> String {
        Redactor::default().text(text).into()
    }

    #[test]
    fn secrets_and_identities_go() {
        for (text, expected) in [
            ("join ssid=Loft psk=open.sesame ch=6", "join ssid=<secret-1> psk=<secret-2> ch=6"),
            ("SSID: Loft Number Two, rssi -60", "SSID: <secret-1>, rssi -60"),
            ("wifi password opensesame", "wifi password <secret-1>"),
            (r#"{"apiKey": "a b", "n": 1}"#, r#"{"apiKey": "<secret-1>", "n": 1}"#),
            ("Authorization: Bearer abc.def", "Authorization: <secret-1>"),
            ("sent Bearer abc.def to it", "sent Bearer <secret-1> to it"),
            ("at mqtts://ann:p@ss@broker:8883/x", "at mqtts://<secret-1>@broker:8883/x"),
            ("GET /a?access_token=abc&n=2", "GET /a?access_token=<secret-1>&n=2"),
            ("AT+CWJAP=\"Loft\",\"sesame\"", "AT+CWJAP=<secret-1>"),
            ("connected with Loft, aid = 1", "connected with <name-1>, aid = 1"),
            ("mail ann@example.org now", "mail <email-1> now"),
            ("no /home/ann/a.cfg or /Users/bo/a", "no /home/<user-1>/a.cfg or /Users/<user-2>/a"),
            (r"C:\Users\Ann B\a.log", r"C:\Users\<user-1>\a.log"),
            (r"C:\\Users\\ann\\a.log", r"C:\\Users\\<user-1>\\a.log"),
            ("peer 02:00:5e:10:00:01 left", "peer <mac-1> left"),
            ("peer:02-00-5E-10-00-01.", "peer:<mac-1>."),
            ("ip:192.0.2.7:80, via fe80::1", "ip:<ip-1>:80, via <ip-2>"),
            ("job 123e4567-e89b-12d3-a456-426614174000.", "job <id-1>."),
            ("got q8ZtR2mKx7LpW4vNc9Hs", "got <id-1>"),
            ("chip id: 0x00A1B2, device_id=lamp", "chip id: <id-1>, device_id=<id-2>"),
            ("modem 490154203237518", "modem <id-1>"),
            ("lat=-33.8 lon: 151.2", "lat=<place-1> lon: <place-2>"),
            ("fix 48.85837, 2.29448 ok", "fix <place-1> ok"),
            ("$GPGGA,123519,4807.038,N", "$GPGGA,<place-1>"),
            ("key: 0a 1b 2c 3d 4e 5f", "key: <secret-1>"),
        ] {
            assert_eq!(redacted(text), expected);
            assert_eq!(redacted(expected), expected);
        }
    }

    #[test]
    fn ordinary_text_stays() {
        for text in [
            "wrong password for the broker",
            "token: expired",
            "key pressed, pin 4 high",
            "serial: port opened",
            "test_night_fare_with_2_adults_and_3_children",
            "ESP_ERR_WIFI_NOT_STARTED at 10:00:05 in Deck::add, v5.1.2",
            "src/net/ipv4/tcp_input.c:1201",
            "Connecting to WiFi...",
            "publish site/home/kitchen/heat, GET /home/index.html HTTP/1.1",
            "monkey=3 at 21.5, 40.25",
            "psk=<*>",
        ] {
            assert_eq!(redacted(text), text);
        }
    }

    #[test]
    fn equal_values_get_equal_placeholders() {
        let text = "192.0.2.1 to 192.0.2.2\n192.0.2.2 to 192.0.2.1";
        assert_eq!(redacted(text), "<ip-1> to <ip-2>\n<ip-2> to <ip-1>");
    }

    #[test]
    fn a_path_is_known_again_once_it_is_redacted() {
        assert_eq!(unaddressed("hub/192.0.2.7.log"), unaddressed("hub/<ip-3>.log"));
        assert_ne!(unaddressed("hub/7.log"), unaddressed("hub/3.log"));
    }

    #[test]
    fn any_text_can_be_redacted() {
        let pieces = ["key", "=", ":", " ", "é", "\"", "@", "://", "1.", "ab", "ssid", "\n", "<"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let text: String = (0..12).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert_eq!(redacted(&text).lines().count(), text.lines().count());
        }
    }
}
