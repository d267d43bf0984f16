//! Puts a JDK 8 pause together from its tokens. A pause is the outermost `[GC` bracket, and its last time is its own.

use std::num::NonZeroU32;
use std::sync::Mutex;

use jitlens_model::{Collector, GcFailure, HeapChange, Names, Nanos, Pause, PauseKind, Pool, PoolChange, Uptime};

use super::line::{Label, Role, Token};
use crate::lock;

/// Deeper than any real event.
const MOST_DEPTH: usize = 16;

#[derive(Default)]
pub struct Brackets {
    /// The pause that is open, or closed and still taking the details that G1 prints after it.
    pause: Option<(Label, Pause)>,
    /// For each open bracket, from the pause's own inwards, the pool that it is about.
    open: Vec<Option<Pool>>,
    /// The old generation had a bracket of its own, so it was collected.
    collected_old: bool,
    is_remark: bool,
    pub collector: Option<Collector>,
    /// Pauses whose end never came.
    pub unfinished: u64,
}

impl Brackets {
    /// Gives the pause before, if there is one.
    pub fn open(
        &mut self,
        label: Label,
        gc_id: Option<u32>,
        start: Option<Uptime>,
        names: &Mutex<Names>,
    ) -> Option<(Label, Pause)> {
        let Role::Pause(kind) = label.role else { return None };
        // With CMSScavengeBeforeRemark a young collection runs inside the remark.
        if self.is_remark
            && self.open.len() == 1
            && self.pause.as_ref().is_some_and(|(outer, _)| outer.cause == label.cause)
        {
            self.open.push(None);
            return None;
        }
        let before = self.flush(names);
        self.is_remark = label.cause.is_some_and(|cause| lock(names).text(cause) == "CMS Final Remark");
        let pause = Pause {
            gc_id,
            cause: label.cause,
            failure: label.failure,
            ..Pause::new(kind, label.name, start, Nanos::ZERO)
        };
        (self.pause, self.collected_old) = (Some((label, pause)), false);
        self.open.push(None);
        before
    }

    pub fn token(&mut self, token: Token) {
        let Some((label, pause)) = &mut self.pause else { return };
        let heap = |before, after, kib: Option<NonZeroU32>| {
            Some(HeapChange { before, after, capacity: kib.map(|kib| u64::from(kib.get()) << 10) })
        };
        match (token, &self.open[..]) {
            (Token::Cpu(time), []) => pause.cpu = pause.cpu.or(Some(time)),
            (Token::Phase(name, time), []) => pause.phases.push((name, time)),
            (Token::Pool { pool, before, after }, []) => set_pool(pause, PoolChange { pool, before, after }),
            (Token::Heap { before, after, capacity_kib }, []) => pause.heap = heap(before, after, capacity_kib),
            (_, []) | (Token::Cpu(_) | Token::Phase(..) | Token::Pool { .. } | Token::Heap { .. }, _) => {}
            (Token::Open(pool), open) if open.len() < MOST_DEPTH => {
                self.collector = Collector::refine(self.collector, pool.and_then(|(_, collector)| collector));
                self.collected_old |= matches!(pool, Some((Pool::Old, _)));
                self.open.push(pool.map(|(pool, _)| pool));
            }
            (Token::Open(_), _) => {}
            // A stray bracket must not end the pause.
            (Token::Close(None), [_]) => {}
            (Token::Close(time), _) => {
                self.open.pop();
                pause.duration = time.unwrap_or_default();
            }
            (Token::Sizes { before, after, .. }, [.., Some(pool)]) => {
                set_pool(pause, PoolChange { pool: *pool, before, after })
            }
            (Token::Sizes { before, after, capacity_kib }, _) => pause.heap = heap(before, after, capacity_kib),
            // The two dashes that mean a failed promotion in Parallel mean a failed evacuation in G1.
            (Token::Failure(_), _) if label.collector == Some(Collector::G1) => {
                pause.failure = Some(GcFailure::Evacuation)
            }
            (Token::Failure(failure), _) => pause.failure = Some(failure.added_to(pause.failure)),
        }
    }

    pub fn has_pause(&self) -> bool {
        self.pause.is_some()
    }

    pub fn is_open(&self) -> bool {
        !self.open.is_empty()
    }

    /// Gives the last pause, to which nothing more will be added.
    pub fn flush(&mut self, names: &Mutex<Names>) -> Option<(Label, Pause)> {
        let (mut label, mut pause) = self.pause.take()?;
        if self.is_open() {
            self.open.clear();
            self.unfinished += 1;
            return None;
        }
        let mut rename = |kind, name| (pause.kind, pause.name) = (kind, lock(names).intern(name));
        if self.is_remark {
            rename(PauseKind::InCycle, "Remark");
            (pause.cause, label.collector) = (None, Some(Collector::Cms));
        } else if self.collected_old && label.role == Role::Pause(PauseKind::Young) {
            rename(PauseKind::Full, "Full");
            // The young generation's bracket is of the attempt that failed, not of the end.
            pause.pools.retain(|change| change.pool != Pool::Young);
        }
        complete_pools(&mut pause);
        Some((label, pause))
    }
}

fn set_pool(pause: &mut Pause, change: PoolChange) {
    pause.pools.retain(|known| known.pool != change.pool);
    pause.pools.push(change);
}

/// An event gives the whole heap and one generation. The other is the difference.
pub fn complete_pools(pause: &mut Pause) {
    let (known, missing) = match (pause.used_in(Pool::YOUNG), pause.used_in(&[Pool::Old])) {
        (Some(young), None) => (young, Pool::Old),
        (None, Some(old)) => (old, Pool::Young),
        _ => return,
    };
    if let Some(heap) = pause.heap {
        let (before, after) = (heap.before.saturating_sub(known.0), heap.after.saturating_sub(known.1));
        pause.pools.push(PoolChange { pool: missing, before, after });
    }
}
