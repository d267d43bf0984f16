//! Runs the binary in a scratch folder.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use jitlens_lab::Jdk;
use serde_json::Value;

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.path().join(name)).unwrap()).into_owned()
    }

    /// The arguments are split at spaces.
    pub fn jitlens(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_jitlens"));
        command.current_dir(self.path()).env_clear().env("PATH", "/usr/bin:/bin").env("TZ", "UTC");
        command.args(arguments.split(' '));
        command
    }

    pub fn text(&self, arguments: &str) -> String {
        jitlens_lab::stdout(&mut self.jitlens(arguments)).unwrap()
    }

    pub fn runs(&self, arguments: &str) -> Vec<Value> {
        let document: Value = serde_json::from_str(&self.text(&format!("{arguments} --format json"))).unwrap();
        assert_eq!(document["schema"], 1);
        list(&document["runs"]).to_vec()
    }

    /// The JSON of the only run.
    pub fn run(&self, arguments: &str) -> Value {
        let [run] = self
            .runs(arguments)
            .try_into()
            .unwrap_or_else(|runs: Vec<_>| panic!("{} runs for {arguments}", runs.len()));
        run
    }

    /// Records a workload into a folder. `java` has its options and arguments, between spaces.
    pub fn record(&self, jdk: &Jdk, folder: &str, java: &str) -> String {
        let mut run = self.jitlens(&format!("run --output {folder} --"));
        jitlens_lab::stdout(
            run.args([&jdk.tool_path("java"), "-cp"]).arg(jitlens_lab::classes()).args(java.split_whitespace()),
        )
        .unwrap()
    }

    /// For a program that never stands still by itself. If a busy machine holds it up, it runs again.
    pub fn record_undisturbed(&self, jdk: &Jdk, folder: &str, java: &str) {
        for _ in 0..3 {
            let _ = std::fs::remove_dir_all(self.path().join(folder));
            self.record(jdk, folder, java);
            if self.run(folder)["safepoints"]["max_ms"].as_f64() < Some(100.) {
                break;
            }
        }
    }

    /// The one line that comes with exit status 2.
    pub fn error(&self, arguments: &str) -> String {
        let output = self.jitlens(arguments).output().unwrap();
        let message = stderr(&output);
        assert_eq!((output.status.code(), output.stdout.len(), message.lines().count()), (Some(2), 0, 1), "{message}");
        message
    }
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list"))
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

pub fn notes(run: &Value) -> String {
    run["notes"].to_string()
}

pub fn fixture_bytes(name: &str) -> Vec<u8> {
    let (mut bytes, file) = (Vec::new(), std::fs::File::open(jitlens_lab::fixture(name)).unwrap());
    flate2::read::GzDecoder::new(file).read_to_end(&mut bytes).unwrap();
    bytes
}

pub fn fixture_text(name: &str) -> String {
    String::from_utf8(fixture_bytes(name)).unwrap()
}

/// A file of the example recording.
pub fn example_text(name: &str) -> String {
    fixture_text(&format!("../../../examples/recording/{name}.gz"))
}

/// The given fields of each row.
pub fn pick(rows: &Value, fields: &[&str]) -> Value {
    list(rows).iter().map(|row| fields.iter().map(|field| row[field].clone()).collect::<Value>()).collect()
}

/// A scratch folder with the compile log of `Tour` on JDK 25 as `jit.log`, and its text.
pub fn with_tour() -> (Scratch, String) {
    let (scratch, text) = (Scratch::new(), fixture_text("tour-jdk25.log.gz"));
    scratch.write("jit.log", &text);
    (scratch, text)
}

/// `Plant.java:12`, for the line of a workload that ends in this comment.
pub fn line_with(file: &str, comment: &str) -> String {
    let source = jitlens_lab::workloads().into_iter().find(|path| path.ends_with(file)).unwrap();
    let position =
        std::fs::read_to_string(source).unwrap().lines().position(|line| line.ends_with(&format!("// {comment}")));
    format!("{file}:{}", position.unwrap() + 1)
}

#[macro_export]
macro_rules! assert_has {
    ($text:expr, $part:expr) => {{
        let (text, part) = (&$text, &$part);
        assert!(text.contains(&part[..]), "no {part:?} in:\n{text}");
    }};
}
