//! Where a run's rows came from.

use serde::Serialize;

use crate::Uptime;

/// One file's part in a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// The path, as the user would recognise it.
    pub name: String,
    pub kind: SourceKind,
    /// The first and the last moment that it tells of.
    pub span: Option<(Uptime, Uptime)>,
    /// It lacks the end that its format has: the JVM was killed or still runs, or the file was cut.
    pub ends_early: bool,
    /// Parts of it could not be read. The run's notes say which.
    pub damaged: bool,
}

/// In the order in which one source's account of an event goes before another's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SourceKind {
    /// The file of `-XX:+LogCompilation`.
    CompileLog,
    /// One compiler thread's tasks, which the JVM appends to the compile log when it exits in order.
    CompilerThreadLog,
    /// A recording of JDK Flight Recorder.
    Jfr,
    /// Lines of `-Xlog`, of `-XX:+PrintCompilation`, or of the GC flags of JDK 8.
    TextLog,
    /// What jitlens measured itself: probes, counters and CPU samples.
    Journal,
    /// Graal's `compilations_*.csv`.
    GraalStatistics,
    /// The file of `-XX:+LogVMOutput` alone: a compile log's header and end, without the JIT's events.
    VmOutput,
}

impl SourceKind {
    /// The file of `-XX:LogFile`, which dates its JVM's start and exit exactly.
    pub fn is_hotspot_log(self) -> bool {
        matches!(self, SourceKind::CompileLog | SourceKind::VmOutput)
    }
}
