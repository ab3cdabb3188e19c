//! The user's names for numbered trace points: a table, or the C that defines them.

use std::collections::BTreeMap;
use std::io::Read;

use regex_lite::{Captures, Regex};

use super::Error;
use super::error::quoted;
use super::stream::Stream;

const NUMBER: &str = r"(?<number>-?(?:0[xX][0-9a-fA-F]+|[0-9]+))";

/// A line's number, and the point and name on it.
type Entry<'a> = (usize, i64, &'a str);

/// Reads `1,name` (also with a tab, `;`, `=`, `:` or a space, or the other way round), or C's
/// `#define NAME 1` and `enum`. Maps each point, as a device prints it, to its name.
pub fn point_names(file: impl AsRef<[u8]>) -> Result<BTreeMap<String, String>, Error> {
    let mut bytes = Vec::new();
    Stream::open(file.as_ref())?.read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n");
    // Blanks keep the lines where they were.
    let blank = |found: &Captures| found[0].replace(|letter| letter != '\n', " ");
    let code = regex(r"(?s)/\*.*?\*/|//[^\n]*").replace_all(&text, blank);
    let number_first = format!(
        r#"^"?{NUMBER}"?(?:\s*[,;\t]\s*(?:"(?<quoted>(?:[^"]|"")*)"|(?<cell>[^,;\t]+))|(?:\s*(?:=>?|:|->)\s*|\s+(?:- )?)(?<rest>[^,;].*))"#
    );
    let name_first =
        format!(r#"^"?(?<cell>[^\d"\#][^,;\t="]*?)"?\s*[,;\t=: ]\s*"?{NUMBER}"?\s*(?:[,;\t].*)?$"#);
    let defined = format!(r"^\#\s*define\s+(?<cell>\w+)\s+\(?{NUMBER}[uUlL]*\)?$");
    let readings = [
        entries(&text, &name_first),
        entries(&text, &number_first),
        entries(&code, &defined),
        enumerators(&code),
    ];
    let mut names = BTreeMap::new();
    for (line, point, name) in readings.into_iter().max_by_key(Vec::len).unwrap_or_default() {
        let name = name.replace("\"\"", "\"");
        if let Some(old) = names.insert(point.to_string(), name.clone()).filter(|old| *old != name)
        {
            let (old, name) = (quoted(old), quoted(name));
            let message = format!("point {point} is named both {old} and {name}; keep one of them");
            return Err(Error::new(message).at_line(line as u64));
        }
    }
    if names.is_empty() {
        return Err(Error::new("it names no trace point; write one a line, as in \"1,send\""));
    }
    Ok(names)
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant")
}

fn integer(text: &str) -> Option<i64> {
    let text = text.trim().trim_end_matches(['u', 'U', 'l', 'L']);
    match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => i64::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

fn entries<'a>(text: &'a str, pattern: &str) -> Vec<Entry<'a>> {
    let pattern = regex(pattern);
    let entry = |(line, text): (usize, &'a str)| {
        let found = pattern.captures(text.trim())?;
        let name = ["quoted", "cell", "rest"].into_iter().find_map(|group| found.name(group))?;
        let name = Some(name.as_str().trim()).filter(|name| !name.is_empty())?;
        Some((line, integer(&found["number"])?, name))
    };
    (1..).zip(text.lines()).filter_map(entry).collect()
}

fn enumerators(code: &str) -> Vec<Entry<'_>> {
    let (mut entries, mut line, mut counted) = (Vec::new(), 1, 0);
    let enumerator = regex(r"(\w+)\s*(?:=([^,]*))?");
    for body in regex(r"\benum\b[^{};]*\{([^}]*)\}").captures_iter(code).filter_map(|it| it.get(1))
    {
        let mut next = Some(0);
        for found in enumerator.captures_iter(body.as_str()) {
            let Some(name) = found.get(1) else { continue };
            let start = body.start() + name.start();
            line += code[std::mem::replace(&mut counted, start)..start].matches('\n').count();
            // After an expression, values are unknown until the next plain number.
            let value = found.get(2).map_or(next, |value| integer(value.as_str()));
            entries.extend(value.map(|value| (line, value, name.as_str())));
            next = value.and_then(|value| value.checked_add(1));
        }
    }
    entries
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_same_names() {
        let expected =
            [("1", "SEND"), ("2", "ACK")].map(|(point, name)| (point.into(), name.into()));
        for text in [
            "point,name\n1,SEND\n2,ACK\n",
            "\u{feff}Points of build 7;\r\n\r\n\"1\";\"SEND\";sent\r\n02; ACK ;\r\n;\r\n",
            "name\tpoint\nSEND\t1\nACK\t2",
            "1 SEND\r2 = ACK\r",
            "1: SEND\n0x2=ACK",
            "#ifndef P\n#define P\n#define SEND 1 // first\n#define ACK (0x02u)\n/* #define OLD 2 */",
            "enum point { SEND = 1, /* next, */ ACK, LAST = ACK };",
            "typedef enum {\n  SEND = 1,\n  ACK = 2,\n} point;",
            "SEND = 1,\nACK = 2,",
        ] {
            assert_eq!(point_names(text), Ok(expected.clone().into()), "{text}");
        }
    }

    #[test]
    fn a_name_may_hold_spaces_and_quoted_commas() {
        assert_eq!(point_names("7 send, then wait").unwrap()["7"], "send, then wait");
        assert_eq!(
            point_names("7,\"send, then \"\"wait\"\"\",x").unwrap()["7"],
            "send, then \"wait\""
        );
    }

    #[test]
    fn a_clash_or_no_names_is_refused() {
        let message = point_names("1,a\n1,b").unwrap_err().to_string();
        assert_eq!(message, "line 2: point 1 is named both \"a\" and \"b\"; keep one of them");
        assert!(point_names("point,name\n").is_err());
    }
}
