//! Objects reach the old generation and die there soon after.

use jitlens_model::Pool;

use super::{Finding, Kind, Needs};
use crate::evidence::Evidence;
use crate::flags;
use crate::units::{bytes, percent};

pub const KIND: Kind = Kind {
    id: "premature-promotion",
    needs: Needs::Sizes,
    causes: &[],
    find: |evidence| find(evidence).into_iter().collect(),
};

/// Of all that is allocated.
const HIGH_SHARE: f64 = 0.2;
/// What was promoted is this many times what is still there, so most of it has died.
const TURNOVER: u64 = 4;
/// Of the young generation. Less is a start-up, or the rounding to regions.
const LEAST_FILLINGS: u64 = 10;
/// Of the run.
const PAUSED_SHARE: f64 = 0.03;

fn find(evidence: &Evidence<'_>) -> Option<Finding> {
    let (totals, events) = (evidence.gc.as_ref()?, evidence.events.as_ref()?);
    let (promoted, allocated) = (totals.memory.promoted_bytes?, totals.memory.allocated_bytes?);
    let share = Some(promoted as f64 / allocated as f64).filter(|&share| share >= HIGH_SHARE)?;
    let live = evidence.floors.iter().map(|&(_, bytes)| bytes).max().filter(|&live| promoted / TURNOVER >= live)?;
    let young = events.pauses.iter().filter_map(|pause| pause.used_in(Pool::YOUNG)).map(|(before, _)| before).max()?;
    (promoted / LEAST_FILLINGS >= young).then_some(())?;
    let larger = young.max(live).saturating_mul(8);
    let heap = flags::max_heap(&evidence.scope.run.jvm)
        .filter(|&heap| heap < larger.saturating_mul(2))
        .map(|_| format!(" -Xmx{}", flags::size(larger.saturating_mul(2))));
    Some(Finding {
        evidence: format!(
            "{} of all that was allocated ({}) was promoted, and at most {} of it stayed alive. The young generation holds {}.",
            percent(share.min(1.)),
            bytes(promoted),
            bytes(live),
            bytes(young)
        ),
        advice: format!("Give objects time to die young: -Xmn{}{}.", flags::size(larger), heap.unwrap_or_default()),
        ..Finding::of_pauses(evidence, evidence.pauses(|_, _| true), totals.pauses.paused_share >= Some(PAUSED_SHARE))
    })
}
