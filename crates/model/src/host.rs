//! The JVMs that run on a host, and the ways to watch them.

use serde::{Deserialize, Serialize};

use crate::{Collector, Nanos};

/// From the one that tells most without harm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Way {
    Probes,
    Logs,
    Counters,
    Jfr,
}

impl Way {
    pub fn name(self) -> &'static str {
        match self {
            Way::Probes => "probes",
            Way::Logs => "logs",
            Way::Counters => "counters",
            Way::Jfr => "JFR",
        }
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct RunningJvm {
    pub pid: u32,
    pub uid: u32,
    pub program: Option<String>,
    pub version: Option<String>,
    pub uptime_ms: Option<Nanos>,
    pub collector: Option<Collector>,
    pub heap_used_bytes: Option<u64>,
    pub heap_committed_bytes: Option<u64>,
    pub compiled: Option<u64>,
    pub jit_time_ms: Option<Nanos>,
    pub gc_pause_time_ms: Option<Nanos>,
    /// The best way that is open to this user, or else why none is.
    pub way: Option<Way>,
    pub obstacle: Option<String>,
}

/// Something that jitlens needs of the host, as it was found by trying it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Capability {
    pub name: String,
    pub works: bool,
    /// What it gives; or if it does not work, why not and what to do.
    pub detail: String,
}
