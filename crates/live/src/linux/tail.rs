//! Reads a file as it grows, across rotation.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::fs::MetadataExt;

/// Opens the file that has the name now, with a rotated file's ending or none.
pub type Opener = Box<dyn Fn(&str) -> io::Result<File>>;

/// The endings of a log with `filecount=2`.
const ROTATED: [&str; 2] = [".0", ".1"];

pub struct Tail {
    open: Opener,
    file: Option<File>,
    /// Times that the log rotated further than it could be followed.
    pub overrun: u64,
    /// How far into a file to read, where its owner could make it endless.
    pub most_bytes: u64,
}

impl Tail {
    pub fn new(open: Opener) -> Tail {
        Tail { file: open("").ok(), open, overrun: 0, most_bytes: u64::MAX }
    }

    /// Gives all that is new, piece by piece.
    pub fn read(&mut self, mut take: impl FnMut(&[u8])) {
        let (mut buffer, most_bytes) = ([0; 1 << 16], self.most_bytes);
        let mut read_on = |file: &mut File| {
            let left = most_bytes.saturating_sub(file.stream_position().unwrap_or(0));
            let mut new = file.take(left);
            while let Ok(count @ 1..) = new.read(&mut buffer) {
                take(&buffer[..count]);
            }
        };
        let identity = |file: &File| file.metadata().ok().map(|found| found.ino());
        let newest = (self.open)("")
            .ok()
            .filter(|newest| self.file.as_ref().is_none_or(|file| identity(file) != identity(newest)));
        self.file.iter_mut().for_each(&mut read_on);
        let Some(mut newest) = newest else { return };
        if let Some(old) = &self.file {
            let changed = |file: &File| file.metadata().and_then(|found| found.modified()).ok();
            let mut between: Vec<File> = ROTATED.iter().flat_map(|ending| (self.open)(ending)).collect();
            self.overrun += u64::from(between.iter().all(|file| identity(file) != identity(old)));
            between.retain(|file| {
                ![identity(old), identity(&newest)].contains(&identity(file)) && changed(file) > changed(old)
            });
            between.sort_by_key(changed);
            between.iter_mut().for_each(&mut read_on);
        }
        read_on(&mut newest);
        self.file = Some(newest);
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn nothing_is_lost_or_repeated_across_rotation() {
        let folder = tempfile::tempdir().unwrap();
        let path = |ending: &str| folder.path().join(format!("log{ending}"));
        let base = path("").display().to_string();
        fs::write(path(""), "a").unwrap();
        let (mut tail, mut seen) =
            (Tail::new(Box::new(move |ending| File::open(format!("{base}{ending}")))), Vec::new());
        tail.read(|bytes| seen.extend_from_slice(bytes));
        fs::write(path(""), "ab").unwrap();
        for (ending, next) in [(".0", "c"), (".1", "d")] {
            std::thread::sleep(std::time::Duration::from_millis(20));
            fs::rename(path(""), path(ending)).and_then(|()| fs::write(path(""), next)).unwrap();
        }
        (0..2).for_each(|_| tail.read(|bytes| seen.extend_from_slice(bytes)));
        assert_eq!((&seen[..], tail.overrun), (&b"abcd"[..], 0));
    }
}
