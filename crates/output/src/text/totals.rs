//! Each compiler's totals, and its time by phase.

use jitlens_analysis::Answer;
use jitlens_analysis::compiles::{CompilerTotal, Totals};
use jitlens_model::Compiler;

use super::heading::each_run;
use super::page::{Page, TITLE};
use super::summary::facts;
use super::table::table;
use super::units::{bytes, count, counted, duration, percent};

pub fn totals(page: &mut Page<'_>, runs: &[Answer<'_, Totals<'_>>]) {
    each_run(page, runs, |page, answer| match answer.view.compilers.as_deref() {
        Some([]) => _ = page.text("No compilations to total.").end(),
        compilers => compilers.into_iter().flatten().for_each(|total| compiler(page, total)),
    });
}

fn compiler(page: &mut Page<'_>, total: &CompilerTotal<'_>) {
    page.end().put(TITLE, total.compiler.map_or("Unknown compiler", Compiler::name));
    let (compiled, failed, time) =
        (counted(total.compiled, "compilation"), count(total.failed), duration(total.time_ms));
    page.text(format_args!("  {compiled}, {failed} failed, {time}")).end();
    let [bytecode, inlined, native] = [total.bytecode_bytes, total.inlined_bytes, total.native_bytes].map(bytes);
    let attempts: Vec<String> =
        total.regalloc.iter().map(|row| format!("{} ({})", row.attempts, count(row.compilations))).collect();
    facts(
        page,
        [
            ("Size", Some(format!("{bytecode} of bytecode and {inlined} inlined became {native} of native code"))),
            ("Regalloc", (!attempts.is_empty()).then(|| format!("attempts (compilations): {}", attempts.join(", ")))),
        ],
    );
    if !total.phases.is_empty() {
        let rows = total.phases.iter().map(|phase| {
            let name = format!("{}{}", "  ".repeat(phase.depth.unwrap_or(0).into()), phase.phase.unwrap_or_default());
            let share = phase
                .phase_time_ms
                .zip(total.time_ms.filter(|all| all.0 > 0))
                .map(|(part, all)| part.millis() / all.millis());
            let nodes = phase.nodes_made.map_or("-".to_owned(), |nodes| count(nodes as usize));
            [name, count(phase.phase_count), duration(phase.phase_time_ms), percent(share), nodes]
        });
        table(page, ["<phase", "runs", "time", "share", "nodes made"], rows);
    }
}
