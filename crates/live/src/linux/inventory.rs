//! The JVMs on this host.

use jitlens_model::{Collector, Jvm, RunningJvm, Way};
use procfs::process::Process;

use super::listeners::counts_pauses;
use super::process::JvmProcess;
use super::{attach, clock, probes};
use crate::Error;

/// The smallest JVM has more. Looking no further at smaller processes keeps this quick.
const LEAST_THREADS: i64 = 6;

pub fn jvms() -> Vec<RunningJvm> {
    let stats = procfs::process::all_processes().into_iter().flatten().flatten().flat_map(|process| process.stat());
    let found = stats.filter(|stat| stat.num_threads >= LEAST_THREADS).filter_map(|stat| {
        match JvmProcess::open(stat.pid as u32) {
            Ok(jvm) => Some(with_way(&jvm)),
            // Another user's process shows no more than its name and its command line.
            Err(Error::NotOurs { pid, uid }) if stat.comm == "java" => {
                let words = Process::new(stat.pid).and_then(|process| process.cmdline()).unwrap_or_default();
                let (program, obstacle) = (
                    of_arguments(words.into_iter().skip(1).collect()).program,
                    Some("as its user or as root".to_owned()),
                );
                Some(RunningJvm { pid, uid, program, obstacle, ..RunningJvm::default() })
            }
            Err(_) => None,
        }
    });
    found.collect()
}

/// Without the way to trace it.
pub fn status(pid: u32) -> Option<RunningJvm> {
    JvmProcess::open(pid).ok().map(|jvm| figures(&jvm))
}

fn of_arguments(arguments: Vec<String>) -> Jvm {
    let (options, program) = crate::java_command::split_command(arguments.into_iter());
    let mut jvm = Jvm::default();
    jvm.set_flags(&options.join(" "));
    jvm.set_program(&program.unwrap_or_default());
    jvm
}

pub(super) fn without_counters(jvm: &JvmProcess) -> Jvm {
    let names_its_threads = |collector: &Collector| matches!(collector, Collector::G1 | Collector::Shenandoah);
    let by_threads = jvm.threads().find_map(|(_, name)| Collector::of_manager(&name).filter(names_its_threads));
    let found = of_arguments(jvm.arguments());
    Jvm { version: jvm.release(), collector: found.collector.or(by_threads), ..found }
}

fn figures(jvm: &JvmProcess) -> RunningJvm {
    let mut file = jvm.counters();
    let counters = file.as_mut().and_then(|file| file.read());
    let facts = counters.as_ref().and_then(|counters| counters.jvm()).unwrap_or_else(|| without_counters(jvm));
    let (heap, jit) = counters.as_ref().map(|counters| (counters.heap(), counters.jit())).unwrap_or_default();
    RunningJvm {
        pid: jvm.pid,
        uid: jvm.uid,
        program: facts.program,
        // Up to JDK 8 the VM has a version of its own.
        version: counters.as_ref().and_then(|counters| counters.text("java.property.java.version")).or(facts.version),
        uptime_ms: facts.started.map(|started| clock::now() - started).or_else(|| jvm.age()),
        collector: facts.collector,
        // G1 does not count what is in use until it has filled a region.
        heap_used_bytes: heap.map(|heap| heap.0).filter(|&used| used > 0),
        heap_committed_bytes: heap.map(|heap| heap.1),
        compiled: jit.map(|jit| jit.0),
        jit_time_ms: jit.map(|jit| jit.2),
        gc_pause_time_ms: counters
            .filter(counts_pauses)
            .map(|counters| counters.pauses().iter().map(|counter| counter.total).sum()),
        way: None,
        obstacle: None,
    }
}

fn with_way(jvm: &JvmProcess) -> RunningJvm {
    const SYS_ADMIN: u64 = 1 << 21;
    const PERFMON_AND_BPF: u64 = 0b11 << 38;
    let allowed = Process::myself()
        .and_then(|own| own.status())
        .is_ok_and(|own| own.capeff & SYS_ADMIN != 0 || own.capeff & PERFMON_AND_BPF == PERFMON_AND_BPF);
    let found = figures(jvm);
    if allowed && jvm.open_library().is_ok_and(|library| probes::sites(&library).is_ok()) {
        return RunningJvm { way: Some(Way::Probes), ..found };
    }
    match attach::obstacle(jvm) {
        None => RunningJvm { way: Some(Way::Logs), ..found },
        Some(_) if found.compiled.is_some() => RunningJvm { way: Some(Way::Counters), ..found },
        Some(obstacle) => RunningJvm { obstacle: Some(format!("not at all: {obstacle}")), ..found },
    }
}
