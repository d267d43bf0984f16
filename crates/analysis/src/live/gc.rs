//! The collector's running sums.

use hashbrown::HashSet;
use jitlens_model::{Collector, Event, Nanos, PauseKind, Topic};
use serde::Serialize;

use super::{Histogram, Share};
use crate::gc::Manager;
use crate::gc::managers::Managers;

#[derive(Default)]
pub struct Sums {
    figures: Figures,
    managers: Share<Managers>,
    longest_stop: Share<Option<Nanos>>,
    pub pause_times: [Histogram; 2],
    pub stop_times: Histogram,
    pub heap_after: Option<u64>,
}

#[derive(Default)]
struct Figures {
    pauses: Share<u64>,
    full_collections: Share<u64>,
    paused_ms: Share<Nanos>,
    pause_max_ms: Share<Option<Nanos>>,
    stalls: Share<u64>,
    stalled_ms: Share<Nanos>,
}

#[derive(Debug, Serialize)]
pub struct GcReport {
    pub pauses: Share<u64>,
    pub full_collections: Option<Share<u64>>,
    pub paused_ms: Share<Nanos>,
    pub pause_max_ms: Share<Option<Nanos>>,
    /// The longest safepoint, with the time to reach it.
    pub stop_max_ms: Option<Share<Option<Nanos>>>,
    pub stalls: Option<Share<u64>>,
    pub stalled_ms: Option<Share<Nanos>>,
    pub managers: Vec<ManagerReport>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ManagerReport {
    #[serde(flatten)]
    pub total: Manager,
    pub interval: Option<Manager>,
}

fn raise(longest: &mut Share<Option<Nanos>>, time: Nanos) {
    *longest = Share { total: longest.total.max(Some(time)), interval: longest.interval.max(Some(time)) };
}

impl Sums {
    pub fn take(&mut self, event: &Event, collector: Option<Collector>) {
        let (figures, managers) = (&mut self.figures, [&mut self.managers.total, &mut self.managers.interval]);
        match event {
            Event::Pause(pause) => {
                figures.pauses.add(1);
                self.pause_times[usize::from(pause.kind == PauseKind::Full)].add(pause.duration);
                self.heap_after =
                    pause.heap.filter(|_| pause.kind.is_collection()).map(|heap| heap.after).or(self.heap_after);
                figures.full_collections.add((pause.kind == PauseKind::Full).into());
                figures.paused_ms.add(pause.duration);
                raise(&mut figures.pause_max_ms, pause.duration);
                managers.into_iter().for_each(|managers| managers.add_pause(collector, pause));
            }
            Event::Cycle(cycle) => {
                self.heap_after = cycle.heap.map(|heap| heap.after).or(self.heap_after);
                managers.into_iter().for_each(|managers| managers.add_cycle(collector, cycle));
            }
            Event::Safepoint(stop) => {
                raise(&mut self.longest_stop, stop.duration);
                self.stop_times.add(stop.duration);
            }
            Event::Stall(stall) => {
                figures.stalls.add(1);
                figures.stalled_ms.add(stall.duration);
            }
            _ => {}
        }
    }

    pub fn report(&self, topics: &HashSet<Topic>, collector: Option<Collector>) -> GcReport {
        let (figures, knows_stalls) = (&self.figures, topics.contains(&Topic::Stalls) || self.figures.stalls.total > 0);
        let recent = self.managers.interval.rows();
        let manager = |total: Manager| ManagerReport {
            interval: recent.iter().find(|row| row.name == total.name).cloned(),
            total,
        };
        GcReport {
            stop_max_ms: topics.contains(&Topic::Safepoints).then_some(self.longest_stop),
            managers: self.managers.total.rows().into_iter().map(manager).collect(),
            pauses: figures.pauses,
            // One counter of CMS is for the pauses of its cycles and for full collections alike.
            full_collections: (collector != Some(Collector::Cms) || topics.contains(&Topic::Safepoints))
                .then_some(figures.full_collections),
            paused_ms: figures.paused_ms,
            pause_max_ms: figures.pause_max_ms,
            stalls: knows_stalls.then_some(figures.stalls),
            stalled_ms: knows_stalls.then_some(figures.stalled_ms),
        }
    }

    pub fn restart(&mut self) {
        let figures = &mut self.figures;
        [&mut figures.pauses, &mut figures.full_collections, &mut figures.stalls].into_iter().for_each(Share::restart);
        [&mut figures.paused_ms, &mut figures.stalled_ms].into_iter().for_each(Share::restart);
        (figures.pause_max_ms.interval, self.longest_stop.interval, self.managers.interval) = Default::default();
    }
}
