//! How to read.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

#[derive(Clone, Debug)]
pub struct Options {
    /// Keep what the compilers decided: inlining trees, planted traps, eliminations and phases.
    pub decisions: bool,
    /// Whether C1's inlining and the compilers' phases are wanted too. A reader may leave them out where that is quicker.
    pub all_decisions: bool,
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

impl Default for Options {
    fn default() -> Options {
        // A block should stay in the second-level cache between being read and being parsed.
        Options {
            decisions: true,
            all_decisions: true,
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
