//! Real JDKs and the Java programs that tests, fixtures and benchmarks run on them.

mod collectors;
mod jdk;
mod jfr;
mod tools;
mod workloads;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub use jdk::{Jdk, VERSIONS, in_ci, install};
pub use jfr::record_everything;
pub use tools::{install_tools, tool};
pub use workloads::{classes, workloads};

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate lies in crates/")
}

/// A file made by `cargo xtask fixtures`.
pub fn fixture(name: &str) -> PathBuf {
    repository().join("crates/lab/fixtures").join(name)
}

pub fn log_compilation(file: &str) -> [String; 3] {
    ["-XX:+UnlockDiagnosticVMOptions".into(), "-XX:+LogCompilation".into(), format!("-XX:LogFile={file}")]
}

/// The stdout of a command that must succeed.
pub fn stdout(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    let [out, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    ensure!(output.status.success(), "{command:?} ended with {}\n{errors}\n{out:.2000}", output.status);
    Ok(out.into_owned())
}

/// A line of ASCII text as Docker's `json-file` driver keeps it.
pub fn docker_json(line: &str) -> String {
    let text = line.replace('\\', "\\\\").replace('"', "\\\"").replace('>', "\\u003e");
    format!("{{\"log\":\"{text}\\n\",\"stream\":\"stdout\",\"time\":\"2027-01-02T10:00:00.123456789Z\"}}\n")
}

/// A hash that is the same in every release of Rust (FNV-1a).
pub fn fingerprint(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
