//! Goes through a block line by line, and gives each to the parsers that may know it.

use std::sync::Mutex;

use jitlens_model::Names;

use super::record::{Batch, Record};
use super::{Decorators, json, wrapping};
use crate::blocks::BlockParser;
use crate::{Options, gc_log, jit_text, scan};

pub struct Parser<'n> {
    gc: gc_log::Parser<'n>,
    jit: jit_text::Parser<'n>,
}

impl<'n> Parser<'n> {
    pub fn new(names: &'n Mutex<Names>, options: &Options) -> Parser<'n> {
        Parser {
            gc: gc_log::Parser::new(names, options.gc_phases),
            jit: jit_text::Parser::new(names, options.detail > crate::Detail::None),
        }
    }
}

impl BlockParser for Parser<'_> {
    type Batch = Batch;

    const RECORD: &'static str = "line";

    fn boundary(text: &[u8], searched: usize) -> Option<usize> {
        // A file that logrotate has truncated under a running JVM starts with NULs, as many as it had bytes.
        let mut ends = memchr::memrchr2_iter(b'\n', 0, &text[searched..]).map(|at| searched + at);
        let is_whole = |&end: &usize| {
            let start = memchr::memrchr2(b'\n', 0, &text[..end]).map_or(0, |at| at + 1);
            !matches!(wrapping::container_fragment(&text[start..end]), Some((true, _)))
        };
        ends.find(is_whole).map(|end| end + 1)
    }

    fn parse(&mut self, text: &[u8]) -> Batch {
        let coloured = memchr::memchr(0x1b, text).or_else(|| memchr::memmem::find(text, b"\\u001b")).is_some();
        let jit = jit_text::Parser::may_be_in(text).then_some(&mut self.jit);
        let records = Vec::with_capacity(text.len() / 128);
        let mut block = Block { gc: &mut self.gc, jit, records, line: 0, stream: None, coloured };
        let (mut joined, mut objects) = (Vec::new(), json::Objects::new(text));
        scan::split(text, b'\n', |offset, line| {
            match wrapping::container_fragment(line) {
                Some((true, text)) => joined.extend_from_slice(text),
                Some((false, text)) if !joined.is_empty() => {
                    joined.extend_from_slice(text);
                    block.line(&joined);
                    joined.clear();
                }
                Some((false, text)) => block.line(text),
                None if !line.starts_with(b"{") => block.line(line),
                None => match objects.messages(offset, line) {
                    Some(messages) => block.messages(&messages),
                    None => block.line(line),
                },
            }
            block.line += 1;
        });
        block.line(&joined);
        let mut lines = text.trim_ascii_end().split(|&byte| byte == b'\n');
        let edges = [lines.clone().next(), lines.next_back()].map(|line| {
            let decorators = &line?[..scan::around(line?, b"] ")?.0.len() + 2];
            Decorators(decorators).stamp().uptime
        });
        Batch { lines: block.line.saturating_sub(1), records: block.records, edges }
    }
}

struct Block<'p, 'n> {
    gc: &'p mut gc_log::Parser<'n>,
    jit: Option<&'p mut jit_text::Parser<'n>>,
    records: Vec<Record>,
    line: u64,
    stream: Option<u64>,
    /// Some line has a terminal's escape sequences.
    coloured: bool,
}

impl Block<'_, '_> {
    #[inline]
    fn line(&mut self, line: &[u8]) {
        let line = line.trim_ascii_end();
        match line.ends_with(b"}").then(|| json::messages(line)).flatten() {
            Some(messages) => self.messages(&messages),
            None => self.plain_line(line),
        }
    }

    fn messages(&mut self, text: &str) {
        text.trim_ascii_end().lines().for_each(|line| self.plain_line(line.trim_ascii_end().as_bytes()));
    }

    #[inline]
    fn plain_line(&mut self, line: &[u8]) {
        let stripped = self.coloured.then(|| anstream::adapter::strip_bytes(line).into_vec());
        let (line, before) = (stripped.as_deref().unwrap_or(line), self.records.len());
        // A compiler thread and the collector can write into one line, and a pause matters more.
        let is_jits = |_: &_| {
            !scan::contains(line, b"[GC ") && !scan::contains(line, b"[Full GC") && !scan::contains(line, b"] GC(")
        };
        let by_jit = self.jit.as_mut().filter(is_jits).and_then(|jit| jit.line(line, &mut self.records));
        if !by_jit.unwrap_or_else(|| self.gc.line(line, &mut self.records).is_some()) {
            self.records.push(Record::Unread(self.line));
        }
        if self.records.len() > before {
            let stream = wrapping::stream(line);
            if self.stream.replace(stream) != Some(stream) {
                self.records.insert(before, Record::Stream(stream));
            }
        }
    }
}
