//! One task of a JIT compiler, from the queue to installed code.

use serde::Serialize;

use crate::{Call, Decisions, MethodId, Nanos, Symbol, Uptime};

/// HotSpot's number for a compilation. JDK 7 numbers OSR compilations apart, so the kind is part of the identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CompileId {
    pub number: u32,
    pub osr: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CompileKind {
    #[default]
    Standard,
    /// On-stack replacement: code that is entered in the middle of a running loop.
    Osr,
    /// The glue for a native method or a method-handle intrinsic. The runtime makes it; no compiler does.
    NativeWrapper,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub enum Compiler {
    C1,
    C2,
    /// Any JVMCI compiler.
    Graal,
}

impl Compiler {
    /// From a compiler's name (`c2`) or a compiler thread's (`C2 CompilerThread0`).
    pub fn from_name(name: &[u8]) -> Option<Compiler> {
        match name {
            [b'c' | b'C', b'1', ..] => Some(Compiler::C1),
            [b'c' | b'C', b'2', ..] => Some(Compiler::C2),
            _ if name.get(..5)?.eq_ignore_ascii_case(b"jvmci") => Some(Compiler::Graal),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Compiler::C1 => "C1",
            Compiler::C2 => "C2",
            Compiler::Graal => "Graal",
        }
    }
}

/// How far a task got, in the order in which one piece of evidence overrules another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// Never seen to start.
    #[default]
    Queued,
    /// Seen to start but not to end.
    Unfinished,
    /// Dropped from the queue, because its method had gone cold.
    Stale,
    Failed,
    Compiled,
}

/// Where compiled code lay in the code cache, and since when. An [`Invalidation`](crate::Invalidation) ends its use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nmethod {
    pub address: u64,
    pub bytes: u32,
    pub installed: Option<Uptime>,
    pub instruction_bytes: Option<u32>,
}

/// A source tells of a compilation in parts, each a row with most fields unknown; [`Compilation::absorb`] joins them.
#[derive(Clone, Debug, PartialEq)]
pub struct Compilation {
    pub id: Option<CompileId>,
    pub method: MethodId,
    pub kind: CompileKind,
    pub osr_bci: Option<u32>,
    pub compiler: Option<Compiler>,
    pub tier: Option<u8>,
    pub thread: Option<Symbol>,
    pub outcome: Outcome,
    pub failure: Option<Symbol>,
    /// The thread that asked for it waited for the result (`-Xbatch`).
    pub blocking: bool,
    pub synchronized: bool,
    pub queued: Option<Uptime>,
    pub start: Option<Uptime>,
    /// Wall time, not CPU time.
    pub duration: Option<Nanos>,
    /// The method's counters when the task was queued.
    pub invocations: Option<u64>,
    pub backedges: Option<u64>,
    pub bytecode_bytes: Option<u32>,
    pub inlined_bytes: Option<u32>,
    /// What the nmethod takes in the code cache: header, instructions, stubs and data.
    pub native_bytes: Option<u32>,
    /// The memory that the compiler used for it.
    pub compiler_bytes: Option<u64>,
    pub nmethod: Option<Nmethod>,
    pub decisions: Option<Box<Decisions>>,
}

impl Compilation {
    pub fn new(id: Option<CompileId>, method: MethodId, kind: CompileKind, outcome: Outcome) -> Compilation {
        Compilation {
            id,
            method,
            kind,
            osr_bci: None,
            compiler: None,
            tier: None,
            thread: None,
            outcome,
            failure: None,
            blocking: false,
            synchronized: false,
            queued: None,
            start: None,
            duration: None,
            invocations: None,
            backedges: None,
            bytecode_bytes: None,
            inlined_bytes: None,
            native_bytes: None,
            compiler_bytes: None,
            nmethod: None,
            decisions: None,
        }
    }

    /// A compiler made code. Native wrappers do not count.
    pub fn is_compiled(&self) -> bool {
        self.outcome == Outcome::Compiled && self.kind != CompileKind::NativeWrapper
    }

    /// A compiler worked on it to the end, with or without success.
    pub fn is_attempt(&self) -> bool {
        self.is_compiled() || self.outcome == Outcome::Failed
    }

    /// Its inlining tree; empty if that is not known.
    pub fn calls(&self) -> &[Call] {
        self.decisions.as_ref().and_then(|decisions| decisions.calls.as_deref()).unwrap_or_default()
    }

    /// One of its calls, and those that it lies within, from the inside out.
    pub fn path_of<'c>(&'c self, call: &'c Call) -> impl Iterator<Item = &'c Call> {
        std::iter::successors(Some(call), |call| self.calls().get(call.parent?.get()))
    }

    pub fn caller_of(&self, call: &Call) -> MethodId {
        self.path_of(call).nth(1).map_or(self.method, |parent| parent.callee)
    }

    /// The moment from which its code could run.
    pub fn ready(&self) -> Option<Uptime> {
        self.installed().or(self.end()).or(self.start)
    }

    pub fn installed(&self) -> Option<Uptime> {
        self.nmethod?.installed
    }

    /// The moment that places it in time: its start, or the nearest thing known.
    pub fn at(&self) -> Option<Uptime> {
        self.start.or(self.installed()).or(self.queued)
    }

    pub fn end(&self) -> Option<Uptime> {
        Some(self.start? + self.duration?)
    }

    pub fn queue_wait(&self) -> Option<Nanos> {
        Some((self.start? - self.queued?).max(Nanos::ZERO))
    }

    /// Fills in what this row lacks from another account of the same compilation.
    pub fn absorb(&mut self, other: Compilation) {
        // Before there is code, a log only implies the tier.
        if other.nmethod.is_some() {
            self.tier = other.tier.or(self.tier);
            self.compiler = other.compiler.or(self.compiler);
        }
        self.outcome = self.outcome.max(other.outcome);
        self.blocking |= other.blocking;
        self.synchronized |= other.synchronized;
        macro_rules! fill {
            ($($field:ident),*) => {$(
                if self.$field.is_none() {
                    self.$field = other.$field;
                }
            )*};
        }
        // A task that was cut off in one file may be whole in another.
        if self.duration.is_none() && other.duration.is_some() && other.decisions.is_some() {
            self.decisions = None;
        }
        // The compile log counts whole milliseconds, and every other clock is finer.
        let is_coarse = |time: Nanos| time.0 % Nanos::from_millis(1).0 == 0;
        if self.duration.is_none_or(is_coarse) && other.duration.is_some_and(|time| !is_coarse(time)) {
            (self.start, self.duration) = (other.start.or(self.start), other.duration);
        }
        if let (Some(ours), Some(theirs)) = (&mut self.decisions, &other.decisions)
            && ours.phases.is_empty()
        {
            ours.phases.clone_from(&theirs.phases);
        }
        fill!(osr_bci, compiler, tier, thread, failure, queued, start, duration, invocations, backedges);
        fill!(bytecode_bytes, inlined_bytes, native_bytes, compiler_bytes, nmethod, decisions);
    }
}
