use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use jitlens_analysis::{Focus, summary};
use jitlens_live::{Folder, Settings};

use crate::inputs::{self, Choice};
use crate::printer::{Format, Printer, say};

pub const NO_JVM: &str = "no JVM was recorded: the command started none, or one that rejected its options, or started it \
    without this environment (sudo, ssh, a container, a daemon that was already running).";

#[derive(clap::Args)]
pub struct Run {
    /// A new or empty folder for the recording [default: jitlens-DATE-TIME]
    #[arg(long, short, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Write the summary to this file instead of stderr
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// How to print the summary
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// If the command is `java` itself, also record the JVMs that it starts
    #[arg(long)]
    children: bool,
    #[command(flatten)]
    detail: Detail,
    /// java, or anything that starts it: a script, Maven, Gradle
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

#[derive(clap::Args)]
pub struct Detail {
    /// No compile log: only rotating logs, counters and samples, for as long as you like
    #[arg(long)]
    light: bool,
    /// The most that the recording may take, with its files in /tmp: 500m, 2g
    #[arg(long, value_name = "SIZE", default_value = "1g", value_parser = size)]
    max_size: u64,
}

fn size(text: &str) -> Result<u64, &'static str> {
    let bytes = jitlens_analysis::parse_size(text.trim_end_matches(['i', 'B', 'b', ' ']));
    bytes.filter(|&bytes| bytes >= 4 << 20).ok_or("expected a size of 4m or more, such as 500m or 2g")
}

impl Detail {
    pub fn settings(&self, children: bool) -> Settings {
        Settings { children, light: self.light, max_bytes: self.max_size }
    }
}

impl Run {
    pub fn execute(self) -> Result<()> {
        let file = Printer::open_report(self.report.as_deref()).unwrap_or_else(|error| {
            say(&format!("{error:#}; the summary goes to stderr."));
            None
        });
        let folder = match Folder::create(self.output.as_deref()) {
            // A full disk or a lost volume must not keep a service from starting.
            Err(error @ jitlens_live::Error::Folder { .. }) => {
                say(&format!("{error}; the command runs without being recorded."));
                jitlens_live::exit_like(jitlens_live::run_unrecorded(&self.command)?)
            }
            folder => folder?,
        };
        if self.output.is_none() {
            say(&format!("recording into {}", folder.path().display()));
        }
        let path = folder.path().to_owned();
        let ended = jitlens_live::record(&self.command, folder, self.detail.settings(self.children))?;
        // From here on, the exit status is the program's, whatever happens.
        ended.notes.iter().for_each(|note| say(note));
        if !ended.recorded {
            say(NO_JVM);
        } else if let Err(error) = report(file, self.format, path) {
            say(&format!("no summary: {error:#}"));
        }
        jitlens_live::exit_like(ended.status)
    }
}

fn report(file: Option<File>, format: Format, folder: PathBuf) -> Result<()> {
    let paths = [folder];
    let scopes = Choice::default().scopes(&paths, inputs::with(jitlens_read::Detail::Findings), Focus::Measurement)?;
    let runs: Vec<_> = scopes.iter().map(summary::summary).collect();
    if file.is_none() {
        // The program may have left its last line open.
        writeln!(std::io::stderr())?;
    }
    let printer = Printer::report(file, format)?;
    Ok(super::summary::print(printer, &runs, &paths)?)
}
