//! The other programs that the tests hold our output against.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::{in_ci, repository, stdout};

/// Each with its Debian package.
const PROGRAMS: [(&str, &str); 7] = [
    ("tmux", "tmux"),
    ("chromium", "chromium"),
    ("prometheus", "prometheus"),
    ("promtool", "prometheus"),
    ("node", "nodejs"),
    ("npm", "npm"),
    ("python3", "python3-venv"),
];

fn find(name: &str) -> Option<PathBuf> {
    let own = ["target/python/bin", "node_modules/.bin"].map(|folder| repository().join(folder).join(name));
    let is_own = ["python", "ruff", "mypy", "eslint", "prettier", "tsc", "playwright-core"].contains(&name);
    if is_own { own.into_iter().find(|path| path.exists()) } else { which::which(name).ok() }
}

/// For a test, which outside CI goes on without a program that is missing.
pub fn tool(name: &str) -> Option<Command> {
    let path = find(name);
    assert!(path.is_some() || !in_ci(), "{name} is missing; `cargo xtask test` installs it");
    path.map(Command::new)
}

/// Gives what could not be installed.
pub fn install_tools() -> Vec<String> {
    let run = |script: &str| -> Result<()> {
        eprintln!("$ {script}");
        stdout(Command::new("sh").args(["-c", script]).current_dir(repository())).map(drop)
    };
    let packages: Vec<&str> =
        PROGRAMS.iter().filter(|(name, _)| find(name).is_none()).map(|(_, package)| *package).collect();
    let apt = format!(
        "apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends {}",
        packages.join(" ")
    );
    let python = "python3 -m venv target/python && target/python/bin/pip install --quiet --requirement crates/lab/requirements.txt";
    let scripts =
        [(!packages.is_empty()).then_some(&*apt), find("playwright-core").is_none().then_some("npm ci"), Some(python)];
    scripts.into_iter().flatten().filter_map(|script| run(script).err()).map(|error| format!("{error:#}")).collect()
}
