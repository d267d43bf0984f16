//! Reads a JVM's counters: who it is, its JIT's totals, and where nothing else tells of them, its pauses.

use std::time::{Duration, Instant};

use jitlens_model::{Collector, Nanos, WallTime, Way};
use jitlens_read::journal::Entry;
use jitlens_read::{Counters, PauseCounter};

use super::Listener;
use crate::linux::clock;
use crate::linux::feed::Outlet;
use crate::linux::process::{CounterFile, JvmProcess};

const TOTALS_EVERY: Duration = Duration::from_secs(1);
/// A JVM makes its counters first of all, or never.
const SEARCH_FOR: Duration = Duration::from_secs(10);

/// When a JVM's pauses are to come from its counters.
#[derive(Clone, Copy, PartialEq)]
pub enum Pauses {
    Never,
    FromNow,
    /// From its start, if it is a JDK 8 that has been given no log.
    OfJdk8,
}

pub struct CounterWatch {
    pid: u32,
    since: Instant,
    file: Option<CounterFile>,
    pub pauses: Pauses,
    state: State,
}

#[derive(Default)]
struct State {
    started: Option<WallTime>,
    totals: Option<(Instant, (u64, u64, Nanos))>,
    /// As they were when no pause was under way.
    pauses: Option<Vec<PauseCounter>>,
}

impl CounterWatch {
    pub fn new(pid: u32, pauses: Pauses) -> CounterWatch {
        CounterWatch { pid, since: Instant::now(), file: None, pauses, state: State::default() }
    }
}

/// Shenandoah's counters take in its concurrent work, and ZGC of JDK 11 has none.
pub fn counts_pauses(counters: &Counters<'_>) -> bool {
    counters.pauses().first().is_some_and(|first| Collector::of_manager(&first.name) != Some(Collector::Shenandoah))
}

impl Listener for CounterWatch {
    fn poll(&mut self, out: &mut Outlet<'_>, last: bool) {
        if self.file.is_none() && self.since.elapsed() < SEARCH_FOR {
            self.file = JvmProcess::open(self.pid).ok().and_then(|jvm| jvm.counters());
        }
        let state = &mut self.state;
        let totals_are_due = last || state.totals.is_none_or(|(read, _)| read.elapsed() >= TOTALS_EVERY);
        let is_due = totals_are_due || state.started.is_none() || state.pauses.is_some();
        let Some(counters) = self.file.as_mut().filter(|_| is_due).and_then(CounterFile::read) else { return };
        if let Some(jvm) = state.started.is_none().then(|| counters.jvm()).flatten() {
            let (started, is_8) = (jvm.started.unwrap_or_else(clock::now), jvm.major() == Some(8));
            let manager = counters.pauses().into_iter().map(|counter| counter.name).next();
            let folder = std::fs::read_link(format!("/proc/{}/cwd", self.pid)).unwrap_or_default();
            let class_path =
                jvm.class_path.iter().map(|entry| folder.join(entry)).filter(|path| path.to_str().is_some()).collect();
            state.started = Some(started);
            out.measured(
                started,
                Entry::Jvm { version: jvm.version, program: jvm.program, manager, flags: jvm.flags, class_path },
            );
            if (self.pauses == Pauses::FromNow || self.pauses == Pauses::OfJdk8 && is_8) && counts_pauses(&counters) {
                let from_now = self.pauses == Pauses::FromNow;
                state.pauses = Some(
                    counters
                        .pauses()
                        .into_iter()
                        .map(|counter| if from_now { finished(counter) } else { PauseCounter::default() })
                        .collect(),
                );
                out.measured(
                    if from_now { clock::now() } else { started },
                    Entry::Listening { way: Way::Counters, jit: false, gc: true },
                );
            }
        }
        if let Some(totals @ (compiled, failed, time)) = counters.jit().filter(|_| totals_are_due)
            && state.totals.replace((Instant::now(), totals)).is_none_or(|(_, before)| before != totals)
        {
            out.measured(clock::now(), Entry::JitTotals { compiled, failed, nanos: time.0 });
        }
        if let Some((before, started)) = state.pauses.as_mut().zip(state.started) {
            before.iter_mut().zip(counters.pauses()).for_each(|(before, now)| report(before, now, started, out));
        }
    }
}

/// Without the pause that may be under way.
fn finished(counter: PauseCounter) -> PauseCounter {
    PauseCounter { begun: counter.begun.saturating_sub(u64::from(counter.last.0 > counter.last.1)), ..counter }
}

/// The last pause is known exactly, and any others since the reading before by their number and their sum.
fn report(before: &mut PauseCounter, now: PauseCounter, started: WallTime, out: &mut Outlet<'_>) {
    let ((start, end), count, time) = (now.last, now.begun.saturating_sub(before.begun), now.total - before.total);
    // The JVM updates a counter's parts one after the other.
    if count == 0 || end < start || end == before.last.1 || time + Nanos(100_000) < end - start {
        return;
    }
    let own = time.min(end - start);
    let pause = |nanos: Nanos, count: u64| Entry::Pause {
        nanos: nanos.0,
        count: count as u32,
        full: false,
        managers: vec![now.name.clone()],
        pools: Vec::new(),
    };
    if count > 1 {
        out.measured(started + (start - (time - own)), pause(time - own, count - 1));
    }
    out.measured(started + start, pause(if count > 1 { own } else { time }, 1));
    *before = now;
}
