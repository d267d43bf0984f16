//! Finds the ids of the compilations that probes and Graal's statistics give without one.

use std::collections::VecDeque;

use hashbrown::HashMap;

use crate::{Compilation, CompileKind, Compiler, MethodName, Names, Nanos, Outcome, Run, differ};

/// A log's line and a probe see the start of one compilation this far apart at most.
const SLACK: Nanos = Nanos::from_millis(250);

/// A method is in one compiler's hands at a time, so its nth row there is its nth here.
pub fn identify(rows: &mut [Compilation], run: &mut Run, names: &Names) {
    if rows.iter().all(|row| row.id.is_some()) {
        return;
    }
    let key = |row: &Compilation| {
        let MethodName { class, name, .. } = names.method(row.method);
        (
            MethodName::stable_class(class),
            name,
            row.compiler == Some(Compiler::C1),
            row.kind == CompileKind::NativeWrapper,
        )
    };
    let mut begun: Vec<&Compilation> =
        run.compilations.iter().filter(|row| !matches!(row.outcome, Outcome::Queued | Outcome::Stale)).collect();
    begun.sort_by_key(|row| (row.at(), row.id));
    let mut candidates = HashMap::<_, VecDeque<_>>::new();
    begun.into_iter().for_each(|row| candidates.entry(key(row)).or_default().push_back((row.at(), row.id, row.method)));
    rows.sort_by_key(Compilation::at);
    for row in rows.iter_mut().filter(|row| row.id.is_none()) {
        let Some(waiting) = candidates.get_mut(&key(row)) else { continue };
        let apart = |theirs: Option<_>| theirs.zip(row.at()).map_or(Nanos::ZERO, |(theirs, ours)| theirs - ours);
        while waiting.front().is_some_and(|&(at, ..)| apart(at) + SLACK < Nanos::ZERO) {
            waiting.pop_front();
        }
        let is_its =
            |&(_, _, method): &(_, _, _)| !differ(names.method(method).descriptor, names.method(row.method).descriptor);
        let position = waiting.iter().take_while(|&&(at, ..)| apart(at) <= SLACK).position(is_its);
        let found = position.and_then(|position| waiting.remove(position)?.1);
        let Some(known) = found.and_then(|id| run.compilation_mut(id)) else { continue };
        // Graal's statistics cannot tell a failure from a success.
        let outcome = if known.outcome > Outcome::Unfinished { known.outcome } else { row.outcome };
        (row.id, row.outcome) = (known.id, outcome);
        if names.method(known.method).descriptor.is_none() {
            known.method = row.method;
        }
    }
}
