//! The words by which each collector and JDK names its pauses, phases and cycles.

use std::sync::Mutex;

use jitlens_model::{Collector, CycleKind, GcFailure, Names, PauseKind, Safepoint, Symbol};

use super::line::{Label, Role};
use crate::interner::Spellings;
use crate::lock;

/// Understands each spelling once.
pub struct Labels<'n> {
    names: &'n Mutex<Names>,
    labels: Spellings<Meaning>,
    texts: Spellings<Symbol>,
    operations: Spellings<(Symbol, bool)>,
}

#[derive(Clone, Copy)]
pub enum Meaning {
    Label(Label),
    /// A part of something that has a line of its own.
    Nothing,
}

impl<'n> Labels<'n> {
    pub fn new(names: &'n Mutex<Names>) -> Labels<'n> {
        Labels { names, labels: Spellings::default(), texts: Spellings::default(), operations: Spellings::default() }
    }

    /// Takes the words up to the sizes or the time. Gives `None` if they are not known.
    #[inline]
    pub fn meaning(&mut self, words: &[u8]) -> Option<Meaning> {
        self.labels.get(words, || Words::split(&String::from_utf8_lossy(words)).meaning(self.names))
    }

    /// For the words that JFR has for a pause or a phase.
    pub fn label(&mut self, words: &str) -> Option<Label> {
        if let Meaning::Label(label) = self.meaning(words.trim().as_bytes())? { Some(label) } else { None }
    }

    pub fn text(&mut self, text: &[u8]) -> Option<Symbol> {
        self.texts.get(text, || Some(lock(self.names).intern(&String::from_utf8_lossy(text))))
    }

    /// A VM operation, and whether it is the collector's.
    pub fn operation(&mut self, name: &[u8]) -> Option<(Symbol, bool)> {
        self.operations.get(name, || {
            let name = String::from_utf8_lossy(name);
            Some((lock(self.names).intern(&name), Safepoint::is_gc_operation(&name)))
        })
    }
}

/// `[y: ]Head words (remark) (remark)`.
struct Words<'a> {
    /// Generational ZGC's prefix: `y` in a minor cycle, `Y` and `O` in a major one.
    generation: Option<&'a str>,
    head: &'a str,
    remarks: Vec<&'a str>,
}

/// A label before its words are interned.
struct Draft {
    role: Role,
    name: String,
    collector: Option<Collector>,
    cycle: Option<CycleKind>,
    has_cause: bool,
}

/// What may stand in brackets beside a cause.
const NO_CAUSES: [&str; 16] = [
    "Normal",
    "Concurrent Start",
    "Prepare Mixed",
    "Mixed",
    "Concurrent End",
    "young",
    "mixed",
    "initial-mark",
    "partial",
    "Young",
    "Old",
    "Global",
    "unload classes",
    "process weakrefs",
    "update refs",
    "CMS Initial Mark",
];

impl<'a> Words<'a> {
    fn split(text: &'a str) -> Words<'a> {
        let (generation, text) = match text.split_once(": ") {
            Some((generation @ ("y" | "Y" | "O"), rest)) => (Some(generation), rest),
            _ => (None, text),
        };
        let (mut remarks, mut depth, mut start) = (Vec::new(), 0, 0);
        for (at, c) in text.char_indices() {
            match (c, depth) {
                ('(', 0) => (depth, start) = (1, at + 1),
                ('(', _) => depth += 1,
                (')', 1) => {
                    depth = 0;
                    remarks.push(&text[start..at]);
                }
                (')', 2..) => depth -= 1,
                _ => {}
            }
        }
        Words { generation, head: text.split('(').next().unwrap_or(text).trim_end_matches([' ', '-']), remarks }
    }

    fn has(&self, remark: &str) -> bool {
        self.remarks.contains(&remark)
    }

    fn meaning(&self, names: &Mutex<Names>) -> Option<Meaning> {
        // At debug level ZGC logs each worker's share of a phase, with the thread in brackets.
        let is_thread =
            |remark: &&str| remark.contains('#') || remark.ends_with("Thread") || remark.ends_with("Driver");
        if self.remarks.last().is_some_and(is_thread) || self.head == "Concurrent uncommit" {
            return Some(Meaning::Nothing);
        }
        let draft = self.pause().or_else(|| self.concurrent())?;
        let is_failure = |remark: &str| remark.starts_with("Evacuation Failure") || remark.starts_with("to-space");
        let cause =
            self.remarks.iter().find(|remark| draft.has_cause && !NO_CAUSES.contains(remark) && !is_failure(remark));
        let by_cause = cause.filter(|cause| cause.starts_with("G1 ")).map(|_| Collector::G1);
        let mut names = lock(names);
        Some(Meaning::Label(Label {
            role: draft.role,
            name: names.intern(&draft.name),
            cause: cause.map(|cause| names.intern(cause)),
            failure: self.remarks.iter().any(|remark| is_failure(remark)).then_some(GcFailure::Evacuation),
            collector: draft.collector.or(by_cause),
            cycle: draft.cycle,
            opens_cycle: ["Initial Mark", "Root Region Scan", "reset"].contains(&draft.name.as_str()),
        }))
    }

    /// For a step of a cycle of ZGC or Shenandoah: its name with its generation, the collector, and the kind of cycle.
    fn step(&self, name: &str, role: Role, plain: Option<Collector>) -> Draft {
        let (generation, collector, cycle) = match self.generation {
            Some("y") => ("young", Collector::GenerationalZ, CycleKind::Minor),
            Some("Y") => ("young", Collector::GenerationalZ, CycleKind::Major),
            Some(_) => ("old", Collector::GenerationalZ, CycleKind::Major),
            None if self.has("Young") => ("young", Collector::GenerationalShenandoah, CycleKind::Minor),
            None if self.has("Old") => ("old", Collector::GenerationalShenandoah, CycleKind::Major),
            None if self.has("Global") => ("global", Collector::GenerationalShenandoah, CycleKind::Major),
            None => return Draft { role, name: name.to_owned(), collector: plain, cycle: None, has_cause: false },
        };
        let is_minor = role == Role::Pause(PauseKind::InCycle) && cycle == CycleKind::Minor;
        let role = if is_minor { Role::Pause(PauseKind::InMinorCycle) } else { role };
        Draft {
            role,
            name: format!("{name} ({generation})"),
            collector: Some(collector),
            cycle: Some(cycle),
            has_cause: false,
        }
    }

    fn pause(&self) -> Option<Draft> {
        use PauseKind::*;
        let whole = |kind, name: &str, collector| Draft {
            role: Role::Pause(kind),
            name: name.to_owned(),
            collector,
            cycle: None,
            has_cause: true,
        };
        let step = |name, collector| self.step(name, Role::Pause(InCycle), collector);
        let g1 = Some(Collector::G1);
        let head = self.head.strip_prefix("Pause ").unwrap_or(self.head);
        Some(match head {
            "GC" if self.has("CMS Initial Mark") => step("Initial Mark", Some(Collector::Cms)),
            "Mixed" => whole(Mixed, "Mixed", g1),
            "Young" | "GC pause" if self.has("Mixed") || self.has("mixed") => whole(Mixed, "Mixed", g1),
            "Young" | "GC pause" if self.has("Concurrent Start") || self.has("initial-mark") => {
                whole(Young, "Young (Concurrent Start)", g1)
            }
            "Young" if self.has("Prepare Mixed") => whole(Young, "Young (Prepare Mixed)", g1),
            "GC pause" => whole(Young, "Young", g1),
            "Young" | "GC" => whole(Young, "Young", g1.filter(|_| self.has("Normal"))),
            "Full" | "Full GC" => whole(Full, "Full", None),
            // In JDK 9 and 10 this is also G1's name for a young pause that starts a cycle, and then it has a cause.
            "Initial Mark" if !self.remarks.is_empty() => whole(Young, "Young (Concurrent Start)", g1),
            "Initial Mark" => step(head, Some(Collector::Cms)),
            "Remark" => step(head, None),
            "GC remark" => step("Remark", g1),
            "Cleanup" | "GC cleanup" => step("Cleanup", g1),
            "Mark Start" | "Mark End" | "Relocate Start" => step(head, Some(Collector::Z)),
            "Degenerated GC" => self.step(head, Role::Pause(Degenerated), Some(Collector::Shenandoah)),
            _ if head != self.head && (head.starts_with("Init ") || head.starts_with("Final ")) => {
                step(head, Some(Collector::Shenandoah))
            }
            _ => return None,
        })
    }

    fn concurrent(&self) -> Option<Draft> {
        let cycle = |kind, collector| Draft {
            role: Role::Cycle,
            name: String::new(),
            collector: Some(collector),
            cycle: Some(kind),
            has_cause: true,
        };
        let phase = |name: &str, collector| self.step(name, Role::ConcurrentPhase, collector);
        // JDK 8 writes `root-region-scan`.
        let titled = |name: &str| {
            let title = |word: &str| word.get(..1).map(|first| first.to_uppercase() + &word[1..]).unwrap_or_default();
            name.split('-').map(title).collect::<Vec<_>>().join(" ")
        };
        Some(match self.head {
            "Concurrent Cycle" | "Concurrent Mark Cycle" => cycle(CycleKind::Whole, Collector::G1),
            "Concurrent Undo Cycle" => cycle(CycleKind::Undo, Collector::G1),
            "Garbage Collection" => cycle(CycleKind::Whole, Collector::Z),
            "Minor Collection" => cycle(CycleKind::Minor, Collector::GenerationalZ),
            "Major Collection" => cycle(CycleKind::Major, Collector::GenerationalZ),
            head if head.starts_with("Coalescing") => phase(head, Some(Collector::GenerationalShenandoah)),
            head => match head.split_once("oncurrent") {
                Some(("C", name)) => phase(name.trim_start(), None),
                Some(("CMS-c", name)) => phase(&titled(name.get(1..)?), Some(Collector::Cms)),
                Some(("GC c", name)) => phase(&titled(name.get(1..)?.strip_suffix("-end")?), Some(Collector::G1)),
                _ => return None,
            },
        })
    }
}
