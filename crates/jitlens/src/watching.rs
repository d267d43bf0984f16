//! What `trace` and `top` share: their options, and keeping statistics of what a trace hears.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use jitlens_analysis::live::{Collection, Statistics};
use jitlens_live::{News, Trace};
use jitlens_model::{Event, Nanos, Way};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Via {
    /// The JVM's USDT probes, through eBPF
    Probes,
    /// The JVM's own logs
    #[value(alias = "log")]
    Logs,
    /// The counters that jstat reads
    Counters,
    /// A flight recording. Starting one throws away the compiled code of JDK 21 and earlier.
    Jfr,
}

impl From<Via> for Way {
    fn from(via: Via) -> Way {
        match via {
            Via::Probes => Way::Probes,
            Via::Logs => Way::Logs,
            Via::Counters => Way::Counters,
            Via::Jfr => Way::Jfr,
        }
    }
}

/// Set by the signals that would otherwise end jitlens before it has switched things off.
pub fn stop_flag() -> std::io::Result<Arc<AtomicBool>> {
    let flag = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGHUP, SIGQUIT] {
        signal_hook::flag::register(signal, flag.clone())?;
    }
    Ok(flag)
}

/// A JVM that a command starts is heard of within this time.
const LONGEST_UNSEEN: Nanos = Nanos::from_millis(50);

pub enum Happening {
    Collection(Collection),
    Note(String),
}

/// The statistics of each JVM, in the order in which they were first heard of.
#[derive(Default)]
pub struct Watched(pub Vec<Statistics>);

impl Watched {
    pub fn take(&mut self, trace: &Trace, news: Vec<News>) -> Vec<Happening> {
        let names = jitlens_read::lock(trace.names);
        let mut happenings = Vec::new();
        for News { pid, zero, event } in news {
            let position = self.0.iter().rposition(|jvm| jvm.pid == pid).unwrap_or_else(|| {
                self.0.push(Statistics::new(pid, trace.began.max(jitlens_live::now() - LONGEST_UNSEEN)));
                self.0.len() - 1
            });
            happenings.extend(match event {
                Event::Note(note) => Some(Happening::Note(note)),
                event => self.0[position].take(zero, event, &names).map(Happening::Collection),
            });
        }
        happenings
    }
}
