//! Saves what a JVM has to run on, its throttling and its class loading.

use std::time::{Duration, Instant};

use jitlens_model::Machine;
use jitlens_read::journal::Entry;

use super::Listener;
use crate::linux::cgroup::Quota;
use crate::linux::clock;
use crate::linux::feed::Outlet;
use crate::linux::journal::Journal;
use crate::linux::process::{CounterFile, JvmProcess};

/// The first is a period of the scheduler's.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(100);
const LONGEST_INTERVAL: Duration = Duration::from_secs(1);

pub struct Vitals {
    pid: u32,
    own_pid: Option<u32>,
    quota: Option<Quota>,
    counters: Option<CounterFile>,
    loaded: Option<u64>,
    due: Instant,
    interval: Duration,
}

impl Vitals {
    pub fn new(pid: u32) -> Vitals {
        Vitals {
            pid,
            own_pid: None,
            quota: None,
            counters: None,
            loaded: None,
            due: Instant::now(),
            interval: SHORTEST_INTERVAL,
        }
    }

    pub fn save(&mut self, journal: &mut Journal, last: bool) {
        if !last && Instant::now() < self.due {
            return;
        }
        let is_young = self.interval < LONGEST_INTERVAL;
        if let Some(jvm) = (self.counters.is_none() && is_young).then(|| JvmProcess::open(self.pid).ok()).flatten() {
            self.counters = jvm.counters();
            if self.own_pid.replace(jvm.own_pid).is_none() {
                let quota = Quota::of(&jvm.process);
                let has_no_quota = matches!(quota, Some(None));
                self.quota = quota.flatten();
                journal.write(
                    jvm.own_pid,
                    clock::now(),
                    Entry::Machine(Machine { has_no_quota, ..self.machine(&jvm) }),
                );
            }
        }
        (self.due, self.interval) = (Instant::now() + self.interval, self.interval.mul_f32(1.01).min(LONGEST_INTERVAL));
        let Some(pid) = self.own_pid else { return };
        let loaded = self.counters.as_mut().and_then(|file| file.read()?.loaded_classes());
        let classes = loaded
            .filter(|&loaded| self.loaded.replace(loaded) != Some(loaded) || last)
            .map(|loaded| Entry::Classes { loaded });
        for entry in classes.into_iter().chain(self.quota.as_ref().and_then(Quota::throttling)) {
            journal.write(pid, clock::now(), entry);
        }
    }

    fn machine(&self, jvm: &JvmProcess) -> Machine {
        let allowed = jvm.process.status().ok().and_then(|status| status.cpus_allowed_list);
        let processors = allowed.map(|ranges| ranges.iter().map(|(first, last)| last - first + 1).sum::<u32>());
        let cpu_quota = self.quota.as_ref().map(|quota| quota.processors);
        Machine {
            host: rustix::system::uname().nodename().to_str().ok().map(str::to_owned),
            // HotSpot rounds a quota up.
            processors: processors.map(|all| cpu_quota.map_or(all, |quota| all.min(quota.ceil() as u32))),
            cpu_quota,
            ..Machine::default()
        }
    }
}

impl Listener for Vitals {
    fn poll(&mut self, out: &mut Outlet<'_>, last: bool) {
        self.save(out.journal, last);
    }
}
