//! Limits, and how each run fared.

use jitlens_analysis::Answer;
use jitlens_analysis::check::{Checks, Verdict};

use super::heading::each_run;
use super::page::{BAD, FAINT, GOOD, Page, WARNING};

pub fn checks(page: &mut Page<'_>, runs: &[Answer<'_, Checks>]) {
    each_run(page, runs, |page, answer| {
        for check in &answer.view.checks {
            let (style, word) = match check.result {
                Verdict::Passed => (GOOD, "ok"),
                Verdict::Failed => (BAD, "FAILED"),
                Verdict::Error => (WARNING, "ERROR"),
            };
            let origin =
                check.origin.as_ref().filter(|_| check.result != Verdict::Passed).map(|origin| format!(" ({origin})"));
            page.put(style, format_args!("  {word:<8}"))
                .text(&check.rule)
                .put(FAINT, format_args!("  {}{}", check.detail, origin.unwrap_or_default()))
                .end();
        }
    });
}
