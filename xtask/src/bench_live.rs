//! What watching costs a JVM, and what it costs jitlens. It needs Linux, and root for the probes.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::thread::ScopedJoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use jitlens_lab::{Jdk, classes, install, repository, stdout, workloads};

pub fn run(jitlens: &Path, rounds: usize) -> Result<()> {
    let (jdk, folder) = (install(25)?, repository().join("target/bench/live"));
    std::fs::create_dir_all(&folder)?;
    paired_builds(jitlens, &jdk, &folder, rounds)?;
    watching(jitlens, &jdk, &folder)
}

const WAYS: [&str; 4] =
    ["trace --via probes", "trace --via probes --output out", "run --light --output out", "run --output out"];

/// Each processor takes its share of the rounds.
fn paired_builds(jitlens: &Path, jdk: &Jdk, folder: &Path, rounds: usize) -> Result<()> {
    let processors = std::thread::available_parallelism()?.get();
    println!("\njavac, {rounds} pairs: the JVM's change, with its 95% interval");
    for way in WAYS {
        let pairs = std::thread::scope(|scope| {
            let share = |processor| {
                let own = (processor..rounds).step_by(processors);
                scope.spawn(move || own.map(|round| pair(jitlens, way, jdk, folder, processor, round)).collect())
            };
            let threads: Vec<ScopedJoinHandle<'_, Vec<_>>> = (0..processors).map(share).collect();
            threads.into_iter().flat_map(|thread| thread.join().expect("no panic")).collect::<Result<Vec<_>>>()
        })?;
        let [cpu, compilations] =
            [0, 1].map(|figure| interval(&pairs.iter().map(|pair| pair[figure]).collect::<Vec<_>>()));
        println!("  CPU time {cpu}, compilations {compilations}  jitlens {}", way.trim_end_matches(" out"));
    }
    Ok(())
}

/// The percent by which watching raises the JVM's CPU time and its compilations. Both JVMs run at once on one
/// processor, so that whatever else slows the machine slows them alike. With `-Xbatch` their JITs do nearly the same.
fn pair(jitlens: &Path, way: &str, jdk: &Jdk, folder: &Path, processor: usize, round: usize) -> Result<[f64; 2]> {
    let start = |is_watched: bool| -> Result<_> {
        let (own, mut command) = (folder.join(format!("{processor}-{is_watched}")), Command::new("taskset"));
        let _ = std::fs::remove_dir_all(&own);
        std::fs::create_dir(&own)?;
        command.current_dir(&own).stdout(Stdio::piped()).args(["-c", &processor.to_string()]);
        if is_watched {
            command.arg(jitlens).args(way.split(' ')).args(["--report", "/dev/null", "--"]);
        }
        command.arg(jdk.tool_path("java")).args(Jdk::save_counters("counters"));
        command.args(["-XX:ActiveProcessorCount=2", "-XX:+UseG1GC", "-Xbatch", "-cp"]).arg(classes());
        Ok((is_watched, command.args(["Builds", "-d", "classes"]).args(workloads()).spawn()?, own))
    };
    let mut figures = [[0.; 2]; 2];
    for (is_watched, child, own) in [start(round % 4 < 2)?, start(round % 4 >= 2)?] {
        let nanos = String::from_utf8(child.wait_with_output()?.stdout)?.trim().parse()?;
        figures[usize::from(is_watched)] = [nanos, jdk.counters(&own.join("counters"))?["sun.ci.totalCompiles"] as f64];
    }
    Ok([0, 1].map(|figure| (figures[1][figure] / figures[0][figure] - 1.) * 100.))
}

fn interval(changes: &[f64]) -> String {
    let (count, mean) = (changes.len() as f64, changes.iter().sum::<f64>() / changes.len() as f64);
    let error = (changes.iter().map(|change| (change - mean).powi(2)).sum::<f64>() / (count - 1.) / count).sqrt();
    // Student's t, near enough from five pairs on.
    format!("{mean:+.2}% ± {:.2}", error * (1.96 + 2.8 / (count - 1.)))
}

struct Piped(Child, Lines<BufReader<ChildStdout>>);

impl Piped {
    fn start(command: &mut Command, first: &str) -> Result<Piped> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let lines = BufReader::new(child.stdout.take().context("no pipe")?).lines();
        let mut piped = Piped(child, lines);
        piped.until(first).map(|_| piped)
    }

    fn until(&mut self, part: &str) -> Result<String> {
        self.1.by_ref().map_while(Result::ok).find(|line| line.contains(part)).context("it ended early")
    }

    fn ask(&mut self, line: &str) -> Result<()> {
        writeln!(self.0.stdin.as_ref().context("no pipe")?, "{line}")?;
        self.until("ready").map(drop)
    }

    /// Seconds of CPU time, and resident megabytes.
    fn use_so_far(&self) -> Result<(f64, f64)> {
        let read = |name| std::fs::read_to_string(format!("/proc/{}/{name}", self.0.id()));
        let field = |text: String, index: usize| {
            text.split(' ').nth(index).and_then(|word| word.parse::<f64>().ok()).unwrap_or(f64::NAN)
        };
        Ok(((field(read("stat")?, 13) + field(read("stat")?, 14)) / 100., field(read("statm")?, 1) * 4096. / 1e6))
    }
}

fn watching(jitlens: &Path, jdk: &Jdk, folder: &Path) -> Result<()> {
    let mut servant = Piped::start(
        jdk.java(folder).args(["-Xbatch", "-XX:TieredStopAtLevel=1", "-XX:CompileThresholdScaling=0.01", "Servant"]),
        "ready",
    )?;
    let seconds = |command: &mut Command| {
        (0..5).try_fold(f64::MAX, |least, _| {
            let start = Instant::now();
            stdout(command).map(|_| least.min(start.elapsed().as_secs_f64()))
        })
    };
    println!(
        "  `ps` is {:.0} times as fast as jps",
        seconds(&mut jdk.tool("jps", folder))? / seconds(Command::new(jitlens).arg("ps"))?
    );

    let mut tracer = Piped::start(
        Command::new(jitlens).args([
            "trace",
            "--format",
            "json",
            "--interval",
            "1h",
            "-p",
            &servant.0.id().to_string(),
        ]),
        "start",
    )?;
    std::thread::sleep(Duration::from_secs(1));
    let before = tracer.use_so_far()?;
    std::thread::sleep(Duration::from_secs(10));
    let after = tracer.use_so_far()?;
    println!("  on a quiet JVM, `trace` takes {:.1}% of a core and {:.0} MB", (after.0 - before.0) * 10., after.1);
    let delay = |_| {
        servant.ask("gc")?;
        let start = Instant::now();
        tracer.until("\"full\":true").map(|_| start.elapsed())
    };
    println!(
        "  a collection is printed within {} ms, the worst of 20",
        (0..20).map(delay).collect::<Result<Vec<_>>>()?.iter().max().map_or(0, Duration::as_millis)
    );
    // Each class gives a compilation's begin and end, a load and an unload, and two lines of the log.
    for round in 1..=4 {
        servant.ask("forge 50000 300")?;
        println!("  after {} generated classes it has {:.0} MB", round * 50_000, tracer.use_so_far()?.1);
    }
    drop(servant.0.stdin.take());
    let report = tracer.until("\"final\":true")?;
    println!(
        "  events lost: {}",
        report.split("\"lost_events\":").nth(1).and_then(|rest| rest.split(',').next()).unwrap_or("?")
    );
    Ok(servant.0.wait().and(tracer.0.wait()).map(drop)?)
}
