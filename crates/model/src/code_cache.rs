//! How full the code cache was.

use crate::Uptime;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CodeCacheLevel {
    pub at: Uptime,
    /// Over all code heaps. One of them can be full while others have room.
    pub free_bytes: u64,
    pub nmethods: Option<u32>,
    /// The JVM found no room for new code at this moment.
    pub full: bool,
}
