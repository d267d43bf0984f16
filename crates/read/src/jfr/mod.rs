//! Recordings of JDK Flight Recorder, JDK 8 to 25, and of other writers of its format.
//!
//! A file is chunks end to end. Each declares its own types ([`metadata`]) and has its own constant pools ([`pools`]),
//! so fields are found by name ([`layout`]), and chunks are read in parallel ([`chunk`]). When all files are read, the
//! chunks are sorted into JVMs ([`jvms`]) and joined ([`recording`]).

mod chunk;
mod collections;
mod compilations;
mod contents;
mod cursor;
mod events;
mod follow;
mod header;
mod jvms;
mod layout;
mod metadata;
mod pauses;
mod pending;
mod pools;
mod recording;
mod safepoints;
mod settings;
mod surroundings;
mod tree;

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::Ordering;

use jitlens_model::{Names, Run};

pub use follow::JfrFollower;

use self::contents::Contents;
use self::header::{HEADER_BYTES, Header, MAGIC};
use self::jvms::Chunk;
use crate::{Cause, Options, in_parallel};

/// A chunk that comes through a pipe or out of an archive is held in memory. The JVM starts a new one at 12 MB.
const MOST_HELD_BYTES: u64 = 1 << 30;

pub fn is_recording(head: &[u8]) -> bool {
    head.starts_with(MAGIC)
}

/// A chunk's place in its file, and what became of it.
type Found<T> = (u64, Result<T, &'static str>);

pub struct Recordings<'n> {
    names: &'n Mutex<Names>,
    chunks: Vec<Chunk>,
}

impl<'n> Recordings<'n> {
    pub fn new(names: &'n Mutex<Names>) -> Recordings<'n> {
        Recordings { names, chunks: Vec::new() }
    }

    pub fn read_file(&mut self, name: &str, path: &Path, options: &Options) -> Result<(), Cause> {
        let mut file = BufReader::new(File::open(path)?);
        let length = file.get_ref().metadata()?.len();
        let headers = walk(&mut file, |file, _, offset, header| {
            let checked =
                if header.size > length.saturating_sub(offset) { Err(CUT) } else { chunk::check(file, offset, header) };
            // The size of a chunk that was cut short would lead past the start of the next.
            let passed = checked.map_or(HEADER_BYTES as u64, |()| header.size);
            file.seek(io::SeekFrom::Start(offset + passed))?;
            Ok((passed, checked.map(|()| header)))
        })?;
        let read = |(offset, header): Found<Header>| {
            let contents = header.and_then(|header| {
                options.progress.done.fetch_add(header.size, Ordering::Relaxed);
                let mut file = File::open(path).map_err(|_| "the file is gone")?;
                chunk::read(&mut file, offset, header, 0, self.names, options)
            });
            (offset, contents)
        };
        let found = in_parallel(headers, options.threads, read);
        self.keep(name, found)
    }

    pub fn read_stream(&mut self, name: &str, stream: impl Read, options: &Options) -> Result<(), Cause> {
        let mut held = Vec::new();
        let found = walk(&mut VecDeque::new().chain(BufReader::new(stream)), |stream, bytes, _, header| {
            if header.size > MOST_HELD_BYTES {
                return Ok((HEADER_BYTES as u64, Err("one of over 1 GiB must be in a plain file of its own")));
            }
            held.clear();
            bytes.chain(&mut *stream).take(header.size).read_to_end(&mut held)?;
            let mut bytes = io::Cursor::new(&held);
            if let Err(reason) =
                if header.size > held.len() as u64 { Err(CUT) } else { chunk::check(&mut bytes, 0, header) }
            {
                let unread = stream.get_mut().0;
                *unread = held.drain(HEADER_BYTES..).chain(unread.drain(..)).collect();
                return Ok((HEADER_BYTES as u64, Err(reason)));
            }
            Ok((header.size, chunk::read(&mut bytes, 0, header, 0, self.names, options)))
        })?;
        self.keep(name, found)
    }

    fn keep(&mut self, name: &str, found: Vec<Found<Contents>>) -> Result<(), Cause> {
        let (before, mut skipped) = (self.chunks.len(), Vec::new());
        for (offset, contents) in found {
            match contents {
                Ok(contents) => self.chunks.push(Chunk { file: name.to_owned(), contents, damage: Vec::new() }),
                Err(reason) => skipped.push((offset, reason)),
            }
        }
        let Some(last) = self.chunks[before..].last_mut() else {
            return Err(Cause::NoChunk(skipped.first().map_or(CUT, |&(_, reason)| reason)));
        };
        last.damage.extend(skipped.first().map(|(offset, reason)| match skipped.len() {
            1 => format!("skipped the chunk at byte {offset}: {reason}"),
            count => format!("skipped {count} chunks, the first at byte {offset}: {reason}"),
        }));
        Ok(())
    }

    pub fn into_runs(self, options: &Options) -> Vec<Run> {
        jvms::runs(self.chunks, self.names, options)
    }
}

const CUT: &str = "the file ends within it";

/// Calls `take` behind each sound header. That moves on to the chunk's end, and says how far that is from its start.
fn walk<R: BufRead, T>(
    input: &mut R,
    mut take: impl FnMut(&mut R, &[u8], u64, Header) -> Result<(u64, Result<T, &'static str>), Cause>,
) -> Result<Vec<Found<T>>, Cause> {
    /// So many in a row are no damage but another kind of file.
    const MOST_BAD_CHUNKS: usize = 20;
    let (mut found, mut offset, mut may_trail, mut bad) = (Vec::new(), 0, false, 0);
    while bad < MOST_BAD_CHUNKS {
        let (passed, bytes) = header::find(input)?;
        // Behind an unfinished chunk come events that have no pools yet.
        if passed > 0 && !may_trail {
            found.push((
                offset,
                Err(if bytes.is_some() { "its header is damaged" } else { "its header is damaged or cut" }),
            ));
        }
        let Some(bytes) = bytes else { break };
        if found.is_empty() && bytes[5] == 0 {
            return Err(Cause::Unsupported("a recording in format 0.9 of Oracle's JDK 7 and 8"));
        }
        offset += passed;
        let header = Header::parse(&bytes);
        let (length, result) = match header {
            Ok(header) => take(input, &bytes, offset, header)?,
            Err(reason) => (HEADER_BYTES as u64, Err(reason)),
        };
        bad = if result.is_ok() { 0 } else { bad + 1 };
        may_trail = result.is_err() || header.is_ok_and(|header| header.unfinished);
        found.push((offset, result));
        offset += length;
    }
    Ok(found)
}
