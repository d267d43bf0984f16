//! The room for class metadata runs out, and only a collection makes the JVM raise it.

use jitlens_model::{PauseKind, Pool};

use super::{Finding, Kind, Needs};
use crate::evidence::Evidence;
use crate::flags;
use crate::units::{bytes, counted};

pub const KIND: Kind = Kind {
    id: "metaspace-gc",
    needs: Needs::Causes,
    causes: &[],
    find: |evidence| find(evidence).into_iter().collect(),
};

pub const CAUSE: &str = "Metadata GC";
const LEAST_FULL: usize = 2;
/// A start-up has a few cheap ones under G1.
const LEAST_OF_ANY_KIND: usize = 10;

fn find(evidence: &Evidence<'_>) -> Option<Finding> {
    let pauses =
        Some(evidence.pauses(|cause, _| cause.starts_with(CAUSE))).filter(|pauses| pauses.count >= LEAST_FULL)?;
    let full = evidence.pauses(|cause, kind| cause.starts_with(CAUSE) && kind == PauseKind::Full).count;
    let most = evidence
        .events
        .as_ref()?
        .pauses
        .iter()
        .filter_map(|pause| pause.used_in(&[Pool::Metaspace]))
        .map(|(before, _)| before)
        .max();
    let limit = if evidence.scope.run.jvm.flag("MaxMetaspaceSize").is_some() {
        " and raise -XX:MaxMetaspaceSize above that"
    } else {
        ""
    };
    Some(Finding {
        subject: Some("-XX:MetaspaceSize".to_owned()),
        evidence: format!(
            "Class metadata caused {}, {full} of them full{}.",
            counted(pauses.count, "collection"),
            most.map(|most| format!("; it reached {}", bytes(most))).unwrap_or_default()
        ),
        advice: format!(
            "Set -XX:MetaspaceSize={}{limit}. If they go on after start-up, find what keeps generating classes.",
            flags::size(most.unwrap_or(0).saturating_mul(2).max(128 << 20))
        ),
        ..Finding::of_pauses(evidence, pauses, full >= LEAST_FULL || pauses.count >= LEAST_OF_ANY_KIND)
    })
}
