//! Finds the places in the text of a failure, as test frameworks write them.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::trace::Failure;

/// Python's `File "a.py", line 3`, or `a.c:3` at the start of a line, after `at ` or in brackets.
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"File "([^"]+)", line (\d+)|(?:^\s*|\bat |\()([^\s()]+\.[A-Za-z]+):(\d+)"#)
        .expect("it is valid")
});

/// A failure from a report's short `message`, which may be empty, and its long `text`.
pub fn failure(message: &str, text: &str) -> Failure {
    let mut failure = Failure::default();
    let message = Some(message.trim()).filter(|it| !it.is_empty()).unwrap_or(text.trim());
    message.lines().for_each(|line| failure.add_message(line));
    let text = if text.trim().is_empty() { message } else { text };
    // Of chained exceptions, the last is the one that failed the test.
    let last =
        ["During handling of the above exception", "The above exception was the direct cause"];
    let start = last.iter().filter_map(|words| text.rfind(words)).max().unwrap_or(0);
    let places =
        text[start..].lines().filter(|line| line.contains([':', '"'])).filter_map(|line| {
            let found = PLACE.captures(line)?;
            let (file, line) = (found.get(1).or(found.get(3))?, found.get(2).or(found.get(4))?);
            Some(format!("{}:{}", file.as_str(), line.as_str()))
        });
    let mut places: Vec<_> = places.collect();
    // Python alone puts the innermost frame last.
    if places.iter().any(|place| place.contains(".py:")) {
        places.reverse();
    }
    places.iter().for_each(|place| failure.add_frame(place));
    failure
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn each_framework_gives_its_frames_innermost_first() {
        for (text, frames) in [
            (
                ">  fare()\n\ntests/test_a.py:4: \n_ _\nE  KeyError: 3\n\nsrc/a.py:9: KeyError",
                "src/a.py:9 tests/test_a.py:4",
            ),
            (
                "  File \"t a.py\", line 4, in t\n  File \"a.py\", line 9, in f\nKeyError",
                "a.py:9 t a.py:4",
            ),
            (
                "/ci/m_test.cpp:6\nExpected equality of these values:\n  at 10:30",
                "/ci/m_test.cpp:6",
            ),
            ("test/t.c:12:test_add:FAIL: Expected 3 Was 4", "test/t.c:12"),
            ("Error\n\tat a.B.f(B.java:9)\n\tat a.T.t(T.java:4)", "B.java:9 T.java:4"),
            ("thread 't' panicked at src/lib.rs:7:5:", "src/lib.rs:7"),
        ] {
            assert_eq!(failure("", text).traceback.iter().join(" "), frames);
        }
    }
}
