//! Gives each input to the reader of its format, and joins what they find into runs.

use std::collections::{HashMap, HashSet};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Mutex, PoisonError};

use encoding_rs_io::DecodeReaderBytesBuilder;
use jitlens_model::{BenchmarkPlan, GivenUp, Names, Recording, Run, RunBuilder, Source, SourceKind};

use crate::compile_log::{self, Unfinished};
use crate::input::rotation::Rotated;
use crate::input::{self, Input, Stream, Visitor};
use crate::jfr::{self, Recordings};
use crate::lock;
use crate::text_log::TextLogs;
use crate::{Cause, Error, Manifest, Options, graal_csv, journal, scan};

/// A compile log must show itself within this many bytes.
const HEAD_BYTES: usize = 1 << 20;

/// Nearly every file shows what it is within this many.
const FIRST_BYTES: usize = 4096;

const MOST_MANIFEST_BYTES: u64 = 64 << 20;

const UNFINISHED: &str = "The recording is unfinished: jitlens still runs or was killed, or the disk filled up. Its logs \
    and CPU samples may end before the JVM did.";

/// Reads files, folders and `-` (standard input). A path that gives nothing is an error.
pub fn read(paths: &[PathBuf], options: &Options) -> Result<Recording, Error> {
    let mut listed = Vec::new();
    for path in paths {
        let inputs = input::list(path).map_err(|cause| Error { input: path.display().to_string(), cause })?;
        options.progress.total.fetch_add(inputs.iter().filter_map(|input| input.bytes).sum(), Ordering::Relaxed);
        listed.push((path, inputs));
    }
    let recording = record(options, |reader| {
        for (path, inputs) in listed {
            let (mut any, problems_before) = (false, reader.problems.len());
            for input in &inputs {
                any |= match reader.input(input) {
                    Err(cause) if cause.is_companion() && paths.len() > 1 => true,
                    // The last file of a rotated set may be empty, or hold only a collector's closing statistics.
                    Err(cause @ (Cause::Empty | Cause::NoEvent)) if is_in_rotated_set(path, paths) => {
                        reader.member(&input.name(), Err(cause));
                        true
                    }
                    Err(cause) if !input.in_folder => return Err(reader.explain(input.name(), cause, problems_before)),
                    result => reader.member(&input.name(), result),
                };
            }
            if !any {
                return Err(reader.explain(path.display().to_string(), Cause::NothingInside, problems_before));
            }
        }
        reader.recover_thread_files();
        Ok(())
    })?;
    match paths.first().filter(|_| recording.runs.is_empty()) {
        Some(path) => Err(Error { input: path.display().to_string(), cause: Cause::NothingInside }),
        None => Ok(recording),
    }
}

fn is_in_rotated_set(path: &Path, named: &[PathBuf]) -> bool {
    let set = |path: &Path| Rotated::of(&path.to_string_lossy()).set.to_owned();
    named.iter().any(|other| other != path && set(other) == set(path))
}

/// Reads one input that is already in memory. It opens no file, not even those that a killed JVM's log names.
pub fn read_bytes(name: &str, bytes: &[u8], options: &Options) -> Result<Recording, Error> {
    record(options, |reader| {
        input::unpack_bytes(name, bytes, reader).map_err(|cause| reader.explain(name.to_owned(), cause, 0))
    })
}

fn record(options: &Options, read: impl FnOnce(&mut Reader<'_>) -> Result<(), Error>) -> Result<Recording, Error> {
    let names = Mutex::default();
    let mut reader = Reader {
        options,
        names: &names,
        builder: RunBuilder::default(),
        text_logs: TextLogs::new(&names),
        recordings: Recordings::new(&names),
        journals: Vec::new(),
        opened: HashSet::new(),
        folder: None,
        unfinished: Vec::new(),
        pids: HashMap::new(),
        working_folders: HashMap::new(),
        unfinished_folders: HashSet::new(),
        benchmarks: Vec::new(),
        late_jvms: 0,
        broken_off: Vec::new(),
        problems: Vec::new(),
    };
    read(&mut reader)?;
    let runs = reader.finish();
    Ok(Recording { names: names.into_inner().unwrap_or_else(PoisonError::into_inner), runs })
}

struct Reader<'r> {
    options: &'r Options,
    names: &'r Mutex<Names>,
    builder: RunBuilder,
    text_logs: TextLogs<'r>,
    recordings: Recordings<'r>,
    journals: Vec<Run>,
    opened: HashSet<PathBuf>,
    /// The folder of the file being read.
    folder: Option<PathBuf>,
    /// Compile logs whose tasks may still be in the compiler threads' files, each with its folder.
    unfinished: Vec<(Unfinished, Option<PathBuf>)>,
    /// By the name of a file, from manifests.
    pids: HashMap<PathBuf, u32>,
    /// By the folder of a recording.
    working_folders: HashMap<PathBuf, String>,
    unfinished_folders: HashSet<PathBuf>,
    benchmarks: Vec<BenchmarkPlan>,
    late_jvms: usize,
    broken_off: Vec<(String, io::Error)>,
    /// Members of folders and archives that may be logs, but could not be read.
    problems: Vec<Error>,
}

impl Reader<'_> {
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

    fn manifest(&mut self, name: &str, text: impl Read) -> Result<(), Cause> {
        let manifest: Manifest =
            serde_json::from_reader(io::BufReader::new(text.take(MOST_MANIFEST_BYTES))).map_err(io::Error::from)?;
        if manifest.jitlens_recording > Manifest::VERSION {
            return Err(Cause::Unsupported("a recording made by a newer jitlens"));
        }
        self.working_folders.extend(Path::new(name).parent().map(Path::to_owned).zip(manifest.working_folder));
        self.pids.extend(manifest.files.into_iter().map(|file| (Path::new(name).with_file_name(file.name), file.pid)));
        self.unfinished_folders.extend(Path::new(name).parent().filter(|_| manifest.unfinished).map(Path::to_owned));
        self.benchmarks.extend(manifest.benchmarks);
        self.late_jvms = self.late_jvms.saturating_add(manifest.late_jvms);
        Err(Cause::Manifest)
    }

    fn finish(self) -> Vec<Run> {
        let mut parts = self.builder.into_runs();
        parts.extend(self.text_logs.into_runs(|name| self.pids.get(Path::new(name)).copied()));
        parts.extend(self.recordings.into_runs(self.options).into_iter().chain(self.journals));
        for (name, error) in &self.broken_off {
            let is_within = |source: &str| Path::new(source).starts_with(name);
            if let Some(run) = parts.iter_mut().rfind(|run| run.sources.iter().any(|source| is_within(&source.name))) {
                run.notes.push(format!("{name}: reading stopped early ({error}); what came before was used."));
                run.sources.iter_mut().for_each(|source| source.damaged = true);
            }
        }
        let mut runs = jitlens_model::merge(parts, &lock(self.names));
        for run in &mut runs {
            let mut folders = run.sources.iter().filter_map(|source| Path::new(&source.name).parent());
            run.is_unfinished |= folders.any(|folder| self.unfinished_folders.contains(folder));
            if run.is_unfinished {
                run.notes.push(UNFINISHED.to_owned());
                run.jit_gaps.push("The latest compilations may be missing.".to_owned());
            }
            // JDK 8 writes nothing with a stamp between its last collection and its exit.
            let is_ours =
                |source: &Source| source.kind == SourceKind::TextLog && self.pids.contains_key(Path::new(&source.name));
            let is_whole = !run.is_unfinished && run.given_up.iter().all(|(what, _)| *what != GivenUp::Everything);
            if let Some((_, end)) = run.span().filter(|_| is_whole && run.gc.by_log && run.sources.iter().any(is_ours))
            {
                run.gc.cover_until(end);
            }
            compile_log::judge_coverage(run);
            if let Some(folder) =
                run.sources.iter().find_map(|source| self.working_folders.get(Path::new(&source.name).parent()?))
            {
                run.jvm.class_path.iter_mut().for_each(|entry| *entry = Path::new(folder).join(&entry));
            }
            run.notes.extend((self.late_jvms > 0).then(|| {
                format!(
                    "To stay within --max-size, the recording lacks some or all logs of the last {} JVMs.",
                    self.late_jvms
                )
            }));
            run.notes.extend(self.problems.iter().map(|problem| format!("Left out {problem}.")));
        }
        jitlens_model::cast_roles(&mut runs, &lock(self.names), &self.benchmarks);
        runs
    }
}

impl Visitor for Reader<'_> {
    fn file(&mut self, name: &str, path: &Path, head: &[u8]) -> Option<Result<(), Cause>> {
        jfr::is_recording(head).then(|| self.recordings.read_file(name, path, self.options))
    }

    fn stream(&mut self, name: &str, stream: &mut Stream<'_>) -> Result<(), Cause> {
        if jfr::is_recording(stream.head(4)) {
            return self.recordings.read_stream(name, stream, self.options);
        }
        let mut text = Stream::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream));
        let head = text.head(FIRST_BYTES);
        if Manifest::is_manifest(head) {
            return self.manifest(name, text);
        } else if journal::is_journal(head) {
            let head = head.to_vec();
            self.journals.extend(journal::read(name, &mut text, &head, self.names, self.options)?);
            return Ok(());
        } else if graal_csv::is_statistics(head) {
            return graal_csv::read(name, text, self.names, &mut self.builder);
        } else if graal_csv::is_timeline(head) {
            return Err(Cause::GraalTimeline);
        } else if scan::contains(head, b"<verbosegc") {
            return Err(Cause::Unsupported("a GC log of OpenJ9 or IBM J9, not of HotSpot"));
        } else if head.len() < FIRST_BYTES && head.trim_ascii().is_empty() {
            return Err(Cause::Empty);
        }
        // A jar or a core file is not worth searching. Text has NULs at its start where logrotate has truncated it.
        let is_control = |byte: &&u8| byte.is_ascii_control() && !b"\t\r\n\x1b".contains(byte);
        let is_binary = head.iter().skip_while(|&&byte| byte == 0).filter(is_control).count() > head.len() / 16;
        let has_bare_returns = !head.contains(&b'\n') && head.iter().filter(|&&byte| byte == b'\r').count() > 1;
        if [FIRST_BYTES, HEAD_BYTES].into_iter().any(|length| compile_log::is_compile_log(text.head(length))) {
            let unfinished = compile_log::read(name, &mut text, self.names, self.options, &mut self.builder)?;
            self.unfinished.extend(unfinished.into_iter().map(|log| (log, self.folder.clone())));
            Ok(())
        } else if is_binary {
            Err(Cause::Unknown)
        } else if has_bare_returns {
            Err(Cause::Unsupported("text whose lines end in CR alone (convert it with `tr '\\r' '\\n'`)"))
        } else {
            let is_decorated = text.head(1).starts_with(b"[");
            match self.text_logs.read(name, &mut text, self.options) {
                Err(Cause::NoEvent) if !is_decorated => Err(Cause::Unknown),
                result => result,
            }
        }
    }

    fn broke_off(&mut self, name: &str, error: io::Error) {
        self.broken_off.push((name.to_owned(), error));
    }

    fn member(&mut self, name: &str, result: Result<(), Cause>) -> bool {
        let Err(cause) = result else { return true };
        self.text_logs.files.empty.extend(matches!(cause, Cause::Empty).then(|| name.to_owned()));
        if !cause.is_foreign() {
            self.builder.discard_unended();
            self.problems.push(Error { input: name.to_owned(), cause });
        }
        false
    }
}
