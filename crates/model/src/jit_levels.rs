//! What the JVM says of its compilers as a whole, from time to time.

use crate::{Compiler, Nanos, Uptime};

/// The JVM's own counts since it started. No threshold applies to them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JitTotals {
    pub at: Uptime,
    pub compiled: u64,
    pub failed: u64,
    pub time: Nanos,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct QueueLevel {
    pub at: Uptime,
    pub compiler: Compiler,
    pub waiting: u32,
}
