//! Parses a stream on several threads and delivers the results in the stream's order.
//!
//! The threads take turns at reading. Each reads a block that ends between two records, parses it while it is still
//! in that core's cache, and hands in the result. Whoever hands in the result that is next in order delivers it.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Mutex;

use crate::lock;
use crate::{Cause, Options, threads};

/// The longest stretch of a stream without a record boundary. C2's largest tasks take a few megabytes.
pub const MOST_RECORD_BYTES: usize = 128 << 20;

/// A thread pays for its memory only if it has about this many blocks to parse.
const BLOCKS_PER_THREAD: usize = 16;

/// Parses blocks that start and end between records. It may keep caches, but no state from block to block.
pub trait BlockParser {
    type Batch: Send;

    /// What to call a record when it is too long.
    const RECORD: &str;

    /// A place where a record starts, late in `text`. None lies wholly before `searched`.
    fn boundary(text: &[u8], searched: usize) -> Option<usize>;

    fn parse(&mut self, block: &[u8]) -> Self::Batch;
}

pub fn parse<P: BlockParser>(
    stream: &mut (dyn Read + Send),
    options: &Options,
    new_parser: impl Fn() -> P + Sync,
    deliver: impl FnMut(P::Batch) + Send,
) -> Result<(), Cause> {
    let blocks = Mutex::new(Blocks { stream, rest: Vec::new(), taken: 0, ended: false, failure: None });
    let order = Mutex::new(Order { next: 0, waiting: BTreeMap::new(), deliver });
    let work = |on_block: &mut dyn FnMut(usize)| {
        let (mut parser, mut buffer) = (new_parser(), Vec::new());
        loop {
            let mut turn = lock(&blocks);
            let Some((index, length)) = turn.take::<P>(&mut buffer, options.block_bytes) else { return };
            let more = !turn.ended;
            drop(turn);
            if more {
                on_block(index);
            }
            let batch = parser.parse(&buffer[..length]);
            lock(&order).hand_in(index, batch);
        }
    };
    std::thread::scope(|scope| {
        let (mut threads, mut most) = (1, options.threads);
        work(&mut |index| {
            let most = *most.get_or_insert_with(threads::usual);
            if threads < most && index >= (threads - 1) * BLOCKS_PER_THREAD {
                threads += 1;
                // Where the system gives no more threads, those that run do all the work.
                let _ = std::thread::Builder::new().spawn_scoped(scope, || work(&mut |_| ()));
            }
        });
    });
    lock(&blocks).failure.take().map_or(Ok(()), Err)
}

struct Blocks<'s> {
    stream: &'s mut (dyn Read + Send),
    /// What was read past the end of the last block.
    rest: Vec<u8>,
    taken: usize,
    ended: bool,
    failure: Option<Cause>,
}

impl Blocks<'_> {
    /// Puts the next block at the start of `buffer`, and gives its index and length.
    fn take<P: BlockParser>(&mut self, buffer: &mut Vec<u8>, block_bytes: usize) -> Option<(usize, usize)> {
        if self.ended {
            return None;
        }
        match self.fill::<P>(buffer, block_bytes) {
            Ok(length) => {
                self.taken += 1;
                Some((self.taken - 1, length))
            }
            Err(cause) => {
                (self.ended, self.failure) = (true, Some(cause));
                None
            }
        }
    }

    fn fill<P: BlockParser>(&mut self, buffer: &mut Vec<u8>, block_bytes: usize) -> Result<usize, Cause> {
        // The buffer keeps its length from block to block, so that it is zeroed only once.
        let mut filled = self.rest.len();
        buffer.resize(buffer.len().max(filled), 0);
        buffer[..filled].copy_from_slice(&self.rest);
        self.rest.clear();
        loop {
            let (searched, wanted) = (filled, filled + block_bytes);
            buffer.resize(buffer.len().max(wanted), 0);
            while filled < wanted {
                match self.stream.read(&mut buffer[filled..wanted])? {
                    0 => {
                        self.ended = true;
                        return Ok(filled);
                    }
                    count => filled += count,
                }
            }
            if let Some(boundary @ 1..) = P::boundary(&buffer[..filled], searched) {
                self.rest.extend_from_slice(&buffer[boundary..filled]);
                return Ok(boundary);
            }
            if filled > MOST_RECORD_BYTES {
                return Err(Cause::Limit(format!("it has a {} of over {} MiB", P::RECORD, MOST_RECORD_BYTES >> 20)));
            }
        }
    }
}

struct Order<B, D> {
    next: usize,
    waiting: BTreeMap<usize, B>,
    deliver: D,
}

impl<B, D: FnMut(B)> Order<B, D> {
    fn hand_in(&mut self, index: usize, batch: B) {
        self.waiting.insert(index, batch);
        while let Some(batch) = self.waiting.remove(&self.next) {
            (self.deliver)(batch);
            self.next += 1;
        }
    }
}
