//! What to change.

use anstyle::Style;
use jitlens_analysis::Answer;
use jitlens_analysis::findings::{Advice, Finding, Severity};

use super::heading::each_run;
use super::page::{BAD, FAINT, GOOD, PLAIN, Page, STRONG, TITLE, WARNING};
use super::units::{count, counted};

const MARGIN: usize = 12;
const IN_SUMMARY: usize = 3;

fn style(finding: &Finding) -> Style {
    [FAINT, WARNING, BAD][finding.severity as usize]
}

pub(super) fn title(page: &mut Page<'_>, finding: &Finding) {
    page.put(style(finding), format_args!("  {:<10}", finding.severity.name())).put(STRONG, finding.id);
    finding.subject.iter().for_each(|subject| _ = page.spaces(2).text(subject));
    finding.source.iter().for_each(|source| _ = page.put(FAINT, format_args!("  {source}")));
    page.end();
}

/// For the summary.
pub(super) fn brief(page: &mut Page<'_>, findings: &[Finding]) {
    let serious: Vec<&Finding> = findings.iter().filter(|finding| finding.severity > Severity::Info).collect();
    if !serious.is_empty() {
        page.end().put(TITLE, "Findings").end();
    }
    for finding in serious.iter().take(IN_SUMMARY) {
        title(page, finding);
        page.paragraph(PLAIN, "", MARGIN, &finding.evidence);
    }
    if serious.len() > IN_SUMMARY {
        page.spaces(2).rest(Some(serious.len()), IN_SUMMARY);
    }
}

pub fn advice(page: &mut Page<'_>, runs: &[Answer<'_, Advice>]) {
    each_run(page, runs, |page, answer| {
        let Advice { findings, unchecked } = &answer.view;
        if findings.iter().all(|finding| finding.severity == Severity::Info) {
            page.end().put(GOOD, "No warnings.").end();
        }
        for finding in findings {
            title(page.end(), finding);
            let cause = finding.caused_by.map(|id| format!(" It may follow from {id}.")).unwrap_or_default();
            let more = if finding.similar > 0 {
                format!(" {} more of this kind, none worse.", count(finding.similar))
            } else {
                String::new()
            };
            page.paragraph(PLAIN, "", MARGIN, &format!("{}{cause}{more}", finding.evidence));
            page.paragraph(FAINT, "    cost", MARGIN, &finding.cost);
            page.paragraph(FAINT, "    change", MARGIN, &finding.advice);
        }
        for (index, lack) in unchecked.iter().enumerate() {
            let ids = if lack.ids.len() > 3 { counted(lack.ids.len(), "finding") } else { lack.ids.join(", ") };
            let page = if index == 0 { page.end() } else { &mut *page };
            page.paragraph(FAINT, "  unchecked", MARGIN, &format!("{ids}: that needs {}.", lack.needs));
        }
    });
}
