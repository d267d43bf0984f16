//! Reads a log while its JVM writes it, with the parsers that read it afterwards, and keeps nothing that grows.

use std::sync::Mutex;

use jitlens_model::{Event, Jvm, Names, WallTime};

use crate::blocks::{BlockParser, MOST_RECORD_BYTES};
use crate::{Options, compile_log, text_log};

pub trait Follower {
    /// Takes the next bytes of the file, or none to say that it has no more for now.
    fn push(&mut self, bytes: &[u8]) -> Vec<Event>;

    /// The moment from which the events' times count.
    fn zero(&self) -> Option<WallTime> {
        None
    }
}

/// Parses the records in `waiting` up to `end`, and keeps the rest.
fn parse_up_to<P: BlockParser>(parser: &mut P, waiting: &mut Vec<u8>, end: Option<usize>) -> P::Batch {
    let end = end.unwrap_or(if waiting.len() > MOST_RECORD_BYTES { waiting.len() } else { 0 });
    let batch = parser.parse(&waiting[..end]);
    waiting.drain(..end);
    batch
}

pub struct TextFollower<'n> {
    parser: text_log::Parser<'n>,
    assembler: text_log::Assembler<'n, Vec<Event>>,
    waiting: Vec<u8>,
    told: Jvm,
}

impl<'n> TextFollower<'n> {
    pub fn new(names: &'n Mutex<Names>) -> TextFollower<'n> {
        let parser = text_log::Parser::new(
            names,
            &Options { detail: crate::Detail::None, gc_phases: false, ..Options::default() },
        );
        TextFollower {
            parser,
            assembler: text_log::Assembler::new(names, Vec::new()),
            waiting: Vec::new(),
            told: Jvm::default(),
        }
    }
}

impl Follower for TextFollower<'_> {
    fn push(&mut self, bytes: &[u8]) -> Vec<Event> {
        self.waiting.extend_from_slice(bytes);
        let end = memchr::memrchr(b'\n', &self.waiting).map(|end| end + 1);
        let batch = parse_up_to(&mut self.parser, &mut self.waiting, end);
        batch.records.into_iter().for_each(|record| self.assembler.take(record));
        let gc = &mut self.assembler.gc;
        if bytes.is_empty() {
            gc.idle();
        }
        let news = (gc.jvm != self.told).then(|| Event::Jvm(Box::new(gc.jvm.clone())));
        self.told.clone_from(&gc.jvm);
        news.into_iter().chain(gc.sink.drain(..)).collect()
    }

    fn zero(&self) -> Option<WallTime> {
        self.assembler.zero
    }
}

/// For a compile log, or for a compiler thread's own file.
pub struct CompileLogFollower<'n> {
    parser: compile_log::Parser<'n>,
    sequence: compile_log::Sequence<'static, Vec<Event>>,
    waiting: Vec<u8>,
}

impl<'n> CompileLogFollower<'n> {
    pub fn new(names: &'n Mutex<Names>) -> CompileLogFollower<'n> {
        let sequence = compile_log::Sequence::new("", Vec::new());
        CompileLogFollower { parser: compile_log::Parser::new(names, false), sequence, waiting: Vec::new() }
    }
}

impl Follower for CompileLogFollower<'_> {
    fn push(&mut self, bytes: &[u8]) -> Vec<Event> {
        self.waiting.extend_from_slice(bytes);
        let is_whole = [&b"</task>\n"[..], b"</hotspot_log>\n"].iter().any(|end| self.waiting.ends_with(end));
        let end = if is_whole { Some(self.waiting.len()) } else { compile_log::Parser::boundary(&self.waiting, 0) };
        self.sequence.take(parse_up_to(&mut self.parser, &mut self.waiting, end));
        std::mem::take(&mut self.sequence.sink)
    }
}
