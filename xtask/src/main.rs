//! The project's chores: `cargo xtask test`, `bench`, `fixtures` and `bpf`.

mod bench;
mod bench_inputs;
mod bench_live;
mod bpf;
mod fixtures;
mod recordings;
mod test;

use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Install the JDKs, then run rustfmt, clippy and all tests
    Test,
    /// Time jitlens against md5sum and any peers, in one run
    Bench(bench::Bench),
    /// Remake the fixtures and the example recording on real JVMs
    Fixtures(fixtures::Fixtures),
    /// Build the BPF object from its source, with clang
    Bpf,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Test => test::run(),
        Task::Bench(bench) => bench.run(),
        Task::Fixtures(fixtures) => fixtures.remake(),
        Task::Bpf => bpf::build(),
    }
}

fn cargo(arguments: &str) -> Result<()> {
    eprintln!("$ cargo {arguments}");
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    let status = cargo
        .args(arguments.split(' '))
        .current_dir(jitlens_lab::repository())
        .status()
        .context("cannot start cargo")?;
    ensure!(status.success(), "`cargo {arguments}` failed");
    Ok(())
}

/// Builds the release binary and gives its path.
fn release_binary() -> Result<std::path::PathBuf> {
    cargo("build --release --locked --package jitlens")?;
    let target = std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    Ok(jitlens_lab::repository().join(target).join("release/jitlens"))
}
