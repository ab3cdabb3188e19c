//! A tiny notation for traces in tests, so that input and expectation are read at a glance.
//!
//! A run is words: `f(` enters, `)` exits, `f()` does both, `#name` switches thread, `@50` gives the
//! time, `!` is a gap, `^` a reboot and `;` a line end. Any other word is a point. A first word
//! `pass:` or `fail:` is the label.

use super::{Builder, Event, Events, Label, Trace};

pub fn trace(runs: &[impl AsRef<str>]) -> Trace {
    let mut builder = Builder::default();
    builder.begin_source("test", "trace");
    for (number, run) in (1..).zip(runs) {
        builder.begin_run(&format!("t{number}")).sequence = run.as_ref().contains(';');
        run.as_ref().split_whitespace().for_each(|word| add(&mut builder, word));
    }
    builder.finish()
}

fn add(builder: &mut Builder, word: &str) {
    let event = match word {
        "pass:" => return builder.run().unwrap().label = Some(Label::Pass),
        "fail:" => return builder.run().unwrap().label = Some(Label::Fail),
        ")" => Event::Exit(*builder.stack().last().unwrap()),
        "!" => Event::Gap,
        "^" => Event::Reboot,
        ";" => Event::LineEnd,
        _ if word.ends_with("()") => {
            add(builder, &word[..word.len() - 1]);
            return add(builder, ")");
        }
        _ if word.starts_with('@') => return builder.at_time(word[1..].parse().unwrap()),
        _ if word.starts_with('#') => Event::Thread(builder.name(&word[1..]).unwrap()),
        _ if word.ends_with('(') => Event::Enter(builder.name(&word[..word.len() - 1]).unwrap()),
        _ => Event::Point(builder.name(word).unwrap()),
    };
    builder.push(event).unwrap();
}

pub fn notation(trace: &Trace, events: &Events) -> String {
    let word = |event| match event {
        Event::Enter(name) => format!("{}(", &trace.names[name]),
        Event::Exit(_) => ")".into(),
        Event::Point(name) => trace.names[name].into(),
        Event::Thread(name) => format!("#{}", &trace.names[name]),
        Event::Gap => "!".into(),
        Event::Reboot => "^".into(),
        Event::LineEnd => ";".into(),
    };
    events.iter().map(word).collect::<Vec<_>>().join(" ")
}
