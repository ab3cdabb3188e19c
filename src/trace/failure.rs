//! How a run failed, in the words of its test.

use super::Location;

/// A failure is read by people, and the start of a long one says as much as the whole.
const MOST_TEXT_BYTES: usize = 16 << 10;
/// Frames come innermost first, so a deep recursion loses only its outer ones.
const MOST_FRAMES: usize = 200;

/// What a test said of its failure. Any part may be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Failure {
    /// Each line ends with a line feed, here and in `output`.
    pub message: String,
    /// Innermost first.
    pub traceback: Vec<Location>,
    /// What the test printed.
    pub output: String,
}

impl Failure {
    /// Adds lines to the message, while there is room.
    pub fn add_message(&mut self, text: &str) {
        add_lines(&mut self.message, text);
    }

    /// Adds lines to the output, while there is room.
    pub fn add_output(&mut self, text: &str) {
        add_lines(&mut self.output, text);
    }

    /// Adds `FILE:LINE` as the next frame outwards. Other text is no frame.
    pub fn add_frame(&mut self, place: &str) {
        if self.traceback.len() < MOST_FRAMES {
            self.traceback.extend(Location::parse(place));
        }
    }
}

fn add_lines(kept: &mut String, text: &str) {
    for line in text.strip_suffix('\n').unwrap_or(text).split('\n') {
        let Some(room) = MOST_TEXT_BYTES.checked_sub(kept.len() + 1) else { return };
        kept.push_str(line[..line.floor_char_boundary(room)].trim_end());
        kept.push('\n');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_message_is_cut_between_letters() {
        let mut failure = Failure::default();
        failure.add_message("first\r\n\n  third");
        assert_eq!(failure.message, "first\n\n  third\n");
        (0..3).for_each(|_| failure.add_message(&"é".repeat(MOST_TEXT_BYTES)));
        assert!(failure.message.len() <= MOST_TEXT_BYTES && failure.message.contains("éé\n"));
    }
}
