//! Compiles the Java programs once for all tests.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result};

use crate::{Jdk, VERSIONS, repository, stdout};

/// The sources of the workloads and the examples.
pub fn workloads() -> Vec<PathBuf> {
    let folders = ["crates/lab/workloads", "examples"].map(|folder| fs::read_dir(repository().join(folder)));
    let files = folders.into_iter().flatten().flatten().flatten().map(|entry| entry.path());
    let mut sources: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|extension| extension == "java")).collect();
    sources.sort();
    sources
}

/// The folder of their classes, which run on Java 8 and later.
pub fn classes() -> &'static Path {
    static CLASSES: OnceLock<PathBuf> = OnceLock::new();
    CLASSES.get_or_init(|| compile().expect("the workloads compile"))
}

fn compile() -> Result<PathBuf> {
    let (sources, mut hasher) = (workloads(), DefaultHasher::new());
    sources.iter().for_each(|source| fs::read(source).ok().hash(&mut hasher));
    let parent = repository().join("target/lab");
    let classes = parent.join(format!("{:x}", hasher.finish()));
    if !classes.exists() {
        let jdk = VERSIONS.into_iter().find_map(Jdk::find).context("no JDK is installed")?;
        fs::create_dir_all(&parent)?;
        let scratch = tempfile::tempdir_in(&parent)?;
        let release = if jdk.version > 8 { &["--release", "8"][..] } else { &[] };
        stdout(jdk.tool("javac", scratch.path()).args(release).args(["-g", "-d", "."]).args(&sources))?;
        // If another test process has got there first, its classes are the same.
        let _ = fs::rename(scratch.path(), &classes);
    }
    Ok(classes)
}
