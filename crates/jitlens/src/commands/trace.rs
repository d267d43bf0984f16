use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::Result;
use jitlens_analysis::Pattern;
use jitlens_analysis::live::Query;
use jitlens_live::{Folder, News, Request, Topics, Trace as Session};
use jitlens_output::text::live;
use serde::Serialize;

use crate::printer::{Format, Printer, say};
use crate::watching::{Happening, Via, Watched, stop_flag};

#[derive(clap::Args)]
pub struct Trace {
    /// A running JVM; `jitlens ps` lists them
    #[arg(long, short, required_unless_present = "command", conflicts_with = "command")]
    pid: Option<u32>,
    /// How many methods each ranking lists
    #[arg(long, value_name = "N", default_value_t = 25)]
    top: usize,
    /// How often to print the report
    #[arg(long, value_name = "T", default_value = "10s", value_parser = length)]
    interval: Duration,
    /// Stop tracing after this long. A command goes on running.
    #[arg(long, value_name = "T", value_parser = length)]
    duration: Option<Duration>,
    /// Only the JIT
    #[arg(long, conflicts_with = "gc")]
    jit: bool,
    /// Only the collector
    #[arg(long)]
    gc: bool,
    /// Rank only these methods: String::hashCode, com.shop.*
    #[arg(long, value_name = "PATTERN")]
    method: Option<Pattern>,
    /// How to listen [default: the best that does no harm]
    #[arg(long, value_enum, value_name = "WAY")]
    via: Option<Via>,
    /// Also save a recording, with CPU samples, in this new or empty folder
    #[arg(long, short, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Text, or JSON Lines
    #[arg(long, value_enum, default_value_t = Lines::Text)]
    format: Lines,
    /// Print into this file [default: stdout, or with a command stderr]
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// java, or anything that starts it
    #[arg(trailing_var_arg = true)]
    command: Vec<OsString>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Lines {
    Text,
    #[value(alias = "jsonl")]
    Json,
}

fn length(text: &str) -> Result<Duration, String> {
    let time = Some(jitlens_analysis::parse_duration(text)?).filter(|time| time.millis() >= 10.);
    Ok(Duration::from_nanos(time.ok_or("it must be 10ms or more")?.0 as u64))
}

/// Prints as things happen.
struct Stream {
    printer: Printer,
    watched: Watched,
    query: Query,
}

impl Trace {
    pub fn execute(self) -> Result<()> {
        let format = if let Lines::Json = self.format { Format::Json } else { Format::Text };
        let file = Printer::open_report(self.report.as_deref())?;
        let (topics, folder) =
            (Topics { jit: !self.gc, gc: !self.jit }, self.output.as_deref().map(|path| Folder::create(Some(path))));
        let request = Request { via: self.via.map(Into::into), topics, folder: folder.transpose()? };
        // A command gets the signals itself, and the trace ends with it.
        let stop = self.pid.map(|_| stop_flag()).transpose()?;
        let printer =
            if file.is_none() && self.pid.is_some() { Printer::stdout(format) } else { Printer::report(file, format)? };
        let mut session = match self.pid {
            Some(pid) => Session::attach(pid, request)?,
            None => Session::launch(&self.command, request)?,
        };
        let query = Query { top: self.top, jit: topics.jit, gc: topics.gc, method: self.method.clone() };
        let (printer, writing) = printer.relayed();
        let is_told_to_stop = || stop.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed));
        let mut stream = Stream { printer, watched: Watched::default(), query };
        let printed = self.follow(&mut session, &mut stream, is_told_to_stop);
        let last = session.stop();
        let printed = printed.and_then(|()| stream.news(&session, last)).and_then(|()| stream.reports(&session, true));
        let Stream { printer, watched, .. } = stream;
        drop(printer);
        let (ended, mut notes) = session.finish()?;
        let printed = writing.finish(is_told_to_stop).and_then(|dropped| {
            notes.extend((dropped > 0).then(|| format!("{dropped} lines were dropped while the output was blocked.")));
            printed
        });
        notes.iter().chain(ended.iter().flat_map(|ended| &ended.notes)).for_each(|note| say(note));
        let Some(ended) = ended else { return Ok(printed?) };
        if !ended.recorded && watched.0.is_empty() {
            say(super::run::NO_JVM);
        }
        printed
            .err()
            .filter(|error| error.kind() != io::ErrorKind::BrokenPipe)
            .inspect(|error| say(&format!("the trace could not be printed: {error}")));
        jitlens_live::exit_like(ended.status)
    }

    fn follow(&self, session: &mut Session, stream: &mut Stream, is_told_to_stop: impl Fn() -> bool) -> io::Result<()> {
        #[derive(Serialize)]
        struct Start<'a> {
            via: jitlens_model::Way,
            notes: &'a [String],
        }
        stream.printer.print_next("start", &Start { via: session.way, notes: &session.notes }, |page| {
            live::start(page, session.way, &session.notes)
        })?;
        let (began, mut intervals) = (Instant::now(), 1);
        loop {
            let (news, runs) = session.poll();
            stream.news(session, news)?;
            if !runs || is_told_to_stop() || self.duration.is_some_and(|duration| began.elapsed() >= duration) {
                return Ok(());
            }
            if began.elapsed() >= self.interval * intervals {
                intervals = began.elapsed().div_duration_f64(self.interval) as u32 + 1;
                stream.reports(session, false)?;
            }
        }
    }
}

impl Stream {
    fn news(&mut self, session: &Session, news: Vec<News>) -> io::Result<()> {
        for happening in self.watched.take(session, news) {
            match happening {
                Happening::Collection(row) if self.query.gc => {
                    self.printer.print_next("collection", &row, |page| {
                        live::collection(page, &row, self.watched.0.len() > 1)
                    })?;
                }
                Happening::Collection(_) => {}
                Happening::Note(note) => {
                    let fields = std::collections::BTreeMap::from([("note", &note)]);
                    self.printer.print_next("note", &fields, |page| live::note(page, &note))?;
                }
            }
        }
        // A JVM of a command that has ended has no more to say.
        for pid in session.ended() {
            if let Some(position) = self.watched.0.iter().position(|jvm| jvm.pid == pid) {
                self.report(session, position, true)?;
                self.watched.0.remove(position);
            }
        }
        self.printer.flush()
    }

    fn report(&mut self, session: &Session, position: usize, is_final: bool) -> io::Result<()> {
        let (names, now, jvm) = (jitlens_read::lock(session.names), jitlens_live::now(), &mut self.watched.0[position]);
        let report = jvm.report(now, is_final, &self.query, &names);
        self.printer.print_next("report", &report, |page| live::report(page, &report))?;
        jvm.begin_interval(now);
        Ok(())
    }

    fn reports(&mut self, session: &Session, is_final: bool) -> io::Result<()> {
        (0..self.watched.0.len()).try_for_each(|position| self.report(session, position, is_final))?;
        self.printer.flush()
    }
}
