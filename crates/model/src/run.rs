//! One JVM's life.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use crate::{
    CodeCacheLevel, Compilation, CompileId, DependencyFailure, GcTables, Invalidation, InvalidationCause, Jvm,
    MethodId, Names, Nanos, Outcome, Source, SourceKind, Table, Trap, Unload, Uptime, WallTime,
};

/// Everything that a set of inputs holds.
#[derive(Debug, Default)]
pub struct Recording {
    pub names: Names,
    /// In the order in which the JVMs started.
    pub runs: Vec<Run>,
}

/// What the inputs tell of one JVM. After [`merge`](crate::merge), each table is in time order.
#[derive(Debug, Default)]
pub struct Run {
    pub jvm: Jvm,
    pub sources: Vec<Source>,
    /// What was skipped, lost or assumed.
    pub notes: Vec<String>,
    pub compilations: Table<Compilation>,
    pub traps: Table<Trap>,
    pub invalidations: Table<Invalidation>,
    pub dependency_failures: Table<DependencyFailure>,
    pub unloads: Table<Unload>,
    pub code_cache: Table<CodeCacheLevel>,
    pub gc: GcTables,
    /// No source has uptimes, so times count from the first line of a log, and `jvm.started` is that line's time.
    pub clock_starts_late: bool,
    /// Every attempt, failed ones included, is in `compilations` unless `jit_gaps` says otherwise.
    pub knows_failures: bool,
    /// Why compilations are missing, in words for the user. Empty when none are known to be.
    pub jit_gaps: Vec<String>,
    /// The user did not name this part; it was found by its file name, and counts only as part of another run.
    pub found_unasked: bool,
    positions: HashMap<CompileId, usize>,
}

impl Run {
    pub fn compilation(&self, id: CompileId) -> Option<&Compilation> {
        self.positions.get(&id).map(|&position| &self.compilations[position])
    }

    pub fn has_source(&self, kind: SourceKind) -> bool {
        self.sources.iter().any(|source| source.kind == kind)
    }

    /// The first and the last moment that any source tells of.
    pub fn span(&self) -> Option<(Uptime, Uptime)> {
        self.sources.iter().filter_map(|source| source.span).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// The step of the finest clock that timed compilations.
    pub fn compile_clock_step(&self) -> Option<Nanos> {
        self.sources.iter().filter_map(|source| source.kind.compile_clock_step()).min()
    }

    pub(crate) fn add_compilation(&mut self, row: Compilation) {
        match row.id.map(|id| self.positions.entry(id)) {
            Some(Entry::Occupied(position)) => self.compilations[*position.get()].absorb(row),
            Some(Entry::Vacant(position)) => {
                position.insert(self.compilations.len());
                self.compilations.push(row);
            }
            None => self.compilations.push(row),
        }
    }

    /// For a run whose clock starts late: counts its times from an earlier moment.
    pub(crate) fn move_clock_to(&mut self, zero: WallTime) {
        let earlier = self.jvm.started.replace(zero).map_or(Nanos::ZERO, |started| started - zero);
        self.gc.shift(earlier);
        for source in &mut self.sources {
            source.span = source.span.map(|(first, last)| (first + earlier, last + earlier));
        }
    }

    /// Puts the tables in time order and draws the conclusions that need all of them.
    pub(crate) fn settle(&mut self) {
        self.compilations.sort_by_cached_key(|row| (row.at(), row.id));
        self.positions = self.compilations.iter().enumerate().filter_map(|(at, row)| Some((row.id?, at))).collect();
        self.traps.sort_by_key(|row| row.at);
        self.invalidations.sort_by_key(|row| row.at);
        self.dependency_failures.sort_by_key(|row| row.at);
        self.unloads.sort_by_key(|row| row.at);
        self.code_cache.sort_by_key(|row| row.at);
        self.gc.settle();
        self.find_replacements();
    }

    /// Before JDK 25 no reason is logged. Code counts as replaced if a later compilation of its method, which
    /// succeeded, had begun by then.
    fn find_replacements(&mut self) {
        let mut invalidations = std::mem::take(&mut self.invalidations);
        let began = |row: &Compilation| row.start.or(row.queued).or(row.installed());
        let mut successes = self.compilations.iter().filter(|row| row.outcome == Outcome::Compiled).collect::<Vec<_>>();
        successes.sort_by_key(|row| began(row));
        let mut successes = successes.into_iter().peekable();
        let mut newest = HashMap::<(MethodId, bool), &Compilation>::new();
        for invalidation in invalidations.iter_mut().filter(|row| row.cause.is_none()) {
            while let Some(row) = successes.next_if(|row| began(row) <= invalidation.at) {
                newest.insert((row.method, row.id.is_some_and(|id| id.osr)), row);
            }
            let Some(old) = self.compilation(invalidation.compilation) else { continue };
            // Code of a lower tier also gives way to a higher tier's OSR code.
            let mut successors = [false, true].into_iter().filter_map(|osr| newest.get(&(old.method, osr)));
            if successors.any(|new| {
                new.id != old.id && began(new) >= began(old) && (new.kind == old.kind || new.tier > old.tier)
            }) {
                invalidation.cause = Some(InvalidationCause::Replaced);
            }
        }
        self.invalidations = invalidations;
    }
}
