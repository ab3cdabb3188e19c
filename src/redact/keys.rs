//! Values that are private because of the word before them.

use std::ops::Range;

use super::Private;

/// How sure a key is, which decides what counts as its value.
#[derive(Clone, Copy, PartialEq)]
enum Key {
    /// The next word, even with no `:` or `=` before it. After a colon, it may hold spaces.
    Sure,
    /// What follows `:` or `=`, or else a word that is quoted or has a digit.
    Likely,
    /// A common word too, so only a value of several characters with a digit.
    Doubtful,
    /// The rest of the line.
    Header,
}

/// By the last word of a name, such as `wifi_psk` or `apiKey`, or by the last two.
fn key(word: &[u8]) -> Option<(Key, &'static str)> {
    Some(match word {
        b"password" | b"passwd" | b"passphrase" | b"passcode" | b"passkey" | b"psk" | b"ssid"
        | b"essid" | b"bearer" => (Key::Sure, "secret"),
        b"pass" | b"pwd" | b"pw" | b"secret" | b"token" | b"key" | b"apikey" | b"appkey"
        | b"appskey" | b"nwkskey" | b"nwkkey" | b"netkey" | b"devkey" | b"bindkey" | b"jwt"
        | b"credential" | b"credentials" | b"signature" | b"sig" | b"ltk" | b"irk" | b"otp"
        | b"authtoken" | b"sessionid" | b"pincode" => (Key::Likely, "secret"),
        b"authorization" | b"cookie" | b"cwjap" | b"cwsap" | b"mqttusercfg" | b"cpin" => {
            (Key::Header, "secret")
        }
        b"user" | b"username" | b"hostname" | b"devicename" => (Key::Likely, "name"),
        b"deviceid" | b"devid" | b"chipid" | b"clientid" | b"boardid" | b"machineid"
        | b"uniqueid" | b"serialnumber" | b"serialno" | b"imei" | b"imsi" | b"iccid" | b"ccid"
        | b"deveui" | b"appeui" | b"joineui" | b"devaddr" | b"eui" | b"uuid" | b"bssid" => {
            (Key::Likely, "id")
        }
        b"id" | b"uid" | b"sn" | b"serial" | b"mac" | b"phone" => (Key::Doubtful, "id"),
        b"pin" | b"auth" => (Key::Doubtful, "secret"),
        b"lat" | b"lon" | b"lng" | b"latitude" | b"longitude" => (Key::Likely, "place"),
        b"long" | b"gps" | b"coords" | b"coordinates" => (Key::Doubtful, "place"),
        b"gpgga" | b"gngga" | b"gprmc" | b"gnrmc" | b"gpgll" | b"gngll" | b"cgnsinf"
        | b"cgpsinf" | b"cgpsinfo" | b"qgpsloc" => (Key::Header, "place"),
        _ => return None,
    })
}

/// Words that follow a key without being its value: `token: expired`, `password for ann`.
#[rustfmt::skip]
const NOT_VALUES: &[&str] = &[
    "ok", "yes", "no", "not", "none", "null", "true", "false", "error", "failed", "failure", "fail",
    "invalid", "incorrect", "wrong", "missing", "empty", "expired", "mismatch", "required", "rejected",
    "accepted", "set", "saved", "changed", "updated", "found", "unknown", "too", "for", "from", "to",
    "in", "of", "and", "or", "with", "is", "was", "has", "the", "a", "an", "authentication", "token",
];
/// What firmware connects to, other than a network by its name.
#[rustfmt::skip]
const NOT_NETWORKS: &[&str] = &[
    "wifi", "wi-fi", "wlan", "ap", "ssid", "network", "mqtt", "broker", "server", "host", "cloud",
    "internet", "device", "peer", "modem", "client", "socket", "port", "service", "access",
];
const FEWEST_DOUBTFUL_BYTES: usize = 4;

pub fn find(line: &[u8], found: &mut Vec<Private>) {
    let (mut previous, mut end) = (0..0, 0);
    while let Some(word) = next_word(line, end) {
        end = word.end;
        let mut buffer = [0; 24];
        let near = word.start - previous.end <= 1 && !previous.is_empty();
        let both = lowered(&mut buffer, &line[previous.clone()], &line[word.clone()]);
        let alone = &both[both.len().saturating_sub(word.len())..];
        let value =
            match both {
                b"connectingto" | b"connectedto" | b"connectedwith" if near => {
                    network(line, end).map(|range| Private { range, kind: "name" })
                }
                _ if line.get(end).is_some_and(u8::is_ascii_alphabetic) => None,
                _ => near.then(|| key(both)).flatten().or_else(|| key(alone)).and_then(
                    |(key, kind)| value(line, end, key).map(|range| Private { range, kind }),
                ),
            };
        end = value.as_ref().map_or(end, |it| it.range.end);
        found.extend(value);
        previous = word;
    }
}

/// The next run of letters, which ends where `camelCase` begins another.
fn next_word(line: &[u8], from: usize) -> Option<Range<usize>> {
    let start = from + line[from..].iter().position(u8::is_ascii_alphabetic)?;
    let goes_on = |two: &&[u8]| {
        two[1].is_ascii_lowercase() || two[1].is_ascii_uppercase() && two[0].is_ascii_uppercase()
    };
    Some(start..start + 1 + line[start..].windows(2).take_while(goes_on).count())
}

/// Both words in lower case, or as much of their end as fits.
fn lowered<'a>(buffer: &'a mut [u8], first: &[u8], second: &[u8]) -> &'a [u8] {
    let start = buffer.len().saturating_sub(first.len() + second.len());
    for (slot, byte) in buffer.iter_mut().rev().zip(first.iter().chain(second).rev()) {
        *slot = byte.to_ascii_lowercase();
    }
    &buffer[start..]
}

fn skip(line: &[u8], from: usize, test: impl Fn(u8) -> bool) -> usize {
    from + line[from..].iter().take_while(|&&byte| test(byte)).count()
}

fn is_among(word: &[u8], words: &[&str]) -> bool {
    let length = word.iter().rposition(u8::is_ascii_alphanumeric).map_or(0, |last| last + 1);
    words.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(&word[..length]))
}

/// A mask or an earlier placeholder.
fn is_placeholder(text: &[u8]) -> bool {
    let inside = text.strip_prefix(b"<").and_then(|rest| rest.split(|&byte| byte == b'>').next());
    inside.is_some_and(|it| it == b"*" || it.contains(&b'-') && it.len() < text.len() - 1)
}

/// The value of the key that ends at `from`.
fn value(line: &[u8], from: usize, key: Key) -> Option<Range<usize>> {
    // Keys are numbered, as in `SSId1`, and quoted, as in JSON.
    let numbered = skip(line, from, |byte| byte.is_ascii_digit());
    let closed = skip(line, numbered, |byte| b"\"'\\])".contains(&byte));
    let spaced = skip(line, closed, |byte| byte == b' ' || byte == b'\t');
    let sign = match &line[spaced..] {
        [b':', b':', ..] | [b'=', b'=', ..] => return None,
        [b'=' | b'-', b'>', ..] => 2,
        [b':' | b'=', ..] => 1,
        [b',', ..] if key == Key::Header && line[..from].contains(&b'$') => 1,
        [b'i', b's', b' ' | b':', ..] => 3,
        _ if spaced > from && closed == from && key != Key::Header => 0,
        _ => return None,
    };
    let start = skip(line, spaced + sign, |byte| b" \t\\".contains(&byte));
    let closing = match line.get(start)? {
        _ if key == Key::Header && closed == from => None,
        quote @ (b'"' | b'\'' | b'`') => Some(*quote),
        b'[' => Some(b']'),
        _ => None,
    };
    let range = match closing {
        Some(closing) => start + 1..skip(line, start + 1, |byte| byte != closing),
        None if key == Key::Header => start..line.len(),
        None if key == Key::Sure && line[spaced] == b':' => start..end_of_phrase(line, start),
        None if key == Key::Sure => start..end_of_word(line, start, b""),
        None => start..end_of_bytes(line, start).max(end_of_word(line, start, b",;&\"')]}")),
    };
    let text = &line[range.clone()];
    let has_digit = text.iter().any(u8::is_ascii_digit);
    let is_value = match key {
        Key::Doubtful => has_digit && text.len() >= FEWEST_DOUBTFUL_BYTES,
        Key::Likely if sign == 0 || sign == 3 => has_digit || closing.is_some(),
        _ => true,
    };
    let first = &line[range.start..end_of_word(line, range.start, b"")];
    let is_prose = closing.is_none() && is_among(if sign == 0 { first } else { text }, NOT_VALUES);
    (is_value && !is_prose && !text.is_empty() && !is_placeholder(text)).then_some(range)
}

/// A password may hold any sign, so only the punctuation that ends the word is left out.
fn end_of_word(line: &[u8], start: usize, stops: &[u8]) -> usize {
    let end = skip(line, start, |byte| !byte.is_ascii_whitespace() && !stops.contains(&byte));
    end - usize::from(end > start + 1 && b",;".contains(&line[end - 1]))
}

/// Words up to a comma, a wide space or the next key.
fn end_of_phrase(line: &[u8], start: usize) -> usize {
    let mut end = end_of_word(line, start, b"");
    while let [b' ', next, ..] = line[end..]
        && (next.is_ascii_alphanumeric() || !next.is_ascii())
    {
        let word_end = end_of_word(line, end + 1, b"");
        if line[end..word_end].iter().any(|byte| b":=".contains(byte)) {
            break;
        }
        end = word_end;
    }
    end
}

/// The end of bytes written as `0a 1b 2c`.
fn end_of_bytes(line: &[u8], start: usize) -> usize {
    let is_byte = |word: &&[u8]| word.len() == 2 && word.iter().all(u8::is_ascii_hexdigit);
    let count = line[start..].split(|&byte| byte == b' ').take_while(is_byte).count();
    start + (3 * count).saturating_sub(1)
}

/// The name in `Connecting to NAME`, unless it is a common word.
fn network(line: &[u8], from: usize) -> Option<Range<usize>> {
    let start = skip(line, from, |byte| b" :'\"".contains(&byte));
    let end = end_of_word(line, start, b",'\"");
    let length = line[start..end].iter().rposition(|&byte| byte != b'.')? + 1;
    let name = &line[start..start + length];
    let is_name = start > from && name[0].is_ascii_alphabetic() && !name.contains(&b':');
    (is_name && !is_among(name, NOT_VALUES) && !is_among(name, NOT_NETWORKS))
        .then_some(start..start + length)
}
