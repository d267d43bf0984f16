//! The lines of a journal. Saved recordings hold them, so a change needs a new version and a way from the old one.

use jitlens_model::{GivenUp, Machine, ThreadKind, Way};
use serde::{Deserialize, Serialize};

/// The JVM's own pid, the wall clock in nanoseconds since the epoch at which the thing began, and the thing.
#[derive(Debug, Serialize, Deserialize)]
pub struct Line(pub u32, pub i64, pub Entry);

/// A class, a name and a descriptor, as the JVM spells them.
pub type Method = [String; 3];
/// An address and a size in bytes.
pub type Code = (u64, u32);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// Its moment is the JVM's start.
    Jvm {
        version: Option<String>,
        program: Option<String>,
        manager: Option<String>,
        flags: Vec<String>,
        class_path: Vec<std::path::PathBuf>,
    },
    /// From here on, this way gives all that it can on the JIT, on the collector, or on both.
    Listening {
        way: Way,
        jit: bool,
        gc: bool,
    },
    /// The collector's log was on for the whole trace, and told of so many.
    Logged {
        pauses: u64,
        safepoints: u64,
    },
    Compile {
        nanos: i64,
        compiler: String,
        method: Method,
        succeeded: bool,
        code: Option<Code>,
    },
    NativeWrapper {
        method: Method,
        code: Code,
    },
    Unload,
    /// `count` is above 1 where counters have only the sum of several.
    Pause {
        nanos: i64,
        count: u32,
        full: bool,
        managers: Vec<String>,
        pools: Vec<Pool>,
    },
    Cycle {
        nanos: i64,
        manager: String,
        pools: Vec<Pool>,
    },
    Safepoint {
        nanos: i64,
        reaching_nanos: Option<i64>,
        operation: Option<String>,
        for_gc: bool,
    },
    JitTotals {
        compiled: u64,
        failed: u64,
        nanos: i64,
    },
    /// Each with its microseconds after the line's moment, and its address.
    Samples {
        period_nanos: i64,
        threads: ThreadKind,
        samples: Vec<(u32, u64)>,
    },
    Interpreter(Code),
    Machine(Machine),
    /// The counters of its cgroup.
    Throttling {
        periods: u64,
        throttled_periods: u64,
        nanos: i64,
    },
    Classes {
        loaded: u64,
    },
    GivenUp(GivenUp),
    /// Found in the code cache, whenever it was compiled.
    Resident {
        id: u32,
        tier: u8,
        method: Method,
        code: Code,
    },
    Lost {
        events: u64,
    },
    LostSamples {
        samples: u64,
    },
    End {
        exited: bool,
    },
}

/// In bytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pool {
    pub name: String,
    pub before: u64,
    pub after: u64,
    pub committed: u64,
}
