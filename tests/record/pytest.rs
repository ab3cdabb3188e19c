//! The pytest plug-in, under the Python that is first on the path.

use crate::project::Project;

/// Starts pytest with the plug-in from the repository, whether or not one is installed.
const PYTEST: &str = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 PYTHONDONTWRITEBYTECODE=1 \
    PYTHONPATH=$REPOSITORY/probes/pytest:src python3 -m pytest -p pytest_tracesift.plugin";

const MODULE: &str = "\
import json
def step():
    return 1
def refuse():
    raise ValueError
def attempt():
    try:
        refuse()
    except ValueError:
        json.dumps(step())
def pair():
    yield step()
    yield 2
def forever():
    while True:
        step()
class Box:
    def __repr__(self):
        return str(step())
";

fn project(tests: &str) -> Project {
    let project = Project::empty();
    project.write("pytest.ini", "[pytest]\n");
    project.write("src/shop/cart.py", MODULE);
    project.write("test_cart.py", &format!("import pytest\nfrom shop.cart import *\n{tests}"));
    project
}

fn summaries(project: &Project) -> Vec<String> {
    let runs = project.runs("traces").into_iter();
    let runs = runs.map(|run| format!("{}: {}", run.header, run.calls()));
    runs.map(|run| run.replace("test_cart.py::test_", "").replace("shop.cart.", "")).collect()
}

#[test]
fn each_test_is_a_labelled_run_of_the_projects_own_code() {
    let project = project(
        "
@pytest.fixture
def broken():
    refuse()
def test_exception(): attempt()
def test_generator(): list(pair())
@pytest.mark.parametrize('n', [1, 2])
def test_many(n): assert step() == n
def test_set_up(broken): pass
def test_explained(): assert Box() == step()
def test_skipped(): step(); pytest.skip()
@pytest.mark.xfail
def test_known(): refuse()
def test_thread():
    import threading
    step()
    thread = threading.Thread(target=attempt); thread.start(); thread.join()
",
    );
    project.exits(1, &format!("{PYTEST} --tracesift"));
    let expected = [
        "exception pass: attempt( refuse( ) step( ) )",
        "generator pass: pair( step( ) ) pair( ) pair( )",
        "many[1] pass: step( )",
        "many[2] fail: step( )",
        "set_up fail: refuse( )",
        "explained fail: step( )",
        "thread pass: #1 step( ) #2 attempt( refuse( ) step( ) )",
    ];
    assert_eq!(summaries(&project), expected);
    let serial = project.runs("traces");
    assert_eq!(serial[2].lines, ["> shop.cart.step", ". src/shop/cart.py:3", "< shop.cart.step"]);

    project.exits(
        1,
        &format!("{PYTEST} -p xdist.plugin -n 2 --tracesift --tracesift-output parallel"),
    );
    assert_eq!(project.runs("parallel"), serial);
}

#[test]
fn an_endless_test_is_cut() {
    let project = project(
        "
def test_endless():
    import signal
    signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail('too slow'))
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.3)
    forever()
",
    );
    let (output, _) = project.exits(1, &format!("{PYTEST} --tracesift --tracesift-max-events 500"));
    assert!(output.contains("Runs cut short: 1"), "{output}");
    let lines = &project.runs("traces")[0].lines;
    assert_eq!((lines.len(), lines[500].as_str()), (501, "! gap"));
}

#[test]
fn nothing_is_written_or_replaced_unasked() {
    let project = project("def test_a(): step()\ndef test_b(): refuse()\ndef test_c(): pass\n");
    project.exits(1, PYTEST);
    assert!(!project.path("traces").exists());
    project.exits(1, &format!("{PYTEST} --tracesift"));
    let (_, errors) = project.exits(4, &format!("{PYTEST} --tracesift"));
    assert!(errors.contains("--tracesift-overwrite"), "{errors}");
    let output = project
        .run(&format!("{PYTEST} --tracesift --tracesift-overwrite -k \"not (test_a or test_b)\""));
    assert!(output.contains("No test ran code of the project"), "{output}");
    assert_eq!(summaries(&project), ["a pass: step( )", "b fail: refuse( )"]);
    project.run(&format!("{PYTEST} --tracesift --tracesift-overwrite -k test_a"));
    assert_eq!(project.run("ls -A traces"), "00001.trace.gz\n");
}
