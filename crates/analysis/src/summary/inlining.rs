//! What the top tier inlined. C1's verdicts say nothing about peak code, so they are left out.

use jitlens_model::{Eliminated, Tally, Topic, Verdict};
use serde::Serialize;

use crate::statistics::tally;
use crate::{Counted, Scope};

#[derive(Debug, Default, Serialize)]
pub struct TopTierInlining<'a> {
    pub calls: usize,
    pub inlined: usize,
    pub intrinsics: Option<usize>,
    pub refused: usize,
    pub refusal_reasons: Vec<Counted<'a>>,
    pub eliminated_allocations: Option<usize>,
    pub eliminated_locks: Option<usize>,
}

/// `None` if no tier-4 compilation has a tree.
pub(super) fn top_tier<'a>(scope: &Scope<'a>) -> Option<TopTierInlining<'a>> {
    let top = scope.compilations().filter(|row| row.is_compiled() && row.tier == Some(4));
    let mut trees =
        top.filter_map(|row| row.decisions.as_deref()).filter(|decisions| decisions.calls.is_some()).peekable();
    trees.peek()?;
    // Only the compile log has all of these.
    let none = scope.run.knows(Topic::Queue).then_some(0);
    let mut totals = TopTierInlining {
        intrinsics: none,
        eliminated_allocations: none,
        eliminated_locks: none,
        ..TopTierInlining::default()
    };
    let mut reasons = Vec::new();
    for decisions in trees {
        for Tally { verdict, reason, calls } in decisions.verdicts() {
            let calls = calls as usize;
            totals.calls += calls;
            match verdict {
                Verdict::Inlined => totals.inlined += calls,
                Verdict::Intrinsic => *totals.intrinsics.get_or_insert(0) += calls,
                Verdict::Refused => {
                    totals.refused += calls;
                    reasons.extend(reason.into_iter().flat_map(|reason| std::iter::repeat_n(reason, calls)));
                }
                Verdict::Unknown => {}
            }
        }
        for elimination in &decisions.eliminations {
            match elimination.what {
                Eliminated::Allocation => *totals.eliminated_allocations.get_or_insert(0) += 1,
                Eliminated::Lock => *totals.eliminated_locks.get_or_insert(0) += 1,
            }
        }
    }
    Some(TopTierInlining { refusal_reasons: tally(scope.names, reasons), ..totals })
}
