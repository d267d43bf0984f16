//! What the JVM had to run on, and when it was held back.

use serde::{Deserialize, Serialize};

use crate::{MethodId, Nanos, Symbol, Uptime};

/// As the JVM saw it, so in a container these are the container's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub host: Option<String>,
    pub processors: Option<u32>,
    pub memory_bytes: Option<u64>,
    /// In processors' worth of time. `None` also where there is no quota.
    pub cpu_quota: Option<f64>,
    #[serde(default)]
    pub has_no_quota: bool,
}

impl Machine {
    pub fn absorb(&mut self, other: Machine) {
        self.host = self.host.take().or(other.host);
        self.processors = self.processors.or(other.processors);
        self.memory_bytes = self.memory_bytes.or(other.memory_bytes);
        self.cpu_quota = self.cpu_quota.or(other.cpu_quota);
        self.has_no_quota |= other.has_no_quota;
    }
}

/// The counters of the JVM's cgroup, which may be older than the JVM. Only their changes tell of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Throttling {
    pub at: Uptime,
    /// The scheduler's periods in which the group wanted to run, and those in which it used up its quota.
    pub periods: u64,
    pub throttled_periods: u64,
    /// Summed over processors.
    pub time: Nanos,
}

/// Since the JVM started.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClassCount {
    pub at: Uptime,
    pub loaded: u64,
}

/// One thread was blocked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wait {
    pub kind: WaitKind,
    pub thread: Option<Symbol>,
    pub start: Uptime,
    pub duration: Nanos,
    /// The class of the monitor, or of what it was parked on.
    pub class: Option<Symbol>,
    /// The innermost frame outside the JDK, or else the innermost.
    pub method: Option<MethodId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WaitKind {
    Monitor,
    Park,
    Socket,
    File,
}
