//! The tags inside one `<task>`.

use jitlens_model::{
    CodeCacheLevel, Compilation, Decisions, Eliminated, Elimination, Frame, HotThrow, MethodId, Outcome, Phase,
    PlantedTrap, Receiver, Symbol, Uptime, Verdict,
};

use super::ids::Ids;
use super::spelling::Speller;
use super::tag::{self, Attributes, Tag};
use super::tree::Tree;
use super::tty;
use crate::number;

/// Whose `jvms` frames are being read.
#[derive(Clone, Copy, Default)]
enum Frames {
    #[default]
    Ignored,
    LateInline(MethodId),
    Elimination,
}

/// Reads task after task of a block, keeping its buffers.
#[derive(Default)]
pub struct TaskReader<'a> {
    ids: Ids<'a>,
    tree: Tree,
    decisions: Decisions,
    /// Positions in `decisions.phases`, with their starts.
    open_phases: Vec<(usize, Option<Uptime>)>,
    /// The last `bc` tag. Most lead to no call, so it is parsed only when needed.
    bc: Option<Attributes<'a>>,
    bci: i32,
    /// The last `observe` tag since then.
    observed: Option<Attributes<'a>>,
    frames_of: Frames,
    frames: Vec<Frame>,
    failure: Option<&'a [u8]>,
    stale: bool,
    synchronized: bool,
    code_cache: Option<Attributes<'a>>,
}

impl<'a> TaskReader<'a> {
    pub fn begin(&mut self) {
        self.ids.clear();
        self.tree.clear();
        self.decisions.phases.clear();
        self.open_phases.clear();
        self.forget_attempt();
        (self.failure, self.stale, self.synchronized, self.code_cache) = (None, false, false, None);
    }

    fn forget_attempt(&mut self) {
        self.decisions.planted_traps.clear();
        self.decisions.eliminations.clear();
        self.decisions.hot_throws.clear();
        self.decisions.regalloc_attempts = None;
        (self.bc, self.bci, self.frames_of) = (None, 0, Frames::Ignored);
    }

    /// Takes the tags that tell how the task ended. They are needed whether or not its decisions are.
    #[inline]
    pub fn outcome_tag(&mut self, tag: Tag, attributes: Attributes<'a>) {
        if tag == Tag::CodeCache {
            self.code_cache = Some(attributes);
        } else if let Some(reason) = attributes.get(b"reason") {
            // One failure is logged several times as it unwinds. The last is the reason that the JVM gives.
            self.failure = Some(reason);
            self.stale |= reason == b"stale task";
            self.tree.note_failure();
        }
    }

    /// Gives `None` if the tag is torn, or refers to something that the task has not defined.
    #[inline(always)]
    pub fn decision_tag(&mut self, tag: Tag, attributes: Attributes<'a>, speller: &mut Speller<'_>) -> Option<()> {
        match tag {
            Tag::Bc => (self.bc, self.observed) = (Some(attributes), None),
            Tag::Observe => self.observed = Some(attributes),
            Tag::HotThrow => _ = self.hot_throw(attributes, speller),
            Tag::Type => self.ids.define_type(attributes)?,
            Tag::Klass => self.ids.define_klass(attributes)?,
            Tag::Method => self.ids.define_method(attributes, speller)?,
            Tag::Call => self.call(attributes, speller)?,
            Tag::InlineSuccess | Tag::InlineFail | Tag::Intrinsic => self.verdict(tag, attributes, speller)?,
            Tag::VirtualCall | Tag::DirectCall => {
                let reason = if tag == Tag::VirtualCall { speller.text(b"virtual call") } else { None };
                self.tree.emitted_call(number::signed(attributes.get(b"bci")?)?, reason);
            }
            Tag::Parse => self.parse(attributes)?,
            Tag::ParseEnd => (self.bc, self.bci) = (None, self.tree.close_body().unwrap_or(0)),
            Tag::UncommonTrap => self.planted_trap(attributes, speller)?,
            Tag::LateInline => {
                self.begin_frames(Frames::LateInline(self.ids.method(attributes.number(b"method")?)?.id))
            }
            Tag::EliminateAllocation | Tag::EliminateLock => self.elimination(tag, attributes, speller)?,
            Tag::Jvms if !matches!(self.frames_of, Frames::Ignored) => {
                let (bci, method) =
                    (number::signed(attributes.get(b"bci")?)?, self.ids.method(attributes.number(b"method")?)?);
                self.frames.push(Frame { method: method.id, bci });
            }
            Tag::FramesEnd => match std::mem::take(&mut self.frames_of) {
                Frames::Ignored => {}
                Frames::LateInline(method) => self.tree.return_to(method, &self.frames)?,
                Frames::Elimination => self.decisions.eliminations.last_mut()?.frames.clone_from(&self.frames),
            },
            Tag::Phase | Tag::PhaseDone => self.phase(tag, attributes, speller)?,
            Tag::Regalloc => self.decisions.regalloc_attempts = attributes.number(b"attempts"),
            _ => {}
        }
        Some(())
    }

    #[inline]
    fn bci(&mut self) -> Option<i32> {
        if let Some(mut bc) = self.bc.take() {
            bc.take_number(b"code='");
            self.bci = bc.take_number(b"bci='")? as i32;
        }
        Some(self.bci)
    }

    #[inline]
    fn call(&mut self, mut attributes: Attributes<'a>, speller: &mut Speller<'_>) -> Option<()> {
        let callee = self.ids.method(attributes.take_number(b"method='")?)?;
        let (count, mut receivers) = (attributes.take_number(b"count='"), [None; 2]);
        attributes.take_text(b"prof_factor='");
        // Only a virtual call has receivers.
        if attributes.take_number(b"virtual='").is_some() {
            let mut class = None;
            for (key, value) in attributes {
                match key {
                    b"receiver" | b"receiver2" => class = speller.class(self.ids.klass(number::unsigned(value)?)?),
                    b"receiver_count" => receivers[0] = receiver(class.take(), value),
                    b"receiver2_count" => receivers[1] = receiver(class.take(), value),
                    _ => {}
                }
            }
        }
        let bci = self.bci()?;
        self.tree.call(bci, callee, count, receivers);
        Some(())
    }

    #[inline]
    fn verdict(&mut self, tag: Tag, mut attributes: Attributes<'a>, speller: &mut Speller<'_>) -> Option<()> {
        let reason =
            if tag == Tag::Intrinsic { attributes.take_text(b"id='")? } else { attributes.take_text(b"reason='")? };
        let (verdict, reason) = match tag {
            // C1 does not name its intrinsics.
            Tag::InlineSuccess if reason == b"intrinsic" => (Verdict::Intrinsic, None),
            Tag::InlineSuccess => (Verdict::Inlined, speller.text(reason)),
            Tag::InlineFail => (Verdict::Refused, speller.text(reason)),
            _ => (Verdict::Intrinsic, speller.text(reason)),
        };
        let bci = self.bci()?;
        self.tree.verdict(bci, verdict, reason);
        Some(())
    }

    #[inline]
    fn parse(&mut self, mut attributes: Attributes<'a>) -> Option<()> {
        let method = self.ids.method(attributes.take_number(b"method='")?)?;
        if self.tree.begins_attempt(method.id) {
            self.forget_attempt();
            self.tree.begin_attempt(method.id);
            self.synchronized = method.synchronized;
        } else {
            let bci = self.bci()?;
            self.tree.open_body(bci, method)?;
            self.bci = 0;
        }
        Some(())
    }

    #[inline]
    fn planted_trap(&mut self, mut attributes: Attributes<'a>, speller: &mut Speller<'_>) -> Option<()> {
        // With a `method` first, it is type flow's forecast of a trap that parsing will plant and log again.
        let Some(bci) = attributes.take_text(b"bci='") else { return Some(()) };
        let (reason, action) = (attributes.take_text(b"reason='")?, attributes.take_text(b"action='")?);
        let (bci, reason, action) = (number::signed(bci)?, speller.text(reason)?, speller.text(action)?);
        self.decisions.planted_traps.push(PlantedTrap { method: self.tree.method_at(bci), bci, reason, action });
        Some(())
    }

    /// C2 also logs one for a check that never failed, if others of its kind have in this compilation.
    fn hot_throw(&mut self, attributes: Attributes<'a>, speller: &mut Speller<'_>) -> Option<()> {
        let (observed, reason, bci) = (self.observed.take()?, attributes.get(b"reason")?, self.bci()?);
        (observed.get(b"trap") == Some(reason) && observed.get(b"ccount").is_none()).then_some(())?;
        let site = Frame { method: self.tree.method_at(bci)?, bci };
        self.decisions.hot_throws.push(HotThrow {
            site,
            reason: speller.text(reason)?,
            count: observed.number(b"count"),
        });
        Some(())
    }

    fn begin_frames(&mut self, of: Frames) {
        self.frames_of = of;
        self.frames.clear();
    }

    fn elimination(&mut self, tag: Tag, attributes: Attributes<'a>, speller: &mut Speller<'_>) -> Option<()> {
        let (what, subject) = if tag == Tag::EliminateAllocation {
            (Eliminated::Allocation, self.ids.klass(attributes.number(b"type")?).and_then(|class| speller.class(class)))
        } else if attributes.get(b"lock") == Some(b"0") || attributes.get(b"class") == Some(b"unlock") {
            // Each lock's unlocks are logged too: with `lock` up to JDK 8, with `class` later.
            return Some(());
        } else {
            (Eliminated::Lock, attributes.get(b"kind").and_then(|kind| speller.text(kind)))
        };
        self.decisions.eliminations.push(Elimination { what, subject, frames: Vec::new() });
        self.begin_frames(Frames::Elimination);
        Some(())
    }

    #[inline]
    fn phase(&mut self, tag: Tag, attributes: Attributes<'a>, speller: &mut Speller<'_>) -> Option<()> {
        let mut attributes = Attributes(attributes.0.trim_ascii_start());
        let name = attributes.take_text(b"name='");
        let (nodes, live) = (attributes.take_number(b"nodes='"), attributes.take_number(b"live='"));
        let stamp = attributes.take_text(b"stamp='").and_then(tag::stamp).or_else(|| attributes.stamp());
        let phases = &mut self.decisions.phases;
        if tag == Tag::Phase {
            let (name, depth) = (speller.text(name?)?, self.open_phases.len().try_into().ok()?);
            self.open_phases.push((phases.len(), stamp));
            phases.push(Phase {
                name,
                depth,
                duration: None,
                nodes_before: nodes,
                nodes_after: None,
                live_nodes_after: None,
            });
        } else {
            let (position, start) = self.open_phases.pop()?;
            let duration = stamp.zip(start).map(|(end, start)| end - start);
            phases[position] = Phase { duration, nodes_after: nodes, live_nodes_after: live, ..phases[position] };
        }
        Some(())
    }

    /// Copies the decisions into the row. The copies are of the exact size, and the buffers serve the next task.
    pub fn give_decisions(&mut self, row: &mut Compilation) {
        let calls = self.tree.calls();
        if calls.is_some() || !self.decisions.phases.is_empty() {
            row.decisions = Some(Box::new(Decisions { calls, ..self.decisions.clone() }));
        }
        row.synchronized = self.synchronized;
    }

    /// Takes `task_done`. Gives `None` if the tag is cut off before the outcome.
    pub fn end(
        &mut self,
        attributes: Attributes<'a>,
        row: &mut Compilation,
        speller: &mut Speller<'_>,
    ) -> Option<Option<CodeCacheLevel>> {
        let (mut success, mut inlined, mut end) = (None, Some(0), None);
        for (key, value) in attributes {
            match key {
                b"success" => success = Some(value == b"1"),
                b"inlined_bytes" => inlined = number::unsigned(value),
                b"stamp" => end = tag::stamp(value),
                _ => {}
            }
        }
        // A failure that the compiler got past by trying again is none.
        row.outcome = match success? {
            true => Outcome::Compiled,
            false if self.stale => Outcome::Stale,
            false => Outcome::Failed,
        };
        if row.outcome == Outcome::Failed {
            row.failure = self.failure.and_then(|reason| speller.text(reason));
        }
        if row.outcome != Outcome::Stale {
            row.duration = end.zip(row.start).filter(|(end, start)| start <= end).map(|(end, start)| end - start);
        }
        if row.outcome == Outcome::Compiled {
            row.inlined_bytes = end.and(inlined);
        }
        Some(self.code_cache.zip(end).and_then(|(level, at)| tty::code_cache(level, at, false)))
    }
}

fn receiver(class: Option<Symbol>, count: &[u8]) -> Option<Receiver> {
    Some(Receiver { class: class?, count: number::unsigned(count)? })
}
