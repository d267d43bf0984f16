//! How to read.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

#[derive(Clone, Debug)]
pub struct Options {
    pub detail: Detail,
    /// Keep the phases of GC pauses.
    pub gc_phases: bool,
    /// Keep the times at which threads were blocked.
    pub waits: bool,
    /// How much text a thread takes at a time. The result does not depend on it.
    pub block_bytes: usize,
    /// The most threads to use; by default one for each core. The result does not depend on it.
    pub threads: Option<usize>,
    pub progress: Arc<Progress>,
}

/// How much is wanted of what the compilers decided. A reader may give more, where leaving it out saves little.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    None,
    /// What the summary and the findings need: the top tier's trees may be [pruned](jitlens_model::Decisions::tally).
    Findings,
    /// The top tier's inlining trees, planted traps and eliminations.
    TopTier,
    /// Also C1's inlining, and the compilers' phases.
    All,
}

impl Default for Options {
    fn default() -> Options {
        // A block should stay in the second-level cache between being read and being parsed.
        Options {
            detail: Detail::All,
            gc_phases: true,
            waits: true,
            block_bytes: 256 << 10,
            threads: None,
            progress: Arc::default(),
        }
    }
}

/// How far reading has come, in bytes of the files as they are stored. Another thread may watch it.
#[derive(Debug, Default)]
pub struct Progress {
    pub done: AtomicU64,
    /// Leaves out pipes, whose size is unknown.
    pub total: AtomicU64,
}
