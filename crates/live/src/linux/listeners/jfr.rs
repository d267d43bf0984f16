//! Starts a flight recording in a running JVM, and follows its repository on disk.

use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use jitlens_model::{Event, Names, Topic};
use jitlens_read::JfrFollower;
use rustix::fs::{Mode, OFlags, openat};

use super::Listener;
use crate::linux::attach;
use crate::linux::feed::Outlet;
use crate::linux::process::{JvmProcess, names_in};
use crate::linux::scratch::Scratch;
use crate::linux::watch::Topics;

const OF_JVM: &str = "JVMInformation ActiveSetting DataLoss";
const OF_JIT: &str = "Compilation CompilationFailure Deoptimization";
const OF_GC: &str = "GarbageCollection GCPhasePause GCHeapSummary G1HeapSummary PSHeapSummary MetaspaceSummary G1GarbageCollection \
    SafepointBegin SafepointEnd ExecuteVMOperation ZAllocationStall ZOldGarbageCollection EvacuationFailed PromotionFailed";
/// The JVM starts a new one at 12 MB, and its user could make the file endless.
const MOST_CHUNK_BYTES: u64 = 128 << 20;
/// The JVM flushes each second.
const LOOK_EVERY: Duration = Duration::from_millis(200);

pub struct Jfr {
    jvm: Rc<JvmProcess>,
    scratch: Scratch,
    repository: OwnedFd,
    /// The name of the chunk that is being read, and its file, which stays readable when the JVM removes it.
    chunk: (String, File),
    follower: JfrFollower<'static>,
    topics: Vec<Topic>,
    looked: Instant,
    copy: Option<File>,
}

impl Jfr {
    pub fn start(
        jvm: &Rc<JvmProcess>,
        topics: Topics,
        copy: Option<PathBuf>,
        names: &'static Mutex<Names>,
    ) -> io::Result<Jfr> {
        let mut scratch = Scratch::create(jvm)?;
        if !attach::command(jvm, "help JFR.start")?.contains("#") {
            return Err(io::Error::other("its JFR does not write while it records; that needs JDK 17"));
        }
        // This marks the folder for the next attach, should jitlens be killed.
        openat(&scratch.folder, "jfr", OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC, Mode::RUSR)?;
        let lists = [(true, OF_JVM), (topics.jit, OF_JIT), (topics.gc, OF_GC)];
        let events = lists.into_iter().filter(|list| list.0).flat_map(|list| list.1.split(' '));
        // An argument may have 1,024 bytes, too few to name the events there.
        let event = |name| {
            format!(
                "<event name='jdk.{name}'><setting name='enabled'>true</setting><setting name='threshold'>0 ms</setting><setting name='stackTrace'>false</setting><setting name='period'>beginChunk</setting></event>"
            )
        };
        let settings = openat(
            &scratch.folder,
            "settings.jfc",
            OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC,
            Mode::from_raw_mode(0o644),
        )?;
        rustix::fs::fchmod(&settings, Mode::from_raw_mode(0o644))?;
        io::Write::write_all(
            &mut File::from(settings),
            format!("<configuration version='2.0'>{}</configuration>", events.map(event).collect::<String>())
                .as_bytes(),
        )?;
        scratch.has_recording = true;
        let name = &scratch.name;
        let answer = attach::command(
            jvm,
            &format!("JFR.start name={name} settings=/tmp/{name}/settings.jfc maxsize=30M dumponexit=false"),
        )?;
        let configuration = attach::command(jvm, "JFR.configure")?;
        let path = configuration
            .lines()
            .find_map(|line| line.strip_prefix("Repository path: "))
            .filter(|_| answer.contains("Started recording"));
        let repository =
            jvm.folder(path.ok_or_else(|| io::Error::other(format!("it answered: {}", answer.trim())))?)?;
        let newest = chunks(&repository).pop().ok_or_else(|| io::Error::other("its repository has no chunk"))?;
        let of_jit =
            [Topic::Compilations, Topic::Failures, Topic::Ends, Topic::Traps].into_iter().filter(|_| topics.jit);
        Ok(Jfr {
            chunk: (newest.clone(), jvm.own_file(&repository, &newest)?),
            jvm: jvm.clone(),
            scratch,
            repository,
            follower: JfrFollower::new(names),
            topics: of_jit.chain([Topic::Pauses, Topic::Safepoints].into_iter().filter(|_| topics.gc)).collect(),
            looked: Instant::now(),
            copy: copy.map(File::create_new).transpose()?,
        })
    }

    fn save_chunk(&mut self, out: &mut Outlet<'_>) {
        let (_, chunk) = &mut self.chunk;
        if let Some(Err(error)) = self
            .copy
            .as_mut()
            .map(|copy| chunk.rewind().and_then(|()| io::copy(&mut io::Read::take(&*chunk, MOST_CHUNK_BYTES), copy)))
        {
            out.logged(None, Event::Note(format!("A chunk of JFR is not in the recording: {error}.")));
        }
    }
}

/// Their names are their start times, with `_1` behind a second one in that second.
fn chunks(repository: &OwnedFd) -> Vec<String> {
    let mut names = names_in(repository);
    names.retain(|name| name.ends_with(".jfr"));
    names.sort();
    names
}

impl Listener for Jfr {
    fn poll(&mut self, out: &mut Outlet<'_>, last: bool) {
        out.records(self.topics.drain(..));
        if !last && self.looked.elapsed() < LOOK_EVERY {
            return;
        }
        self.looked = Instant::now();
        // Stopping closes the last chunk and removes it, so the later ones are opened first.
        let later = chunks(&self.repository).into_iter().filter(|name| *name > self.chunk.0);
        let later: Vec<_> =
            later.filter_map(|name| Some((name.clone(), self.jvm.own_file(&self.repository, &name).ok()?))).collect();
        if let Some(Err(error)) = last.then(|| self.scratch.switch_off()) {
            out.logged(
                None,
                Event::Note(format!("The flight recording could not be stopped ({error}). The next attach will.")),
            );
        }
        let mut later = later.into_iter();
        loop {
            let (events, is_closed) = self.follower.read(&mut self.chunk.1);
            events.into_iter().for_each(|event| out.logged(self.follower.zero, event));
            let next = later.next().filter(|_| is_closed);
            if next.is_some() || last {
                self.save_chunk(out);
            }
            let Some(next) = next else { return };
            self.chunk = next;
        }
    }
}
