//! Outcomes from a JUnit XML report.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::Outcomes;
use crate::read::Error;
use crate::trace::Label;

pub fn recognises(head: &[u8]) -> bool {
    let has = |tag: &[u8]| memchr::memmem::find(head, tag).is_some();
    head.trim_ascii_start().starts_with(b"<") && (has(b"testsuite") || has(b"<testcase"))
}

pub fn read(xml: &str) -> Result<Outcomes, Error> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let (mut names, mut labels) = (Vec::new(), Vec::new());
    let (mut test, mut depth) = (None, 0u64);
    loop {
        let event = reader.read_event();
        let malformed = |cause: String| {
            let line =
                xml.bytes().take(reader.buffer_position() as usize).filter(|&it| it == b'\n');
            Error::new(format!("the XML is malformed ({cause}); write the report again"))
                .at_line(line.count() as u64 + 1)
        };
        match event.map_err(|error| malformed(error.to_string()))? {
            Event::Start(tag) => {
                depth += 1;
                match (tag.local_name().as_ref(), &mut test) {
                    ("testcase", _) => test = Some(test_case(&tag)),
                    ("failure" | "error", Some((_, label))) => *label = Some(Label::Fail),
                    ("skipped", Some((_, label @ Some(Label::Pass)))) => *label = None,
                    _ => {}
                }
            }
            Event::End(tag) => {
                depth = depth.saturating_sub(1);
                if let Some((name, Some(label))) =
                    test.take_if(|_| tag.local_name().as_ref() == "testcase")
                {
                    names.push(name);
                    labels.push(label);
                }
            }
            Event::Eof if depth > 0 => return Err(malformed("it is cut short".into())),
            Event::Eof => return Ok(Outcomes { labels, columns: vec![names], qualified: true }),
            _ => {}
        }
    }
}

/// A test's name with its scopes, and its label so far.
fn test_case(tag: &BytesStart) -> (String, Option<Label>) {
    let attribute = |name: &str| {
        let value = tag.try_get_attribute(name).ok().flatten();
        let value =
            value.and_then(|it| it.normalized_value(quick_xml::XmlVersion::Implicit1_0).ok());
        value.unwrap_or_default().trim().to_owned()
    };
    let (class, name) = (attribute("classname").replace('.', "::"), attribute("name"));
    // GoogleTest and CTest mark a test that was left out with its status alone.
    let has_run = !matches!(&*attribute("status"), "notrun" | "disabled" | "skipped");
    (
        if class.is_empty() { name } else { format!("{class}::{name}") },
        has_run.then_some(Label::Pass),
    )
}
