//! The benchmark's inputs: made by real JVMs on first use, and kept in target/bench.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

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
    plain("compile-log-8", |f, n| javac_log(8, f, n)),
    plain("compile-log-xcomp", |f, n| {
        stdout(install(21)?.java(f).args(log_compilation(n)).args(["-Xcomp", "Shop"])).map(drop)
    }),
    plain("compile-log-maven", maven_log),
    plain("compile-log-server", |f, n| {
        stdout(install(17)?.java(f).args(log_compilation(n)).args(["Server", "200000"])).map(drop)
    }),
    plain("compile-log-graal", |f, n| {
        let graal = ["-XX:+UnlockExperimentalVMOptions", "-XX:+UseJVMCICompiler"].map(str::to_owned);
        javac(&install(11)?, &["java/util/function/"], f, &[&graal[..], &log_compilation(n)].concat())
    }),
    plain("compile-log-gzip", |f, n| gzipped("compile-log", f, n)),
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
    plain("gc-log-gzip", |f, n| gzipped("gc-log", f, n)),
    Input {
        name: "jfr",
        bar: None,
        views: JIT_VIEWS,
        least_bytes: 12_000_000,
        make: |f, n| javac_recording(&["java/util/function/"], f, n),
    },
    Input { name: "jfr-large", bar: None, views: &[], least_bytes: 100_000_000, make: large_recording },
    plain("gzip-jfr", |f, n| gzipped("jfr", f, n)),
    plain("text", printed),
];

/// Without a bar or other views.
const fn plain(name: &'static str, make: fn(&Path, &str) -> Result<()>) -> Input {
    Input { name, bar: None, views: &[], least_bytes: 0, make }
}

fn path_of(name: &str) -> Result<PathBuf> {
    INPUTS.iter().find(|input| input.name == name).context("no such input")?.path()
}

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

/// Maven checks a project of many modules, for which it needs no plugin and no network.
fn maven_log(folder: &Path, file: &str) -> Result<()> {
    let (project, modules) = (folder.join("maven"), 0..1500);
    let named = |name: &str| format!("<groupId>shop</groupId><artifactId>{name}</artifactId><version>1</version>");
    let write = |name: &str, rest: String| {
        fs::create_dir_all(project.join(name))?;
        let start = format!("<modelVersion>4.0.0</modelVersion>{}<packaging>pom</packaging>", named(name));
        fs::write(project.join(name).join("pom.xml"), format!("<project>{start}{rest}</project>"))
    };
    let list: String = modules.clone().map(|number| format!("<module>../m{number}</module>")).collect();
    write("all", format!("<modules>{list}</modules>"))?;
    for number in modules {
        write(&format!("m{number}"), format!("<parent>{}<relativePath>../all</relativePath></parent>", named("all")))?;
    }
    let mut maven = Command::new("mvn");
    maven.env("JAVA_HOME", install(17)?.home).env("MAVEN_OPTS", log_compilation(file).join(" ")).current_dir(folder);
    stdout(maven.args(["--offline", "--quiet", "--file", "maven/all/pom.xml", "validate"]))
        .context("it needs Maven")?;
    Ok(fs::remove_dir_all(project)?)
}

fn gzipped(plain: &str, folder: &Path, file: &str) -> Result<()> {
    let mut packed = flate2::write::GzEncoder::new(File::create(folder.join(file))?, Default::default());
    std::io::copy(&mut File::open(path_of(plain)?)?, &mut packed)?;
    Ok(packed.try_finish()?)
}

/// The log of javac as that of ten JVMs, which differ in their pids.
fn tenfold(folder: &Path, file: &str) -> Result<()> {
    let mut out = BufWriter::new(File::create(folder.join(file))?);
    for digit in 0..10 {
        for line in BufReader::new(File::open(path_of("compile-log")?)?).lines() {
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
    // Line by line, since a child's peak memory is never below that of its parent.
    let mut out = BufWriter::new(File::create(folder.join(file))?);
    BufReader::new(File::open(path_of("gc-log")?)?)
        .lines()
        .try_for_each(|line| out.write_all(wrap(&line?).as_bytes()))?;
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
