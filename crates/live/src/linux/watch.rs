//! One watched JVM: which listeners it gets.

use std::rc::Rc;
use std::sync::Mutex;

use jitlens_model::{Event, Jvm, Names, Topic, Way};
use jitlens_read::journal::Entry;

use super::feed::{Feed, News, Outlet};
use super::journal::Journal;
use super::listeners::{Audit, CodeList, CounterWatch, Jfr, Listener, Pauses, TextLog, Vitals, counts_pauses};
use super::probes::Probes;
use super::process::JvmProcess;
use super::{attach, clock};
use crate::{Error, Folder};

#[derive(Clone, Copy, Debug)]
pub struct Topics {
    pub jit: bool,
    pub gc: bool,
}

impl Topics {
    /// What to log. A line for each compilation costs the JVM as much again as its probes, and only a recording needs it.
    pub(super) fn beside_probes(self, is_saved: bool) -> Topics {
        Topics { jit: self.jit && is_saved, ..self }
    }

    /// What a unified log tells. With probes beside it, those have said it already.
    pub(super) fn of_log(self) -> impl Iterator<Item = Topic> {
        let of_jit = [Topic::Compilations, Topic::Starts].into_iter().filter(move |_| self.jit);
        of_jit.chain([Topic::Pauses, Topic::Safepoints, Topic::Stalls].into_iter().filter(move |_| self.gc))
    }
}

pub struct Watch {
    pub feed: Feed,
    pub listeners: Vec<Box<dyn Listener>>,
    /// To be said at the next poll.
    pub introduction: Vec<Event>,
    pub way: Way,
    has_begun: bool,
    /// Its pauses are from a log that was switched on for the trace.
    logs_gc: bool,
}

impl Watch {
    pub fn new(pid: u32, own_pid: u32, way: Way, names: &'static Mutex<Names>) -> Watch {
        Watch {
            feed: Feed::new(pid, own_pid, names),
            listeners: Vec::new(),
            introduction: Vec::new(),
            way,
            has_begun: false,
            logs_gc: false,
        }
    }

    /// Takes the first way that works, or the one that is asked for. Also gives why it took no better one.
    pub fn attach(
        jvm: &Rc<JvmProcess>,
        via: Option<Way>,
        topics: Topics,
        folder: Option<&Folder>,
        names: &'static Mutex<Names>,
    ) -> Result<(Watch, Vec<String>), Error> {
        let (mut watch, mut notes) = (Watch::new(jvm.pid, jvm.own_pid, Way::Counters, names), Vec::new());
        let copy = |kind: &str, ending: &str| {
            folder.map(|folder| folder.path().join(format!("{kind}-{}-trace.{ending}", jvm.own_pid)))
        };
        let refusal = |way: Way, reason: String| Error::NoWay { pid: jvm.pid, way: way.name(), reason };
        let is_wanted = |way| via.is_none_or(|via| via == way);
        let mut pauses = Pauses::Never;

        let probes = is_wanted(Way::Probes).then(|| {
            let mut probes =
                Probes::prepare(jvm.open_library().map_err(|error| error.to_string())?, topics, folder.is_some())?;
            probes.attach(jvm.pid).map(|()| probes)
        });
        let switch_log_on = |logged| match attach::obstacle(jvm) {
            Some(obstacle) => Err(obstacle.to_owned()),
            None => {
                TextLog::switch_on(jvm, logged, topics.jit, copy("gc", "log"), names).map_err(|error| error.to_string())
            }
        };
        match (probes, via) {
            (Some(Ok(probes)), _) => {
                (watch.way, watch.feed.probes_lead) = (Way::Probes, true);
                watch.listeners.push(Box::new(probes));
                let logged = topics.beside_probes(folder.is_some());
                let lacks_traps = || Some(jvm.counters()?.read()?.jvm()?.major()? < 21);
                let has_use = logged.jit || logged.gc || lacks_traps() != Some(true);
                match has_use.then(|| switch_log_on(logged)) {
                    Some(Ok(log)) => watch.listeners.push(Box::new(log)),
                    Some(Err(reason)) => notes.push(format!(
                        "Traps, the causes of pauses, and a recording's ids and tiers are unknown: {reason}."
                    )),
                    None => {}
                }
            }
            (Some(Err(reason)), Some(way)) => return Err(refusal(way, reason)),
            (_, Some(Way::Jfr)) => {
                let jfr = attach::obstacle(jvm).map_or_else(
                    || Jfr::start(jvm, topics, copy("jfr", "jfr"), names).map_err(|error| error.to_string()),
                    |obstacle| Err(obstacle.to_owned()),
                );
                watch.way = Way::Jfr;
                watch.listeners.push(Box::new(jfr.map_err(|reason| refusal(Way::Jfr, reason))?));
                notes.push("Starting JFR causes about a thousand compilations, and up to JDK 21 throws the compiled code away. Its events come a second late.".to_owned());
            }
            (probes, _) if is_wanted(Way::Logs) && (jvm.is_modular() || via.is_some()) => {
                let no_probes = probes.and_then(Result::err);
                let counters = if jvm.counters().is_some() { ", or use --via counters" } else { "" };
                let also = no_probes.as_ref().map(|reason| format!(". Also, {reason}")).unwrap_or_default();
                let mut log =
                    switch_log_on(topics).map_err(|reason| refusal(Way::Logs, format!("{reason}{counters}{also}")))?;
                log.topics.extend(topics.of_log());
                (watch.way, watch.logs_gc) = (Way::Logs, topics.gc);
                watch.listeners.push(Box::new(log));
                watch
                    .listeners
                    .extend(jvm.counters().map(|file| Box::new(Audit::new(file, topics)) as Box<dyn Listener>));
                let remedy = no_probes.unwrap_or("use --via probes".to_owned());
                notes.extend(topics.jit.then(|| format!("Each method's compile time, its signature, failures by method and loading are unknown without probes: {remedy}. Or start it with `jitlens trace -- java ...`.")));
            }
            (probes, _) => {
                let mut counters = jvm.counters();
                let Some(counters) = counters.as_mut().and_then(|file| file.read()) else {
                    return Err(refusal(
                        Way::Counters,
                        "it has none; start it without -XX:-UsePerfData and -XX:+PerfDisableSharedMem".to_owned(),
                    ));
                };
                pauses = if topics.gc { Pauses::FromNow } else { Pauses::Never };
                let remedy = probes.and_then(Result::err).unwrap_or("leave out --via".to_owned());
                let lacking = if counts_pauses(&counters) {
                    "Methods, pools and causes"
                } else {
                    "Methods and this collector's pauses"
                };
                notes.push(format!(
                    "{lacking} are unknown from counters: {remedy}. Or start it with `jitlens trace -- java ...`."
                ));
            }
        }
        watch.listeners.insert(0, Box::new(CounterWatch::new(jvm.pid, pauses)));
        watch.listeners.extend(folder.map(|_| Box::new(Vitals::new(jvm.pid)) as Box<dyn Listener>));
        if folder.is_some() && watch.way != Way::Counters && attach::obstacle(jvm).is_none() {
            watch.listeners.push(Box::new(CodeList::new(jvm)));
        }
        if jvm.counters().is_none() {
            let found = super::inventory::without_counters(jvm);
            let started = jvm.age().map(|age| clock::now() - age);
            watch.introduction.push(Event::Jvm(Box::new(Jvm { started, ..found })));
        }
        Ok((watch, notes))
    }

    /// `exited` is given at the last poll. Says whether the next should be soon.
    pub fn poll(&mut self, journal: &mut Journal, news: &mut Vec<News>, exited: Option<bool>) -> bool {
        let mut out = Outlet { feed: &mut self.feed, journal, news, is_busy: false };
        self.introduction.drain(..).for_each(|event| out.logged(None, event));
        self.listeners.iter_mut().for_each(|listener| listener.poll(&mut out, exited.is_some()));
        // It says that the JVM was watched even if nothing happens.
        if !std::mem::replace(&mut self.has_begun, true) {
            out.saved(clock::now(), Entry::Listening { way: self.way, jit: false, gc: false });
        }
        out.settle(exited.is_some());
        if exited.is_some() && self.logs_gc {
            let [_, safepoints, pauses] = out.feed.heard;
            out.saved(clock::now(), Entry::Logged { pauses, safepoints });
        }
        exited.inspect(|&exited| out.saved(clock::now(), Entry::End { exited }));
        out.is_busy
    }
}
