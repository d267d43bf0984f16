//! Why an input gave nothing.

use std::io;

/// The flags that make a file which jitlens can read.
const REMEDY: &str = "record one with `jitlens run -- java ...`, or give the JVM \
    -XX:+UnlockDiagnosticVMOptions -XX:+LogCompilation -XX:LogFile=jit.log or -Xlog:gc*,safepoint:file=gc.log";

#[derive(Debug, thiserror::Error)]
#[error("{input}: {cause}")]
pub struct Error {
    pub input: String,
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("no such file; {REMEDY}")]
    Missing,
    #[error("the file is empty; {REMEDY}")]
    Empty,
    #[error("not a log that jitlens knows; {REMEDY}")]
    Unknown,
    #[error("not a log that jitlens knows, or a part of one without any event; {REMEDY}")]
    NoEvent,
    #[error("holds no log that jitlens knows; {REMEDY}")]
    NothingInside,
    #[error("this only lists a recording's files; name its folder")]
    Manifest,
    #[error("{0} compression is not supported; unpack the file first")]
    Compression(&'static str),
    #[error("this is {0}, which jitlens does not read")]
    Unsupported(&'static str),
    #[error("this JFR recording has no chunk that can be read: {0}")]
    NoChunk(&'static str),
    #[error("this is Graal's timeline, which names no method; name its compilations_*.csv")]
    GraalTimeline,
    #[error("refused: {0}")]
    Limit(String),
    #[error("cannot be read: {0}")]
    Io(io::Error),
}

impl Cause {
    /// The file lies beside logs, so a shell's wildcard names it too.
    pub(crate) fn is_companion(&self) -> bool {
        matches!(self, Cause::Manifest | Cause::GraalTimeline)
    }

    /// The file is simply not ours. In a folder or an archive that is no fault.
    pub(crate) fn is_foreign(&self) -> bool {
        matches!(self, Cause::Empty | Cause::Unknown | Cause::NoEvent | Cause::NothingInside) || self.is_companion()
    }
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Cause {
        if error.kind() == io::ErrorKind::NotFound { Cause::Missing } else { Cause::Io(error) }
    }
}
