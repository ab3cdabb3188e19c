//! A scratch folder in which a test types commands, as a user would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

pub struct Project(TempDir);

/// A run of a text trace.
#[derive(Debug, PartialEq)]
pub struct Run {
    /// Its name and label.
    pub header: String,
    pub lines: Vec<String>,
}

impl Project {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A copy of the files in a folder of the repository.
    pub fn copy_of(folder: &str) -> Self {
        let project = Self::empty();
        for entry in fs::read_dir(Path::new(REPOSITORY).join(folder)).unwrap() {
            let entry = entry.unwrap();
            if entry.path().is_file() {
                fs::copy(entry.path(), project.0.path().join(entry.file_name())).unwrap();
            }
        }
        project
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn command(&self, script: &str) -> Command {
        let binaries = Path::new(env!("CARGO_BIN_EXE_tracesift")).parent().unwrap();
        let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("sh");
        command.args(["-ec", script]).current_dir(self.0.path()).env("PATH", path);
        command.env("REPOSITORY", REPOSITORY).env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        command.env_remove("MAKEFLAGS");
        command
    }

    /// Runs a script that must exit with `code`, and gives its standard output and error.
    #[track_caller]
    pub fn exits(&self, code: i32, script: &str) -> (String, String) {
        let Output { status, stdout, stderr } = self.command(script).output().unwrap();
        let [output, errors] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(status.code(), Some(code), "{script}\n{output}\n{errors}");
        (output, errors)
    }

    #[track_caller]
    pub fn run(&self, script: &str) -> String {
        self.exits(0, script).0
    }

    #[track_caller]
    pub fn json(&self, script: &str) -> Value {
        serde_json::from_str(&self.run(script)).unwrap()
    }

    /// The runs that tracesift reads from `input`.
    #[track_caller]
    pub fn runs(&self, input: &str) -> Vec<Run> {
        let mut runs = Vec::<Run>::new();
        for line in self.run(&format!("tracesift convert {input}")).lines() {
            match line.strip_prefix("# run ") {
                Some(header) => runs.push(Run { header: header.into(), lines: Vec::new() }),
                None => runs.last_mut().unwrap().lines.push(line.into()),
            }
        }
        runs
    }

    #[track_caller]
    pub fn headers(&self, input: &str) -> Vec<String> {
        self.runs(input).into_iter().map(|run| run.header).collect()
    }
}

impl Run {
    /// The run without its points and times: `main( f( ) #2 g( ) !`.
    pub fn calls(&self) -> String {
        let word = |line: &String| match line.split_once(' ')? {
            (">", function) => Some(format!("{function}(")),
            ("<", _) => Some(")".into()),
            ("!", _) => Some("!".into()),
            (_, rest) => rest.strip_prefix("thread ").map(|thread| format!("#{thread}")),
        };
        self.lines.iter().filter_map(word).collect::<Vec<_>>().join(" ")
    }
}
