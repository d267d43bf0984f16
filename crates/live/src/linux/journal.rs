//! Appends what jitlens measures to a recording.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use jitlens_model::{GivenUp, WallTime};
use jitlens_read::journal::{Entry, FIRST_LINE, Line};

use super::clock;
use crate::Folder;
use crate::supervise::is_running;

/// Without a folder it writes nothing. After an error it writes nothing more, so that the file has no hole.
#[derive(Default)]
pub struct Journal {
    path: PathBuf,
    file: Option<BufWriter<File>>,
    error: Option<io::Error>,
    written: u64,
    rotate_at: Option<u64>,
    /// When the file before this one was put aside.
    rotated: Option<WallTime>,
    /// What was said of each JVM only once, and so must stand in every file.
    lasting: Vec<Line>,
}

impl Journal {
    pub fn create(folder: &Folder) -> Journal {
        let mut journal = Journal { path: folder.path().join(crate::folder::JOURNAL), ..Journal::default() };
        journal.open();
        journal
    }

    /// It keeps one full file of that size beside the one being written.
    pub fn rotating(self, bytes: u64) -> Journal {
        Journal { rotate_at: Some(bytes), ..self }
    }

    fn open(&mut self) {
        match File::create_new(&self.path) {
            Ok(file) => (self.file, self.written) = (Some(BufWriter::new(file)), 0),
            Err(error) => (self.file, self.error) = (None, Some(error)),
        }
        self.attempt(|file| file.write_all(FIRST_LINE.as_bytes()));
    }

    fn attempt(&mut self, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) {
        if let Some(Err(error)) = self.file.as_mut().map(write) {
            (self.file, self.error) = (None, Some(error));
        }
    }

    /// Gives the entry back.
    pub fn write(&mut self, pid: u32, at: WallTime, entry: Entry) -> Entry {
        let line = Line(pid, at.0.0, entry);
        if self.file.is_some() {
            let text = serde_json::to_string(&line).unwrap_or_default();
            self.written += text.len() as u64 + 1;
            self.attempt(|file| writeln!(file, "{text}"));
        }
        let lasts = match line.2 {
            Entry::GivenUp(what) => what != GivenUp::EarlySamples,
            Entry::Jvm { .. } | Entry::Listening { .. } | Entry::Interpreter(_) | Entry::Machine(_) => true,
            _ => false,
        };
        self.lasting.extend((lasts && self.rotate_at.is_some()).then(|| Line(pid, line.1, line.2.clone())));
        line.2
    }

    pub fn flush(&mut self) {
        self.attempt(BufWriter::flush);
        if self.file.is_some() && self.rotate_at.is_some_and(|bytes| self.written > bytes) {
            self.rotate();
        }
    }

    fn rotate(&mut self) {
        let (now, path) = (clock::now(), self.path.clone());
        self.attempt(|_| fs::rename(&path, path.with_extension("earlier.jsonl")));
        self.open();
        let (kept_from, mut pids) = (self.rotated.replace(now), Vec::new());
        for Line(pid, at, entry) in std::mem::take(&mut self.lasting).into_iter().filter(|line| is_running(line.0)) {
            let at = if matches!(entry, Entry::Listening { .. }) { now } else { WallTime(jitlens_model::Nanos(at)) };
            self.write(pid, at, entry);
            pids.extend((!pids.contains(&pid)).then_some(pid));
        }
        for (pid, from) in pids.into_iter().filter_map(|pid| Some((pid, kept_from?))) {
            self.write(pid, from, Entry::GivenUp(GivenUp::EarlySamples));
        }
    }

    pub fn close(&mut self) {
        self.attempt(BufWriter::flush);
        self.file = None;
    }

    /// Gives a note if not all could be written.
    pub fn finish(&mut self) -> Option<String> {
        self.close();
        self.error.take().map(|error| format!("The recording lacks some of what jitlens measured: {error}."))
    }
}
