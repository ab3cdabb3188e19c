//! What a terminal would not show: escape codes, erased text and line noise.

const ESCAPE: u8 = 0x1b;

/// Writes the line as a terminal shows it into `shown`. Colours go, and so does a prompt that the
/// cursor is moved back over.
pub fn show(mut line: &[u8], shown: &mut Vec<u8>) {
    shown.clear();
    while let Some(at) = line.iter().position(|byte| matches!(*byte, ESCAPE | 0 | 8 | 0xc2)) {
        shown.extend_from_slice(&line[..at]);
        let (back, rest) = match &line[at..] {
            [ESCAPE, b'[', code @ ..] => {
                let length = code.iter().take_while(|byte| (0x20..0x40).contains(*byte)).count();
                let (count, rest) = code.split_at(length);
                let count = || str::from_utf8(count).ok().and_then(|count| count.parse().ok());
                match rest {
                    [b'D', rest @ ..] => (count().unwrap_or(1), rest),
                    [0x40..0x7f, rest @ ..] | rest => (0, rest),
                }
            }
            [ESCAPE, b'(', _, rest @ ..] | [ESCAPE, b'0'..0x7f, rest @ ..] => (0, rest),
            // A backspace erases, unless it is one of a run of raw bytes.
            [8, rest @ ..] => (usize::from(shown.last().is_some_and(u8::is_ascii)), rest),
            // A no-break space, which text copied from a web page has for every space.
            [0xc2, 0xa0, rest @ ..] => {
                shown.push(b' ');
                (0, rest)
            }
            other => {
                shown.extend(other.first().filter(|&&byte| byte == 0xc2));
                (0, &other[1..])
            }
        };
        shown.truncate(shown.len().saturating_sub(back));
        line = rest;
    }
    shown.extend_from_slice(line);
}

/// Whether every byte is plain ASCII, as nearly every line is.
#[inline]
pub fn is_plain(line: &[u8]) -> bool {
    line.iter().fold(true, |plain, &byte| plain & ((b' '..0x7f).contains(&byte) | (byte == b'\t')))
}

/// The places of bytes that are no part of any text.
pub fn garbage(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let mut next = 0;
    bytes.utf8_chunks().flat_map(move |chunk| {
        let (start, invalid) = (next, next + chunk.valid().len());
        next = invalid + chunk.invalid().len();
        let letters = chunk.valid().char_indices().filter(|&(_, letter)| match letter {
            '\t' | '\n' | '\r' | '\x1b' => false,
            _ => letter.is_control() || letter == char::REPLACEMENT_CHARACTER,
        });
        letters.map(move |(at, _)| start + at).chain(invalid..next)
    })
}

/// How much of some bytes is garbage.
#[derive(Default)]
pub struct Garbage {
    bytes: u64,
    garbage: u64,
}

impl Garbage {
    /// The start of a stream is enough to judge it, and a boot's noise is small beside this much.
    const JUDGED_BYTES: u64 = 64 << 10;
    const FEWEST_BYTES: u64 = 8;

    pub fn count(&mut self, bytes: &[u8]) {
        if self.bytes < Self::JUDGED_BYTES {
            self.bytes += bytes.len() as u64;
            self.garbage += garbage(bytes).count() as u64;
        }
    }

    /// Over half of random bytes are garbage, and next to none of a text's.
    pub fn is_mostly(&self) -> bool {
        self.garbage >= Self::FEWEST_BYTES && self.garbage * 10 > self.bytes * 3
    }
}

pub fn is_text(head: &[u8]) -> bool {
    let mut garbage = Garbage::default();
    garbage.count(head);
    !garbage.is_mostly()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_and_erased_prompts_go() {
        let mut shown = Vec::new();
        show(
            b"[10:00] \x1b[1;32mmote:~$ \x1b[m\x1b[8D\x1b[J\x1b[0mrez\x08ady\0\x1b[0m\x1b[",
            &mut shown,
        );
        assert_eq!(shown, b"[10:00] ready");
    }

    #[test]
    fn text_in_any_script_is_not_garbage() {
        assert!(is_text("温度が高すぎます\r\nтемпература\n".as_bytes()));
        let mut random = fastrand::Rng::with_seed(1);
        assert!(!is_text(&[(); 200].map(|()| random.u8(..))));
        assert_eq!(garbage(b"a\xffb\x01").collect::<Vec<_>>(), [1, 3]);
    }
}
