//! Turns one JVM's entries into events, as they are measured or as they are read back.

use std::sync::Mutex;

use jitlens_model::{
    ClassCount, CodeOwner, Collector, Compilation, CompileKind, Compiler, CpuSample, Cycle, CycleKind, Event,
    HeapChange, JitTotals, Jvm, MethodId, Names, Nanos, Nmethod, Outcome, Pause, PauseKind, Pool, PoolChange,
    ResidentCode, Safepoint, Sink, Spot, Throttling, Topic, Unload, Uptime, WallTime, Way,
};

use super::entry::{self, Code, Entry, Method};
use crate::interner;
use crate::lock;

/// How many pauses the entries may stand for, beyond one each: at first, and more with each. So a small file cannot
/// fill the memory.
const PAUSES_AT_FIRST: u32 = 100_000;
const PAUSES_PER_ENTRY: u32 = 50;

const UNCOUNTED: &str =
    "G1's remark and cleanup pauses are left out, since JDK 8 has no counter for them. Probes or a GC log have them.";

pub struct Assembler<'n> {
    names: &'n Mutex<Names>,
    /// The moment from which the events' times count.
    pub zero: WallTime,
    spare_pauses: u32,
    is_g1_of_8: bool,
}

impl<'n> Assembler<'n> {
    pub fn new(names: &'n Mutex<Names>, zero: WallTime) -> Assembler<'n> {
        Assembler { names, zero, spare_pauses: PAUSES_AT_FIRST, is_g1_of_8: false }
    }

    pub fn take(&mut self, at: WallTime, entry: Entry, sink: &mut impl Sink) {
        let start = Uptime(at - self.zero);
        let names = self.names;
        let intern = |text: &str| lock(names).intern(text);
        let event = match entry {
            Entry::Jvm { version, program, manager, flags, class_path } => {
                let collector = manager.as_deref().and_then(Collector::of_manager);
                let jvm = Jvm { version, program, collector, flags, class_path, started: Some(at), ..Jvm::default() };
                self.is_g1_of_8 = collector == Some(Collector::G1) && jvm.major() == Some(8);
                Event::Jvm(Box::new(jvm))
            }
            Entry::Listening { way, jit, gc } => {
                if way == Way::Counters && gc && self.is_g1_of_8 {
                    sink.accept(Event::Note(UNCOUNTED.to_owned()));
                }
                let of_jit = [Topic::Compilations, Topic::Failures, Topic::Ends, Topic::NativeWrappers, Topic::Unloads];
                let of_jit = of_jit.into_iter().filter(|_| jit && way == Way::Probes);
                let of_gc = [Topic::Pauses, Topic::Safepoints]
                    .into_iter()
                    .take(if way == Way::Probes { 2 } else { 1 })
                    .filter(|_| gc);
                return of_jit.chain(of_gc).for_each(|topic| sink.accept(Event::Records(topic)));
            }
            // A log shows that it would have an event only by having one.
            Entry::Logged { pauses, safepoints } => {
                let counts = [(Topic::Pauses, pauses), (Topic::Safepoints, safepoints)];
                return counts
                    .into_iter()
                    .filter(|count| count.1 == 0)
                    .for_each(|(topic, _)| sink.accept(Event::Records(topic)));
            }
            Entry::Compile { nanos, compiler, method, succeeded, code } => {
                let (compiler, outcome) = (
                    Compiler::from_name(compiler.as_bytes()),
                    if succeeded { Outcome::Compiled } else { Outcome::Failed },
                );
                Event::Compilation(Box::new(Compilation {
                    compiler,
                    tier: compiler.filter(|&compiler| compiler != Compiler::C1).map(|_| 4),
                    start: Some(start),
                    duration: Some(Nanos(nanos)),
                    ..self.compilation(&method, CompileKind::Standard, outcome, code, start + Nanos(nanos))
                }))
            }
            Entry::NativeWrapper { method, code } => {
                let row = self.compilation(&method, CompileKind::NativeWrapper, Outcome::Compiled, Some(code), start);
                Event::Compilation(Box::new(Compilation { tier: Some(0), ..row }))
            }
            Entry::Unload => Event::Unload(Unload { at: Some(start), compilation: None }),
            Entry::Pause { nanos, count, full, managers, pools } => {
                learn_collector(&managers, sink);
                let ((kind, name), count) = (kind_of_pause(full, &managers), count.clamp(1, self.spare_pauses));
                self.spare_pauses = (self.spare_pauses - count).saturating_add(PAUSES_PER_ENTRY);
                let (name, each) = (
                    intern(&if count > 1 { format!("{name} (mean of several)") } else { name.to_owned() }),
                    nanos / i64::from(count),
                );
                if count > 1 {
                    sink.accept(Event::PausesAreSums);
                }
                let (heap, pools) = sizes(&pools);
                let pause = |index: u32| Pause {
                    heap,
                    pools: pools.clone(),
                    ..Pause::new(kind, name, Some(start + Nanos(each * i64::from(index))), Nanos(each))
                };
                return (0..count).for_each(|index| sink.accept(Event::Pause(pause(index))));
            }
            Entry::Cycle { nanos, manager, pools } => {
                let kinds = [("Minor", CycleKind::Minor), ("Major", CycleKind::Major)];
                let kind = kinds
                    .into_iter()
                    .find(|(word, _)| manager.contains(word))
                    .map_or(CycleKind::Whole, |(_, kind)| kind);
                learn_collector(&[manager], sink);
                let ((heap, pools), time) = (sizes(&pools), Some(Nanos(nanos)));
                Event::Cycle(Box::new(Cycle {
                    kind,
                    start: Some(start),
                    duration: time,
                    concurrent: time,
                    heap,
                    pools,
                    ..Cycle::default()
                }))
            }
            Entry::Safepoint { nanos, reaching_nanos, operation, for_gc } => Event::Safepoint(Safepoint {
                for_gc: for_gc || operation.as_deref().is_some_and(Safepoint::is_gc_operation),
                operation: operation.as_deref().map(intern),
                start: Some(start),
                duration: Nanos(nanos),
                reaching: reaching_nanos.map(Nanos),
            }),
            Entry::JitTotals { compiled, failed, nanos } => {
                Event::JitTotals(JitTotals { at: start, compiled, failed, time: Nanos(nanos) })
            }
            Entry::Samples { period_nanos, threads, samples } => {
                let sample = |(micros, address): (u32, u64)| CpuSample {
                    at: start + Nanos(i64::from(micros) * 1000),
                    spot: Spot::Address(address, threads),
                };
                samples.into_iter().for_each(|raw| sink.accept(Event::CpuSample(sample(raw))));
                Event::SamplePeriod(Nanos(period_nanos))
            }
            Entry::Interpreter((address, bytes)) => {
                Event::ResidentCode(ResidentCode { seen: start, address, bytes, owner: CodeOwner::Interpreter })
            }
            Entry::Resident { id, tier, method, code: (address, bytes) } => {
                let owner = CodeOwner::Nmethod { id, tier, method: self.method(&method) };
                Event::ResidentCode(ResidentCode { seen: start, address, bytes, owner })
            }
            Entry::Machine(machine) => Event::Jvm(Box::new(Jvm { machine, ..Jvm::default() })),
            Entry::Throttling { periods, throttled_periods, nanos } => {
                Event::Throttling(Throttling { at: start, periods, throttled_periods, time: Nanos(nanos) })
            }
            Entry::Classes { loaded } => Event::ClassCount(ClassCount { at: start, loaded }),
            Entry::GivenUp(what) => Event::GivenUp(what, start),
            Entry::Lost { events } => Event::Lost(events),
            Entry::LostSamples { .. } | Entry::End { .. } => return,
        };
        sink.accept(event);
    }

    fn method(&self, [class, name, descriptor]: &Method) -> MethodId {
        interner::intern_method(self.names, class, name, Some(descriptor))
    }

    /// A probe gives the place and the size of the instructions.
    fn compilation(
        &self,
        method: &Method,
        kind: CompileKind,
        outcome: Outcome,
        code: Option<Code>,
        installed: Uptime,
    ) -> Compilation {
        let nmethod = code.map(|(address, bytes)| Nmethod {
            address,
            bytes,
            installed: Some(installed),
            instruction_bytes: Some(bytes),
        });
        Compilation {
            nmethod,
            native_bytes: code.map(|(_, bytes)| bytes),
            ..Compilation::new(None, self.method(method), kind, outcome)
        }
    }
}

fn learn_collector(managers: &[String], sink: &mut impl Sink) {
    if let Some(collector) = managers.iter().find_map(|name| Collector::of_manager(name)) {
        sink.accept(Event::Jvm(Box::new(Jvm { collector: Some(collector), ..Jvm::default() })));
    }
}

/// By the names of the memory managers that worked in it, or of the counter that counted it.
fn kind_of_pause(full: bool, managers: &[String]) -> (PauseKind, &'static str) {
    let has = |words: &[&str]| managers.iter().any(|name| words.iter().any(|word| name.contains(word)));
    if has(&["Old Generation", "MarkSweep", "ParallelCompact", "MSC", "full"])
        || full && !has(&["Copy", "Scavenge", "Young", "ParNew", "Concurrent GC"])
    {
        (PauseKind::Full, "Full")
    } else if has(&["Young", "young", "Copy", "Scavenge", "ParNew", "incremental"]) {
        (PauseKind::Young, "Young")
    } else if has(&["CMS"]) {
        (PauseKind::InCycle, "Step of a cycle, or full")
    } else {
        (if has(&["minor"]) { PauseKind::InMinorCycle } else { PauseKind::InCycle }, "Step of a cycle")
    }
}

/// The JVM reports every pool, and those of code are left out.
fn sizes(pools: &[entry::Pool]) -> (Option<HeapChange>, Vec<PoolChange>) {
    let words = [
        ("Eden", Pool::Eden),
        ("Survivor", Pool::Survivor),
        ("Young", Pool::Young),
        ("Old", Pool::Old),
        ("Tenured", Pool::Old),
        ("Metaspace", Pool::Metaspace),
        ("ZHeap", Pool::Heap),
        ("Shenandoah", Pool::Heap),
    ];
    let known =
        || pools.iter().filter_map(|raw| Some((words.iter().find(|(word, _)| raw.name.contains(word))?.1, raw)));
    let of_heap =
        known().filter(|(pool, _)| Pool::HEAP.contains(pool)).map(|(_, raw)| [raw.before, raw.after, raw.committed]);
    let sums = of_heap.reduce(|a, b| std::array::from_fn(|index| a[index].saturating_add(b[index])));
    let mut changes: Vec<_> =
        known().map(|(pool, raw)| PoolChange { pool, before: raw.before, after: raw.after }).collect();
    changes.sort_by_key(|change| change.pool);
    (sums.map(|[before, after, committed]| HeapChange { before, after, capacity: Some(committed) }), changes)
}
