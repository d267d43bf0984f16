//! The JVMs on a host, and what works there.

use jitlens_model::{Capability, RunningJvm};

use super::page::{BAD, GOOD, Page};
use super::table::table;
use super::units::{bytes, duration};

pub const JVM_HEADINGS: [&str; 9] =
    ["pid", "<program", "<JDK", "uptime", "<collector", "heap / committed", "JIT time", "GC pauses", "<trace"];

pub fn jvm_cells(jvm: &RunningJvm) -> [String; 9] {
    let text = |text: Option<&str>| super::harmless(text.unwrap_or("?")).into_owned();
    let heap = jvm
        .heap_used_bytes
        .map_or("?".to_owned(), |used| format!("{} / {}", bytes(used), bytes(jvm.heap_committed_bytes)));
    [
        jvm.pid.to_string(),
        text(jvm.program.as_deref()),
        text(jvm.version.as_deref()),
        duration(jvm.uptime_ms),
        text(jvm.collector.map(|collector| collector.name())),
        heap,
        duration(jvm.jit_time_ms),
        duration(jvm.gc_pause_time_ms),
        jvm.way.map_or(text(jvm.obstacle.as_deref()), |way| format!("--via {}", way.name())),
    ]
}

pub fn jvms(page: &mut Page<'_>, jvms: &[RunningJvm]) {
    if jvms.is_empty() {
        page.text("No JVM is running.").end();
    } else {
        table(page, JVM_HEADINGS, jvms.iter().map(jvm_cells));
    }
}

pub fn capabilities(page: &mut Page<'_>, capabilities: &[Capability]) {
    for Capability { name, works, detail } in capabilities {
        let (style, mark) = if *works { (GOOD, "yes") } else { (BAD, "no ") };
        page.paragraph(style, &format!("{mark}  {name}"), 30, detail);
    }
}
