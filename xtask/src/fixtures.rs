//! Small real logs for the tests and the README, with nothing of the machine that made them.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use jitlens_lab::{Jdk, classes, fixture, install, log_compilation, record_everything, repository, stdout};

use crate::recordings::Recorder;

#[derive(clap::Args)]
pub struct Fixtures {
    /// Only the example recording
    #[arg(long)]
    example: bool,
    /// Only the JMH recordings, with this class path of JMH, its annotation processor and their libraries
    #[arg(long, value_name = "CLASS_PATH")]
    jmh: Option<String>,
    /// Only the throttled recording, made in this cgroup, which has half a processor
    #[arg(long, value_name = "DIR")]
    cgroup: Option<PathBuf>,
    /// Record with this jitlens instead of a release build
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

impl Fixtures {
    pub fn remake(self) -> Result<()> {
        let scratch = repository().join("target/fixtures");
        let _ = fs::remove_dir_all(&scratch);
        fs::create_dir_all(&scratch)?;
        let recorder = Recorder {
            jitlens: self.binary.map_or_else(crate::release_binary, Ok)?,
            jdk: install(25)?,
            scratch: scratch.clone(),
        };
        match (self.jmh, self.cgroup) {
            (Some(class_path), _) => recorder.jmh(&class_path),
            (_, Some(cgroup)) => recorder.throttled(&cgroup),
            _ if self.example => recorder.example(),
            _ => logs(&scratch).and_then(|()| recorder.example()),
        }
    }
}

fn logs(scratch: &Path) -> Result<()> {
    for version in [8, 25] {
        let jdk = install(version)?;
        stdout(jdk.java(scratch).arg("-Xbatch").args(log_compilation("jit.log")).arg("Tour"))?;
        save(&jdk, &scratch.join("jit.log"), &fixture(&format!("tour-jdk{version}.log.gz")))?;
    }

    for (version, collector) in [(8, "CMS"), (25, "G1"), (25, "Generational ZGC")] {
        let (jdk, name) = (install(version)?, collector.rsplit(' ').next().unwrap_or(collector).to_lowercase());
        let flags = jdk.collectors().filter(|(known, _)| *known == collector).flat_map(|(_, flags)| flags);
        stdout(jdk.java(scratch).args(flags).args(jdk.log_gc(&name)).args(["-Xmx48m", "Litter", "300", "20"]))?;
        save(&jdk, &scratch.join(&name), &fixture(&format!("{name}-jdk{version}.log.gz")))?;
    }
    for version in [8, 25] {
        let jdk = install(version)?;
        stdout(jdk.java(scratch).args([&record_everything(scratch, "all.jfr"), "-Xbatch", "-Xmx16m", "Tour"]))?;
        compress(&fs::read(scratch.join("all.jfr"))?, &fixture(&format!("tour-jdk{version}.jfr.gz")))?;
    }
    let printing = ["-Xbatch", "-XX:+UnlockDiagnosticVMOptions", "-XX:+PrintCompilation", "-XX:+PrintInlining"];
    let printed = stdout(install(25)?.java(scratch).args(printing).args(["-Xlog:deoptimization=debug", "Tour"]))?;
    compress(printed.as_bytes(), &fixture("tour-jdk25.txt.gz"))?;
    Ok(())
}

fn save(jdk: &Jdk, from: &Path, to: &Path) -> Result<()> {
    compress(neutral(jdk, &fs::read_to_string(from)?).as_bytes(), to)
}

pub fn neutral(jdk: &Jdk, text: &str) -> String {
    let places = [
        (classes(), "/app/classes"),
        (&jdk.home.canonicalize().unwrap_or_default(), "/opt/jdk"),
        (&jdk.home, "/opt/jdk"),
        (repository(), "/app"),
    ];
    places.iter().fold(text.to_owned(), |text, (place, neutral)| text.replace(&*place.to_string_lossy(), neutral))
}

pub fn compress(bytes: &[u8], to: &Path) -> Result<()> {
    to.parent().map(fs::create_dir_all).transpose()?;
    let mut file = GzEncoder::new(File::create(to)?, Compression::best());
    file.write_all(bytes)?;
    file.finish()?;
    Ok(())
}
