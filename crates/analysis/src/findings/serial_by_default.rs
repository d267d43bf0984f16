//! The JVM took a small machine for a desktop, and chose the Serial collector.

use jitlens_model::Collector;

use super::{Finding, Kind, Needs};
use crate::evidence::Evidence;
use crate::units::bytes;

pub const KIND: Kind = Kind {
    id: "serial-by-default",
    needs: Needs::Pauses,
    causes: &[],
    find: |evidence| find(evidence).into_iter().collect(),
};

/// With less memory, or with one processor, the JVM does not count the machine as a server.
const SERVER_BYTES: u64 = 1792 << 20;

fn find(evidence: &Evidence<'_>) -> Option<Finding> {
    let jvm = &evidence.scope.run.jvm;
    (evidence.collector() == Some(Collector::Serial) && jvm.flag("UseSerialGC").is_none()).then_some(())?;
    let processors = crate::flags::value(jvm, "ActiveProcessorCount").or(jvm.machine.processors.map(u64::from));
    let (why, advice) = match (processors, jvm.machine.memory_bytes) {
        (Some(1), _) => (
            "one processor".to_owned(),
            "Give it two processors and add -XX:+UseG1GC, or add -XX:+UseSerialGC if that is what you want.",
        ),
        (_, Some(memory @ ..SERVER_BYTES)) => (
            format!("only {} of memory", bytes(memory)),
            "Choose a collector: -XX:+UseG1GC for short pauses, or -XX:+UseParallelGC for throughput.",
        ),
        _ => return None,
    };
    let pauses = evidence.pauses(|_, _| true);
    Some(Finding {
        evidence: format!(
            "No collector was asked for, and with {why} the JVM chose Serial, which does all its work in pauses on one thread."
        ),
        advice: advice.to_owned(),
        ..Finding::of_pauses(evidence, pauses, pauses.longest.millis() >= 20.)
    })
}
