use itertools::Itertools;

use crate::progress::QUIET;
use crate::read::{Input, Options, read};

fn templates(messages: impl Iterator<Item = String>) -> Vec<String> {
    let log =
        Input::from_bytes("log", messages.map(|line| line + "\n").collect::<String>().into_bytes());
    let trace =
        read(vec![log], &Options { input_format: Some("log".into()), pattern: None }, QUIET)
            .unwrap();
    let points =
        trace.bodies[0].iter().filter(|event| matches!(event, crate::trace::Event::Point(_)));
    points
        .filter_map(|event| event.name())
        .map(|name| trace.names[name].to_owned())
        .sorted()
        .dedup()
        .collect()
}

fn word(n: u8) -> String {
    String::from_utf8(vec![b'g' + n / 16, b'g' + n % 16, b'o']).unwrap()
}

#[test]
fn a_field_with_few_values_stays_and_a_counter_goes() {
    let message = |n| format!("IPv6 seq {n:3} err={}", if n == 70 { -5 } else { 0 });
    assert_eq!(templates((0..200).map(message)), ["IPv6 seq <*> err=-5", "IPv6 seq <*> err=0"]);
}

#[test]
fn values_that_never_come_again_are_masked_even_if_few() {
    assert_eq!(templates((7..10).map(|n| format!("send {n}"))), ["send <*>"]);
}

#[test]
fn ids_and_a_nodes_own_number_are_masked_even_if_few() {
    let message = |n| format!("myID: {} valid={}", n % 3, n % 2);
    assert_eq!(templates((0..60).map(message)), ["myID: <*> valid=0", "myID: <*> valid=1"]);
    let own = |n| format!("{n}\tID:{0}\t[mote {0}] wake", n % 3);
    assert_eq!(templates((0..60).map(own)), ["[mote <*>] wake"]);
}

#[test]
fn hex_that_happens_to_have_no_digit_is_masked_and_a_word_is_not() {
    assert_eq!(templates((0..20).map(|n| format!("crc={:x}", n * 11))), ["crc=<*>"]);
    let states = ["link bad", "link dead"];
    assert_eq!(templates(states.map(String::from).into_iter()), states);
}

#[test]
fn fields_do_not_multiply_into_many_templates() {
    let message = |n| format!("from {} to {} ok={}", n % 7, n % 5, n % 2);
    assert_eq!(templates((0..700).map(message)).len(), 10);
}

#[test]
fn names_are_masked_and_named_states_are_not() {
    let left = |n| format!("guest {} left at {n}", word(n));
    assert_eq!(templates((0..99).map(left)), ["guest <*> left at <*>"]);
    let two = |n| format!("fs: open /{}.dat by {}", word(n), word(n + 99));
    assert_eq!(templates((0..99).map(two)), ["fs: open <*> by <*>"]);
    assert_eq!(templates((0..99).map(|n| format!("App: {0} {0}", word(n)))).len(), 99);
    assert_eq!(templates((0..12).map(|n| format!("now in {}", word(n)))).len(), 12);
}

#[test]
fn a_secret_is_masked_even_if_it_never_varies() {
    let message = |_| "join psk=sesame via 192.0.2.1 on 6".to_owned();
    assert_eq!(templates((0..9).map(message)), ["join psk=<*> via <*> on 6"]);
}
