//! The tables on the collector and on safepoints.

use jitlens_model::{PauseKind, Pool, StallKind};

use super::Table;
use super::value::word;

pub const PAUSES: Table = table!("pauses", "An outermost stop-the-world pause of the collector.", |scope| scope.run.gc.pauses.iter().filter(|row| scope.window.contains(row.start)), |row| {
    gc_id: Integer = row.gc_id, "the JVM's number for the collection";
    start_ms: Real = row.start, "when it began";
    time_ms: Real = row.duration, "its length";
    kind: Text = scope.names.text(row.name), "`Young`, `Remark`, `Full`";
    is_full: Flag = row.kind == PauseKind::Full, "it collected the whole heap";
    cause: Text = scope.text(row.cause), "the JVM's words";
    failure: Text = row.failure.and_then(word), "`evacuation`, `promotion`, `concurrent_mode`, or the last two joined by `_and_`";
    before_bytes: Integer = row.heap.map(|heap| heap.before), "heap in use";
    after_bytes: Integer = row.heap.map(|heap| heap.after), "heap in use";
    capacity_bytes: Integer = row.heap.and_then(|heap| heap.capacity), "heap committed afterwards";
    old_after_bytes: Integer = row.used_in(&[Pool::Old]).map(|(_, after)| after), "the old generation in use";
    cpu_ms: Real = row.cpu.map(|cpu| cpu.user + cpu.system), "user and system time of the process";
});

pub const CYCLES: Table = table!("cycles", "A collection that ran beside the application.", |scope| scope.run.gc.cycles.iter().filter(|row| scope.window.contains(row.start)), |row| {
    gc_id: Integer = row.gc_id, "the JVM's number for it";
    start_ms: Real = row.start, "when it began";
    time_ms: Real = row.duration, "its length, with its pauses";
    kind: Text = row.kind.name(), "`Concurrent Cycle`, `Minor Cycle`, `Major Cycle` or `Undo Cycle`";
    cause: Text = scope.text(row.cause), "the JVM's words";
    before_bytes: Integer = row.heap.map(|heap| heap.before), "heap in use";
    after_bytes: Integer = row.heap.map(|heap| heap.after), "heap in use";
});

pub const STALLS: Table = table!("stalls", "A thread that waited for ZGC.", |scope| scope.run.gc.stalls.iter().filter(|row| row.kind != StallKind::OutOfMemory && scope.window.contains(row.start)), |row| {
    start_ms: Real = row.start, "when it began";
    time_ms: Real = row.duration, "its length";
    kind: Text = if row.kind == StallKind::Allocation { "allocation" } else { "relocation" }, "`allocation` or `relocation`";
    thread: Text = scope.text(row.thread), "its name";
});

pub const SAFEPOINTS: Table = table!("safepoints", "A stop of all application threads. One for the collector contains its pause.", |scope| scope.run.gc.safepoints.iter().filter(|row| scope.window.contains(row.start)), |row| {
    start_ms: Real = row.start, "when it was asked for";
    time_ms: Real = row.duration, "until the threads ran again";
    reaching_ms: Real = row.reaching, "the part spent waiting for the last thread";
    operation: Text = scope.text(row.operation), "the JVM's name for it";
    for_gc: Flag = row.for_gc, "it was the collector's";
});
