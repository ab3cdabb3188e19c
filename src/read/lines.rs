//! Splits a stream into lines without ever holding more than a block of it.

use std::io::Read;

use super::error::Error;
use super::stream::Stream;
use crate::trace::limits;

/// Small enough to stay in the processor's cache between being read and being parsed.
const BLOCK_BYTES: u64 = 256 << 10;

/// Whether lines end in a carriage return alone, as some terminals and boards write them.
pub fn ends_lines_with_cr(head: &[u8]) -> bool {
    !head.contains(&b'\n') && head.trim_ascii_end().contains(&b'\r')
}

/// The lines at the start of a file that are not blank, trimmed, for recognising its format.
pub fn of_head(head: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    const ENOUGH: usize = 200;
    let lines = head.split(|&byte| byte == b'\n' || byte == b'\r').map(<[u8]>::trim_ascii);
    lines.filter(|line| !line.is_empty()).take(ENOUGH)
}

/// Whether more than half of `lines` pass `test`.
pub fn mostly<T>(lines: impl Iterator<Item = T>, test: impl Fn(T) -> bool) -> bool {
    lines.map(|line| if test(line) { 1 } else { -1 }).sum::<i64>() > 0
}

/// Hands over blocks of whole lines that end in `\n`, then the last line if it has no end.
/// `visit` returns the number of lines so far, for errors.
pub fn for_each_block(
    stream: &mut Stream,
    mut visit: impl FnMut(&[u8]) -> Result<u64, Error> + Send,
) -> Result<(), Error> {
    let cr = ends_lines_with_cr(stream.head());
    let mut block = Vec::with_capacity(stream.head().len() + 1);
    let (mut whole, mut lines) = (Vec::new(), Ok(0));
    loop {
        let carried = block.len();
        let mut read_on = || stream.take(BLOCK_BYTES).read_to_end(&mut block);
        // Unpacking a block can take as long as parsing the one before. A small file needs no help.
        let read = match whole.len() as u64 {
            0 => read_on(),
            length if length < BLOCK_BYTES / 2 => {
                lines = visit(&whole);
                read_on()
            }
            _ => rayon::in_place_scope(|scope| {
                scope.spawn(|_| lines = visit(&whole));
                read_on()
            }),
        };
        whole.clear();
        let line = lines.clone()? + 1;
        if read? == 0 {
            return if block.is_empty() { Ok(()) } else { visit(&block).map(drop) };
        }
        let new = &mut block[carried..];
        if cr {
            new.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        let first_line = carried + memchr::memchr(b'\n', new).unwrap_or(new.len());
        let within_limit = limits::LINE_BYTES.check(first_line as u64);
        within_limit.map_err(|limit| Error::from(limit).at_line(line))?;
        if let Some(last) = memchr::memrchr(b'\n', new) {
            whole.extend(block.drain(carried + last + 1..));
            std::mem::swap(&mut block, &mut whole);
        }
    }
}

/// One line of a file.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// Counted from 1.
    pub number: u64,
    /// Without its `\n`.
    pub text: &'a [u8],
    /// False for a last line with no line end, which may have been cut short.
    pub ended: bool,
}

/// Hands over each line. An error gets the line's number.
pub fn for_each(
    stream: &mut Stream,
    mut visit: impl FnMut(Line) -> Result<(), Error> + Send,
) -> Result<(), Error> {
    let mut number = 0;
    for_each_block(stream, |block| {
        let ended = block.ends_with(b"\n");
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', block).chain((!ended).then_some(block.len())) {
            number += 1;
            let line = Line { number, text: &block[start..end], ended };
            visit(line).map_err(|error| error.at_line(number))?;
            start = end + 1;
        }
        Ok(number)
    })
}
