//! What watching costs a JVM, and what it costs jitlens. It needs Linux, and root for the probes.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use jitlens_lab::{Jdk, classes, install, repository, stdout, workloads};

pub fn run(jitlens: &Path, rounds: usize) -> Result<()> {
    let (jdk, folder) = (install(25)?, repository().join("target/bench/live"));
    std::fs::create_dir_all(&folder)?;
    paired_builds(jitlens, &jdk, &folder, rounds)?;
    watching(jitlens, &jdk, &folder)
}

/// With `-Xbatch` the JIT does nearly the same in each run, so few pairs give a narrow interval.
fn paired_builds(jitlens: &Path, jdk: &Jdk, folder: &Path, rounds: usize) -> Result<()> {
    let ways = [
        "",
        "trace --via probes --report /dev/null",
        "run --light --output out --report /dev/null",
        "run --output out --report /dev/null",
    ];
    let mut results = vec![Vec::new(); ways.len()];
    // In four rounds each way follows each other once, since a run leaves its mark on the next.
    for index in (0..rounds).flat_map(|round| [0, 1, 3, 2].map(|turn| (round + turn) % ways.len())) {
        let _ = std::fs::remove_dir_all(folder.join("out"));
        let mut command = if index == 0 { Command::new(jdk.tool_path("java")) } else { Command::new(jitlens) };
        if index > 0 {
            command.args(ways[index].split(' ')).args(["--", &jdk.tool_path("java")]);
        }
        command.current_dir(folder).args(Jdk::save_counters("counters")).args(["-Xbatch", "-cp"]).arg(classes());
        let nanos: f64 = stdout(command.args(["Builds", "-d", "classes"]).args(workloads()))?.trim().parse()?;
        results[index].push([nanos, jdk.counters(&folder.join("counters"))?["sun.ci.totalCompiles"] as f64]);
    }
    println!("\njavac, {rounds} pairs of {:.1} s: the JVM's change, with its 95% interval", results[0][0][0] / 1e9);
    for (way, own) in ways.iter().zip(&results).skip(1) {
        let [cpu, compilations] = [0, 1].map(|figure| {
            let changes: Vec<f64> = own
                .iter()
                .zip(&results[0])
                .map(|(with, without)| (with[figure] / without[figure] - 1.) * 100.)
                .collect();
            let (count, mean) = (changes.len() as f64, changes.iter().sum::<f64>() / changes.len() as f64);
            let error =
                (changes.iter().map(|change| (change - mean).powi(2)).sum::<f64>() / (count - 1.) / count).sqrt();
            // Student's t, near enough from five pairs on.
            format!("{mean:+.2}% ± {:.2}", error * (1.96 + 2.8 / (count - 1.)))
        });
        println!(
            "  CPU time {cpu}, compilations {compilations}  jitlens {}",
            way.split(" --report").next().unwrap_or(way)
        );
    }
    Ok(())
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
