//! What to change, worst first. Each finding has a file with its thresholds, its evidence and its advice.

mod allocation_stall;
mod class_load_invalidation;
mod code_cache_pressure;
mod compile_failure;
mod compiler_backlog;
mod cpu_throttled;
mod evacuation_failure;
mod explicit_gc;
mod finding;
mod full_gc;
mod gc_overhead;
mod heap_growth;
mod hot_throw;
mod humongous_allocation;
mod jit_restricted;
mod long_pause;
mod megamorphic_call;
mod metaspace_gc;
mod needs;
mod never_compiled;
mod premature_promotion;
mod repeated_deopt;
mod serial_by_default;
mod slow_safepoint;
mod stake;
mod stuck_at_c1;
mod too_big_to_inline;

use serde::Serialize;

pub use finding::{Finding, Severity};
pub(crate) use needs::Needs;

use crate::evidence::Evidence;
use crate::{Answer, Scope, gc};

/// Further findings of one id are folded into the last that is listed.
const MOST_OF_ONE_ID: usize = 3;

pub(crate) struct Kind {
    pub id: &'static str,
    pub needs: Needs,
    /// The findings that it can be a symptom of. Each stands before it in [`KINDS`].
    causes: &'static [&'static str],
    find: fn(&Evidence<'_>) -> Vec<Finding>,
}

pub(crate) const KINDS: &[Kind] = &[
    cpu_throttled::KIND,
    jit_restricted::KIND,
    code_cache_pressure::KIND,
    compile_failure::KIND,
    never_compiled::KIND,
    compiler_backlog::KIND,
    stuck_at_c1::KIND,
    class_load_invalidation::KIND,
    hot_throw::KIND,
    repeated_deopt::KIND,
    megamorphic_call::KIND,
    too_big_to_inline::KIND,
    heap_growth::KIND,
    serial_by_default::KIND,
    explicit_gc::KIND,
    humongous_allocation::KIND,
    metaspace_gc::KIND,
    premature_promotion::KIND,
    evacuation_failure::KIND,
    allocation_stall::KIND,
    full_gc::KIND,
    gc_overhead::KIND,
    long_pause::KIND,
    slow_safepoint::KIND,
];

#[derive(Debug, Serialize)]
pub struct Advice {
    pub findings: Vec<Finding>,
    /// The findings that the inputs have no evidence for or against.
    pub unchecked: Vec<Unchecked>,
}

#[derive(Debug, Serialize)]
pub struct Unchecked {
    pub ids: Vec<&'static str>,
    pub needs: &'static str,
}

pub fn advise<'a>(scope: &Scope<'a>) -> Answer<'a, Advice> {
    let evidence = Evidence::of(scope);
    let (findings, mut unchecked) = (find(&evidence), Vec::<Unchecked>::new());
    for kind in
        KINDS.iter().filter(|kind| !kind.needs.are_met(&evidence) && findings.iter().all(|found| found.id != kind.id))
    {
        match unchecked.iter_mut().find(|known| known.needs == kind.needs.remedy()) {
            Some(known) => known.ids.push(kind.id),
            None => unchecked.push(Unchecked { ids: vec![kind.id], needs: kind.needs.remedy() }),
        }
    }
    let view = Advice { findings, unchecked };
    scope.answer(view, [scope.run.jit_gaps.clone(), gc::notes(scope, false)].concat())
}

pub(crate) fn find(evidence: &Evidence<'_>) -> Vec<Finding> {
    let mut all = Vec::<Finding>::new();
    for kind in KINDS {
        let found = folded((kind.find)(evidence)).into_iter().map(|finding| {
            let is_its_cause = |cause: &&Finding| {
                let is_elsewhere = cause.method.zip(finding.method).is_some_and(|(a, b)| a != b);
                kind.causes.contains(&cause.id) && cause.severity > Severity::Info && !is_elsewhere
            };
            let caused_by =
                all.iter().filter(is_its_cause).max_by(|a, b| a.weight.total_cmp(&b.weight)).map(|cause| cause.id);
            let source = finding.method.and_then(|method| evidence.scope.source(method, finding.bci));
            let advice = caused_by.map_or(finding.advice.clone(), |cause| {
                format!("Mend {cause} first. If this remains: {}", finding.advice)
            });
            Finding { id: kind.id, caused_by, source, advice, ..finding }
        });
        all.extend(found.collect::<Vec<_>>());
    }
    // A cause is as bad as its worst symptom, and since it stands before them, a stable sort leaves it there.
    let mut ranks: Vec<f64> = all.iter().map(|finding| finding.weight).collect();
    for symptom in (0..all.len()).rev() {
        let causes = KINDS.iter().find(|kind| kind.id == all[symptom].id).map_or(&[][..], |kind| kind.causes);
        for cause in 0..symptom {
            if all[symptom].caused_by.is_some()
                && causes.contains(&all[cause].id)
                && all[cause].severity > Severity::Info
            {
                (all[cause].severity, ranks[cause]) =
                    (all[cause].severity.max(all[symptom].severity), ranks[cause].max(ranks[symptom]));
            }
        }
    }
    let mut ranked: Vec<(Finding, f64)> = all.into_iter().zip(ranks).collect();
    ranked.sort_by(|a, b| b.0.severity.cmp(&a.0.severity).then(b.1.total_cmp(&a.1)));
    ranked.into_iter().map(|(finding, _)| finding).collect()
}

/// One for each subject. Those at `info` are folded into one, or into the warnings.
fn folded(mut found: Vec<Finding>) -> Vec<Finding> {
    found.sort_by(|a, b| {
        b.severity
            .cmp(&a.severity)
            .then(b.weight.total_cmp(&a.weight))
            .then_with(|| (&a.subject, a.bci).cmp(&(&b.subject, b.bci)))
    });
    let mut subjects = hashbrown::HashSet::new();
    found.retain(|finding| subjects.insert(finding.subject.clone()));
    let (all, serious) = (found.len(), found.iter().filter(|finding| finding.severity > Severity::Info).count());
    found.truncate(serious.clamp(1, MOST_OF_ONE_ID));
    let listed = found.len();
    found.last_mut().into_iter().for_each(|last| last.similar = all - listed);
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn causes_stand_before_their_symptoms() {
        for (position, kind) in KINDS.iter().enumerate() {
            assert!(
                kind.causes.iter().all(|&cause| KINDS[..position].iter().any(|earlier| earlier.id == cause)),
                "{}",
                kind.id
            );
        }
    }

    #[test]
    fn the_manual_explains_each() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/findings.md")).unwrap();
        assert!(KINDS.iter().all(|kind| manual.contains(&format!("### {}\n", kind.id))));
    }
}
