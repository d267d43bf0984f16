//! A line for each compilation, in the notation of `-XX:+PrintCompilation` and `-XX:+PrintInlining`.

use std::collections::BTreeMap;

use jitlens_analysis::Answer;
use jitlens_analysis::compiles::{CallRow, Compile, CompileRow, Compiles, PhaseRow, Site, TrapRow};
use jitlens_model::{CompileKind, Eliminated, InvalidationCause, Nanos, Outcome, Uptime, Verdict};

use super::heading::{each_run, notes};
use super::page::{BAD, FAINT, GOOD, Maybe, Page, WARNING};
use super::sites;
use super::units::{bytes, count, counted, measured, size};

/// `counts` adds a line with each compilation's counters, wait and sizes.
pub fn compiles(page: &mut Page<'_>, runs: &[Answer<'_, Compiles<'_>>], counts: bool) {
    let list = |page: &mut Page<'_>, answer: &Answer<'_, Compiles<'_>>| {
        let view = &answer.view;
        let Some(compiles) = &view.compilations else { return };
        let lines =
            Lines { stable: view.stable, step: view.clock_step, counts, margin: if view.stable { 10 } else { 19 } };
        if compiles.is_empty() {
            page.text("No compilations to list.").end();
        } else if !view.stable {
            page.put(FAINT, "start ms      id       tier      time     native  method").end();
        }
        compiles.iter().for_each(|compile| lines.compile(page, compile));
        page.rest(view.matched, compiles.len());
    };
    match runs {
        // A heading would differ from run to run.
        [answer] if answer.view.stable => {
            notes(page, answer);
            list(page, answer);
        }
        _ => each_run(page, runs, list),
    }
}

/// The tree and the eliminations of one compilation, without a line for itself.
pub(super) fn tree(page: &mut Page<'_>, compile: &Compile<'_>) {
    Lines { stable: true, step: None, counts: false, margin: 2 }.inside(page, compile);
}

struct Lines {
    margin: usize,
    stable: bool,
    step: Option<Nanos>,
    counts: bool,
}

impl Lines {
    fn compile(&self, page: &mut Page<'_>, compile: &Compile<'_>) {
        self.head(page, &compile.row);
        if self.counts && !self.stable {
            self.counts(page, &compile.row);
        }
        if let Some(phases) = &compile.phases {
            phases.iter().flatten().for_each(|phase| self.phase(page, phase));
            if let Some(attempts) = compile.row.regalloc_attempts {
                self.indent(page, 0).text(format_args!("register allocation attempts: {attempts}")).end();
            }
        }
        self.inside(page, compile);
        self.deoptimization(page, compile);
    }

    fn inside(&self, page: &mut Page<'_>, compile: &Compile<'_>) {
        compile.inlining.iter().flatten().flatten().for_each(|call| self.call(page, call));
        for eliminated in compile.eliminated.iter().flatten().flatten() {
            let subject = eliminated.subject.unwrap_or("?");
            let what = match eliminated.what {
                Eliminated::Allocation => format!("allocation of {subject}"),
                Eliminated::Lock => format!("lock ({subject})"),
            };
            self.indent(page, 0).put(GOOD, "eliminated ").text(what).text(path(&eliminated.frames)).end();
        }
    }

    fn indent<'p, 'w>(&self, page: &'p mut Page<'w>, depth: u32) -> &'p mut Page<'w> {
        page.spaces(self.margin + 2 * depth as usize)
    }

    fn head(&self, page: &mut Page<'_>, row: &CompileRow<'_>) {
        let wrapper = row.kind == CompileKind::NativeWrapper;
        let flag = |on: bool, letter: char| if on { letter } else { ' ' };
        let flags = [
            flag(row.kind == CompileKind::Osr, '%'),
            flag(row.synchronized, 's'),
            flag(row.blocking, 'b'),
            flag(wrapper, 'n'),
        ];
        let (flags, tier) = (String::from_iter(flags), Maybe(row.tier));
        if self.stable {
            page.text(format_args!("{flags} {tier}  {}{}", row.method, row.signature.unwrap_or_default()));
        } else {
            let start = Maybe(row.start_ms.or(row.installed_ms).or(row.queued_ms).map(whole_millis));
            let time =
                if row.outcome >= Outcome::Failed && !wrapper { measured(row.time_ms, self.step) } else { "-".into() };
            let native = if row.outcome == Outcome::Compiled { size(row.native_bytes) } else { "-".into() };
            page.put(FAINT, format_args!("{start:>8} {:>7} ", Maybe(row.id)));
            page.text(format_args!("{flags} {tier:>5} {time:>9} {native:>10}  {}", row.method));
        }
        if let Some(bci) = row.osr_bci {
            page.text(format_args!(" @ {bci}"));
        }
        match row.bytecode_bytes {
            _ if wrapper => page.put(FAINT, " (native)"),
            Some(bytes) => page.put(FAINT, format_args!(" ({bytes} bytes)")),
            None => &mut *page,
        };
        match row.outcome {
            Outcome::Compiled => &mut *page,
            Outcome::Failed => {
                page.put(BAD, format_args!("   COMPILE FAILED: {}", row.failure.unwrap_or("no reason logged")))
            }
            Outcome::Unfinished => page.put(WARNING, "   unfinished"),
            Outcome::Stale => page.put(FAINT, "   dropped from the queue as stale"),
            Outcome::Queued => page.put(FAINT, "   never started"),
        };
        page.end();
    }

    fn counts(&self, page: &mut Page<'_>, row: &CompileRow<'_>) {
        let number = |value: u64| count(value as usize);
        let facts = [
            row.invocations.map(|invocations| format!("invocations {}", number(invocations))),
            row.backedges.map(|backedges| format!("backedges {}", number(backedges))),
            row.wait_ms.map(|wait| format!("queued for {}", measured(wait, self.step))),
            row.inlined_bytes.map(|inlined| format!("inlined {}", counted(inlined as usize, "byte"))),
            row.instruction_bytes.map(|instructions| format!("instructions {}", size(Some(instructions)))),
            row.compiler_bytes.map(|memory| format!("compiler memory {}", bytes(memory))),
        ];
        self.indent(page, 0).text(facts.into_iter().flatten().collect::<Vec<_>>().join(", ")).end();
    }

    fn phase(&self, page: &mut Page<'_>, phase: &PhaseRow<'_>) {
        let width = 30usize.saturating_sub(2 * usize::from(phase.depth));
        self.indent(page, phase.depth.into()).text(format_args!("{:width$}", phase.phase));
        if !self.stable {
            page.text(format_args!(" {:>8}", measured(phase.time_ms, self.step)));
        }
        if let Some((before, after)) = phase.nodes_before.zip(phase.nodes_after) {
            page.put(FAINT, format_args!("   nodes {before} -> {after}, {} live", Maybe(phase.live_nodes_after)));
        }
        page.end();
    }

    fn call(&self, page: &mut Page<'_>, call: &CallRow<'_>) {
        self.indent(page, call.depth).text(format_args!("@ {}   {}", call.bci, call.callee));
        match call.callee_bytes {
            Some(bytes) => page.put(FAINT, format_args!(" ({bytes} bytes)   ")),
            None => page.spaces(3),
        };
        match (call.verdict, call.reason) {
            (Verdict::Inlined, reason) => page.put(GOOD, reason.unwrap_or("inline")),
            (Verdict::Intrinsic, None) => page.put(GOOD, "intrinsic"),
            (Verdict::Intrinsic, Some(name)) => page.put(GOOD, format_args!("intrinsic {name}")),
            (Verdict::Refused, None) if call.late => page.put(WARNING, "made a direct call, not inlined"),
            (Verdict::Refused, reason) => {
                page.put(WARNING, format_args!("failed to inline: {}", reason.unwrap_or("no reason logged")))
            }
            (Verdict::Unknown, _) => page.put(FAINT, "no verdict logged"),
        };
        if call.late {
            page.text(" (late)");
        }
        if call.receiver.is_some() {
            let receiver = |(class, seen): (Option<&str>, Option<u32>)| {
                let share = seen.zip(call.count).map(|(seen, all)| format!(" {seen}/{all}"));
                Some(format!("{}{}", class?, share.unwrap_or_default()))
            };
            let receivers = [(call.receiver, call.receiver_count), (call.receiver2, call.receiver2_count)];
            let mut profile: Vec<String> = receivers.into_iter().filter_map(receiver).collect();
            profile.extend(call.virtual_fallback.then(|| "others by virtual call".to_owned()));
            page.put(FAINT, format_args!("   [{}]", profile.join(", ")));
        }
        call.source.iter().for_each(|source| _ = page.put(FAINT, format_args!("   {source}")));
        page.end();
    }

    fn deoptimization(&self, page: &mut Page<'_>, compile: &Compile<'_>) {
        let mut planted = BTreeMap::<&str, usize>::new();
        compile.planted_traps.iter().flatten().flatten().for_each(|trap| *planted.entry(trap.reason).or_default() += 1);
        if !planted.is_empty() {
            let reasons: Vec<String> = planted.iter().map(|(reason, count)| format!("{reason} ({count})")).collect();
            self.indent(page, 0).put(FAINT, format_args!("planted traps: {}", reasons.join(", "))).end();
        }
        let traps = compile.traps.as_ref().and_then(Option::as_deref).unwrap_or_default();
        let same = |a: &TrapRow<'_>, b: &TrapRow<'_>| {
            (a.site, a.bci, a.reason, a.action) == (b.site, b.bci, b.reason, b.action)
        };
        for repeats in traps.chunk_by(same) {
            let trap = &repeats[0];
            self.indent(page, 0).put(WARNING, format_args!("uncommon trap {}", trap.reason));
            page.text(format_args!(" ({}){}{}", trap.action, path(&trap.frames), at(trap.at_ms)));
            if repeats.len() > 1 && !self.stable {
                page.text(format_args!(", {} times", count(repeats.len())));
            }
            page.end();
        }
        if let Some(invalidation) = &compile.invalidation {
            let why = match invalidation.cause {
                Some(InvalidationCause::Replaced) => "replaced by newer code",
                Some(InvalidationCause::Trap) => "uncommon trap",
                Some(InvalidationCause::Dependency) => "class loading broke an assumption",
                Some(InvalidationCause::Other) | None => invalidation.reason.unwrap_or("no reason logged"),
            };
            self.indent(page, 0).text(format_args!("made not entrant{}: {why}", at(invalidation.at_ms))).end();
        }
    }
}

fn whole_millis(at: Uptime) -> i64 {
    at.0.0 / 1_000_000
}

fn at(moment: Option<Uptime>) -> String {
    moment.map(|moment| format!(" at {} ms", whole_millis(moment))).unwrap_or_default()
}

fn path(frames: &[Site<'_>]) -> String {
    let steps: Vec<String> =
        frames.iter().map(|site| sites::place(site.method, site.bci, site.source.as_deref())).collect();
    if steps.is_empty() { String::new() } else { format!(" in {}", steps.join(" < ")) }
}
