//! Small real logs for the tests and the README, with nothing of the machine that made them.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use flate2::Compression;
use flate2::write::GzEncoder;
use jitlens_lab::{Jdk, classes, fixture, install, log_compilation, record_everything, repository, stdout};

pub fn remake() -> Result<()> {
    let scratch = repository().join("target/fixtures");
    let _ = fs::remove_dir_all(&scratch);
    fs::create_dir_all(&scratch)?;
    for version in [8, 25] {
        let jdk = install(version)?;
        stdout(jdk.java(&scratch).arg("-Xbatch").args(log_compilation("jit.log")).arg("Tour"))?;
        save(&jdk, &scratch.join("jit.log"), &fixture(&format!("tour-jdk{version}.log.gz")))?;
    }

    for (version, collector) in [(8, "CMS"), (25, "G1"), (25, "Generational ZGC")] {
        let (jdk, name) = (install(version)?, collector.rsplit(' ').next().unwrap_or(collector).to_lowercase());
        let flags = jdk.collectors().filter(|(known, _)| *known == collector).flat_map(|(_, flags)| flags);
        stdout(jdk.java(&scratch).args(flags).args(jdk.log_gc(&name)).args(["-Xmx48m", "Litter", "300", "20"]))?;
        save(&jdk, &scratch.join(&name), &fixture(&format!("{name}-jdk{version}.log.gz")))?;
    }
    for version in [8, 25] {
        let jdk = install(version)?;
        stdout(jdk.java(&scratch).args([&record_everything(&scratch, "all.jfr"), "-Xbatch", "-Xmx16m", "Tour"]))?;
        compress(&fs::read(scratch.join("all.jfr"))?, &fixture(&format!("tour-jdk{version}.jfr.gz")))?;
    }
    let printing = ["-Xbatch", "-XX:+UnlockDiagnosticVMOptions", "-XX:+PrintCompilation", "-XX:+PrintInlining"];
    let printed = stdout(install(25)?.java(&scratch).args(printing).args(["-Xlog:deoptimization=debug", "Tour"]))?;
    compress(printed.as_bytes(), &fixture("tour-jdk25.txt.gz"))?;
    let (jdk, recording) = (install(25)?, repository().join("examples/recording"));
    let mut run = std::process::Command::new(crate::release_binary()?);
    run.env_clear().current_dir(&scratch).args(["run", "--output", "shop", "--", &jdk.tool_path("java")]);
    stdout(run.args(["-Xmx64m", "-cp"]).arg(classes()).arg("Shop"))?;
    for entry in fs::read_dir(scratch.join("shop"))? {
        let path = entry?.path();
        if let Some((kind, _)) = path.file_name().and_then(|name| name.to_str()?.split_once('-')) {
            save(&jdk, &path, &recording.join(format!("{kind}.log.gz")))?;
        }
    }
    Ok(())
}

fn save(jdk: &Jdk, from: &Path, to: &Path) -> Result<()> {
    let mut text = fs::read_to_string(from)?;
    let places = [
        (classes(), "/app/classes"),
        (&jdk.home.canonicalize()?, "/opt/jdk"),
        (&jdk.home, "/opt/jdk"),
        (repository(), "/app"),
    ];
    for (place, neutral) in places {
        text = text.replace(&*place.to_string_lossy(), neutral);
    }
    compress(text.as_bytes(), to)
}

fn compress(bytes: &[u8], to: &Path) -> Result<()> {
    to.parent().map(fs::create_dir_all).transpose()?;
    let mut file = GzEncoder::new(File::create(to)?, Compression::best());
    file.write_all(bytes)?;
    file.finish()?;
    Ok(())
}
