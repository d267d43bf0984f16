//! Stays beside a command while it is recorded: samples it, reads its JVMs' counters, and keeps the recording small.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::Mutex;
use std::time::Duration;

use jitlens_model::{GivenUp, Names, Way};
use jitlens_read::journal::Entry;

use super::bystanders::Bystanders;
use super::cap::Cap;
use super::clock;
use super::journal::Journal;
use super::listeners::{CounterWatch, Pauses, Vitals};
use super::sampler::Sampler;
use super::watch::Watch;
use crate::collect::logs_in;
use crate::java_command::JavaCommand;
use crate::launch::{Ended, Launched};
use crate::logging::Logging;
use crate::supervise::is_running;
use crate::{Error, Folder, Settings};

/// It looks often at first, so that even a short JVM is still there to be asked where its interpreter is.
const FIRST_TICK: Duration = Duration::from_millis(10);
const LONGEST_TICK: Duration = Duration::from_millis(200);

struct Recorder {
    settings: Settings,
    journal: Journal,
    cap: Cap,
    names: &'static Mutex<Names>,
    logs: Vec<(String, u32)>,
    /// Those that are running. Only a light recording needs a watch, for the JIT's totals.
    jvms: BTreeMap<u32, (Vitals, Option<Watch>)>,
}

pub fn record(words: &[OsString], folder: Folder, settings: Settings) -> Result<Ended, Error> {
    let mut recorder = Recorder {
        settings,
        journal: Journal::create(&folder).rotating(settings.max_bytes / 10),
        cap: Cap::new(settings.max_bytes, folder.path()),
        names: Box::leak(Box::default()),
        logs: Vec::new(),
        jvms: BTreeMap::new(),
    };
    let (bystanders, mut sampler) = (Bystanders::find(), Err("the command did not start".to_owned()));
    let (java, logging) = (JavaCommand::recognise(words), Logging::recording(settings.light, settings.max_bytes));
    let mut launched =
        Launched::start(words, java, folder, &logging, settings.children, |pid| sampler = Sampler::of_command(pid))?;
    let mut tick = FIRST_TICK;
    loop {
        let has_ended = launched.has_ended_within(tick);
        sampler.iter_mut().for_each(|sampler| sampler.drain(&mut recorder.journal));
        recorder.look(&launched, has_ended);
        tick = tick.mul_f32(1.1).min(LONGEST_TICK);
        if has_ended {
            break;
        }
    }
    let unsampled = sampler.err().map(|reason| format!("The recording has no CPU samples: {reason}."));
    let unwritten = recorder.journal.finish();
    launched.wants_compile_log &= recorder.cap.reached().next().is_none();
    let mut ended = launched.finish(true, unwritten.is_none())?;
    ended.notes.extend(unsampled.into_iter().chain(unwritten).filter(|_| ended.recorded).chain(bystanders.notes()));
    Ok(ended)
}

impl Recorder {
    fn look(&mut self, launched: &Launched, is_last: bool) {
        let logs = logs_in(launched.folder.path());
        if logs != self.logs {
            // A recording that is read while it grows needs it too. Its last version is written with a check.
            let _ = launched.folder.write_manifest(Vec::new());
            for &(_, pid) in
                logs.iter().filter(|log| self.logs.binary_search(log).is_err() && is_running(log.1)).collect::<Vec<_>>()
            {
                self.meet(pid, launched);
            }
            self.logs = logs;
        }
        let running: Vec<u32> = self.jvms.keys().copied().filter(|&pid| is_running(pid)).collect();
        for (pid, (vitals, watch)) in &mut self.jvms {
            let has_exited = !running.contains(pid);
            vitals.save(&mut self.journal, is_last || has_exited);
            let exited = (is_last || has_exited).then_some(has_exited);
            watch.iter_mut().for_each(|watch| _ = watch.poll(&mut self.journal, &mut Vec::new(), exited));
        }
        self.jvms.retain(|pid, _| running.contains(pid));
        for step in self.cap.enforce(&running) {
            running.iter().for_each(|&pid| self.note(pid, step));
            if step == GivenUp::Everything {
                self.journal.close();
            }
        }
        launched.folder.late_jvms.set(self.cap.left_out.len());
        self.journal.flush();
    }

    fn meet(&mut self, pid: u32, launched: &Launched) {
        if self.jvms.contains_key(&pid) {
            return;
        }
        let watch = self.settings.light.then(|| {
            let mut watch = Watch::new(pid, pid, Way::Counters, self.names);
            let pauses = if launched.logs_gc_of_jdk_8(pid) { Pauses::Never } else { Pauses::OfJdk8 };
            watch.listeners.push(Box::new(CounterWatch::new(pid, pauses)));
            watch
        });
        self.jvms.insert(pid, (Vitals::new(pid), watch));
        self.cap.reached().collect::<Vec<_>>().into_iter().for_each(|step| self.note(pid, step));
    }

    fn note(&mut self, pid: u32, step: GivenUp) {
        if !self.settings.light || step == GivenUp::Everything {
            self.journal.write(pid, clock::now(), Entry::GivenUp(step));
        }
    }
}
