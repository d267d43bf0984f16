//! Puts a compilation together from its events, which may lie in several chunks.

use std::sync::Mutex;

use hashbrown::HashMap;
use jitlens_model::{Compilation, Compiler, Decisions, Names, Outcome, Phase, Symbol, Tally};

use super::collections::Span;
use super::contents::{Contents, InlineVerdict};
use super::tree;
use crate::Detail;

/// What is known of the compilations whose own event, which comes at their end, has not been met.
#[derive(Default)]
pub struct Pending {
    by_id: HashMap<u32, Parts>,
}

#[derive(Default)]
struct Parts {
    failure: Option<Symbol>,
    verdicts: Vec<InlineVerdict>,
    tally: Vec<Tally>,
    phases: Vec<Span>,
}

impl Pending {
    pub fn take_from(&mut self, contents: &mut Contents) {
        for (id, reason) in std::mem::take(&mut contents.failures) {
            self.by_id.entry(id).or_default().failure = Some(reason);
        }
        for run in std::mem::take(&mut contents.verdicts).chunk_by(|a, b| a.compile_id == b.compile_id) {
            self.by_id.entry(run[0].compile_id).or_default().verdicts.extend_from_slice(run);
        }
        for run in std::mem::take(&mut contents.tallies).chunk_by(|a, b| a.0 == b.0) {
            self.by_id.entry(run[0].0).or_default().tally.extend(run.iter().map(|&(_, tally)| tally));
        }
        for run in std::mem::take(&mut contents.phases).chunk_by(|a, b| a.0 == b.0) {
            self.by_id.entry(run[0].0).or_default().phases.extend(run.iter().map(|&(_, span)| span));
        }
    }

    /// `detail` is none unless the recording had inlining on for all of this compilation.
    pub fn complete(&mut self, row: &mut Compilation, detail: Detail, names: &Mutex<Names>) {
        let Parts { failure, mut verdicts, tally, mut phases } =
            row.id.and_then(|id| self.by_id.remove(&id.number)).unwrap_or_default();
        verdicts.sort_by_key(|verdict| verdict.at);
        phases.sort_by_key(|phase| phase.start);
        // Each event is the time since the one before, so none lies within another.
        let phase = |span: Span| Phase {
            name: span.name,
            depth: 0,
            duration: Some(span.duration),
            nodes_before: None,
            nodes_after: None,
            live_nodes_after: None,
        };
        let phases: Vec<Phase> = phases.into_iter().map(phase).collect();
        // A failure that the compiler got past by trying again is none.
        row.failure = failure.filter(|_| row.outcome == Outcome::Failed);
        let calls = match detail {
            _ if row.compiler == Some(Compiler::Graal) && verdicts.is_empty() && tally.is_empty() => None,
            Detail::None => None,
            Detail::Findings => Some(tree::pruned(&verdicts)),
            Detail::TopTier | Detail::All => tree::build(row.method, &verdicts, names),
        };
        if calls.is_some() || !phases.is_empty() {
            row.decisions = Some(Box::new(Decisions { calls, tally, phases, ..Decisions::default() }));
        }
    }
}
