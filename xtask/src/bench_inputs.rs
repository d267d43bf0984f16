//! The benchmark's inputs: made by real JVMs on first use, and kept in target/bench.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jitlens_lab::{Jdk, docker_json, install, log_compilation, repository, stdout};

pub struct Input {
    pub name: &'static str,
    /// The bar for `summary`, as a share of md5sum's time.
    pub bar: Option<f64>,
    /// The other views that apply, as arguments.
    pub views: &'static [&'static str],
    least_bytes: u64,
    make: fn(folder: &Path, file: &str) -> Result<()>,
}

const PACKAGES: &[&str] = &["java/util/", "java/time/", "java/text/"];
const JIT_VIEWS: &[&str] = &[
    "hot",
    "warmup",
    "inlining",
    "deopts",
    "codecache",
    "method String::hashCode",
    "methods",
    "compiles",
    "advise",
    "diff {}",
    "report --output OUT/report",
    "export --to perfetto --output OUT/trace",
    "export --to parquet --output OUT/parquet",
    "export --to sqlite --output OUT/sqlite",
];

pub const INPUTS: &[Input] = &[
    Input {
        name: "compile-log",
        bar: Some(0.72),
        views: JIT_VIEWS,
        least_bytes: 60_000_000,
        make: |f, n| javac_log(25, f, n),
    },
    Input { name: "compile-log-8", bar: None, views: &[], least_bytes: 0, make: |f, n| javac_log(8, f, n) },
    Input {
        name: "compile-log-xcomp",
        bar: None,
        views: &[],
        least_bytes: 0,
        make: |f, n| stdout(install(21)?.java(f).args(log_compilation(n)).args(["-Xcomp", "Shop"])).map(drop),
    },
    Input { name: "compile-log-gzip", bar: None, views: &[], least_bytes: 0, make: gzipped },
    Input { name: "compile-log-tenfold", bar: Some(0.72), views: &[], least_bytes: 600_000_000, make: tenfold },
    Input { name: "compile-log-small", bar: None, views: &[], least_bytes: 900_000, make: small_log },
    Input {
        name: "gc-log",
        bar: Some(0.82),
        views: &["gc", "gc --list"],
        least_bytes: 50_000_000,
        make: |f, n| gc_log(25, "-XX:+UseG1GC -Xmn2m", "40000", f, n),
    },
    Input {
        name: "gc-log-tenfold",
        bar: Some(0.82),
        views: &[],
        least_bytes: 500_000_000,
        make: |f, n| gc_log(25, "-XX:+UseG1GC -Xmn2m", "400000", f, n),
    },
    Input {
        name: "gc-log-8",
        bar: Some(1.64),
        views: &[],
        least_bytes: 0,
        make: |f, n| gc_log(8, "-XX:+UseG1GC -Xmn2m", "25000", f, n),
    },
    Input {
        name: "gc-log-zgc",
        bar: Some(1.64),
        views: &[],
        least_bytes: 0,
        make: |f, n| gc_log(25, "-XX:+UseZGC", "60000", f, n),
    },
    Input {
        name: "gc-log-shenandoah",
        bar: Some(1.64),
        views: &[],
        least_bytes: 0,
        make: |f, n| {
            gc_log(21, "-XX:+UnlockExperimentalVMOptions -XX:+UseShenandoahGC -XX:-ShenandoahPacing", "30000", f, n)
        },
    },
    Input {
        name: "gc-log-kubernetes",
        bar: Some(1.64),
        views: &[],
        least_bytes: 0,
        make: |f, n| wrapped(f, n, |line| format!("2027-01-02T10:00:00.123456789Z stdout F {line}\n")),
    },
    Input {
        name: "gc-log-docker",
        bar: Some(1.64),
        views: &[],
        least_bytes: 0,
        make: |f, n| wrapped(f, n, docker_json),
    },
    Input {
        name: "jfr",
        bar: None,
        views: JIT_VIEWS,
        least_bytes: 12_000_000,
        make: |f, n| javac_recording(&["java/util/function/"], f, n),
    },
    Input { name: "jfr-large", bar: None, views: &[], least_bytes: 100_000_000, make: large_recording },
    Input { name: "text", bar: None, views: &[], least_bytes: 0, make: printed },
];

impl Input {
    pub fn path(&self) -> Result<PathBuf> {
        let folder = repository().join("target/bench");
        // The JDK's `jfr` takes no other ending.
        let ending = if self.name.starts_with("jfr") { "jfr" } else { "log" };
        let (path, partial) = (folder.join(self.name).with_extension(ending), format!("{}.partial", self.name));
        if !path.exists() {
            eprintln!("making {}", path.display());
            fs::create_dir_all(&folder)?;
            (self.make)(&folder, &partial)?;
            let bytes = fs::metadata(folder.join(&partial))?.len();
            ensure!(bytes >= self.least_bytes, "{} has only {bytes} bytes", self.name);
            fs::rename(folder.join(partial), &path)?;
        }
        Ok(path)
    }
}

fn small_log(folder: &Path, file: &str) -> Result<()> {
    stdout(install(8)?.java(folder).args(log_compilation(file)).args(["-Xbatch", "-XX:+PrintInlining", "Tour"]))
        .map(drop)
}

fn gzipped(folder: &Path, file: &str) -> Result<()> {
    let mut packed = flate2::write::GzEncoder::new(File::create(folder.join(file))?, Default::default());
    std::io::copy(&mut File::open(INPUTS[0].path()?)?, &mut packed)?;
    Ok(packed.try_finish()?)
}

/// The log of javac as that of ten JVMs, which differ in their pids.
fn tenfold(folder: &Path, file: &str) -> Result<()> {
    let mut out = BufWriter::new(File::create(folder.join(file))?);
    for digit in 0..10 {
        for line in BufReader::new(File::open(INPUTS[0].path()?)?).lines() {
            writeln!(out, "{}", line?.replace(" process='", &format!(" process='1{digit}")))?;
        }
    }
    Ok(out.flush()?)
}

fn gc_log(version: u32, flags: &str, megabytes: &str, folder: &Path, file: &str) -> Result<()> {
    let jdk = install(version)?;
    stdout(jdk.java(folder).args(flags.split(' ')).args(jdk.log_gc(file)).args(["-Xmx32m", "Litter", megabytes, "1"]))
        .map(drop)
}

/// The G1 log, as a log collector keeps it.
fn wrapped(folder: &Path, file: &str, wrap: fn(&str) -> String) -> Result<()> {
    let plain = INPUTS.iter().find(|input| input.name == "gc-log").context("no GC log to wrap")?.path()?;
    // Line by line, since a child's peak memory is never below that of its parent.
    let mut out = BufWriter::new(File::create(folder.join(file))?);
    BufReader::new(File::open(plain)?).lines().try_for_each(|line| out.write_all(wrap(&line?).as_bytes()))?;
    Ok(out.flush()?)
}

fn javac_log(version: u32, folder: &Path, file: &str) -> Result<()> {
    javac(&install(version)?, PACKAGES, folder, &log_compilation(file))
}

fn javac_recording(packages: &[&str], folder: &Path, file: &str) -> Result<()> {
    javac(&install(25)?, packages, folder, &[format!("-XX:StartFlightRecording=filename={file},compiler=all")])
}

/// Five JVMs' recordings, end to end.
fn large_recording(folder: &Path, file: &str) -> Result<()> {
    let mut joined = File::create(folder.join(file))?;
    (0..5).try_for_each(|_| {
        javac_recording(PACKAGES, folder, "part.jfr")?;
        std::io::copy(&mut File::open(folder.join("part.jfr"))?, &mut joined)?;
        Ok(fs::remove_file(folder.join("part.jfr"))?)
    })
}

fn printed(folder: &Path, file: &str) -> Result<()> {
    let options = [
        "-XX:+UnlockDiagnosticVMOptions".to_owned(),
        format!("-Xlog:jit+compilation=debug,jit+inlining=debug:file={file}::filecount=0"),
    ];
    javac(&install(25)?, PACKAGES, folder, &options)
}

/// javac compiles the JDK's own `java.base`, of which some packages are named and the rest is what they need.
fn javac(jdk: &Jdk, packages: &[&str], folder: &Path, options: &[String]) -> Result<()> {
    let (archive, module, source_path) = match jdk.version {
        8 => ("src.zip", "", ["-sourcepath", "sources"]),
        _ => ("lib/src.zip", "java.base/", ["--patch-module", "java.base=sources/java.base"]),
    };
    let archive = jdk.home.join(archive);
    let mut archive = zip::ZipArchive::new(File::open(&archive).with_context(|| archive.display().to_string())?)?;
    let sources = folder.join("sources");
    let mut named = String::new();
    for index in 0..archive.len() {
        let mut member = archive.by_index(index)?;
        let name = member.name()?.into_owned();
        if let Some(file) = name.strip_prefix(module).filter(|file| file.ends_with(".java")) {
            let path = sources.join(&name);
            path.parent().map(fs::create_dir_all).transpose()?;
            std::io::copy(&mut member, &mut File::create(path)?)?;
            if packages.iter().any(|package| file.starts_with(package)) {
                named += &format!("sources/{name}\n");
            }
        }
    }
    fs::write(sources.join("list"), named)?;
    fs::create_dir_all(sources.join("out"))?;
    let mut javac = jdk.tool("javac", folder);
    javac.args(options.iter().map(|option| format!("-J{option}"))).args(source_path);
    stdout(javac.args(["-nowarn", "-encoding", "UTF-8", "-d", "sources/out", "@sources/list"]))?;
    Ok(fs::remove_dir_all(sources)?)
}
