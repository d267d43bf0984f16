//! The code cache is full, or soon will be.

use super::{Finding, Kind, Needs};
use crate::evidence::Evidence;
use crate::units::{bytes, percent, uptime};
use crate::{code_cache, flags};

pub const KIND: Kind = Kind {
    id: "code-cache-pressure",
    needs: Needs::CodeCache,
    causes: &[],
    find: |evidence| find(evidence).into_iter().collect(),
};

const HIGH_SHARE: f64 = 0.8;

fn find(evidence: &Evidence<'_>) -> Option<Finding> {
    let (scope, limit) = (&evidence.scope, code_cache::limit(evidence.scope.run));
    let levels =
        || scope.run.code_cache.iter().filter(|level| scope.window.until.is_none_or(|until| level.at <= until));
    let (full, least) =
        (levels().find(|level| level.full), levels().filter(|level| !level.full).min_by_key(|level| level.free_bytes));
    let share = least.zip(limit).map(|(least, limit)| 1. - least.free_bytes as f64 / limit as f64);
    let (at, evidence, cost) = match full {
        Some(full) => (
            full.at,
            format!("The code cache was full at {}.", uptime(full.at)),
            "The JVM stopped compiling, or threw code out to make room.",
        ),
        None => {
            let (at, share) = (least?.at, share.filter(|&share| share >= HIGH_SHARE)?);
            (
                at,
                format!("The code cache was {} full at {}, of {}.", percent(share), uptime(at), bytes(limit)),
                "None yet. When it is full, the JVM stops compiling and throws code out.",
            )
        }
    };
    // The JVM takes no more than 2 GiB.
    let larger = limit.map_or("512m".to_owned(), |limit| {
        flags::size(limit.saturating_mul(4).min((limit + (256 << 20)).min(2047 << 20)))
    });
    let finding = Finding {
        subject: Some("-XX:ReservedCodeCacheSize".to_owned()),
        evidence,
        cost: cost.to_owned(),
        advice: format!(
            "Set -XX:ReservedCodeCacheSize={larger}. If its use never levels off, find what keeps generating classes."
        ),
        at_ms: Some(at),
        ..Finding::new(true, if full.is_some() { 0.5 } else { 0.02 })
    };
    Some(finding.critical_if(full.is_some()))
}
