//! A collection found no room for the objects that survived it.

use jitlens_model::Collector;

use super::finding::larger_heap;
use super::{Finding, Kind, Needs};
use crate::evidence::Evidence;
use crate::evidence::Pauses;
use crate::units::counted;

pub const KIND: Kind = Kind {
    id: "evacuation-failure",
    needs: Needs::Troubles,
    causes: &["heap-growth", "humongous-allocation", "premature-promotion"],
    find: |evidence| find(evidence).into_iter().collect(),
};

fn find(evidence: &Evidence<'_>) -> Option<Finding> {
    let failed = Pauses::of(evidence.events.as_ref()?.pauses.iter().copied().filter(|pause| pause.failure.is_some()));
    let (what, also) = match evidence.collector().filter(|_| failed.count > 0)? {
        Collector::G1 => (
            "G1 found no free region to copy live objects to",
            ", or keep more of it in reserve with -XX:G1ReservePercent=20",
        ),
        Collector::Cms => (
            "The old generation was full before CMS had collected it",
            ", or start its cycles sooner with -XX:CMSInitiatingOccupancyFraction=60 -XX:+UseCMSInitiatingOccupancyOnly",
        ),
        _ => ("The old generation had no room for what survived", ""),
    };
    let finding = Finding::of_pauses(evidence, failed, true);
    Some(Finding {
        severity: finding.severity.max(Finding::new(failed.count >= 5, 0.).severity),
        evidence: format!("{what} in {}.", counted(failed.count, "collection")),
        advice: format!("Give the heap more room with {}{also}.", larger_heap(evidence)),
        ..finding
    })
}
