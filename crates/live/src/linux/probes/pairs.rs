//! Joins the probes at the start and at the end of each thing into one entry.

use std::collections::HashMap;

use jitlens_model::{Nanos, WallTime};
use jitlens_read::journal::{Code, Entry, Method, Pool};

use super::notes::Probe;
use super::ring::Fired;
use crate::linux::clock;

/// A compiler thread reports its end within this time of loading its code.
const LOAD_TO_END: Nanos = Nanos::from_millis(200);

#[derive(Default)]
pub struct Pairs {
    compiling: HashMap<u32, (WallTime, Option<Code>)>,
    /// Code that no compilation was seen to begin: a native wrapper's, unless that thread reports an end next.
    loaded: Vec<(u32, WallTime, Method, Code)>,
    pause: Option<Pause>,
    managers: HashMap<String, Manager>,
    safepoint: Option<Safepoint>,
}

struct Pause {
    start: WallTime,
    end: WallTime,
    full: bool,
    /// The probes of one pause can nest.
    depth: u32,
    managers: Vec<String>,
    pools: Vec<Pool>,
}

impl Pause {
    fn new(start: WallTime) -> Pause {
        Pause { start, end: start, full: false, depth: 0, managers: Vec::new(), pools: Vec::new() }
    }

    fn entry(self) -> (WallTime, Entry) {
        let Pause { start, end, full, managers, pools, .. } = self;
        (start, Entry::Pause { nanos: (end - start).0, count: 1, full, managers, pools })
    }
}

/// A memory manager's collection, for which the JVM reports each pool at the start and at the end.
struct Manager {
    start: WallTime,
    pools: Vec<Pool>,
    ended: usize,
}

struct Safepoint {
    start: WallTime,
    operation: Option<(WallTime, String)>,
    for_gc: bool,
}

impl Pairs {
    pub fn take(&mut self, fired: &Fired<'_>) -> impl Iterator<Item = (WallTime, Entry)> + use<> {
        self.ended_pause(fired).map(Pause::entry).into_iter().chain(self.join(fired))
    }

    /// One that this probe shows to be over, though it is not that of a pause's end.
    fn ended_pause(&mut self, fired: &Fired<'_>) -> Option<Pause> {
        let now = clock::at(fired.monotonic_nanos);
        match fired.probe {
            Probe::SafepointEnd => self.pause.take_if(|pause| pause.depth == 0).or_else(|| {
                // On JDK 8, G1's cleanup has no probe.
                let safepoint = self.safepoint.as_mut().filter(|safepoint| !safepoint.for_gc)?;
                let (start, _) = safepoint.operation.as_ref().filter(|(_, name)| name == "CGC_Operation")?;
                safepoint.for_gc = true;
                Some(Pause { end: now, ..Pause::new(*start) })
            }),
            // Parallel's log and counters have the young collection before a full one as a pause of its own.
            Probe::PoolBegin if fired.text(0) == "PS MarkSweep" => {
                let young = self.pause.as_mut().filter(|pause| pause.managers == ["PS Scavenge"])?;
                let full = Pause { depth: young.depth, ..Pause::new(now) };
                Some(Pause { end: now, ..std::mem::replace(young, full) })
            }
            _ => None,
        }
    }

    fn join(&mut self, fired: &Fired<'_>) -> Option<(WallTime, Entry)> {
        let now = clock::at(fired.monotonic_nanos);
        let method = |first: usize| [0, 1, 2].map(|part| fired.text(first + part).into_owned());
        match fired.probe {
            Probe::CompileBegin => _ = self.compiling.insert(fired.thread, (now, None)),
            Probe::Load => {
                let code = (fired.values[6], fired.values[7] as u32);
                match self.compiling.get_mut(&fired.thread) {
                    Some((_, loaded)) => *loaded = Some(code),
                    None => self.loaded.push((fired.thread, now, method(0), code)),
                }
            }
            Probe::CompileEnd => {
                self.loaded.retain(|load| load.0 != fired.thread);
                let (start, code) = self.compiling.remove(&fired.thread)?;
                let (compiler, succeeded) = (fired.text(0).into_owned(), fired.values[8] != 0);
                return Some((
                    start,
                    Entry::Compile { nanos: (now - start).0, compiler, method: method(1), succeeded, code },
                ));
            }
            Probe::Unload => return Some((now, Entry::Unload)),
            Probe::GcBegin => {
                let before = self.pause.take_if(|pause| pause.depth == 0);
                let pause = self.pause.get_or_insert(Pause::new(now));
                (pause.full, pause.depth) = (pause.full || fired.values[0] != 0, pause.depth + 1);
                self.safepoint.iter_mut().for_each(|safepoint| safepoint.for_gc = true);
                return before.map(Pause::entry);
            }
            Probe::GcEnd => {
                let pause = self.pause.as_mut()?;
                (pause.depth, pause.end) = (pause.depth.checked_sub(1)?, now);
                // G1 reports the pools of a remark after the pause's end, and before the safepoint's.
                return self.pause.take_if(|pause| pause.depth == 0 && self.safepoint.is_none()).map(Pause::entry);
            }
            Probe::PoolBegin => {
                let manager = self.managers.entry(fired.text(0).into_owned()).or_insert(Manager {
                    start: now,
                    pools: Vec::new(),
                    ended: 0,
                });
                let name = fired.text(1).into_owned();
                // The end of the collection before was lost, or never came.
                if manager.pools.iter().any(|pool| pool.name == name) {
                    *manager = Manager { start: now, pools: Vec::new(), ended: 0 };
                }
                manager.pools.push(Pool { name, before: fired.values[5], after: 0, committed: 0 });
            }
            Probe::PoolEnd => return self.end_pool(fired, now),
            Probe::SafepointBegin => self.safepoint = Some(Safepoint { start: now, operation: None, for_gc: false }),
            Probe::Operation => {
                _ = self.safepoint.as_mut()?.operation.get_or_insert_with(|| (now, fired.text(0).into_owned()))
            }
            Probe::SafepointEnd => {
                let Safepoint { start, operation, for_gc } = self.safepoint.take()?;
                let (reaching_nanos, operation) = operation.map(|(reached, name)| ((reached - start).0, name)).unzip();
                return Some((start, Entry::Safepoint { nanos: (now - start).0, reaching_nanos, operation, for_gc }));
            }
        }
        None
    }

    fn end_pool(&mut self, fired: &Fired<'_>, now: WallTime) -> Option<(WallTime, Entry)> {
        let (name, pool_name) = (fired.text(0).into_owned(), fired.text(1));
        let manager = self.managers.get_mut(&name)?;
        let pool = manager.pools.iter_mut().find(|pool| pool.name == pool_name)?;
        (pool.after, pool.committed) = (fired.values[5], fired.values[6]);
        manager.ended += 1;
        let Manager { start, pools, .. } =
            (manager.ended == manager.pools.len()).then(|| self.managers.remove(&name))??;
        let stopped_since = self.safepoint.as_ref().map(|safepoint| safepoint.start);
        let Some(pause) = self.pause.as_mut().filter(|pause| stopped_since.unwrap_or(pause.start) <= start) else {
            return Some((start, Entry::Cycle { nanos: (now - start).0, manager: name, pools }));
        };
        // A full collection may follow a young one within one pause.
        let earlier = std::mem::replace(&mut pause.pools, pools);
        pause.pools.iter_mut().zip(earlier).for_each(|(pool, earlier)| pool.before = earlier.before);
        pause.managers.push(name);
        None
    }

    /// The loads that have turned out to be of native wrappers; all of them without a time.
    pub fn wrappers(&mut self, now: Option<WallTime>) -> impl Iterator<Item = (WallTime, Entry)> {
        let settled = self.loaded.extract_if(.., move |load| now.is_none_or(|now| now - load.1 > LOAD_TO_END));
        settled.map(|(_, at, method, code)| (at, Entry::NativeWrapper { method, code }))
    }

    /// After a loss, a start may be joined with the wrong end.
    pub fn forget_starts(&mut self) {
        *self = Pairs { loaded: std::mem::take(&mut self.loaded), ..Pairs::default() };
    }
}
