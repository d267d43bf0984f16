use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use jitlens_analysis::{Selection, summary};
use jitlens_live::Folder;

use crate::inputs;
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
    /// java, or anything that starts it: a script, Maven, Gradle
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

impl Run {
    pub fn execute(self) -> Result<()> {
        let file = Printer::open_report(self.report.as_deref())?;
        let folder = Folder::create(self.output.as_deref())?;
        if self.output.is_none() {
            say(&format!("recording into {}", folder.path().display()));
        }
        let path = folder.path().to_owned();
        let ended = jitlens_live::record(&self.command, folder, self.children)?;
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
    let scopes = Selection::default().scopes(inputs::read(&paths, inputs::top_tier_only())?)?;
    let runs: Vec<_> =
        scopes.into_iter().map(|scope| summary::summary(&inputs::with_classes(scope, &[], &[]))).collect();
    if file.is_none() {
        // The program may have left its last line open.
        writeln!(std::io::stderr())?;
    }
    let printer = Printer::report(file, format)?;
    Ok(super::summary::print(printer, &runs, &paths)?)
}
