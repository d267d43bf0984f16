//! What changed between two runs.

use jitlens_analysis::diff::{Change, Diff, Figure, Side};
use jitlens_analysis::findings::Finding;

use super::page::{FAINT, GOOD, PLAIN, Page, STRONG, TITLE, WARNING};
use super::table::table;
use super::units::{counted, percent};

const MARGIN: usize = 10;

pub fn diffs(page: &mut Page<'_>, diffs: &[Diff]) {
    for (index, diff) in diffs.iter().enumerate() {
        if index > 0 {
            page.end();
        }
        side(page, "Before", &diff.before);
        side(page, "After", &diff.after);
        diff.notes.iter().for_each(|note| page.paragraph(WARNING, "note:", 6, note));
        match diff.changes.as_deref() {
            None => page.end().paragraph(
                FAINT,
                "",
                0,
                "Methods are not compared, since one side lacks some or all of its compilations.",
            ),
            Some([]) if diff.compared.len() < 3 => {
                let what = diff.compared.join(" or ");
                page.end().paragraph(PLAIN, "", 0, &format!("No change of any weight in {what}."))
            }
            Some([]) => page
                .end()
                .put(GOOD, "No JIT change")
                .text(" of any weight in inlining, tiers or traps.")
                .end()
                .continued(PLAIN, 0, "If one side is slower, the JIT's decisions do not explain it."),
            Some(changes) => {
                list(page, "Changed", changes);
                page.rest(diff.matched, changes.len());
            }
        }
        list(page, "Runs of one side disagree", &diff.disagreements);
        findings(page, "New findings", &diff.new_findings);
        findings(page, "Findings that are gone", &diff.gone_findings);
        table(page.end(), ["<", "before", "after", "<"], diff.figures.iter().map(figure));
    }
}

fn side(page: &mut Page<'_>, name: &str, side: &Side) {
    page.put(FAINT, format_args!("{name:<8}")).put(STRONG, &side.label);
    let facts = [
        (side.runs.len() > 1).then(|| counted(side.runs.len(), "run")),
        side.version.as_ref().map(|version| format!("JDK {version}")),
        (!side.own_flags.is_empty()).then(|| side.own_flags.join(" ")),
    ];
    facts.into_iter().flatten().for_each(|fact| _ = page.put(FAINT, " · ").text(fact));
    page.end();
}

fn list(page: &mut Page<'_>, title: &str, changes: &[Change]) {
    let Some(first) = changes.first() else { return };
    page.end()
        .put(TITLE, title)
        .put(FAINT, if first.by_cpu { "  with the share of CPU time" } else { "  with the share of profiled calls" })
        .end();
    for change in changes {
        page.text(format_args!("{:>8}  ", percent(change.weight))).put(STRONG, &change.method);
        change.caller.iter().for_each(|caller| _ = page.text(" in ").text(caller));
        change.source.iter().for_each(|source| _ = page.put(FAINT, format_args!("  {source}")));
        page.end().paragraph(PLAIN, "", MARGIN, &change.to_string());
    }
}

fn findings(page: &mut Page<'_>, title: &str, findings: &[Finding]) {
    if !findings.is_empty() {
        page.end().put(TITLE, title).end();
    }
    findings.iter().for_each(|finding| super::findings::title(page, finding));
}

fn figure(figure: &Figure) -> [String; 4] {
    [figure.name.to_owned(), figure.unit.show(figure.before), figure.unit.show(figure.after), figure.trend().to_owned()]
}
