//! Everything that must pass before a change lands.

use std::process::Command;

use anyhow::{Result, ensure};
use jitlens_lab::{VERSIONS, in_ci, install, stdout};

use crate::cargo;

pub fn run() -> Result<()> {
    for (command, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if cargo(&format!("{command} --version")).is_err() {
            stdout(Command::new("rustup").args(["component", "add", component]))?;
        }
    }
    let mut missing: Vec<String> =
        VERSIONS.into_iter().filter_map(|version| install(version).err()).map(|e| format!("{e:#}")).collect();
    ensure!(missing.is_empty() || (!in_ci() && missing.len() < VERSIONS.len()), "{}", missing.join("\n"));
    if cfg!(target_os = "linux") && Command::new("tmux").arg("-V").output().is_err() {
        let script = "apt-get update && apt-get install --yes tmux";
        missing.extend(
            stdout(Command::new("sh").args(["-c", script])).err().map(|_| "tmux could not be installed.".to_owned()),
        );
    }

    cargo("fmt --all --check")?;
    cargo("clippy --workspace --all-targets --locked -- -D warnings")?;
    cargo("test --workspace --locked")?;
    missing.iter().for_each(|reason| eprintln!("warning: some tests did not run. {reason}"));
    Ok(())
}
