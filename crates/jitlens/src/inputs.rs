//! The options that every view has, and reading what they name.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use jitlens_analysis::{Focus, Locator, Moment, Scope, Selection};
use jitlens_model::Recording;
use jitlens_read::{ClassPath, Detail, Options, in_parallel};

use crate::printer::{Format, Printer};
use crate::progress;

#[derive(clap::Args)]
pub struct Inputs {
    #[command(flatten)]
    sources: Sources,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(clap::Args)]
pub struct Sources {
    /// Files, folders, or - for standard input; plain or compressed
    #[arg(required = true, value_name = "INPUT")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub choice: Choice,
}

#[derive(Default, clap::Args)]
pub struct Choice {
    /// Only this JVM: its number in the output, its pid, or words of its label in `jitlens runs`
    #[arg(long, value_name = "NUMBER|LABEL")]
    run: Option<String>,
    /// Only from this uptime (93.5s, 2m) or clock time (14:05:30, 2027-01-02T14:05:30Z)
    #[arg(long, value_name = "T")]
    since: Option<Moment>,
    /// Only up to this uptime or clock time
    #[arg(long, value_name = "T")]
    until: Option<Moment>,
    /// Folders and jars with the classes, to give sites a file and a line [default: the JVM's own, if still there]
    #[arg(long, alias = "class-path", value_name = "PATH")]
    classpath: Vec<OsString>,
    /// Folders and archives with the source files
    #[arg(long, value_name = "PATH")]
    sources: Vec<OsString>,
    /// Also show the JVM's whole command line, with properties and program arguments
    #[arg(long)]
    show_arguments: bool,
}

impl Choice {
    /// Reads the inputs, and gives the chosen runs.
    pub fn scopes(&self, paths: &[PathBuf], options: Options, focus: Focus) -> Result<Vec<Scope<'static>>> {
        let selection = Selection { run: self.run.clone(), since: self.since, until: self.until, focus };
        let [classes, sources] = [&self.classpath, &self.sources]
            .map(|lists| lists.iter().flat_map(std::env::split_paths).collect::<Vec<_>>());
        if let Some(gone) = classes.iter().chain(&sources).find(|path| !path.exists() && !path.ends_with("*")) {
            anyhow::bail!("{}: no such file or folder, for --classpath or --sources", gone.display());
        }
        let with_classes = |scope: Scope<'static>| {
            let classes = ClassPath::new(&classes, &scope.run.jvm.class_path, &sources);
            Scope {
                locator: Some(Box::leak(Box::new(Locator::new(scope.run, scope.names, Box::new(classes))))),
                shows_arguments: self.show_arguments,
                ..scope
            }
        };
        Ok(selection.scopes(read(paths, options)?)?.into_iter().map(with_classes).collect())
    }
}

impl Sources {
    pub fn scopes(&self, options: Options, focus: Focus) -> Result<Vec<Scope<'static>>> {
        self.choice.scopes(&self.paths, options, focus)
    }

    /// The view of each chosen run. Of a JMH fork it is of the measurement iterations.
    pub fn answer<A: Send>(&self, options: Options, view: impl Fn(&Scope<'static>) -> A + Sync) -> Result<Vec<A>> {
        Ok(in_parallel(self.scopes(options, Focus::Measurement)?, None, |scope| view(&scope)))
    }

    /// For a view of how things came about, which takes a JMH fork from its start.
    pub fn history<A: Send>(&self, options: Options, view: impl Fn(&Scope<'static>) -> A + Sync) -> Result<Vec<A>> {
        Ok(in_parallel(self.scopes(options, Focus::Forks)?, None, |scope| view(&scope)))
    }
}

impl std::ops::Deref for Inputs {
    type Target = Sources;

    fn deref(&self) -> &Sources {
        &self.sources
    }
}

impl Inputs {
    pub fn printer(&self) -> Printer {
        Printer::stdout(self.format)
    }
}

/// Without what only single views need.
pub fn with(detail: Detail) -> Options {
    Options { detail, gc_phases: false, waits: false, ..Options::default() }
}

/// The recording lives until the process ends, which spares freeing it row by row.
fn read(paths: &[PathBuf], options: Options) -> Result<&'static Recording> {
    let recording = progress::showing(&options.progress, || jitlens_read::read(paths, &options))?;
    Ok(Box::leak(Box::new(recording)))
}
