//! Reads the chunks of a running JVM's repository as far as it has flushed them.

use std::io::{Read, Seek};
use std::sync::Mutex;

use jitlens_model::{Event, Names, WallTime};

use super::chunk;
use super::header::{HEADER_BYTES, Header};
use super::recording::Assembler;
use crate::Options;

pub struct JfrFollower<'n> {
    names: &'n Mutex<Names>,
    assembler: Assembler<'n, Vec<Event>>,
    /// The start of the chunk that was read last, and how far.
    read: Option<(WallTime, u64)>,
    /// The moment from which the events' times count.
    pub zero: Option<WallTime>,
}

impl<'n> JfrFollower<'n> {
    pub fn new(names: &'n Mutex<Names>) -> JfrFollower<'n> {
        JfrFollower { names, assembler: Assembler::new(names, Vec::new()), read: None, zero: None }
    }

    /// Gives what is new in the chunk, and whether the JVM has closed it.
    pub fn read(&mut self, file: &mut (impl Read + Seek)) -> (Vec<Event>, bool) {
        let mut header = || {
            let mut bytes = [0; HEADER_BYTES];
            file.rewind().and_then(|()| file.read_exact(&mut bytes)).ok().map(|()| bytes)
        };
        // The JVM rewrites the header in place, and sets its generation to 255 meanwhile.
        let steady = header().filter(|first| first[64] != 255 && header() == Some(*first));
        let Some(header) = steady.and_then(|bytes| Header::parse(&bytes).ok()) else { return (Vec::new(), false) };
        let from = self.read.filter(|&(start, _)| start == header.start).map_or(0, |(_, size)| size);
        let options = Options { detail: crate::Detail::None, gc_phases: false, ..Options::default() };
        if from < header.size {
            self.read = Some((header.start, header.size));
            let contents = chunk::read(file, 0, header, from, self.names, &options).ok();
            // How many events were in what could not be read is not known.
            let lost = contents
                .as_ref()
                .map_or(1, |read| read.unreadable + u64::from(read.lost_bytes > 0 || read.broke_off.is_some()));
            self.assembler.sink.extend((lost > 0).then_some(Event::Lost(lost)));
            if let Some(contents) = contents {
                self.zero = Some(contents.zero());
                self.assembler
                    .sink
                    .push(Event::Jvm(Box::new(jitlens_model::Jvm { started: None, ..contents.jvm.clone() })));
                self.assembler.take(contents, &options);
                self.assembler.flush_ended();
            }
        }
        (std::mem::take(&mut self.assembler.sink), !header.unfinished)
    }
}
