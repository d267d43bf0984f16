//! Samples where a JVM's threads spend their CPU time, from outside, and saves the raw addresses.

mod events;

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::os::fd::OwnedFd;

use jitlens_model::{ThreadKind, WallTime};
use jitlens_read::journal::Entry;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use self::events::{Record, Ring};
use super::journal::Journal;
use super::process::JvmProcess;
use super::{clock, vm_structs};

/// About 250 a second, and out of step with anything that runs on a round number of milliseconds.
const PERIOD_NANOS: u64 = 4_003_000;
/// One for each thread and processor.
const MOST_EVENTS: usize = 50_000;

pub struct Sampler {
    rings: Vec<Ring>,
    _shared: Vec<OwnedFd>,
    threads: HashMap<u32, ThreadKind>,
    /// The processes that are JVMs, each with the pid that it knows itself by.
    jvms: HashMap<u32, u32>,
    /// JVMs whose interpreter has yet to be found.
    unexamined: Vec<u32>,
}

fn thread_kind(name: &str) -> ThreadKind {
    let of_gc = [
        "GC Thread",
        "GC task",
        "G1 ",
        "VM Thread",
        "ZWorker",
        "ZDriver",
        "ZDirector",
        "XWorker",
        "XDriver",
        "RuntimeWorker",
        "Shenandoah",
        "Gang worker",
        "CMS ",
        "Concurrent Mark",
        "ParGC ",
    ];
    match () {
        () if ["C1 Compiler", "C2 Compiler", "JVMCI"].iter().any(|start| name.starts_with(start)) => {
            ThreadKind::Compiler
        }
        () if of_gc.iter().any(|start| name.starts_with(start)) => ThreadKind::Gc,
        () => ThreadKind::Other,
    }
}

fn explain(error: io::Error) -> String {
    match error.kind() {
        io::ErrorKind::PermissionDenied => format!(
            "the kernel refuses perf events ({error}). Allow them with `sysctl kernel.perf_event_paranoid=2`; a container also needs CAP_PERFMON or a seccomp profile that has perf_event_open"
        ),
        _ => format!("perf events do not work here ({error})"),
    }
}

impl Sampler {
    /// For a process that is about to become the command, with all that it will start.
    pub fn of_command(pid: u32) -> Result<Sampler, String> {
        Sampler::of_threads(&[pid]).map_err(explain)
    }

    pub(super) fn of_jvm(jvm: &JvmProcess) -> Result<Sampler, String> {
        let threads: HashMap<u32, ThreadKind> = jvm.threads().map(|(id, name)| (id, thread_kind(&name))).collect();
        let limit = getrlimit(Resource::Nofile);
        let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
        let sampler = Sampler::of_threads(&threads.keys().copied().collect::<Vec<_>>()).map_err(explain)?;
        Ok(Sampler { threads, jvms: [(jvm.pid, jvm.own_pid)].into(), unexamined: vec![jvm.pid], ..sampler })
    }

    fn of_threads(threads: &[u32]) -> io::Result<Sampler> {
        let online = std::fs::read_to_string("/sys/devices/system/cpu/online")?;
        let processors =
            online.trim().rsplit([',', '-']).next().and_then(|last| last.parse::<usize>().ok()).unwrap_or(0) + 1;
        if threads.len() * processors > MOST_EVENTS {
            return Err(io::Error::other(format!("{} threads on {processors} processors are too many", threads.len())));
        }
        let (mut rings, mut shared) = (Vec::new(), Vec::new());
        for processor in 0..processors {
            let mut ring = None::<Ring>;
            for &thread in threads {
                match (events::open(thread, processor, PERIOD_NANOS), &ring) {
                    // The thread has ended, or the processor is off.
                    (Err(error), _) if matches!(error.raw_os_error(), Some(libc::ESRCH | libc::ENODEV)) => {}
                    (event, None) => ring = Some(Ring::new(event?)?),
                    (event, Some(ring)) => {
                        shared.push(event.and_then(|event| ring.share_with(&event).map(|()| event))?)
                    }
                }
            }
            rings.extend(ring);
        }
        Ok(Sampler { rings, _shared: shared, threads: HashMap::new(), jvms: HashMap::new(), unexamined: Vec::new() })
    }

    pub fn drain(&mut self, journal: &mut Journal) {
        let mut records = Vec::new();
        self.rings.iter_mut().for_each(|ring| ring.drain(&mut records));
        // A thread may have been named on one processor and sampled on another.
        for record in &records {
            let Record::Named { pid, thread, name } = record else { continue };
            self.threads.insert(*thread, thread_kind(name));
            // By the time that this thread starts, the interpreter has been generated.
            if name == "VM Thread" && self.jvms.insert(*pid, *pid).is_none() {
                self.unexamined.push(*pid);
            }
        }
        for jvm in self.unexamined.drain(..).flat_map(JvmProcess::open) {
            self.jvms.insert(jvm.pid, jvm.own_pid);
            vm_structs::interpreter(&jvm)
                .map(|code| journal.write(jvm.own_pid, clock::now(), Entry::Interpreter(code)));
        }
        let mut groups = BTreeMap::<(u32, u8), (ThreadKind, Vec<(WallTime, u64)>)>::new();
        for record in &records {
            match *record {
                Record::Sample { pid, thread, monotonic_nanos, address } => {
                    let (Some(&pid), kind) =
                        (self.jvms.get(&pid), self.threads.get(&thread).copied().unwrap_or(ThreadKind::Other))
                    else {
                        continue;
                    };
                    groups
                        .entry((pid, kind as u8))
                        .or_insert((kind, Vec::new()))
                        .1
                        .push((clock::at(monotonic_nanos), address));
                }
                Record::Lost(samples) => self
                    .jvms
                    .values()
                    .for_each(|&pid| _ = journal.write(pid, clock::now(), Entry::LostSamples { samples })),
                Record::Named { .. } | Record::Exited { .. } => {}
            }
        }
        for ((pid, _), (threads, mut samples)) in groups {
            samples.sort_unstable();
            let first = samples[0].0;
            let samples = samples.into_iter().map(|(at, address)| (((at - first).0 / 1000) as u32, address)).collect();
            journal.write(pid, first, Entry::Samples { period_nanos: PERIOD_NANOS as i64, threads, samples });
        }
        for record in records {
            if let Record::Exited { thread } = record {
                self.threads.remove(&thread);
                self.jvms.remove(&thread);
            }
        }
    }
}
