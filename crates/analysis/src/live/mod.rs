//! Statistics of a JVM that is being watched. They are sums, so they do not grow with time.

mod collection;
mod gc;
mod jit;
mod metrics;

use hashbrown::HashSet;
use jitlens_model::{Collector, Event, Jvm, Names, Nanos, Topic, WallTime};
use serde::Serialize;

pub use collection::{Collection, PoolSizes};
pub use gc::{GcReport, ManagerReport};
pub use jit::{JitReport, JvmTotals, MethodRow, Order};

pub use metrics::{Histogram, Metrics};

use crate::moment::timestamp;

/// A figure since the watch began, and the last interval's part of it.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Share<T> {
    pub total: T,
    pub interval: T,
}

impl<T: std::ops::AddAssign + Copy + Default> Share<T> {
    fn add(&mut self, more: T) {
        self.total += more;
        self.interval += more;
    }

    fn restart(&mut self) {
        self.interval = T::default();
    }
}

pub struct Statistics {
    pub pid: u32,
    pub jvm: Jvm,
    began: WallTime,
    interval_began: WallTime,
    topics: HashSet<Topic>,
    lost_events: u64,
    jit: jit::Sums,
    gc: gc::Sums,
}

#[derive(Debug, Serialize)]
pub struct Report<'a> {
    pub time: String,
    #[serde(skip)]
    pub at: WallTime,
    pub pid: u32,
    pub program: Option<&'a str>,
    pub version: Option<&'a str>,
    pub collector: Option<Collector>,
    pub uptime_ms: Option<Nanos>,
    pub traced_ms: Share<Nanos>,
    #[serde(rename = "final")]
    pub is_final: bool,
    pub lost_events: u64,
    pub jit: Option<JitReport<'a>>,
    pub gc: Option<GcReport>,
}

/// What a report is to hold.
#[derive(Clone, Debug)]
pub struct Query {
    pub top: usize,
    pub jit: bool,
    pub gc: bool,
    pub method: Option<crate::Pattern>,
}

fn iso(at: WallTime) -> String {
    timestamp(at).map(|at| format!("{at:.3}")).unwrap_or_default()
}

impl Statistics {
    pub fn new(pid: u32, now: WallTime) -> Statistics {
        let (jvm, topics, jit, gc) = Default::default();
        Statistics { pid, jvm, began: now, interval_began: now, topics, lost_events: 0, jit, gc }
    }

    /// `zero` is the moment from which the event's times count. Gives the collection, if the event is one.
    pub fn take(&mut self, zero: WallTime, event: Event, names: &Names) -> Option<Collection> {
        self.jit.take(&event);
        self.gc.take(&event, self.jvm.collector);
        match event {
            Event::Jvm(jvm) => {
                self.jvm.absorb(*jvm);
                let is_graalvm = self.jvm.version.as_ref().is_some_and(|version| version.contains("jvmci"));
                self.jit.graal_is_on_top =
                    self.jvm.flag("UseJVMCICompiler").map_or(is_graalvm, |value| value == "true");
            }
            Event::Records(topic) => _ = self.topics.insert(topic),
            Event::Trap(_) => _ = self.topics.insert(Topic::Traps),
            Event::Lost(count) => self.lost_events += count,
            Event::Pause(pause) => return Some(Collection::of_pause(self, zero, &pause, names)),
            Event::Cycle(cycle) => return Some(Collection::of_cycle(self, zero, &cycle, names)),
            _ => {}
        }
        None
    }

    pub fn report<'a>(&'a self, now: WallTime, is_final: bool, query: &Query, names: &'a Names) -> Report<'a> {
        Report {
            time: iso(now),
            at: now,
            pid: self.pid,
            program: self.jvm.program.as_deref(),
            version: self.jvm.version.as_deref(),
            collector: self.jvm.collector,
            uptime_ms: self.jvm.started.map(|started| now - started),
            traced_ms: Share { total: now - self.began, interval: now - self.interval_began },
            is_final,
            lost_events: self.lost_events,
            jit: query.jit.then(|| self.jit.report(&self.topics, query, names)),
            gc: (query.gc && self.topics.contains(&Topic::Pauses))
                .then(|| self.gc.report(&self.topics, self.jvm.collector)),
        }
    }

    /// The first `top` methods in another order than a report's.
    pub fn methods<'a>(&self, order: Order, query: &Query, names: &'a Names) -> Option<Vec<MethodRow<'a>>> {
        self.jit.ranked(order, &self.topics, query, names)
    }

    pub fn begin_interval(&mut self, now: WallTime) {
        self.interval_began = now;
        self.jit.restart();
        self.gc.restart();
    }
}
