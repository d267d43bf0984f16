//! Gives each input to the reader of its format, and joins what they find into runs.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Mutex, PoisonError};

use encoding_rs_io::DecodeReaderBytesBuilder;
use jitlens_model::{Names, Recording, Run, RunBuilder};

use crate::compile_log::{self, Unfinished};
use crate::input::{self, Input, Stream, Visitor};
use crate::{Cause, Error, Options};

/// A text format must show itself within this many bytes.
const HEAD_BYTES: usize = 1 << 20;

/// Reads files, folders and `-` (standard input). A path that gives nothing is an error.
pub fn read(paths: &[PathBuf], options: &Options) -> Result<Recording, Error> {
    let mut listed = Vec::new();
    for path in paths {
        let inputs = input::list(path).map_err(|cause| Error { input: path.display().to_string(), cause })?;
        options.progress.total.fetch_add(inputs.iter().filter_map(|input| input.bytes).sum(), Ordering::Relaxed);
        listed.push((path, inputs));
    }
    let mut reader = Reader::new(options);
    for (path, inputs) in listed {
        let (mut any, problems_before) = (false, reader.problems.len());
        for input in &inputs {
            any |= match reader.input(input) {
                Err(cause) if !input.in_folder => return Err(reader.explain(input.name(), cause, problems_before)),
                result => reader.member(&input.name(), result),
            };
        }
        if !any {
            return Err(reader.explain(path.display().to_string(), Cause::NothingInside, problems_before));
        }
    }
    reader.recover_thread_files();
    Ok(reader.finish())
}

/// Reads one input that is already in memory. It opens no file, not even those that a killed JVM's log names.
pub fn read_bytes(name: &str, bytes: &[u8], options: &Options) -> Result<Recording, Error> {
    let mut reader = Reader::new(options);
    input::unpack_bytes(name, bytes, &mut reader).map_err(|cause| reader.explain(name.to_owned(), cause, 0))?;
    Ok(reader.finish())
}

struct Reader<'o> {
    options: &'o Options,
    names: Mutex<Names>,
    builder: RunBuilder,
    opened: HashSet<PathBuf>,
    /// The folder of the file being read.
    folder: Option<PathBuf>,
    /// Compile logs whose tasks may still be in the compiler threads' files, each with its folder.
    unfinished: Vec<(Unfinished, Option<PathBuf>)>,
    /// Members of folders and archives that may be logs, but could not be read.
    problems: Vec<Error>,
}

impl<'o> Reader<'o> {
    fn new(options: &'o Options) -> Reader<'o> {
        Reader {
            options,
            names: Mutex::default(),
            builder: RunBuilder::default(),
            opened: HashSet::new(),
            folder: None,
            unfinished: Vec::new(),
            problems: Vec::new(),
        }
    }

    fn input(&mut self, input: &Input) -> Result<(), Cause> {
        let identity = input.path.canonicalize().unwrap_or_else(|_| input.path.clone());
        if self.opened.contains(&identity) {
            return Ok(());
        }
        self.folder = input.bytes.and(input.path.parent()).map(Path::to_owned);
        input::unpack_input(input, &self.options.progress.done, self)?;
        self.opened.insert(identity);
        Ok(())
    }

    /// Where a folder or an archive gave nothing, a member's own problem is the better explanation.
    fn explain(&mut self, input: String, cause: Cause, problems_before: usize) -> Error {
        self.problems.drain(problems_before..).next().unwrap_or(Error { input, cause })
    }

    fn recover_thread_files(&mut self) {
        for (log, folder) in std::mem::take(&mut self.unfinished) {
            for input in log.thread_files(folder.as_deref()) {
                let before = self.builder.runs().len();
                self.options.progress.total.fetch_add(input.bytes.unwrap_or(0), Ordering::Relaxed);
                let result = self.input(&input);
                self.member(&input.name(), result);
                self.builder.runs()[before..].iter_mut().for_each(|run| run.found_unasked = true);
            }
        }
    }

    fn finish(self) -> Recording {
        let mut runs: Vec<Run> = jitlens_model::merge(self.builder.into_runs());
        for run in &mut runs {
            compile_log::judge_coverage(run);
            run.notes.extend(self.problems.iter().map(|problem| format!("Left out {problem}.")));
        }
        Recording { names: self.names.into_inner().unwrap_or_else(PoisonError::into_inner), runs }
    }
}

impl Visitor for Reader<'_> {
    fn stream(&mut self, name: &str, stream: &mut Stream<'_>) -> Result<(), Cause> {
        let mut text = Stream::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream));
        // Nearly every log shows itself at once, and then no more than that is copied.
        if [4096, HEAD_BYTES].into_iter().any(|length| compile_log::is_compile_log(text.head(length))) {
            let unfinished = compile_log::read(name, &mut text, &self.names, self.options, &mut self.builder)?;
            self.unfinished.extend(unfinished.into_iter().map(|log| (log, self.folder.clone())));
            return Ok(());
        }
        Err(if text.head(0).trim_ascii().is_empty() { Cause::Empty } else { Cause::Unknown })
    }

    fn broke_off(&mut self, name: &str, error: io::Error) {
        if let Some(run) = self.builder.runs().last_mut() {
            run.notes.push(format!("{name}: reading stopped early ({error}); what came before was used."));
            run.sources.iter_mut().for_each(|source| source.damaged = true);
        }
    }

    fn member(&mut self, name: &str, result: Result<(), Cause>) -> bool {
        let Err(cause) = result else { return true };
        if !cause.is_foreign() {
            self.builder.discard_unended();
            self.problems.push(Error { input: name.to_owned(), cause });
        }
        false
    }
}
