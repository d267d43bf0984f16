//! The log of `-XX:+LogCompilation`, JDK 7 to 25.
//!
//! It looks like XML but is often not well-formed: it gets cut off, holds raw control bytes, and has text mixed in.
//! HotSpot escapes `<` everywhere but at the start of a tag, so the reader goes from one `<` to the next and relies on
//! nothing else, line ends included.
//!
//! The file has a header, then the `tty` section with the JVM's events in time order, then each compiler thread's
//! tasks. Tasks are nine tenths of it and stand alone, so blocks of them are parsed in parallel ([`block`]). The
//! little that depends on what came before is done afterwards, in order ([`sequence`]).

mod block;
mod coverage;
mod header;
mod ids;
mod record;
mod sequence;
mod spelling;
mod tag;
mod task;
mod thread_files;
mod tree;
mod tty;

use std::io::Read;
use std::sync::Mutex;

use jitlens_model::{Names, Sink};
use memchr::memmem;

pub use block::Parser;
pub use coverage::judge_coverage;
pub use sequence::Sequence;
pub use spelling::unescape;
pub use thread_files::{Unfinished, thread_file_pid};

use crate::{Cause, Options, blocks};

/// Also true of a compiler thread's own file, and of a log that has lost its start.
pub fn is_compile_log(head: &[u8]) -> bool {
    let signs = ["<hotspot_log version='", "<start_compile_thread ", "<task_queued compile_id='", "<task compile_id='"];
    signs.iter().any(|sign| memmem::find(head, sign.as_bytes()).is_some())
}

/// Gives the logs in the stream that end before their tasks do.
pub fn read(
    name: &str,
    text: &mut (dyn Read + Send),
    names: &Mutex<Names>,
    options: &Options,
    sink: &mut (dyn Sink + Send),
) -> Result<Vec<Unfinished>, Cause> {
    let mut sequence = sequence::Sequence::new(name, sink);
    blocks::parse(
        text,
        options,
        || block::Parser::new(names, options.detail > crate::Detail::None),
        |batch| sequence.take(batch),
    )?;
    sequence.finish().ok_or(Cause::Unknown)
}
