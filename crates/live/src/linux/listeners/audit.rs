//! Holds a running JVM's log against its counters. A full disk, or someone's `VM.log disable`, silences a log unseen.

use std::time::{Duration, Instant};

use jitlens_read::journal::Entry;

use super::Listener;
use crate::linux::clock;
use crate::linux::feed::Outlet;
use crate::linux::process::CounterFile;
use crate::linux::watch::Topics;

const EVERY: Duration = Duration::from_millis(500);
/// Compilations that had begun before the log did, and a safepoint that is not over.
const UNLOGGED: [u64; 2] = [64, 1];

/// Each pair is of compilations and of safepoints.
pub struct Audit {
    file: CounterFile,
    topics: Topics,
    first: Option<[u64; 2]>,
    /// The log has had time to tell of these.
    settled: (Instant, [u64; 2]),
    reported: u64,
}

impl Audit {
    pub fn new(file: CounterFile, topics: Topics) -> Audit {
        Audit { file, topics, first: None, settled: (Instant::now(), [0; 2]), reported: 0 }
    }
}

impl Listener for Audit {
    fn poll(&mut self, out: &mut Outlet<'_>, _: bool) {
        if self.first.is_some() && self.settled.0.elapsed() < EVERY {
            return;
        }
        let Some(now) =
            self.file.read().and_then(|counters| Some([counters.jit()?.0, counters.number("sun.rt.safepoints")?]))
        else {
            return;
        };
        let first = *self.first.get_or_insert(now);
        let (_, due) = std::mem::replace(
            &mut self.settled,
            (Instant::now(), [0, 1].map(|index| now[index].saturating_sub(first[index]))),
        );
        let missing = |index: usize| {
            Some(due[index].saturating_sub(out.feed.heard[index])).filter(|&missing| missing > UNLOGGED[index])
        };
        let lost: u64 = [self.topics.jit, self.topics.gc]
            .into_iter()
            .enumerate()
            .filter(|topic| topic.1)
            .filter_map(|(index, _)| missing(index))
            .sum();
        if lost > self.reported {
            out.measured(clock::now(), Entry::Lost { events: lost - std::mem::replace(&mut self.reported, lost) });
        }
    }
}
