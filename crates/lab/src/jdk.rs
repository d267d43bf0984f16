//! Finds and installs JDKs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::stdout;

pub const VERSIONS: [u32; 5] = [8, 11, 17, 21, 25];

#[derive(Clone, Debug)]
pub struct Jdk {
    pub version: u32,
    pub home: PathBuf,
}

pub fn in_ci() -> bool {
    env::var("CI").is_ok_and(|value| value == "true")
}

fn cache(version: u32) -> PathBuf {
    env::home_dir().unwrap_or_default().join(format!(".cache/jitlens/jdk/{version}"))
}

/// Installs the JDK from conda-forge, unless it is there.
pub fn install(version: u32) -> Result<Jdk> {
    if let Some(jdk) = Jdk::find(version) {
        return Ok(jdk);
    }
    let installer = ["micromamba", "mamba", "conda"].into_iter().find_map(|name| which::which(name).ok());
    let installer = installer.with_context(|| {
        format!("JDK {version} is missing: install micromamba or conda, or name the JDK's home in JITLENS_JDKS")
    })?;
    eprintln!("installing JDK {version} into {}", cache(version).display());
    let mut create = Command::new(installer);
    create.args(["create", "--quiet", "--yes", "--no-deps", "--channel", "conda-forge", "--prefix"]);
    stdout(create.arg(cache(version)).arg(format!("openjdk={version}")))?;
    Jdk::find(version).with_context(|| format!("the package of JDK {version} holds no JDK"))
}

impl Jdk {
    /// Looks in `JITLENS_JDKS`, then among the system's JDKs, then among those installed for the tests.
    pub fn find(version: u32) -> Option<Jdk> {
        let named = env::var_os("JITLENS_JDKS").unwrap_or_default();
        let mut system: Vec<_> =
            fs::read_dir("/usr/lib/jvm").into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        system.sort();
        let mut homes = env::split_paths(&named).chain(system).chain([cache(version).join("lib/jvm"), cache(version)]);
        // Not every JDK has a `release` file.
        let class_file_version = format!("JVM_CLASSFILE_MAJOR_VERSION {}", version + 44);
        let is_it = |home: &PathBuf| {
            let header = fs::read_to_string(home.join("include/classfile_constants.h")).unwrap_or_default();
            header.contains(&class_file_version) && home.join("bin/javac").exists()
        };
        homes.find(is_it).map(|home| Jdk { version, home })
    }

    /// For a test, which outside CI goes on without the JDKs that are missing.
    pub fn among(versions: &[u32]) -> Vec<Jdk> {
        let find = |&version: &u32| {
            let jdk = Jdk::find(version);
            assert!(jdk.is_some() || !in_ci(), "JDK {version} is missing; `cargo xtask test` installs it");
            jdk
        };
        versions.iter().filter_map(find).collect()
    }

    pub fn all() -> Vec<Jdk> {
        Jdk::among(&VERSIONS)
    }

    pub fn tool_path(&self, name: &str) -> String {
        self.home.join("bin").join(name).display().to_string()
    }

    /// Runs in `folder` with an empty environment, of which logs may hold a copy.
    pub fn tool(&self, name: &str, folder: &Path) -> Command {
        let mut command = Command::new(self.tool_path(name));
        command.env_clear().current_dir(folder);
        command
    }

    /// `java` with the workloads on its class path.
    pub fn java(&self, folder: &Path) -> Command {
        let mut command = self.tool("java", folder);
        command.arg("-cp").arg(crate::classes());
        command
    }

    /// The options that make a JVM save its own counters when it exits.
    pub fn save_counters(file: &str) -> [String; 2] {
        ["-XX:+PerfDataSaveToFile".into(), format!("-XX:PerfDataSaveFile={file}")]
    }

    /// The numbers among saved counters, as the JDK's `jstat` reads them.
    pub fn counters(&self, file: &Path) -> Result<HashMap<String, u64>> {
        let mut jstat = self.tool("jstat", Path::new("."));
        let listing =
            stdout(jstat.args(["-J-Djstat.showUnsupported=true", "-snap", &format!("file://{}", file.display())]))?;
        let pairs = listing.lines().filter_map(|line| line.split_once('='));
        Ok(pairs.filter_map(|(name, value)| Some((name.to_owned(), value.parse().ok()?))).collect())
    }
}
