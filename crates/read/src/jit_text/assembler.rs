//! Turns one JVM's lines, in order, into events.

use hashbrown::HashSet;
use jitlens_model::{
    CompileId, CompileKind, Event, Invalidation, InvalidationCause, Sink, Topic, Trap, Unload, Uptime,
};

use super::line::{Line, News};
use super::trees::Trees;

#[derive(Default)]
pub struct Assembler {
    /// Whether there were compilations by `-XX:+PrintCompilation`, and by `-Xlog`.
    seen: [bool; 2],
    /// Where both ways of logging share a file, each says these.
    ended: HashSet<(CompileId, bool)>,
    last_trap: Option<CompileId>,
    trees: Trees,
}

impl Assembler {
    pub fn take(&mut self, line: Line, at: Option<Uptime>, sink: &mut impl Sink) {
        let (mut row, news, by_xlog) = match line {
            Line::Task { row, news, by_xlog } => (row, news, by_xlog),
            Line::Call { call, column, compiler } => return self.trees.call(call, column, compiler),
            Line::Trap(trap) => {
                self.last_trap = Some(trap.compilation);
                return sink.accept(Event::Trap(Trap { at, ..trap }));
            }
        };
        let Some(compilation) = row.id else { return };
        row.start = at.filter(|_| news == News::Began);
        let is_wrapper = row.kind == CompileKind::NativeWrapper;
        self.seen[usize::from(by_xlog)] = true;
        let tree = (news == News::Began && !is_wrapper).then(|| self.trees.begin(&row)).flatten();
        tree.into_iter().for_each(|row| sink.accept(Event::Compilation(Box::new(row))));
        match news {
            News::Began | News::Failed => sink.accept(Event::Compilation(row)),
            _ if self.seen == [true; 2] && !self.ended.insert((compilation, news == News::Zombie)) => {}
            News::Zombie => sink.accept(Event::Unload(Unload { at, compilation: Some(compilation) })),
            News::NotEntrant(given) => {
                let by_trap = (self.last_trap == Some(compilation)).then_some(InvalidationCause::Trap);
                let (reason, cause) = given.unzip();
                sink.accept(Event::Invalidation(Invalidation {
                    at,
                    compilation,
                    reason,
                    cause: cause.or(by_trap),
                    dependency: None,
                }));
            }
        }
    }

    pub fn finish(mut self, sink: &mut impl Sink) {
        self.trees.finish().into_iter().for_each(|row| sink.accept(Event::Compilation(Box::new(row))));
        let [by_print, by_xlog] = self.seen;
        if by_print || by_xlog {
            [Topic::Starts, Topic::NativeWrappers].into_iter().for_each(|topic| sink.accept(Event::Records(topic)));
        }
        // `-Xlog` has no line for a failure.
        if by_print {
            [Topic::Failures, Topic::Invalidations].into_iter().for_each(|topic| sink.accept(Event::Records(topic)));
        }
        if self.trees.given_up > 0 {
            sink.accept(Event::Note(format!(
                "Compiler threads printed at the same time, so {} inlining trees are left out, and others may hold \
                 lines that are not theirs. -Xbatch or a compile log keeps them apart.",
                self.trees.given_up
            )));
        }
    }
}
