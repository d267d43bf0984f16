//! Goes through one chunk: its metadata, then its pools, then its events. Only the pools are held in memory.

use std::io::{Read, Seek, SeekFrom};
use std::sync::Mutex;

use hashbrown::HashMap;
use jitlens_model::{Compiler, Names};

use super::contents::Contents;
use super::cursor::Cursor;
use super::events::{Handler, Reading, WANTED};
use super::header::{HEADER_BYTES, Header};
use super::layout::{Layout, Row, Value};
use super::metadata::Metadata;
use super::pools::Pools;
use crate::blocks::MOST_RECORD_BYTES;
use crate::{Detail, Options};

const METADATA: u64 = 0;
const CHECKPOINT: u64 = 1;
/// A record's size and its type take nine bytes each at most.
const MOST_PREFIX_BYTES: usize = 18;

/// A view of a part of the chunk, which moves on when it is asked for bytes outside it.
struct Window<'f, F> {
    file: &'f mut F,
    /// Where the chunk begins in the file.
    base: u64,
    size: u64,
    from: u64,
    bytes: Vec<u8>,
    least_bytes: usize,
}

impl<F: Read + Seek> Window<'_, F> {
    /// At least `length` bytes from `offset` on, or all up to the chunk's end.
    #[inline]
    fn at(&mut self, offset: u64, length: usize) -> Option<&[u8]> {
        let left = usize::try_from(self.size.checked_sub(offset)?).unwrap_or(usize::MAX);
        if offset < self.from || offset + length.min(left) as u64 > self.from + self.bytes.len() as u64 {
            self.bytes.resize(length.max(self.least_bytes).min(left), 0);
            self.file.seek(SeekFrom::Start(self.base + offset)).ok()?;
            self.file.read_exact(&mut self.bytes).ok()?;
            self.from = offset;
        }
        self.bytes.get((offset - self.from) as usize..)
    }

    /// The size and the type of the record there.
    #[inline]
    fn prefix(&mut self, offset: u64) -> Option<(u64, u64)> {
        let left = self.size.checked_sub(offset)?;
        let mut cursor = Cursor(self.at(offset, MOST_PREFIX_BYTES)?);
        Some((cursor.number().filter(|size| (2..=left).contains(size))?, cursor.number()?))
    }

    /// The record there, behind its size and type.
    #[inline]
    fn body(&mut self, offset: u64, size: u64) -> Option<Cursor<'_>> {
        let size = usize::try_from(size).ok().filter(|&size| size <= 8 * MOST_RECORD_BYTES)?;
        let mut cursor = Cursor(self.at(offset, size)?.get(..size)?);
        cursor.number().and(cursor.number()).map(|_| cursor)
    }

    fn record(&mut self, offset: u64, wanted_type: u64) -> Option<Cursor<'_>> {
        let (size, _) = self.prefix(offset).filter(|&(_, type_id)| type_id == wanted_type)?;
        self.body(offset, size)
    }

    /// Each checkpoint from its count of pools on, the newest first, and where each starts among them.
    fn checkpoints(&mut self, mut offset: u64) -> Option<(Vec<u8>, Vec<usize>)> {
        let (mut bytes, mut starts, mut budget) =
            (Vec::with_capacity(self.size.min(4 << 20) as usize), Vec::new(), self.size);
        loop {
            let mut cursor = self.record(offset, CHECKPOINT)?;
            // A chain that runs in a circle is soon longer than its chunk.
            budget = budget.checked_sub(cursor.0.len() as u64)?;
            let [_start, _duration, delta] = [cursor.number()?, cursor.number()?, cursor.number()?];
            let _kind = cursor.byte()?;
            starts.push(bytes.len());
            bytes.extend_from_slice(cursor.0);
            if delta == 0 {
                return Some((bytes, starts));
            }
            offset = offset.wrapping_add(delta);
        }
    }
}

/// The size, the type and the body of the record at the start.
#[inline(always)]
fn whole_record(bytes: &[u8]) -> Option<(usize, u64, Cursor<'_>)> {
    let mut cursor = Cursor(bytes);
    let (size, type_id) = (usize::try_from(cursor.number()?).ok()?, cursor.number()?);
    Some((size, type_id, Cursor(bytes.get(bytes.len() - cursor.0.len()..size)?)))
}

/// Whether the header's offsets lead to the records that they should.
pub fn check(file: &mut (impl Read + Seek), base: u64, header: Header) -> Result<(), &'static str> {
    let mut window = Window { file, base, size: header.size, from: 0, bytes: Vec::new(), least_bytes: 0 };
    let found =
        [header.metadata, header.last_checkpoint].map(|offset| window.prefix(offset).map(|(_, type_id)| type_id));
    (found == [Some(METADATA), Some(CHECKPOINT)]).then_some(()).ok_or("it is damaged, or was cut short")
}

/// Reads the events from the chunk's offset `from` on. Gives the reason if the chunk is of no use.
pub fn read(
    file: &mut (impl Read + Seek),
    base: u64,
    header: Header,
    from: u64,
    names: &Mutex<Names>,
    options: &Options,
) -> Result<Contents, &'static str> {
    let least_bytes = options.block_bytes.min(4096);
    let mut window = Window { file, base, size: header.size, from: 0, bytes: Vec::new(), least_bytes };
    let metadata =
        window.record(header.metadata, METADATA).and_then(Metadata::parse).ok_or("its metadata is damaged")?;
    let checkpoints = window.checkpoints(header.last_checkpoint);
    let pools = checkpoints.as_ref().and_then(|(bytes, starts)| Pools::new(&metadata, names, bytes, starts));
    let pools = pools.ok_or("its constant pools are damaged")?;

    let mut handlers = HashMap::<u64, (Option<Layout>, Handler)>::new();
    for (&id, declared) in &metadata.types {
        let wanted = WANTED
            .iter()
            .flat_map(|events| events.iter())
            .find(|wanted| (wanted.is_asked_for)(options) && wanted.names.split(' ').any(|name| name == declared.name));
        if let Some(wanted) = wanted {
            handlers.insert(id, (Layout::of(&metadata, id, wanted.fields), wanted.handler));
        }
    }
    // Most of a detailed recording is C1's inlining, which its thread gives away before its strings are reached.
    let by_thread = metadata.id_of("CompilerInlining").filter(|_| options.detail < Detail::All);
    let by_thread = by_thread.and_then(|id| Some((id, Layout::of(&metadata, id, "eventThread")?.leading_key()?)));
    let mut reading = Reading::new(header, &metadata, pools);
    let mut offset = from.max(HEADER_BYTES as u64);
    window.least_bytes = options.block_bytes;
    let mut take = |type_id, body: Option<Cursor<'_>>| {
        if let Some(((_, (before, pool)), mut body)) = by_thread.filter(|&(id, _)| id == type_id).zip(body)
            && let Some(thread) = (0..=before).try_fold(0, |_, _| body.number())
            && reading.pools.compiler_of(Value::Key(pool, thread)) == Some(Compiler::C1)
        {
            return;
        }
        let Some((layout, handler)) = handlers.get(&type_id) else { return };
        let mut row = Row::default();
        let is_read = layout.as_ref().zip(body).and_then(|(layout, mut body)| layout.read(&mut body, &mut row));
        reading.found.unreadable += u64::from(is_read.and_then(|()| handler(&mut reading, &row)).is_none());
    };
    let mut broke_off = None;
    while offset < header.size {
        let Some((size, type_id)) = window.prefix(offset) else {
            broke_off = Some(base + offset);
            break;
        };
        if handlers.contains_key(&type_id) {
            take(type_id, window.body(offset, size));
        }
        offset += size;
        // The records that lie whole in the window need none of its checks.
        let mut rest = window.at(offset, 0).unwrap_or_default();
        while let Some((size, type_id, body)) = whole_record(rest) {
            take(type_id, Some(body));
            (rest, offset) = (&rest[size..], offset + size as u64);
        }
    }
    reading.found.broke_off = broke_off;
    Ok(reading.finish())
}
