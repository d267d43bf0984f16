//! Where CPU time went.

use jitlens_analysis::Answer;
use jitlens_analysis::cpu::{Cpu, Hot, HotMethod, Shares};

use jitlens_model::MethodName;

use super::heading::each_run;
use super::page::{ACCENT, FAINT, Page, STRONG, TITLE};
use super::table::table;
use super::units::{count, counted, duration, percent, with_parameters};

fn places(share: &Shares) -> [(&'static str, Option<f64>); 7] {
    [
        ("interpreter", share.interpreter),
        ("C1 code", share.c1),
        ("C2 code", share.c2),
        ("code of unknown tier", share.unknown_tier.filter(|&share| share > 0.)),
        ("compiler threads", share.compiler),
        ("GC threads", share.gc),
        (
            if share.c2.is_none() && share.compiler.is_some() {
                "compiled and native code"
            } else {
                "stubs and native code"
            },
            share.other,
        ),
    ]
}

fn title(page: &mut Page<'_>, cpu: &Cpu) {
    page.end().put(TITLE, "CPU").spaces(2);
    match cpu.time_ms {
        Some(time) => page
            .put(STRONG, duration(time))
            .text(format_args!(" in user mode, from {}", counted(cpu.samples, "sample"))),
        None => page.put(STRONG, counted(cpu.samples, "sample")).text(" of Java code by JFR; tiers are inferred"),
    };
    page.end();
}

/// For the summary.
pub(super) fn brief(page: &mut Page<'_>, cpu: &Cpu) {
    title(page, cpu);
    let parts =
        places(&cpu.share).into_iter().filter_map(|(name, share)| Some(format!("{name} {:.0}%", share? * 100.)));
    page.paragraph(FAINT, "", 2, &parts.collect::<Vec<_>>().join(", "));
}

pub fn hot(page: &mut Page<'_>, runs: &[Answer<'_, Hot<'_>>]) {
    each_run(page, runs, |page, answer| {
        let Some((cpu, methods)) = answer.view.cpu.as_ref().zip(answer.view.methods.as_ref()) else { return };
        title(page, cpu);
        for (name, share) in places(&cpu.share).into_iter().filter_map(|(name, share)| Some((name, share?))) {
            page.text(format_args!("  {name:<25}{:>6} ", percent(share)))
                .put(ACCENT, "█".repeat((share * 50.).round() as usize))
                .end();
        }
        if !methods.is_empty() {
            let row = |row: &HotMethod<'_>| {
                let source = row.source.as_ref().map(|source| format!("  {source}")).unwrap_or_default();
                [
                    percent(row.share),
                    duration(row.time_ms),
                    count(row.samples),
                    tiers(row),
                    with_parameters(MethodName { class: row.method.simple_class(), ..row.method }) + &source,
                ]
            };
            table(
                page.end(),
                ["share", "time", "samples", "<ran as", "<method, with all that was inlined into it"],
                methods.iter().map(row),
            );
            page.rest(answer.view.matched, methods.len());
        }
    });
}

/// `C2 80%, C1 profiling 20%`.
pub(super) fn tiers(row: &HotMethod<'_>) -> String {
    let mut parts = vec![
        (row.c2_samples, "C2"),
        (row.c1_samples - row.c1_profiling_samples, "C1"),
        (row.c1_profiling_samples, "C1 profiling"),
        (row.interpreted_samples.unwrap_or(0), "interpreted"),
        (row.unknown_tier_samples, "compiled"),
    ];
    parts.push((row.samples - parts.iter().map(|part| part.0).sum::<usize>(), "native"));
    parts.retain(|part| part.0 > 0);
    parts.sort_by_key(|part| std::cmp::Reverse(part.0));
    let part = |&(samples, name): &(usize, &str)| {
        if samples == row.samples {
            name.to_owned()
        } else {
            format!("{name} {}%", (samples * 100 + row.samples / 2) / row.samples)
        }
    };
    parts.iter().map(part).collect::<Vec<_>>().join(", ")
}
