//! The fixtures that are whole recordings.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use jitlens_lab::{Jdk, classes, fixture, repository, stdout};

use crate::fixtures::{compress, neutral};

pub struct Recorder {
    pub jitlens: PathBuf,
    pub jdk: Jdk,
    pub scratch: PathBuf,
}

impl Recorder {
    /// Gives each file's name and text.
    fn record(&self, name: &str, wrapper: &[&str], java: &[&str]) -> Result<Vec<(String, String)>> {
        let mut run = Command::new(&self.jitlens);
        run.env_clear().current_dir(&self.scratch).args(["run", "--output", name, "--"]).args(wrapper);
        stdout(run.arg(self.jdk.tool_path("java")).args(java))?;
        let host = format!("\"host\":\"{}\"", stdout(Command::new("uname").arg("-n"))?.trim());
        let file = |entry: std::io::Result<fs::DirEntry>| {
            let (name, text) = entry.and_then(|entry| Ok((entry.file_name(), fs::read_to_string(entry.path())?)))?;
            Ok((name.to_string_lossy().into_owned(), neutral(&self.jdk, &text).replace(&host, "\"host\":\"shop-1\"")))
        };
        fs::read_dir(self.scratch.join(name))?.map(file).collect()
    }

    pub fn example(&self) -> Result<()> {
        for (name, text) in self.record("shop", &[], &["-Xmx64m", "-cp", &classes().to_string_lossy(), "Shop"])? {
            let name = name.split_once('-').map_or(name.clone(), |(kind, _)| format!("{kind}.log"));
            if name != "recording.json" {
                compress(text.as_bytes(), &repository().join(format!("examples/recording/{name}.gz")))?;
            }
        }
        Ok(())
    }

    pub fn throttled(&self, cgroup: &Path) -> Result<()> {
        let script = format!("echo $$ >{}/cgroup.procs; exec \"$0\" \"$@\"", cgroup.display());
        let files = self.record(
            "throttled",
            &["/bin/sh", "-c", &script],
            &["-cp", &classes().to_string_lossy(), "Plant", "many"],
        )?;
        archive(files, &fixture("throttled.tar.zst"))
    }

    pub fn jmh(&self, jmh: &str) -> Result<()> {
        let source = fs::read_to_string(repository().join("crates/lab/jmh/Prices.java"))?;
        for (name, steps) in [("before", 1), ("after", 2)] {
            let line = |line: &str| {
                line.replace("// STEP", "").repeat(if line.ends_with("// STEP") { steps } else { 1 }) + "\n"
            };
            fs::write(self.scratch.join("Prices.java"), source.lines().map(line).collect::<String>())?;
            stdout(self.jdk.tool("javac", &self.scratch).args([
                "-proc:full",
                "-cp",
                jmh,
                "-d",
                "classes",
                "Prices.java",
            ]))?;
            // Behind a wrapper, the harness's helpers are recorded too.
            let mut files =
                self.record(name, &["/usr/bin/env"], &["-cp", &format!("classes:{jmh}"), "org.openjdk.jmh.Main"])?;
            files.iter_mut().for_each(|(_, text)| {
                *text = jmh.split(':').fold(text.clone(), |text, entry| text.replace(entry, "/app/jmh.jar"))
            });
            archive(files, &fixture(&format!("jmh-{name}.tar.zst")))?;
        }
        Ok(fs::copy(self.scratch.join("classes/META-INF/BenchmarkList"), fixture("BenchmarkList")).map(drop)?)
    }
}

fn archive(mut files: Vec<(String, String)>, to: &Path) -> Result<()> {
    let mut tar = tar::Builder::new(zstd::Encoder::new(File::create(to)?, 19)?);
    files.sort();
    for (name, text) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        header.set_mode(0o600);
        tar.append_data(&mut header, format!("recording/{name}"), text.as_bytes())?;
    }
    Ok(tar.into_inner()?.finish()?.flush()?)
}
