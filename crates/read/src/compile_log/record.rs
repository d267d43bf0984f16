//! What a block of the log says, before it is put in context.

use jitlens_model::{CodeCacheLevel, Compilation, DependencyFailure, Invalidation, Symbol, Trap, Unload, Uptime};

use super::header::Header;

pub enum Record {
    /// A new log, and so a new JVM.
    Header(Box<Header>),
    /// A compiler thread announced its own file.
    ThreadFile {
        thread: Option<u64>,
        path: String,
    },
    /// The tasks from here on are this thread's.
    CompilerThread {
        name: Option<Symbol>,
        compiler: Option<jitlens_model::Compiler>,
        pid: Option<u32>,
    },
    Queued(Box<Compilation>),
    Task(Box<Compilation>),
    Nmethod(Box<Compilation>),
    Trap {
        thread: Option<u64>,
        trap: Trap,
    },
    NotEntrant {
        thread: Option<u64>,
        invalidation: Invalidation,
    },
    DependencyFailure(DependencyFailure),
    Excluded(jitlens_model::MethodId),
    Unload(Unload),
    CodeCache(CodeCacheLevel),
    /// Something is cut off at this line of the block. That is normal before a boundary or the end of the file.
    Cut {
        line: u64,
    },
    Boundary,
    /// The JVM's last moment.
    Exit(Option<Uptime>),
    Done,
}

pub struct Batch {
    pub records: Vec<Record>,
    pub lines: u64,
}
