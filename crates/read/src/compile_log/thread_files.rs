//! Finds the files in which compiler threads keep their tasks until the JVM exits.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::input::Input;

/// A compile log without its end.
pub struct Unfinished {
    pub(super) pid: u32,
    /// Paths as the log gives them, which makes them anybody's choice.
    pub(super) announced: Vec<String>,
}

/// The pid in a name of the form `hs_c<thread>_pid<pid>.log`.
pub fn thread_file_pid(name: &str) -> Option<u32> {
    let (thread, pid) = name.strip_prefix("hs_c")?.strip_suffix(".log")?.split_once("_pid")?;
    crate::number::unsigned::<u64>(thread.as_bytes()).and(crate::number::unsigned(pid.as_bytes()))
}

impl Unfinished {
    /// Regular files with HotSpot's name for this JVM: beside the log, or else where the log says.
    pub fn thread_files(&self, folder: Option<&Path>) -> Vec<Input> {
        let announced: Vec<&Path> = self.announced.iter().map(Path::new).filter(|path| self.is_ours(path)).collect();
        // The announcement of a thread that started late may be in the part of the log that was never written, so
        // the announced folders are searched too.
        let elsewhere: BTreeSet<&Path> = announced.iter().filter_map(|path| path.parent()).collect();
        let mut found = BTreeMap::new();
        for path in folder.into_iter().chain(elsewhere).flat_map(files_in).filter(|path| self.is_ours(path)) {
            // Anyone can write to /tmp: follow no link, and open no pipe.
            if let Some(file) = fs::symlink_metadata(&path).ok().filter(fs::Metadata::is_file) {
                let name = path.file_name().map(ToOwned::to_owned);
                found.entry(name).or_insert(Input { path, bytes: Some(file.len()), in_folder: true });
            }
        }
        found.into_values().collect()
    }

    fn is_ours(&self, path: &Path) -> bool {
        path.file_name().and_then(|name| thread_file_pid(name.to_str()?)) == Some(self.pid)
    }
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(if folder.as_os_str().is_empty() { Path::new(".") } else { folder });
    entries.into_iter().flatten().flatten().map(|entry| folder.join(entry.file_name())).collect()
}
