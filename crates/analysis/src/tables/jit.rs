//! The tables on the JIT.

use hashbrown::HashSet;
use jitlens_model::{Call, Compilation, CompileKind, Verdict};

use super::Table;
use super::value::word;
use crate::Scope;
use crate::lifetimes::final_code;

pub const COMPILATIONS: Table = table!("compilations", "A task of a compiler, or a native wrapper.", |scope| scope.compilations(), |row| {
    compile_id: Integer = row.id.map(|id| id.number), "HotSpot's number for it";
    method: Text = scope.names.method(row.method), "`java.lang.String::hashCode`";
    signature: Text = scope.names.method(row.method).descriptor, "as in class files";
    osr: Flag = row.kind == CompileKind::Osr, "entered in the middle of a loop";
    compiler: Text = row.compiler.map(|compiler| compiler.name()), "`C1`, `C2` or `Graal`";
    tier: Integer = row.tier, "1 to 4; 0 for a native wrapper";
    outcome: Text = word(row.outcome), "`compiled`, `failed`, `stale`, `unfinished` or `queued`";
    failure: Text = scope.text(row.failure), "the compiler's reason";
    thread: Text = scope.text(row.thread), "the compiler thread";
    queued_ms: Real = row.queued, "when it was queued";
    start_ms: Real = row.at().filter(|_| row.outcome != jitlens_model::Outcome::Queued), "when it began";
    time_ms: Real = row.duration, "wall time";
    invocations: Integer = row.invocations, "the method's count when it was queued";
    bytecode_bytes: Integer = row.bytecode_bytes, "the method's own";
    inlined_bytes: Integer = row.inlined_bytes, "of all that was inlined";
    native_bytes: Integer = row.native_bytes, "in the code cache";
});

fn calls<'a>(scope: &Scope<'a>) -> impl Iterator<Item = (&'a Compilation, &'a Call, bool)> + use<'a> {
    let finals: HashSet<_> = final_code(scope).iter().map(|code| code.id).collect();
    scope.compilations().filter(|code| code.is_compiled() && code.tier == Some(4)).flat_map(move |code| {
        let is_final = finals.contains(&code.id);
        code.calls().iter().map(move |call| (code, call, is_final))
    })
}

pub const CALLS: Table = table!("calls", "A call in top-tier code. C1's are in `compiles --inlining --format csv`.", |scope| calls(scope), |(code, call, is_final)| {
    compile_id: Integer = code.id.map(|id| id.number), "of the compilation that holds it";
    is_final: Flag = is_final, "that compilation is its method's last";
    depth: Integer = code.path_of(call).count() - 1, "how many inlined calls enclose it";
    caller: Text = scope.names.method(code.caller_of(call)), "the method whose bytecode has it";
    bci: Integer = call.bci, "its place there";
    callee: Text = scope.names.method(call.callee), "the method that it calls";
    callee_bytes: Integer = call.callee_bytes, "of bytecode";
    inlined: Flag = (call.verdict != Verdict::Unknown).then_some(call.verdict != Verdict::Refused), "also true for an intrinsic";
    reason: Text = scope.text(call.reason), "the compiler's words, or the intrinsic's name";
    count: Integer = call.count, "how often the profile had seen it";
    receiver: Text = scope.text(call.receivers[0].map(|receiver| receiver.class)), "the most frequent class";
    receiver_count: Integer = call.receivers[0].map(|receiver| receiver.count), "how often it was that class";
});

pub const TRAPS: Table = table!("traps", "An uncommon trap that fired.", |scope| scope.run.traps.iter().filter(|trap| scope.window.contains(trap.at)), |trap| {
    at_ms: Real = trap.at, "when";
    compile_id: Integer = trap.compilation.number, "of the code that trapped";
    method: Text = trap.frames.first().map(|frame| scope.names.method(frame.method)), "whose bytecode trapped; it may have been inlined";
    bci: Integer = trap.frames.first().map(|frame| frame.bci), "its place there";
    reason: Text = scope.names.text(trap.reason), "`unstable_if`, `class_check`";
    action: Text = scope.names.text(trap.action), "`reinterpret`, `maybe_recompile`, `none`";
});

pub const INVALIDATIONS: Table = table!("invalidations", "Code that was made not entrant.", |scope| scope.run.invalidations.iter().filter(|row| scope.window.contains(row.at)), |row| {
    at_ms: Real = row.at, "when";
    compile_id: Integer = row.compilation.number, "of that code";
    cause: Text = word(row.cause), "`replaced`, `trap`, `dependency` or `other`";
    class: Text = scope.text(row.dependency.and_then(|failure| failure.witness)), "whose loading caused it";
});

pub const CODE_CACHE: Table = table!("code_cache", "A reading of the code cache.", |scope| scope.run.code_cache.iter().filter(|row| scope.window.contains(Some(row.at))), |row| {
    at_ms: Real = row.at, "when";
    free_bytes: Integer = row.free_bytes, "over all code heaps";
    is_full: Flag = row.full, "the JVM found no room";
});
