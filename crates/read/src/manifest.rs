//! The file that marks a folder as a recording.

use serde::{Deserialize, Serialize};

/// Says which JVM wrote each file, which a JDK 8 GC log does not say itself.
#[derive(Debug, Serialize, Deserialize)]
pub struct Manifest {
    /// The format's version. It stands first, because the file is known by its start.
    pub jitlens_recording: u32,
    /// Where the command ran, which a relative class path starts from.
    pub working_folder: Option<String>,
    pub files: Vec<ManifestFile>,
    /// How many JVMs lack some or all logs, because they started when the recording had reached its size.
    #[serde(default)]
    pub late_jvms: usize,
    /// It is still being made, jitlens was killed, or the disk filled up.
    #[serde(default)]
    pub unfinished: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub benchmarks: Vec<jitlens_model::BenchmarkPlan>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ManifestFile {
    pub name: String,
    pub pid: u32,
}

impl Manifest {
    pub const VERSION: u32 = 1;

    pub(crate) fn is_manifest(head: &[u8]) -> bool {
        head.strip_prefix(b"{").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"\"jitlens_recording\""))
    }
}
