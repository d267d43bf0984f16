//! Logs that are lines of text, which may share a file with each other and with anything else.
//!
//! Blocks of lines become records in parallel ([`block`]). In order, the records are then dealt into segments, each an
//! unbroken stretch of one JVM's log ([`segment`]). When all files are read, the segments that continue each other are
//! chained ([`chain`]), so a rotated set may come in any order, and an event may straddle two files.

mod assembler;
mod block;
mod chain;
mod decorators;
mod json;
mod record;
mod segment;
mod wrapping;

use std::io::Read;
use std::sync::Mutex;

use jitlens_model::{Names, Run};

pub use assembler::Assembler;
pub use block::Parser;
pub use decorators::{Decorators, Stamp};
pub use record::{Fact, Record, Timed, What};

use self::segment::{Dealer, Segment};
use crate::input::rotation::Files;
use crate::{Cause, Options, blocks};

pub struct TextLogs<'n> {
    names: &'n Mutex<Names>,
    segments: Vec<Segment<'n>>,
    pub files: Files,
}

impl<'n> TextLogs<'n> {
    pub fn new(names: &'n Mutex<Names>) -> TextLogs<'n> {
        TextLogs { names, segments: Vec::new(), files: Files::default() }
    }

    pub fn read(&mut self, name: &str, text: &mut (dyn Read + Send), options: &Options) -> Result<(), Cause> {
        let mut dealer = Dealer::new(name, self.names);
        blocks::parse(text, options, || block::Parser::new(self.names, options), |batch| dealer.take(batch))?;
        let segments = dealer.finish();
        let found = !segments.is_empty();
        self.segments.extend(segments);
        self.files.with_text.push(name.to_owned());
        if found { Ok(()) } else { Err(Cause::NoEvent) }
    }

    /// `pid_of` knows the pids of some files by their names.
    pub fn into_runs(mut self, pid_of: impl Fn(&str) -> Option<u32>) -> Vec<Run> {
        for segment in &mut self.segments {
            segment.bounds.pid = pid_of(&segment.file).or(segment.bounds.pid);
        }
        chain::runs(self.segments, &self.files)
    }
}
