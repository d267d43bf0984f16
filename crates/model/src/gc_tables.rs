//! A run's tables on the collector and on safepoints.

use hashbrown::HashMap;

use crate::{ConcurrentPhase, Cycle, Nanos, Pause, Safepoint, Stall, Table, Uptime};

#[derive(Debug, Default)]
pub struct GcTables {
    pub pauses: Table<Pause>,
    pub cycles: Table<Cycle>,
    pub concurrent_phases: Table<ConcurrentPhase>,
    pub stalls: Table<Stall>,
    pub safepoints: Table<Safepoint>,
    /// Safepoints that were shorter than about this are left out.
    pub safepoint_threshold: Option<Nanos>,
    /// The total and the longest of the pauses are true. Their number is from counters, but not from JFR.
    pub pauses_are_sums: bool,
    /// They are mostly from a GC log, which has causes, stalls of every kind and the bytes that cycles free.
    pub by_log: bool,
    /// For how long safepoints were recorded, which may be less than the collector was.
    pub safepoints_covered: Nanos,
    /// A trace had their log on, also where that has no line.
    pub has_safepoints_throughout: bool,
    /// The stretches of time that the sources cover, in order. A lost file of a rotated set leaves a gap.
    pub covered: Vec<(Uptime, Uptime)>,
}

impl GcTables {
    pub fn knows_collector(&self) -> bool {
        self.pauses.known().is_some() || self.cycles.known().is_some()
    }

    pub fn covered_time(&self) -> Nanos {
        self.covered.iter().map(|&(from, to)| to - from).sum()
    }

    /// For a log that is known to have been on until then, though it fell silent before.
    pub fn cover_until(&mut self, end: Uptime) {
        let Some((_, last)) = self.covered.last_mut().filter(|(_, last)| *last < end) else { return };
        self.safepoints_covered += end - std::mem::replace(last, end);
    }

    /// Adds another source's account of the same JVM. Each table keeps the account with more detail, and takes from
    /// the other only what ended outside the time that this one covers.
    pub(crate) fn unite(&mut self, mut other: GcTables) {
        let detail = |tables: &GcTables| {
            let has_pools = tables.pauses.iter().take(100).any(|pause| !pause.pools.is_empty());
            let is_sound = (tables.pauses.known().is_some(), !tables.covered.is_empty(), !tables.pauses_are_sums);
            (is_sound, tables.by_log, has_pools, tables.covered_time())
        };
        if detail(&other) > detail(self) {
            std::mem::swap(self, &mut other);
        }
        let has_all = |tables: &GcTables| (tables.safepoints.known().is_some(), tables.safepoint_threshold.is_none());
        if has_all(&other) > has_all(self) {
            std::mem::swap(&mut self.safepoints, &mut other.safepoints);
            std::mem::swap(&mut self.safepoint_threshold, &mut other.safepoint_threshold);
            std::mem::swap(&mut self.safepoints_covered, &mut other.safepoints_covered);
        }
        if other.safepoint_threshold != self.safepoint_threshold {
            other.safepoints = Table::default();
        } else {
            self.safepoints_covered += other.safepoints_covered;
        }
        self.has_safepoints_throughout |= other.has_safepoints_throughout;
        self.refine_sizes(&other);
        let covered = &self.covered;
        // Stamps are rounded to a millisecond, and two sources' clocks may start about as far apart.
        let slack = Nanos::from_millis(2);
        let outside = |at: Option<Uptime>| {
            at.is_some_and(|at| !covered.iter().any(|&(from, to)| from - slack <= at && at <= to + slack))
        };
        // A rotated log may begin within that slack of the last collection that it has lost.
        let first_id = self.pauses.iter().find(|row| row.kind.is_collection()).and_then(|row| row.gc_id);
        let is_earlier = |row: &Pause| row.kind.is_collection() && row.gc_id.is_some() && row.gc_id < first_id;
        self.pauses.extend_where(other.pauses, |row| outside(row.end()) || is_earlier(row));
        self.cycles.extend_where(other.cycles, |row| {
            outside(row.start.zip(row.duration).map(|(at, time)| at + time).or(row.start))
        });
        self.concurrent_phases
            .extend_where(other.concurrent_phases, |row| outside(row.start.map(|at| at + row.duration)));
        self.stalls.extend_where(other.stalls, |row| outside(row.start.map(|at| at + row.duration)));
        self.safepoints.extend_where(other.safepoints, |row| outside(row.start.map(|at| at + row.duration)));
        self.covered.extend(other.covered);
        self.join_covered();
    }

    /// A log may have only whole megabytes and no pools, where JFR has bytes.
    fn refine_sizes(&mut self, other: &GcTables) {
        let is_fine = |pause: &Pause| pause.heap.is_some_and(|heap| (heap.before | heap.after) % (1 << 20) != 0);
        let fine: HashMap<_, _> = other
            .pauses
            .iter()
            .filter(|pause| is_fine(pause))
            .filter_map(|pause| Some(((pause.gc_id?, pause.kind), pause)))
            .collect();
        for pause in self.pauses.iter_mut().filter(|pause| !is_fine(pause)) {
            let Some(finer) = pause.gc_id.and_then(|id| fine.get(&(id, pause.kind))) else { continue };
            pause.heap = finer.heap;
            if pause.pools.is_empty() {
                pause.pools.clone_from(&finer.pools);
            }
        }
    }

    /// Moves everything to a clock whose zero is `earlier` than the present one's.
    pub(crate) fn shift(&mut self, earlier: Nanos) {
        let shift = |at: &mut Option<Uptime>| *at = at.map(|at| at + earlier);
        self.pauses.iter_mut().for_each(|row| shift(&mut row.start));
        self.cycles.iter_mut().for_each(|row| shift(&mut row.start));
        self.concurrent_phases.iter_mut().for_each(|row| shift(&mut row.start));
        self.stalls.iter_mut().for_each(|row| shift(&mut row.start));
        self.safepoints.iter_mut().for_each(|row| shift(&mut row.start));
        self.covered.iter_mut().for_each(|(from, to)| (*from, *to) = (*from + earlier, *to + earlier));
    }

    pub(crate) fn settle(&mut self) {
        // Pauses and safepoints cannot overlap, so where rounded stamps say that a log's are out of order, they lie.
        fn sort_if_needed<T>(rows: &mut [T], start: impl Fn(&T) -> Option<Uptime>) {
            let is_late =
                |pair: &[T]| start(&pair[0]).zip(start(&pair[1])).is_some_and(|(a, b)| a - b > Nanos::from_millis(2));
            if rows.windows(2).any(is_late) {
                rows.sort_by_key(start);
            }
        }
        sort_if_needed(&mut self.pauses, |row| row.start);
        sort_if_needed(&mut self.safepoints, |row| row.start);
        self.cycles.sort_by_key(|row| (row.start, row.gc_id));
        self.concurrent_phases.sort_by_key(|row| row.start);
        self.stalls.sort_by_key(|row| row.start);
        self.join_covered();
        if self.has_safepoints_throughout {
            self.safepoints_covered = self.covered_time();
        }
    }

    fn join_covered(&mut self) {
        self.covered.sort();
        self.covered.dedup_by(|later, earlier| {
            let touches = later.0 <= earlier.1;
            if touches {
                earlier.1 = earlier.1.max(later.1);
            }
            touches
        });
    }
}
