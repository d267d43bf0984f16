use std::collections::{BTreeMap, HashMap};
use std::net::SocketAddr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::ScopedJoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use jitlens_analysis::live::Metrics;
use jitlens_live::{Request, Topics, Trace};
use jitlens_model::Way;
use jitlens_output::prometheus;
use jitlens_read::lock;
use tiny_http::{Header, Response, Server};

use crate::printer::say;
use crate::watching::{Happening, Via, Watched, stop_flag};

const SEARCH_EVERY: Duration = Duration::from_secs(1);
const PUBLISH_EVERY: Duration = Duration::from_millis(500);
/// A younger JVM may still be starting, and many are gone by then.
const LEAST_AGE_MILLIS: f64 = 1000.;

#[derive(clap::Args)]
pub struct Serve {
    /// Only this JVM, until it ends [default: all that you may watch, as they come and go]
    #[arg(long, short)]
    pid: Option<u32>,
    /// The address to serve /metrics on
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:9404")]
    listen: SocketAddr,
    /// How to listen to a JVM [default: the best harmless way]
    #[arg(long, value_enum)]
    via: Option<Via>,
}

type Published = Mutex<BTreeMap<u32, Metrics>>;

impl Serve {
    pub fn execute(self) -> Result<()> {
        let server = Server::http(self.listen).map_err(|error| anyhow!("cannot listen on {}: {error}", self.listen))?;
        let (stop, published, via) = (stop_flag()?, Published::default(), self.via.map(Way::from));
        let only = self.pid.map(|pid| attach(pid, via).map(|trace| (pid, trace))).transpose()?;
        say(&format!("serving http://{}/metrics", server.server_addr()));
        std::thread::scope(|threads| {
            threads.spawn(|| answer(&server, &published));
            if let Some((pid, trace)) = only {
                watch(pid, trace, &published, &stop);
            }
            // A JVM that could not be watched stays here until it ends, so that it is tried once.
            let mut watchers = HashMap::<u32, ScopedJoinHandle<'_, ()>>::new();
            while self.pid.is_none() && !stop.load(Ordering::Relaxed) {
                let jvms = jitlens_live::jvms();
                watchers.retain(|&pid, watcher| !watcher.is_finished() || jvms.iter().any(|jvm| jvm.pid == pid));
                for pid in jvms
                    .iter()
                    .filter(|jvm| jvm.uptime_ms.is_some_and(|age| age.millis() >= LEAST_AGE_MILLIS))
                    .map(|jvm| jvm.pid)
                {
                    let (published, stop) = (&published, &*stop);
                    let follow = move || match attach(pid, via).or_else(|error| {
                        if via.is_none() { attach(pid, Some(Way::Counters)).map_err(|_| error) } else { Err(error) }
                    }) {
                        Ok(trace) => watch(pid, trace, published, stop),
                        Err(error) => say(&error.to_string()),
                    };
                    watchers.entry(pid).or_insert_with(|| threads.spawn(follow));
                }
                std::thread::sleep(SEARCH_EVERY);
            }
            server.unblock();
        });
        Ok(())
    }
}

fn attach(pid: u32, via: Option<Way>) -> Result<Trace, jitlens_live::Error> {
    Trace::attach(pid, Request { via, topics: Topics { jit: true, gc: true }, folder: None })
}

fn watch(pid: u32, mut trace: Trace, published: &Published, stop: &AtomicBool) {
    say(&format!("watching pid {pid} through {}", trace.way.name()));
    let (mut watched, mut due, mut runs) = (Watched::default(), Instant::now(), true);
    while runs && !stop.load(Ordering::Relaxed) {
        let news;
        (news, runs) = trace.poll();
        for happening in watched.take(&trace, news) {
            if let Happening::Note(note) = happening {
                say(&format!("pid {pid}: {note}"));
            }
        }
        if let Some((jvm, status)) =
            watched.0.first().filter(|_| Instant::now() >= due).and_then(|jvm| Some((jvm, jitlens_live::status(pid)?)))
        {
            lock(published).insert(pid, jvm.metrics(&status, &lock(trace.names)));
            due = Instant::now() + PUBLISH_EVERY;
        }
    }
    lock(published).remove(&pid);
    trace.stop();
    let _ = trace.finish();
}

fn answer(server: &Server, published: &Published) {
    for request in server.incoming_requests() {
        let is_wanted = request.url().split('?').next() == Some("/metrics");
        let response = match is_wanted.then(|| prometheus::text(lock(published).values().cloned().collect())) {
            Some(Ok(text)) => Header::from_bytes("Content-Type", prometheus::CONTENT_TYPE)
                .into_iter()
                .fold(Response::from_string(text), Response::with_header),
            Some(Err(_)) => Response::from_string("").with_status_code(500),
            None => Response::from_string("The metrics are at /metrics.\n").with_status_code(404),
        };
        // A scraper that has gone away will come again.
        let _ = request.respond(response);
    }
}
