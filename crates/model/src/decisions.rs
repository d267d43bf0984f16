//! What a compiler decided within one compilation.

use std::num::NonZeroU32;

use serde::Serialize;

use crate::{MethodId, Nanos, Symbol};

/// The inside of one compilation. Where a compiler started over, all but the phases are from its last attempt.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Decisions {
    /// The inlining tree, each call after its parent. `None` where the compiler does not log it, as Graal does not.
    pub calls: Option<Vec<Call>>,
    /// Empty unless the tree is pruned. Then this counts all its calls, and `calls` has only those that were refused
    /// as [`TOO_BIG`], each under a call that stands for its caller.
    pub tally: Vec<Tally>,
    pub planted_traps: Vec<PlantedTrap>,
    pub eliminations: Vec<Elimination>,
    pub hot_throws: Vec<HotThrow>,
    /// In the order in which they began.
    pub phases: Vec<Phase>,
    /// C2's rounds of spilling and splitting in register allocation.
    pub regalloc_attempts: Option<u32>,
}

/// C2's reason for not inlining a hot method that is over `-XX:FreqInlineSize`.
pub const TOO_BIG: &str = "hot method too big";

/// Calls that fared alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tally {
    pub verdict: Verdict,
    pub reason: Option<Symbol>,
    pub calls: u32,
}

impl Decisions {
    /// Of all calls, whether or not the tree is pruned.
    pub fn verdicts(&self) -> impl Iterator<Item = Tally> {
        let whole = self.calls.iter().flatten().take_while(|_| self.tally.is_empty());
        whole
            .map(|call| Tally { verdict: call.verdict, reason: call.reason, calls: 1 })
            .chain(self.tally.iter().copied())
    }
}

/// A position in [`Decisions::calls`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallIndex(NonZeroU32);

impl CallIndex {
    pub fn new(position: usize) -> CallIndex {
        CallIndex(NonZeroU32::MIN.saturating_add(position as u32))
    }

    pub fn get(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// A place in bytecode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub method: MethodId,
    /// Negative at a method's entry.
    pub bci: i32,
}

/// One target of one call site. A site with two likely receivers has two, with the same parent and bci.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Call {
    /// The inlined call whose body holds this one; `None` in the compiled method itself.
    pub parent: Option<CallIndex>,
    pub bci: i32,
    pub callee: MethodId,
    /// Unknown while the callee's class is not loaded.
    pub callee_bytes: Option<u32>,
    pub verdict: Verdict,
    /// The compiler's own words, or the intrinsic's name.
    pub reason: Option<Symbol>,
    /// How often the profile saw the site run. C1 has no profile.
    pub count: Option<u32>,
    /// The site's two most frequent receivers.
    pub receivers: [Option<Receiver>; 2],
    /// Decided or parsed after the rest of the method.
    pub late: bool,
    /// Receivers that the compiler did not predict go through a virtual call.
    pub virtual_fallback: bool,
}

impl Call {
    /// In the compiled method itself, with nothing else known.
    #[inline]
    pub fn new(bci: i32, callee: MethodId, verdict: Verdict) -> Call {
        let (late, virtual_fallback) = (false, false);
        Call {
            parent: None,
            bci,
            callee,
            callee_bytes: None,
            verdict,
            reason: None,
            count: None,
            receivers: [None; 2],
            late,
            virtual_fallback,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Inlined,
    Intrinsic,
    Refused,
    /// The log names the call and no decision.
    #[default]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Receiver {
    pub class: Symbol,
    pub count: u32,
}

/// A way out of compiled code, for a case that the compiler bet against. Most never fire.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlantedTrap {
    /// Unknown for a trap that an optimization planted after parsing.
    pub method: Option<MethodId>,
    pub bci: i32,
    pub reason: Symbol,
    pub action: Symbol,
}

/// C2 made code that throws the JVM's own exception, because the profile had seen the check fail at this very site.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HotThrow {
    pub site: Frame,
    /// The check: `null_check`, `range_check`.
    pub reason: Symbol,
    /// The profile's count for the method and the reason. `None` once it has overflowed.
    pub count: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Elimination {
    pub what: Eliminated,
    /// The allocated class, or why the lock could go.
    pub subject: Option<Symbol>,
    /// Innermost first.
    pub frames: Vec<Frame>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Eliminated {
    #[default]
    Allocation,
    Lock,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Phase {
    pub name: Symbol,
    /// How many phases it lies within. Their durations include its own.
    pub depth: u8,
    pub duration: Option<Nanos>,
    /// C2's count of the nodes made so far, at the start and at the end.
    pub nodes_before: Option<u32>,
    pub nodes_after: Option<u32>,
    pub live_nodes_after: Option<u32>,
}

impl Decisions {
    /// The calls as a tree is printed: each with its depth, followed by the calls in its body.
    pub fn tree(&self) -> Vec<(u32, &Call)> {
        let calls = self.calls.as_deref().unwrap_or_default();
        // Linked lists of children, newest first, so that a stack pops them oldest first. Slot 0 is the root's.
        let mut newest_child = vec![None; calls.len() + 1];
        let mut older_sibling = Vec::with_capacity(calls.len());
        for (index, call) in calls.iter().enumerate() {
            older_sibling.push(newest_child[call.parent.map_or(0, |parent| parent.get() + 1)].replace(index));
        }
        let children = |slot: usize, depth: u32| {
            std::iter::successors(newest_child[slot], |&child| older_sibling[child]).map(move |child| (depth, child))
        };
        let mut tree = Vec::with_capacity(calls.len());
        let mut pending: Vec<_> = children(0, 0).collect();
        while let Some((depth, index)) = pending.pop() {
            tree.push((depth, &calls[index]));
            pending.extend(children(index + 1, depth + 1));
        }
        tree
    }
}
