//! What the top tier inlined. C1's verdicts say nothing about peak code, so they are left out.

use jitlens_model::{Eliminated, Verdict};
use serde::Serialize;

use crate::statistics::tally;
use crate::{Counted, Scope};

#[derive(Debug, Default, Serialize)]
pub struct TopTierInlining<'a> {
    pub calls: usize,
    pub inlined: usize,
    pub intrinsics: usize,
    pub refused: usize,
    pub refusal_reasons: Vec<Counted<'a>>,
    pub eliminated_allocations: usize,
    pub eliminated_locks: usize,
}

/// `None` if no tier-4 compilation has a tree.
pub(super) fn top_tier<'a>(scope: &Scope<'a>) -> Option<TopTierInlining<'a>> {
    let top = scope.compilations().filter(|row| row.is_compiled() && row.tier == Some(4));
    let mut trees =
        top.filter_map(|row| row.decisions.as_deref()).filter(|decisions| decisions.calls.is_some()).peekable();
    trees.peek()?;
    let (mut totals, mut reasons) = (TopTierInlining::default(), Vec::new());
    for decisions in trees {
        for call in decisions.calls.iter().flatten() {
            totals.calls += 1;
            match call.verdict {
                Verdict::Inlined => totals.inlined += 1,
                Verdict::Intrinsic => totals.intrinsics += 1,
                Verdict::Refused => {
                    totals.refused += 1;
                    reasons.extend(call.reason);
                }
                Verdict::Unknown => {}
            }
        }
        for elimination in &decisions.eliminations {
            match elimination.what {
                Eliminated::Allocation => totals.eliminated_allocations += 1,
                Eliminated::Lock => totals.eliminated_locks += 1,
            }
        }
    }
    Some(TopTierInlining { refusal_reasons: tally(scope.names, reasons), ..totals })
}
