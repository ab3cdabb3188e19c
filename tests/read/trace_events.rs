//! Trace Event JSON: nesting from times.

use super::*;

/// `f@10+5` is a complete call; `f@10B`, `f@10E` and `f@10i` are the other phases.
fn json(events: &str) -> String {
    let event = |word: &str| {
        let (name, when) = word.split_once('@').unwrap();
        match when.split_once('+') {
            Some((ts, dur)) => format!(r#"{{"name":"{name}","ph":"X","ts":{ts},"dur":{dur}}}"#),
            None => {
                let (ts, ph) = when.split_at(when.len() - 1);
                format!(r#"{{"name":"{name}","ph":"{ph}","ts":{ts}}}"#)
            }
        }
    };
    format!("[{}]", events.split(' ').map(event).join(",\n"))
}

#[test]
fn ties_in_time_are_settled_by_the_order_of_writing() {
    for (given, expected) in [
        // Callees first, as most tracers write them, and callers first.
        ("c@2+1 b@1+4 a@1+4", "a( b( c( ) ) )"),
        ("a@1+4 b@1+4 c@2+1", "a( b( c( ) ) )"),
        ("a@1+2 b@3+2", "a( ) b( )"),
        ("a@1+0 b@1+0", "a( ) b( )"),
        ("z@3+0 a@1+2 b@3+2", "a( z( ) ) b( )"),
        ("a@1+2 z@3+0", "a( ) z( )"),
        // The sum of these fractions is not exact in binary.
        ("b@1133348310.716+0.2 a@1133348310.616+0.3 c@1133348310.916+1", "a( b( ) ) c( )"),
        ("x@1+4 b@1B b@5E", "x( b( ) )"),
        ("b@1B x@1+4 b@5E", "b( x( ) )"),
        ("x@5+1 b@1B p@5i b@5E", "b( p ) x( )"),
    ] {
        let trace = read_one(json(given));
        assert_eq!((events(&trace), warnings(&trace)), (expected.into(), String::new()), "{given}");
    }
}

#[test]
fn what_is_mended_is_said() {
    for (given, expected, warning) in [
        ("a@9E a@1B", "a( )", "Sorted 1 event that came out of order."),
        ("z@1E a@2B @3E", "a( )", "Dropped 1 exit with no open call to end."),
        ("a@1B b@2B a@3E", "a( b( ) )", "Closed 1 call with no exit, as after longjmp or a throw."),
        ("a@1B", "a(", "Left 1 call open at the end."),
        ("a@1+5 b@4+9 c@7+1", "a( b( ) ) c( )", "Shortened 1 call to end with the caller."),
        ("a@1+1 n@2C", "a( )", "Skipped 1 event of other kinds, such as counters and flows."),
    ] {
        let trace = read_one(json(given));
        assert_eq!((events(&trace), warnings(&trace)), (expected.into(), warning.into()));
    }
}

#[test]
fn shuffled_calls_give_their_tree_back() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut calls, mut tree, mut open) = (Vec::new(), Vec::new(), Vec::new());
    // Enough for several sorted batches and several blocks of the file.
    for time in 1.. {
        if time < 160_000 && (open.is_empty() || random.bool()) {
            open.push((random.u8(..50), time));
            tree.push(format!("f{}(", open[open.len() - 1].0));
        } else if let Some((name, start)) = open.pop() {
            calls.push(format!("f{name}@{start}.25+{}.0", time - start));
            tree.push(")".into());
        } else {
            break;
        }
    }
    random.shuffle(&mut calls);
    assert!(events(&read_one(json(&calls.join(" ")))) == tree.join(" "));
}

#[test]
fn a_file_cut_anywhere_gives_its_whole_events() {
    let whole = r#"{"other":{"a":"\"traceEvents\":["},"traceEvents":[{"name":"a","ph":"i","ts":1},
        {"name":"\u00e9é","ph":"i","args":{"x":[-1.5e+3,true,null]},"ts":"2.5","pid":null}]}"#;
    assert_eq!(events(&read_one(whole)), "a éé");
    for end in whole.find("1},").unwrap() + 2..whole.len() - 2 {
        let trace = read_one(&whole.as_bytes()[..end]);
        assert_eq!(events(&trace), "a");
        assert!(warnings(&trace).contains("cut short"));
    }
}

#[test]
fn names_do_not_depend_on_the_checkout() {
    let at =
        |place: &str| events(&read_one(format!(r#"[{{"name":"go ({place})","ph":"B","ts":1}}]"#)));
    assert_eq!(at("/home/a/app.py:7"), "go (app.py)(");
    assert_eq!(at(r"C:\\Program Files (x86)\\app.py:9"), "go (app.py)(");
}

#[test]
fn an_overflowed_buffer_is_a_gap() {
    let file =
        format!(r#"{{"traceEvents":{},"viztracer_metadata":{{"overflow": true}}}}"#, json("a@1+1"));
    assert_eq!(events(&read_one(file)), "! a( )");
}
