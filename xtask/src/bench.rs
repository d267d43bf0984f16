//! Times commands in turn on the same file, so that their ratios hold whatever else the machine is doing.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

use crate::bench_inputs::INPUTS;

#[derive(clap::Args)]
pub struct Bench {
    /// Only the inputs whose names start so; `live` measures what watching a JVM costs
    only: Option<String>,
    /// Instead of the usual inputs, this one; for --peer it is called `file`
    #[arg(long)]
    file: Option<PathBuf>,
    /// A command to time beside jitlens, with {} for the file: 'compile-log=java -jar logc.jar -S {}'
    #[arg(long, value_name = "INPUT=COMMAND")]
    peer: Vec<String>,
    /// Time every command in every format, and list the slowest
    #[arg(long)]
    all: bool,
    /// How often each command runs; the median counts
    #[arg(long, default_value_t = 11)]
    rounds: usize,
}

const VIEWS: [&str; 19] = [
    "summary",
    "advise",
    "runs",
    "hot",
    "warmup",
    "inlining",
    "deopts",
    "codecache",
    "method String::hashCode",
    "methods",
    "compiles",
    "compiles --inlining",
    "compiles --totals",
    "gc",
    "gc --list",
    "explain",
    "diff {}",
    "check --rule jvm.pid~>~0",
    "sql SELECT~tier,~percentile(time_ms,~99)~FROM~compilations~GROUP~BY~tier",
];
const WRITERS: [&str; 5] = [
    "report --output OUT/report",
    "export --to perfetto --output OUT/trace",
    "export --to parquet --output OUT/parquet",
    "export --to sqlite --output OUT/sqlite",
    "export --to graal-csv --overwrite --output OUT/graal",
];
const SLOWEST_LISTED: usize = 12;

struct Contender {
    label: String,
    words: Vec<String>,
    seconds: Vec<f64>,
    peak_bytes: u64,
    failed: bool,
}

impl Bench {
    pub fn run(self) -> Result<()> {
        for peer in &self.peer {
            let mut names = INPUTS.iter().map(|input| input.name).chain(["file"]);
            ensure!(names.any(|name| peer.starts_with(&format!("{name}="))), "--peer {peer} names none of the inputs");
        }
        let jitlens = crate::release_binary()?;
        if self.only.as_deref() == Some("live") {
            return crate::bench_live::run(&jitlens, self.rounds);
        }
        if let Some(file) = &self.file {
            return self.compare("file", file, &[], None, &jitlens);
        }
        let chosen = INPUTS.iter().filter(|input| self.only.as_ref().is_none_or(|only| input.name.starts_with(only)));
        for input in chosen {
            match input.path() {
                Ok(path) => self.compare(input.name, &path, input.views, input.bar, &jitlens)?,
                Err(error) => println!("\n{}: NOT TIMED, since it could not be made: {error:#}", input.name),
            }
        }
        Ok(())
    }

    fn compare(&self, name: &str, path: &Path, views: &[&str], bar: Option<f64>, jitlens: &Path) -> Result<()> {
        let path = path.display().to_string();
        let mut contenders = vec![Contender::new("md5sum", ["md5sum", &path])];
        let out = jitlens_lab::repository().join("target/bench/out");
        std::fs::create_dir_all(&out)?;
        let every = || {
            VIEWS
                .iter()
                .flat_map(|view| ["text", "json", "csv"].map(|format| format!("{view} --format {format}")))
                .chain(WRITERS.map(str::to_owned))
        };
        let views: Vec<String> =
            if self.all { every().skip(1).collect() } else { views.iter().map(|&view| view.to_owned()).collect() };
        for view in ["summary"].into_iter().chain(views.iter().map(String::as_str)) {
            // `~` is a space within a word.
            let word =
                |word: &str| word.replace('~', " ").replace("{}", &path).replace("OUT", &out.display().to_string());
            let words: Vec<String> = [jitlens.display().to_string()]
                .into_iter()
                .chain(view.split(' ').map(word))
                .chain([path.clone()])
                .collect();
            contenders
                .push(Contender::new(&format!("jitlens {}", view.replace('~', " ")), words.iter().map(String::as_str)));
        }
        if name.starts_with("jfr") {
            let words = [&jitlens_lab::install(25)?.tool_path("jfr"), "view", "longest-compilations", &path];
            contenders.push(Contender::new("jfr view longest-compilations", words));
        }
        for peer in self.peer.iter().filter_map(|peer| peer.strip_prefix(name)?.strip_prefix('=')) {
            contenders.push(Contender::new(peer, ["sh", "-c", &peer.replace("{}", "\"$0\""), &path]));
        }
        for _ in 0..self.rounds.max(1) {
            contenders.iter_mut().try_for_each(Contender::time)?;
        }

        let megabytes = std::fs::metadata(&path)?.len() as f64 / 1e6;
        println!("\n{name}: {megabytes:.1} MB, median of {}", self.rounds);
        println!("{:>10} {:>9} {:>9} {:>8}", "ms", "/ md5sum", "/ summary", "peak MB");
        let (md5sum, summary) = (contenders[0].median(), contenders[1].median());
        if self.all {
            contenders[2..].sort_by(|a, b| b.median().total_cmp(&a.median()));
            contenders.truncate(2 + SLOWEST_LISTED);
        }
        for contender in &contenders {
            let (time, peak) = (contender.median(), contender.peak_bytes as f64 / 1e6);
            let failed = if contender.failed { "   (FAILED, so its time means little)" } else { "" };
            println!(
                "{:>10.1} {:>9.2} {:>9.1} {peak:>8.0}  {}{failed}",
                time * 1e3,
                time / md5sum,
                time / summary,
                contender.label
            );
        }
        if let Some(bar) = bar {
            let verdict = |met: bool| if met { "met" } else { "MISSED" };
            let memory = 16. + megabytes / 2.;
            let (fast, small) = (summary / md5sum <= bar, contenders[1].peak_bytes as f64 / 1e6 <= memory);
            println!("  bar of {bar} of md5sum: {}; bar of {memory:.0} MB: {}", verdict(fast), verdict(small));
        }
        Ok(())
    }
}

impl Contender {
    fn new<'w>(label: &str, words: impl IntoIterator<Item = &'w str>) -> Contender {
        let words = words.into_iter().map(str::to_owned).collect();
        Contender { label: label.to_owned(), words, seconds: Vec::new(), peak_bytes: 0, failed: false }
    }

    fn time(&mut self) -> Result<()> {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).stdout(Stdio::null()).stderr(Stdio::null());
        let start = Instant::now();
        let used = command.spawn().with_context(|| format!("cannot start {}", self.label))?.wait4()?;
        self.seconds.push(start.elapsed().as_secs_f64());
        self.peak_bytes = self.peak_bytes.max(used.rusage.maxrss);
        self.failed |= !used.status.success();
        ensure!(self.label != "jitlens summary" || !self.failed, "{} failed", self.label);
        Ok(())
    }

    fn median(&self) -> f64 {
        let mut seconds = self.seconds.clone();
        seconds.sort_by(f64::total_cmp);
        seconds[seconds.len() / 2]
    }
}
