//! Everything that must pass before a change lands.

use std::process::Command;

use anyhow::{Result, ensure};
use jitlens_lab::{VERSIONS, in_ci, install, install_tools, repository, stdout, tool};

use crate::cargo;

const LINTERS: [(&str, &str); 6] = [
    ("prettier", "--check crates/output/src/html/web crates/lab/browser"),
    ("eslint", "--max-warnings 0"),
    ("tsc", "--project ."),
    ("ruff", "check --no-cache --line-length 120 examples crates/lab"),
    ("ruff", "format --no-cache --check --line-length 120 examples crates/lab"),
    ("mypy", "--strict --cache-dir target/mypy --ignore-missing-imports examples/fleet.py"),
];

pub fn run() -> Result<()> {
    for (command, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if cargo(&format!("{command} --version")).is_err() {
            stdout(Command::new("rustup").args(["component", "add", component]))?;
        }
    }
    // Installing mostly waits for downloads, so the compiler works meanwhile.
    let installing = std::thread::spawn(|| {
        let jdks: Vec<String> = VERSIONS
            .into_iter()
            .filter_map(|version| install(version).err())
            .map(|error| format!("{error:#}"))
            .collect();
        (jdks.len() < VERSIONS.len(), [jdks, install_tools()].concat())
    });
    let checked = cargo("fmt --all --check")
        .and_then(|()| cargo("clippy --workspace --all-targets --locked -- -D warnings"))
        .and_then(|()| cargo("test --workspace --locked --no-run"));
    let (has_jdk, missing) = installing.join().expect("installing does not panic");
    checked?;
    ensure!(missing.is_empty() || !in_ci() && has_jdk, "{}", missing.join("\n"));
    for (name, arguments) in LINTERS {
        eprintln!("$ {name} {arguments}");
        tool(name).map(|mut linter| stdout(linter.args(arguments.split(' ')).current_dir(repository()))).transpose()?;
    }
    cargo("test --workspace --locked")?;
    missing.iter().for_each(|reason| eprintln!("warning: some tests did not run. {reason}"));
    Ok(())
}
