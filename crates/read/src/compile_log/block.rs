//! Goes through a block tag by tag, and gives each to the code that knows it.

use std::sync::Mutex;

use jitlens_model::{Compilation, Compiler, Names, Outcome};
use memchr::memmem;

use super::header::Header;
use super::record::{Batch, Record};
use super::spelling::{Speller, unescape};
use super::tag::{self, Attributes, Tag};
use super::task::TaskReader;
use super::tty;
use crate::blocks::BlockParser;
use crate::damage::LineCounter;
use crate::scan;

pub struct Parser<'n> {
    speller: Speller<'n>,
    decisions: bool,
}

impl<'n> Parser<'n> {
    pub fn new(names: &'n Mutex<Names>, decisions: bool) -> Parser<'n> {
        Parser { speller: Speller::new(names), decisions }
    }
}

impl BlockParser for Parser<'_> {
    type Batch = Batch;

    const RECORD: &'static str = "task or stretch of text";

    fn boundary(text: &[u8], searched: usize) -> Option<usize> {
        const STARTS: [&str; 4] = ["<task ", "<task_queued ", "<nmethod ", "<uncommon_trap thread"];
        // Only a forward search uses SIMD, so go back a window at a time. Windows overlap by more than a start.
        const WINDOW: usize = 16 << 10;
        const OVERLAP: usize = 32;
        let first = searched.saturating_sub(OVERLAP);
        (first..text.len()).step_by(WINDOW).rev().find_map(|from| {
            let window = &text[from..text.len().min(from + WINDOW + OVERLAP)];
            STARTS.iter().find_map(|start| memmem::find_iter(window, start).last()).map(|at| from + at)
        })
    }

    fn parse(&mut self, text: &[u8]) -> Batch {
        let mut block = Block {
            text,
            speller: &mut self.speller,
            decisions: self.decisions,
            records: Vec::new(),
            lines: LineCounter::default(),
            task: None,
            reader: TaskReader::default(),
            in_trap: false,
        };
        scan::split(text, b'<', |offset, text| {
            if let Some((tag, rest)) = tag::classify(text).filter(|_| offset > 0) {
                block.tag(tag, Attributes(rest), offset);
            }
        });
        block.abandon_task();
        Batch { lines: block.lines.line_at(text, text.len()), records: block.records }
    }
}

struct OpenTask {
    row: Box<Compilation>,
    offset: usize,
    /// Where its first unreadable tag is.
    torn: Option<usize>,
}

struct Block<'a, 'p, 'n> {
    text: &'a [u8],
    speller: &'p mut Speller<'n>,
    decisions: bool,
    records: Vec<Record>,
    lines: LineCounter,
    task: Option<OpenTask>,
    reader: TaskReader<'a>,
    in_trap: bool,
}

impl<'a> Block<'a, '_, '_> {
    #[inline(always)]
    fn tag(&mut self, tag: Tag, attributes: Attributes<'a>, offset: usize) {
        use Tag::*;
        let Some(task) = &mut self.task else { return self.outer_tag(tag, attributes, offset) };
        match tag {
            Bc | Type | Klass | Method | Call | InlineSuccess | InlineFail | Intrinsic | VirtualCall | DirectCall
            | Parse | ParseEnd | UncommonTrap | LateInline | EliminateAllocation | EliminateLock | Jvms | FramesEnd
            | Phase | PhaseDone | Regalloc | Observe | HotThrow => {
                let wanted = self.decisions && task.torn.is_none();
                if wanted && self.reader.decision_tag(tag, attributes, self.speller).is_none() {
                    task.torn = Some(offset);
                }
            }
            Failure | CodeCache => self.reader.outcome_tag(tag, attributes),
            TaskDone => self.end_task(attributes),
            // Here it is the compiler checking its own assumptions, and no installed code is affected.
            DependencyFailed | MakeNotCompilable | Header(_) => {}
            _ => {
                self.abandon_task();
                self.outer_tag(tag, attributes, offset);
            }
        }
    }

    fn end_task(&mut self, attributes: Attributes<'a>) {
        let Some(task) = &mut self.task else { return };
        let Some(level) = self.reader.end(attributes, &mut task.row, self.speller) else { return };
        let Some(OpenTask { mut row, torn, .. }) = self.task.take() else { return };
        match torn {
            // A tree with a hole would pass for the whole.
            Some(offset) => self.cut(offset),
            None => self.reader.give_decisions(&mut row),
        }
        self.records.push(Record::Task(row));
        self.records.extend(level.map(Record::CodeCache));
    }

    fn abandon_task(&mut self) {
        if let Some(task) = self.task.take() {
            self.records.push(Record::Task(task.row));
            self.cut(task.offset);
        }
    }

    fn cut(&mut self, offset: usize) {
        self.records.push(Record::Cut { line: self.lines.line_at(self.text, offset) });
    }

    #[inline(never)]
    fn outer_tag(&mut self, tag: Tag, attributes: Attributes<'a>, offset: usize) {
        let speller = &mut *self.speller;
        let in_trap = std::mem::take(&mut self.in_trap);
        let record = match (tag, self.records.last_mut()) {
            (Tag::Task, _) => match tty::compilation(attributes, speller) {
                Some((mut row, start)) => {
                    (row.outcome, row.start) = (Outcome::Unfinished, Some(start));
                    self.task = Some(OpenTask { row, offset, torn: None });
                    return self.reader.begin();
                }
                None => None,
            },
            (Tag::Jvms, Some(Record::Trap { trap, .. })) if in_trap => match tty::frame(attributes, speller) {
                Some(frame) => {
                    self.in_trap = true;
                    return trap.frames.push(frame);
                }
                None => None,
            },
            (Tag::Header(field), Some(Record::Header(header))) => return header.set(field, attributes.0),
            (Tag::TaskQueued, _) => tty::task_queued(attributes, speller),
            (Tag::Nmethod, _) => tty::nmethod(attributes, speller),
            (Tag::MakeNotEntrant, _) => tty::not_entrant(attributes, speller),
            (Tag::MakeUnloaded, _) => tty::unloaded(attributes),
            (Tag::MakeNotCompilable, _)
                if attributes.get(b"reason").is_some_and(|why| why.starts_with(b"excluded")) =>
            {
                attributes.get(b"method").and_then(|method| speller.method(method)).map(Record::Excluded)
            }
            (Tag::DependencyFailed, _) => tty::dependency_failed(attributes, speller),
            (Tag::UncommonTrap, _) if attributes.0.starts_with(b"thread") => {
                self.in_trap = true;
                tty::trap(attributes, speller)
            }
            (Tag::CodeCacheFull, _) => {
                attributes.stamp().and_then(|at| tty::code_cache(attributes, at, true)).map(Record::CodeCache)
            }
            (Tag::HotspotLog, _) => Some(Record::Header(Box::new(Header::new(attributes)))),
            (Tag::ThreadLogfile, _) => attributes.get(b"filename").map(|path| Record::ThreadFile {
                thread: attributes.number(b"thread"),
                path: unescape(path).into_owned(),
            }),
            (Tag::StartCompileThread, _) => attributes.get(b"name").map(|name| Record::CompilerThread {
                name: speller.text(name),
                compiler: Compiler::from_name(name),
                pid: attributes.number(b"process"),
            }),
            (Tag::SectionBoundary, _) => Some(Record::Boundary),
            (Tag::TtyDone, _) => Some(Record::Exit(attributes.stamp())),
            (Tag::HotspotLogDone, _) => Some(Record::Done),
            // The end of a task whose start is lost.
            (Tag::TaskDone, last) if !matches!(last, Some(Record::Cut { .. })) => None,
            _ => return,
        };
        match record {
            Some(record) => self.records.push(record),
            None => self.cut(offset),
        }
    }
}
