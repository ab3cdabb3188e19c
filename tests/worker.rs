//! The engine in a real browser's worker, fed with real blobs.
#![cfg(target_arch = "wasm32")]

use js_sys::{Array, Object, Reflect, Uint8Array};
use serde_json::{Value, json};
use tracesift::wasm::Engine;
use wasm_bindgen::{JsCast, JsError, JsValue};
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};
use web_sys::Blob;

wasm_bindgen_test_configure!(run_in_dedicated_worker);

fn load(engine: &mut Engine, bytes: &[u8]) -> Result<Value, JsError> {
    let blob = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes))).unwrap();
    let file = Object::new();
    for (key, value) in
        [("name", "input".into()), ("blob", blob.into()), ("baseline", JsValue::FALSE)]
    {
        Reflect::set(&file, &key.into(), &value).unwrap();
    }
    engine.load(vec![file.unchecked_into()], Object::new().into(), JsValue::UNDEFINED).map(value)
}

fn value(js: JsValue) -> Value {
    serde_wasm_bindgen::from_value(js).unwrap()
}

const RUNS: &str =
    "# run a pass\n> main\n> ok\n< ok\n< main\n# run b fail\n> main\n> bad\n< bad\n< main\n";

#[wasm_bindgen_test]
fn a_file_of_many_slices_is_read_whole() {
    let copies = 150_000;
    let opened = load(&mut Engine::new(), RUNS.repeat(copies).as_bytes()).unwrap();
    assert_eq!(opened["overview"]["runs"], 2 * copies);
    assert_eq!(opened["overview"]["events"], 8 * copies);
}

#[wasm_bindgen_test]
fn a_stack_of_100_000_frames_does_not_overflow_the_workers() {
    let deep = "> down\n".repeat(100_000);
    let text = format!("# run a pass\n{deep}. fine\n# run b fail\n{deep}. wrong\n");
    let mut engine = Engine::new();
    load(&mut engine, text.as_bytes()).unwrap();
    assert_eq!(value(engine.suspects("", 0, 5).unwrap())["points"][0]["name"], "wrong");
    let bundle = engine.stored_data().unwrap();
    assert_eq!(load(&mut engine, &bundle).unwrap()["overview"]["events"], 200_002);
}

#[wasm_bindgen_test]
fn the_odd_segment_of_a_compressed_capture_has_its_raw_lines() {
    let mut engine = Engine::new();
    let opened =
        load(&mut engine, include_bytes!("../examples/recorded/wrong-ack.txt.gz")).unwrap();
    assert_eq!(opened["state"]["view"], "anomalies");
    let first = engine.next_to_review().unwrap().unwrap();
    let detail = value(engine.detail(first, 0).unwrap());
    let raw = detail["occurrence"]["raw"].as_array().unwrap();
    let own = raw.iter().find(|line| line["inside"] == true).unwrap();
    assert_eq!(own["number"], detail["group"]["segments"][0]);
}

#[wasm_bindgen_test]
fn bad_input_leaves_the_open_analysis_as_it_was() {
    let mut engine = Engine::new();
    load(&mut engine, RUNS.as_bytes()).unwrap();
    let error =
        JsValue::from(load(&mut engine, b"# run a pass\n> main\n< main\nnonsense\n").unwrap_err());
    let message = String::from(error.unchecked_into::<js_sys::Error>().message());
    assert!(message.starts_with("input, line 4: "), "{message}");
    let query = js_sys::JSON::parse(r#"{"search": "b", "labels": [], "by_label": false}"#).unwrap();
    assert_eq!(value(engine.runs(query, 0, 5).unwrap())["rows"][0]["label"], json!("fail"));
}
