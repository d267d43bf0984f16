//! Makes one stream of what several listeners hear of one JVM, with each event once.

use std::collections::VecDeque;
use std::sync::Mutex;

use jitlens_model::{Collector, Event, Names, Nanos, Pause, PauseKind, Topic, WallTime};
use jitlens_read::journal::{Assembler, Entry};

use super::clock;
use super::journal::Journal;

/// How long a pause that probes saw waits for its line in the log, which has its name and its cause.
const LOG_LAG: Nanos = Nanos::from_millis(90);
/// A log's stamps are in milliseconds, on a clock whose zero is known to about that.
const SLACK: Nanos = Nanos::from_millis(3);

pub struct News {
    pub pid: u32,
    /// The moment from which the event's times count.
    pub zero: WallTime,
    pub event: Event,
}

pub struct Feed {
    pub pid: u32,
    pub own_pid: u32,
    assembler: Assembler<'static>,
    /// Probes report the collector, and a log only adds to them.
    pub probes_lead: bool,
    /// How many compilations, safepoints and pauses the logs have told of.
    pub heard: [u64; 3],
    is_g1: bool,
    /// Pauses, and the cycles that must not overtake them.
    waiting: VecDeque<(WallTime, Event)>,
    logged: VecDeque<(WallTime, Pause)>,
}

/// Where a listener puts what it hears.
pub struct Outlet<'o> {
    pub feed: &'o mut Feed,
    pub journal: &'o mut Journal,
    pub news: &'o mut Vec<News>,
    /// So much came that the next poll should be soon.
    pub is_busy: bool,
}

impl Feed {
    pub fn new(pid: u32, own_pid: u32, names: &'static Mutex<Names>) -> Feed {
        let assembler = Assembler::new(names, clock::now());
        Feed {
            pid,
            own_pid,
            assembler,
            probes_lead: false,
            heard: [0; 3],
            is_g1: false,
            waiting: VecDeque::new(),
            logged: VecDeque::new(),
        }
    }

    /// Gives a pause what the log says of it, if its line has come. Both come in the same order.
    fn name(&mut self, pause: &mut Pause, start: WallTime) -> bool {
        while self.logged.front().is_some_and(|(at, line)| *at + line.duration + SLACK < start) {
            self.logged.pop_front();
        }
        let is_it = |(at, line): &(WallTime, Pause)| {
            *at - SLACK <= start + pause.duration && line.duration <= pause.duration + SLACK
        };
        let Some((_, line)) = self.logged.front().is_some_and(is_it).then(|| self.logged.pop_front()).flatten() else {
            return false;
        };
        // On JDK 8 to 11 one pause can have two lines: a young collection, and the full one that followed it.
        if pause.kind != PauseKind::Full || line.kind != PauseKind::Young {
            (pause.gc_id, pause.kind, pause.name) = (line.gc_id, line.kind, line.name);
        }
        (pause.cause, pause.failure, pause.heap) = (line.cause, line.failure, pause.heap.or(line.heap));
        true
    }
}

impl Outlet<'_> {
    fn send(&mut self, zero: WallTime, event: Event) {
        if let Event::Jvm(jvm) = &event {
            self.feed.is_g1 |= jvm.collector == Some(Collector::G1);
        }
        self.news.push(News { pid: self.feed.pid, zero, event });
    }

    pub fn records(&mut self, topics: impl IntoIterator<Item = Topic>) {
        topics.into_iter().for_each(|topic| self.send(self.feed.assembler.zero, Event::Records(topic)));
    }

    /// For what only the recording needs.
    pub fn saved(&mut self, at: WallTime, entry: Entry) {
        self.journal.write(self.feed.own_pid, at, entry);
    }

    /// For what jitlens measured itself, and so must save.
    pub fn measured(&mut self, at: WallTime, entry: Entry) {
        let mut events = Vec::new();
        self.feed.assembler.take(at, self.journal.write(self.feed.own_pid, at, entry), &mut events);
        for event in events {
            match event {
                Event::Pause(_) | Event::Cycle(_) if self.feed.probes_lead => {
                    self.feed.waiting.push_back((self.feed.assembler.zero, event))
                }
                event => self.send(self.feed.assembler.zero, event),
            }
        }
    }

    /// For what the JVM wrote into a file of its own.
    pub fn logged(&mut self, zero: Option<WallTime>, event: Event) {
        let (zero, feed) = (zero.unwrap_or(self.feed.assembler.zero), &mut *self.feed);
        feed.heard[0] += u64::from(matches!(event, Event::Compilation(_)));
        feed.heard[1] += u64::from(matches!(event, Event::Safepoint(_)));
        feed.heard[2] += u64::from(matches!(event, Event::Pause(_)));
        match event {
            Event::Pause(pause) if feed.probes_lead => {
                feed.logged.extend(pause.start.map(|start| (zero + start.0, pause)))
            }
            // G1's cycles have no memory manager, and so no probe.
            Event::Cycle(_) if feed.probes_lead => feed.waiting.extend(feed.is_g1.then_some((zero, event))),
            Event::Safepoint(_) | Event::Unload(_) if feed.probes_lead => {}
            event => self.send(zero, event),
        }
    }

    /// Lets out the pauses that have waited long enough.
    pub fn settle(&mut self, last: bool) {
        let now = clock::now();
        while let Some((zero, mut event)) = self.feed.waiting.pop_front() {
            if let Event::Pause(pause) = &mut event {
                let start = zero + pause.start.unwrap_or_default().0;
                if !self.feed.name(pause, start) && !last && now - (start + pause.duration) < LOG_LAG {
                    return self.feed.waiting.push_front((zero, event));
                }
            }
            self.send(zero, event);
        }
        self.feed.logged.retain(|(at, line)| now - (*at + line.duration) < Nanos::from_millis(1000));
    }
}
