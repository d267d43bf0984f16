//! The tables on a run as a whole.

use std::iter::once;

use super::Table;
use crate::cpu::Profile;
use crate::evidence::Evidence;
use crate::findings;

pub const RUNS: Table = table!("runs", "A JVM. A count is null where the inputs do not record such events, and then their table has no rows for it.", |scope| once((scope.answer((), Vec::new()), scope.run)), |(answer, run)| {
    label: Text = answer.jvm.label.as_str(), "as `runs` shows it";
    program: Text = answer.jvm.program, "the main class or the jar";
    version: Text = answer.jvm.version, "of the JVM";
    pid: Integer = answer.jvm.pid, "as the JVM knew it";
    collector: Text = answer.jvm.collector.map(|collector| collector.name()), "`G1`, `Generational ZGC`";
    started: Text = answer.jvm.started.as_deref(), "uptime zero, in ISO 8601 and UTC";
    covered_ms: Real = scope.span().map(|(from, to)| to - from), "the time that the inputs cover";
    flags: Text = Some(answer.jvm.flags.join(" ")).filter(|flags| !flags.is_empty()), "its tuning flags";
    compiled: Integer = scope.count_compiled(), "successful compilations";
    jit_complete: Flag = scope.knows_compilations() && run.jit_gaps.is_empty(), "no compilation is known to be missing";
    traps: Integer = scope.count(&run.traps, |row| row.at).filter(|_| scope.knows_traps()), "how many fired";
    pauses: Integer = scope.count(&run.gc.pauses, |row| row.start).filter(|_| scope.sees_gc()), "of the collector";
    safepoints: Integer = scope.count(&run.gc.safepoints, |row| row.start).filter(|_| scope.sees_gc()), "that the inputs list";
    sample_period_ms: Real = run.sample_period, "the CPU time of one sample; null for JFR's";
    notes: Text = Some([&run.jit_gaps[..], &answer.notes].concat().join(" ")).filter(|notes| !notes.is_empty()), "what the inputs lack";
});

pub const FINDINGS: Table = table!("findings", "What `advise` lists, worst first.", |scope| findings::find(&Evidence::of(scope)).into_iter(), |row| {
    id: Text = row.id, "as in [Findings](findings.md)";
    severity: Text = row.severity.name(), "`critical`, `warning` or `info`";
    subject: Text = row.subject, "a method, a class or a flag";
    weight: Real = row.weight, "about the share of CPU time or of the run at stake";
    evidence: Text = row.evidence, "what was measured";
    advice: Text = row.advice, "what to change";
});

pub const SAMPLES: Table = table!("samples", "A sample of CPU time.", |scope| Profile::of(scope).into_iter().flat_map(|profile| profile.samples), |row| {
    at_ms: Real = row.at, "when";
    place: Text = ["interpreter", "c1", "c2", "unknown_tier", "compiler", "gc", "other"][row.place as usize], "`interpreter`, `c1`, `c2`, `unknown_tier`, `compiler`, `gc` or `other`";
    method: Text = row.method.map(|method| scope.names.method(method)), "whose code it was, with all that was inlined there";
    compile_id: Integer = row.compilation.map(|id| id.number), "of that code";
    tier: Integer = row.tier, "of that code";
});
