//! The summary's section on the JIT.

use jitlens_analysis::summary::{CodeCache, Invalidated, Jit, Tier, TopTierInlining};
use jitlens_model::{Compiler, Nanos};

use super::page::{Maybe, Page, STRONG, TITLE};
use super::summary::facts;
use super::table::table;
use super::units::{bytes, count, counted, duration, leading, measured, percent, short, size, uptime};

pub fn jit(page: &mut Page<'_>, jit: &Jit<'_>, step: Option<Nanos>) {
    page.end().put(TITLE, "JIT").spaces(2);
    let own = jit.jvm_totals.as_ref().map(|totals| {
        let (compiled, failed) = (counted(totals.compiled as usize, "compilation"), count(totals.failed as usize));
        format!("{compiled} took {} and {failed} failed, by {}", duration(totals.time_ms), uptime(totals.at_ms))
    });
    match &own {
        Some(own) if !jit.complete => {
            page.put(STRONG, "by the JVM's own count, ").text(own).end().text("  The inputs list ")
        }
        _ => page.text(if jit.complete || jit.compiled <= Some(0) { "" } else { "at least " }),
    };
    listed(page, jit, step);
    if !jit.tiers.is_empty() {
        let headings = ["<tier", "compiled", "time", "code", "median wait", "longest wait"];
        table(page, headings, jit.tiers.iter().map(|tier| tier_row(tier, step)));
    }
    let lines = [
        ("Since start", own.filter(|_| jit.complete).map(|own| format!("by the JVM's own count, {own}"))),
        ("Failed", (!jit.failure_reasons.is_empty()).then(|| leading(&jit.failure_reasons, 3))),
        ("Warm-up", warm_up(jit)),
        ("Inlining", jit.inlining.as_ref().map(inlining)),
        ("Removed", jit.inlining.as_ref().and_then(removed)),
        ("Traps", jit.traps.map(|traps| traps_fired(traps, jit))),
        ("Discarded", jit.invalidated.as_ref().filter(|invalidated| invalidated.total > 0).map(discarded)),
        ("Code cache", jit.code_cache.as_ref().map(code_cache)),
    ];
    if !jit.tiers.is_empty() && lines.iter().any(|(_, text)| text.is_some()) {
        page.end();
    }
    facts(page, lines);
    if !jit.slowest.is_empty() {
        let rows = jit.slowest.iter().map(|slow| {
            let method = format!("{}{}", short(slow.method), if slow.osr { " (OSR)" } else { "" });
            [duration(slow.time_ms), Maybe(slow.tier).to_string(), size(slow.inlined_bytes), method]
        });
        table(page.end(), ["   time", "tier", " inlined", "<slowest to compile"], rows);
    }
    if !jit.trap_sites.is_empty() {
        let rows = jit.trap_sites.iter().map(|site| {
            [
                count(site.count),
                super::sites::place(site.method, site.bci, site.source.as_deref()),
                site.reason.to_owned(),
            ]
        });
        table(page.end(), ["  traps", "<where most fired", "<reason"], rows);
    }
}

fn listed(page: &mut Page<'_>, jit: &Jit<'_>, step: Option<Nanos>) {
    let Some((compiled, methods)) = jit.compiled.zip(jit.methods).filter(|&(compiled, _)| compiled > 0 || jit.complete)
    else {
        page.text(if jit.jvm_totals.is_some() { "none of them" } else { "no compilation is listed" }).end();
        return;
    };
    page.put(STRONG, counted(compiled, "compilation")).text(format_args!(" of {}", counted(methods, "method")));
    if let Some(time) = jit.time_ms.filter(|_| !jit.tiers.is_empty()) {
        let verb = match jit.jvm_totals {
            Some(_) if !jit.complete => ", which took ",
            // A few tasks are always cut off by the JVM's exit.
            _ if !jit.complete || jit.untimed * 100 > compiled => " took at least ",
            _ => " took ",
        };
        page.text(verb).put(STRONG, measured(time, step));
    }
    page.text(match jit.failed {
        Some(0) if jit.complete => "; none failed".to_owned(),
        Some(0) => "; none of those failed".to_owned(),
        Some(failed) => format!("; {} failed", count(failed)),
        None => "; failures are unknown".to_owned(),
    });
    page.end();
}

fn tier_row(tier: &Tier, step: Option<Nanos>) -> [String; 6] {
    let purpose = match tier.tier {
        Some(1) => ", final",
        Some(2) => ", counting",
        Some(3) => ", profiling",
        Some(4) => ", optimized",
        _ => "",
    };
    [
        format!(
            "{} {}{purpose}",
            Maybe(tier.tier),
            tier.compiler.map_or(if tier.tier == Some(4) { "C2 or Graal" } else { "" }, Compiler::name)
        ),
        count(tier.compiled),
        measured(tier.time_ms, step),
        bytes(tier.native_bytes),
        measured(tier.wait_p50_ms, step),
        measured(tier.wait_max_ms, step),
    ]
}

fn warm_up(jit: &Jit<'_>) -> Option<String> {
    let (half, most) = (duration(jit.half_begun_ms?.0), duration(jit.most_begun_ms?.0));
    let pending =
        if jit.pending > Some(0) { format!("; {} not done at the end", count(jit.pending)) } else { String::new() };
    Some(format!("half of the compilations had begun by {half}, 90% by {most}{pending}"))
}

fn inlining(top: &TopTierInlining<'_>) -> String {
    if top.calls == 0 {
        return "tier 4 met no calls".to_owned();
    }
    let share = percent((top.inlined + top.intrinsics.unwrap_or(0)) as f64 / top.calls as f64);
    let refusals = if top.refusal_reasons.is_empty() {
        String::new()
    } else {
        format!("; refused: {}", leading(&top.refusal_reasons, 2))
    };
    format!("tier 4 inlined {share} of {}{refusals}", counted(top.calls, "call"))
}

fn removed(top: &TopTierInlining<'_>) -> Option<String> {
    let kinds = [(top.eliminated_allocations, "allocation"), (top.eliminated_locks, "lock")];
    let removed: Vec<String> =
        kinds.iter().filter_map(|&(sites, kind)| Some(counted(sites.filter(|&sites| sites > 0)?, kind))).collect();
    (!removed.is_empty()).then(|| format!("{} in tier 4 code", removed.join(" and ")))
}

fn traps_fired(traps: usize, jit: &Jit<'_>) -> String {
    if traps == 0 {
        if jit.complete { "none fired" } else { "none in the inputs" }.to_owned()
    } else {
        format!("{} fired: {}", count(traps), leading(&jit.trap_reasons, 2))
    }
}

fn discarded(invalidated: &Invalidated) -> String {
    let causes = [
        (invalidated.replaced, "replaced by newer code"),
        (invalidated.by_trap.unwrap_or(0), "after a trap"),
        (invalidated.by_dependency.unwrap_or(0), "after class loading"),
        (invalidated.other, "for other or unlogged reasons"),
    ];
    let causes =
        causes.iter().filter(|(number, _)| *number > 0).map(|(number, cause)| format!("{} {cause}", count(*number)));
    causes.collect::<Vec<_>>().join(", ")
}

fn code_cache(cache: &CodeCache) -> String {
    let full = cache.first_full_ms.map(|at| format!("FULL at {}; ", uptime(at))).unwrap_or_default();
    format!("{full}{} free at first, {} at the lowest", bytes(cache.first_free_bytes), bytes(cache.least_free_bytes))
}
