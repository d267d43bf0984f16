//! What a recording gave up to stay within its size.

use serde::{Deserialize, Serialize};

use crate::Uptime;

/// The first three are in the order in which they happen, and last from then on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GivenUp {
    /// The compiler threads' files.
    Tasks,
    CompileLog,
    Everything,
    /// What jitlens measured itself before this moment.
    EarlySamples,
}

impl GivenUp {
    pub fn note(self, at: Uptime) -> String {
        let (missing, when) = match self {
            GivenUp::Tasks => ("compile times, inlining and failures", "from"),
            GivenUp::CompileLog => ("compilations and traps", "from"),
            GivenUp::Everything => ("collections, safepoints and CPU samples", "from"),
            GivenUp::EarlySamples => ("CPU samples and counters", "before"),
        };
        format!("To stay within --max-size, the recording lacks {missing} {when} {:.3} s.", at.0.seconds().max(0.))
    }
}
