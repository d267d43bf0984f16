//! A compilation and its parts, with names in place of ids.

use hashbrown::HashMap;
use jitlens_model::{
    Call, Compilation, CompileId, CompileKind, Compiler, Decisions, Eliminated, Frame, Invalidation, InvalidationCause,
    MethodId, MethodName, Nanos, Outcome, Trap, Uptime, Verdict,
};
use serde::Serialize;

use super::Query;
use crate::Scope;
use crate::statistics::group;

/// The outer `Option` of a part is whether it was asked for, the inner whether the inputs have it.
#[derive(Debug, Serialize)]
pub struct Compile<'a> {
    #[serde(flatten)]
    pub row: CompileRow<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inlining: Option<Option<Vec<CallRow<'a>>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub eliminated: Option<Option<Vec<EliminationRow<'a>>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phases: Option<Option<Vec<PhaseRow<'a>>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub planted_traps: Option<Option<Vec<PlantedTrapRow<'a>>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traps: Option<Option<Vec<TrapRow<'a>>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invalidation: Option<InvalidationRow<'a>>,
}

#[derive(Debug, Default, Serialize)]
pub struct CompileRow<'a> {
    pub id: Option<u32>,
    pub method: MethodName<'a>,
    pub signature: Option<&'a str>,
    pub kind: CompileKind,
    pub osr_bci: Option<u32>,
    pub compiler: Option<Compiler>,
    pub tier: Option<u8>,
    pub outcome: Outcome,
    pub failure: Option<&'a str>,
    pub thread: Option<&'a str>,
    pub blocking: bool,
    #[serde(skip)]
    pub synchronized: bool,
    pub queued_ms: Option<Uptime>,
    pub start_ms: Option<Uptime>,
    pub end_ms: Option<Uptime>,
    pub installed_ms: Option<Uptime>,
    pub wait_ms: Option<Nanos>,
    pub time_ms: Option<Nanos>,
    pub invocations: Option<u64>,
    pub backedges: Option<u64>,
    pub bytecode_bytes: Option<u32>,
    pub inlined_bytes: Option<u32>,
    pub native_bytes: Option<u32>,
    pub instruction_bytes: Option<u32>,
    pub compiler_bytes: Option<u64>,
    pub regalloc_attempts: Option<u32>,
}

/// In the order in which a tree is printed: a call's body follows it, one level deeper.
#[derive(Debug, Default, Serialize)]
pub struct CallRow<'a> {
    pub depth: u32,
    pub bci: i32,
    pub source: Option<String>,
    pub callee: MethodName<'a>,
    pub callee_signature: Option<&'a str>,
    pub callee_bytes: Option<u32>,
    pub verdict: Verdict,
    pub reason: Option<&'a str>,
    pub late: bool,
    pub count: Option<u32>,
    pub receiver: Option<&'a str>,
    pub receiver_count: Option<u32>,
    pub receiver2: Option<&'a str>,
    pub receiver2_count: Option<u32>,
    pub virtual_fallback: bool,
}

#[derive(Debug, Serialize)]
pub struct Site<'a> {
    pub method: MethodName<'a>,
    pub bci: i32,
    /// `Cart.java:12`, where the class file is at hand.
    pub source: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct EliminationRow<'a> {
    pub what: Eliminated,
    pub subject: Option<&'a str>,
    /// Innermost first.
    pub frames: Vec<Site<'a>>,
}

#[derive(Debug, Default, Serialize)]
pub struct PhaseRow<'a> {
    pub phase: &'a str,
    pub depth: u8,
    pub time_ms: Option<Nanos>,
    pub nodes_before: Option<u32>,
    pub nodes_after: Option<u32>,
    pub live_nodes_after: Option<u32>,
}

#[derive(Debug, Serialize)]
pub struct PlantedTrapRow<'a> {
    pub site: Option<MethodName<'a>>,
    pub bci: i32,
    pub reason: &'a str,
    pub action: &'a str,
}

#[derive(Debug, Default, Serialize)]
pub struct TrapRow<'a> {
    pub at_ms: Option<Uptime>,
    /// The method that trapped, which may have been inlined into the compiled one.
    pub site: Option<MethodName<'a>>,
    pub bci: Option<i32>,
    pub source: Option<String>,
    pub reason: &'a str,
    pub action: &'a str,
    /// Innermost first.
    pub frames: Vec<Site<'a>>,
}

#[derive(Debug, Serialize)]
pub struct InvalidationRow<'a> {
    pub at_ms: Option<Uptime>,
    pub cause: Option<InvalidationCause>,
    pub reason: Option<&'a str>,
}

pub(crate) struct Builder<'a, 'q> {
    scope: Scope<'a>,
    query: &'q Query,
    traps: HashMap<CompileId, Vec<&'a Trap>>,
    invalidations: HashMap<CompileId, &'a Invalidation>,
}

impl<'a, 'q> Builder<'a, 'q> {
    pub fn new(scope: &Scope<'a>, query: &'q Query) -> Builder<'a, 'q> {
        let run = scope.run;
        let traps = group(run.traps.iter().filter(|_| query.traps), |trap| trap.compilation);
        let invalidations =
            run.invalidations.iter().filter(|_| query.traps).rev().map(|row| (row.compilation, row)).collect();
        Builder { scope: *scope, query, traps, invalidations }
    }

    pub fn method(&self, id: MethodId) -> MethodName<'a> {
        let method = self.scope.names.method(id);
        MethodName { class: self.class(method.class), ..method }
    }

    fn class(&self, class: &'a str) -> &'a str {
        if self.query.stable { MethodName::stable_class(class) } else { class }
    }

    /// For a figure that differs from run to run.
    fn varying<T>(&self, figure: Option<T>) -> Option<T> {
        figure.filter(|_| !self.query.stable)
    }

    pub fn compile(&self, row: &'a Compilation) -> Compile<'a> {
        let decisions = row.decisions.as_deref();
        let parsed = decisions.filter(|decisions| decisions.calls.is_some());
        let Query { inlining, phases, traps, .. } = *self.query;
        let fired = || row.id.and_then(|id| self.traps.get(&id)).into_iter().flatten().map(|trap| self.trap(trap));
        Compile {
            row: self.row(row),
            inlining: inlining.then(|| Some(parsed?.tree().into_iter().map(|call| self.call(row, call)).collect())),
            eliminated: inlining.then(|| Some(self.eliminations(parsed?))),
            phases: phases.then(|| Some(self.phases(decisions?)).filter(|phases| !phases.is_empty())),
            planted_traps: traps.then(|| Some(self.planted_traps(parsed?))),
            traps: traps.then(|| self.scope.run.traps.known().map(|_| fired().collect())),
            invalidation: row.id.and_then(|id| self.invalidations.get(&id)).map(|row| InvalidationRow {
                at_ms: self.varying(row.at),
                cause: row.cause,
                reason: self.scope.text(row.reason),
            }),
        }
    }

    fn row(&self, row: &'a Compilation) -> CompileRow<'a> {
        let method = self.method(row.method);
        let stable = CompileRow {
            method,
            signature: method.descriptor,
            kind: row.kind,
            osr_bci: row.osr_bci,
            compiler: row.compiler,
            tier: row.tier,
            outcome: row.outcome,
            failure: self.scope.text(row.failure),
            blocking: row.blocking,
            synchronized: row.synchronized,
            bytecode_bytes: row.bytecode_bytes,
            ..CompileRow::default()
        };
        if self.query.stable {
            return stable;
        }
        CompileRow {
            id: row.id.map(|id| id.number),
            thread: self.scope.text(row.thread),
            queued_ms: row.queued,
            start_ms: row.start,
            end_ms: row.end(),
            installed_ms: row.installed(),
            wait_ms: row.queue_wait(),
            time_ms: row.duration,
            invocations: row.invocations,
            backedges: row.backedges,
            inlined_bytes: row.inlined_bytes,
            native_bytes: row.native_bytes,
            instruction_bytes: row.nmethod.and_then(|nmethod| nmethod.instruction_bytes),
            compiler_bytes: row.compiler_bytes,
            regalloc_attempts: row.decisions.as_ref().and_then(|decisions| decisions.regalloc_attempts),
            ..stable
        }
    }

    fn call(&self, root: &Compilation, (depth, call): (u32, &Call)) -> CallRow<'a> {
        let callee = self.method(call.callee);
        let [receiver, receiver2] =
            call.receivers.map(|receiver| Some(self.class(self.scope.names.text(receiver?.class))));
        let [receiver_count, receiver2_count] = call.receivers.map(|receiver| self.varying(Some(receiver?.count)));
        CallRow {
            depth,
            bci: call.bci,
            source: self.varying(self.scope.source(root.caller_of(call), call.bci)),
            callee,
            callee_signature: callee.descriptor,
            callee_bytes: call.callee_bytes,
            verdict: call.verdict,
            reason: self.scope.text(call.reason),
            late: call.late,
            count: self.varying(call.count),
            receiver,
            receiver_count,
            receiver2,
            receiver2_count,
            virtual_fallback: call.virtual_fallback,
        }
    }

    fn sites(&self, frames: &[Frame]) -> Vec<Site<'a>> {
        frames
            .iter()
            .map(|frame| Site {
                method: self.method(frame.method),
                bci: frame.bci,
                source: self.varying(self.scope.source(frame.method, frame.bci)),
            })
            .collect()
    }

    fn eliminations(&self, decisions: &Decisions) -> Vec<EliminationRow<'a>> {
        let rows = decisions.eliminations.iter().map(|elimination| EliminationRow {
            what: elimination.what,
            subject: self.scope.text(elimination.subject).map(|subject| self.class(subject)),
            frames: self.sites(&elimination.frames),
        });
        rows.collect()
    }

    fn phases(&self, decisions: &Decisions) -> Vec<PhaseRow<'a>> {
        let rows = decisions.phases.iter().map(|phase| PhaseRow {
            phase: self.scope.names.text(phase.name),
            depth: phase.depth,
            time_ms: self.varying(phase.duration),
            nodes_before: self.varying(phase.nodes_before),
            nodes_after: self.varying(phase.nodes_after),
            live_nodes_after: self.varying(phase.live_nodes_after),
        });
        rows.collect()
    }

    fn planted_traps(&self, decisions: &Decisions) -> Vec<PlantedTrapRow<'a>> {
        let rows = decisions.planted_traps.iter().map(|trap| PlantedTrapRow {
            site: trap.method.map(|method| self.method(method)),
            bci: trap.bci,
            reason: self.scope.names.text(trap.reason),
            action: self.scope.names.text(trap.action),
        });
        rows.collect()
    }

    fn trap(&self, trap: &Trap) -> TrapRow<'a> {
        let innermost = trap.frames.first();
        TrapRow {
            at_ms: self.varying(trap.at),
            site: innermost.map(|frame| self.method(frame.method)),
            bci: innermost.map(|frame| frame.bci),
            source: self.varying(innermost.and_then(|frame| self.scope.source(frame.method, frame.bci))),
            reason: self.scope.names.text(trap.reason),
            action: self.scope.names.text(trap.action),
            frames: self.sites(&trap.frames),
        }
    }
}
