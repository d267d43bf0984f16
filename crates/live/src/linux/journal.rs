//! Appends what jitlens measures to a recording.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use jitlens_model::WallTime;
use jitlens_read::journal::{Entry, FIRST_LINE, Line};

use crate::Folder;

/// Without a folder it writes nothing. After an error it writes nothing more, so that the file has no hole.
#[derive(Default)]
pub struct Journal {
    file: Option<BufWriter<File>>,
    error: Option<io::Error>,
}

impl Journal {
    pub fn create(folder: &Folder) -> Journal {
        let mut journal = Journal::default();
        match File::create_new(folder.path().join(crate::folder::JOURNAL)) {
            Ok(file) => journal.file = Some(BufWriter::new(file)),
            Err(error) => journal.error = Some(error),
        }
        journal.attempt(|file| file.write_all(FIRST_LINE.as_bytes()));
        journal
    }

    fn attempt(&mut self, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) {
        if let Some(Err(error)) = self.file.as_mut().map(write) {
            (self.file, self.error) = (None, Some(error));
        }
    }

    /// Gives the entry back.
    pub fn write(&mut self, pid: u32, at: WallTime, entry: Entry) -> Entry {
        let line = Line(pid, at.0.0, entry);
        self.attempt(|file| {
            serde_json::to_writer(&mut *file, &line).map_err(io::Error::from).and_then(|()| file.write_all(b"\n"))
        });
        line.2
    }

    pub fn flush(&mut self) {
        self.attempt(BufWriter::flush);
    }

    /// Gives a note if not all could be written.
    pub fn finish(&mut self) -> Option<String> {
        self.flush();
        self.error.take().map(|error| format!("The recording lacks some of what jitlens measured: {error}."))
    }
}
