//! A JVM's process, and the way to its files.
//!
//! It may be in a container and belong to a user whom root must not trust. So every path is resolved within its own
//! root, and a file in its /tmp counts only if it is no link, of the right kind, and that user's own.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use jitlens_model::Nanos;
use jitlens_read::Counters;
use procfs::process::{MMapPath, Process};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Dir, FileType, Mode, OFlags, ResolveFlags, fstat, openat, openat2};
use rustix::process::{Pid, PidfdFlags, pidfd_open};

use super::clock;
use crate::Error;

/// The largest that `-XX:PerfDataMemorySize` allows.
const MOST_COUNTER_BYTES: u64 = 2 << 20;

pub struct JvmProcess {
    pub pid: u32,
    /// As the JVM knows itself.
    pub own_pid: u32,
    pub uid: u32,
    pub gid: u32,
    pub process: Process,
    /// It stays this process's, even if the pid is given to another.
    pub pidfd: OwnedFd,
    root: OwnedFd,
    pub library: Library,
}

/// The JVM's `libjvm.so`.
pub struct Library {
    pub path: PathBuf,
    /// The addresses of its first mapping.
    pub mapped: (u64, u64),
    inode: u64,
}

impl JvmProcess {
    pub fn open(pid: u32) -> Result<JvmProcess, Error> {
        let gone = || Error::NoSuchProcess(pid);
        let pidfd =
            pid.try_into().ok().and_then(Pid::from_raw).and_then(|pid| pidfd_open(pid, PidfdFlags::empty()).ok());
        let (pidfd, process) = (pidfd.ok_or_else(gone)?, Process::new(pid as i32).map_err(|_| gone())?);
        let status = process.status().map_err(|_| gone())?;
        let denied = || Error::NotOurs { pid, uid: status.euid };
        let maps = process.maps().map_err(|_| denied())?;
        let library = |name: &str| {
            maps.iter().find_map(|map| {
                let MMapPath::Path(path) = &map.pathname else { return None };
                let path = PathBuf::from(path.to_str()?.trim_end_matches(" (deleted)"));
                path.file_name()?.to_str()?.starts_with(name).then_some(Library {
                    path,
                    mapped: map.address,
                    inode: map.inode,
                })
            })
        };
        let library = library("libjvm.so")
            .filter(|_| library("libj9vm").is_none())
            .ok_or(Error::NoJvm { pid, name: status.name.clone() })?;
        let root = rustix::fs::open(format!("/proc/{pid}/root"), OFlags::PATH | OFlags::CLOEXEC, Mode::empty())
            .map_err(|_| denied())?;
        let own_pid = status.nspid.as_ref().and_then(|pids| pids.last()).map_or(pid, |&own| own as u32);
        Ok(JvmProcess { pid, own_pid, uid: status.euid, gid: status.egid, process, pidfd, root, library })
    }

    /// Waits for at most `time`, or until a signal comes.
    pub fn has_exited_within(&self, time: std::time::Duration) -> bool {
        let timeout = Timespec::try_from(time).unwrap_or_default();
        poll(&mut [PollFd::new(&self.pidfd, PollFlags::IN)], Some(&timeout)) == Ok(1)
    }

    /// Each thread's id, and the first 15 bytes of its name.
    pub fn threads(&self) -> impl Iterator<Item = (u32, String)> {
        let stats = self.process.tasks().into_iter().flatten().flatten().flat_map(|thread| thread.stat());
        stats.map(|stat| (stat.pid as u32, stat.comm))
    }

    pub fn age(&self) -> Option<Nanos> {
        let ticks = self.process.stat().ok()?.starttime as i64;
        Some(clock::since_boot() - Nanos(ticks * (1_000_000_000 / procfs::ticks_per_second() as i64)))
    }

    /// JDK 9 and later, which do not keep their libraries in a folder named for the architecture.
    pub fn is_modular(&self) -> bool {
        self.library.path.ancestors().nth(2).is_some_and(|folder| folder.ends_with("lib"))
    }

    fn resolve(&self, path: &Path, flags: OFlags) -> io::Result<OwnedFd> {
        Ok(openat2(
            &self.root,
            path,
            flags | OFlags::CLOEXEC,
            Mode::empty(),
            ResolveFlags::IN_ROOT | ResolveFlags::NO_MAGICLINKS,
        )?)
    }

    pub fn folder(&self, path: impl AsRef<Path>) -> io::Result<OwnedFd> {
        self.resolve(path.as_ref(), OFlags::RDONLY | OFlags::DIRECTORY)
    }

    /// Only a regular file is opened for reading, since opening a device or a pipe can have effects.
    pub fn regular_file(&self, path: &Path) -> io::Result<File> {
        let place = self.resolve(path, OFlags::PATH)?;
        if FileType::from_raw_mode(fstat(&place)?.st_mode) != FileType::RegularFile {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        File::open(path_of(&place))
    }

    /// The very file that the JVM runs, even if an upgrade has replaced it on disk.
    pub fn open_library(&self) -> io::Result<File> {
        let (start, end) = self.library.mapped;
        File::open(format!("/proc/{}/map_files/{start:x}-{end:x}", self.pid)).or_else(|_| {
            let file = self.regular_file(&self.library.path)?;
            let is_same = file.metadata()?.ino() == self.library.inode;
            is_same.then_some(file).ok_or_else(|| io::Error::other("libjvm.so has been replaced since the JVM started"))
        })
    }

    /// A handle on something of the JVM's user in a folder, without opening it.
    pub fn own(&self, folder: impl AsFd, name: &str, kind: FileType) -> io::Result<OwnedFd> {
        let place = openat(folder, name, OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty())?;
        let found = fstat(&place)?;
        let is_own = FileType::from_raw_mode(found.st_mode) == kind && found.st_uid == self.uid;
        is_own.then_some(place).ok_or_else(|| io::Error::other(format!("{name} is not what the JVM would have made")))
    }

    pub fn own_file(&self, folder: impl AsFd, name: &str) -> io::Result<File> {
        File::open(path_of(&self.own(folder, name, FileType::RegularFile)?))
    }

    /// The file that the JVM has mapped: one with its pid may be left from a JVM that was killed.
    pub fn counters(&self) -> Option<CounterFile> {
        let maps = self.process.maps().ok()?;
        let file = maps.iter().find_map(|map| {
            let MMapPath::Path(path) = &map.pathname else { return None };
            let folder = path.parent().filter(|folder| {
                folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"hsperfdata_"))
            })?;
            self.own_file(self.folder(folder).ok()?, &self.own_pid.to_string()).ok()
        });
        file.map(|file| CounterFile { file, bytes: Vec::new() })
    }

    /// Its options, from its command line and its environment.
    pub fn arguments(&self) -> Vec<String> {
        let environment = self.process.environ().unwrap_or_default();
        let variables = environment.iter().filter(|(name, _)| name.to_string_lossy().ends_with("_OPTIONS"));
        let from_variables = variables.flat_map(|(_, value)| crate::java_command::words(&value.to_string_lossy()));
        from_variables.chain(self.process.cmdline().unwrap_or_default().into_iter().skip(1)).collect()
    }

    pub fn major(&self) -> Option<u32> {
        let version = self.counters().and_then(|mut file| file.read()?.jvm()?.version).or_else(|| self.release());
        jitlens_model::Jvm { version, ..Default::default() }.major()
    }

    /// From the JDK's `release` file, for a JVM without counters.
    pub fn release(&self) -> Option<String> {
        let mut text = String::new();
        let file = self
            .library
            .path
            .ancestors()
            .skip(3)
            .take(3)
            .find_map(|home| self.regular_file(&home.join("release")).ok())?;
        file.take(1 << 16).read_to_string(&mut text).ok()?;
        Some(text.split_once("JAVA_VERSION=\"")?.1.split('"').next()?.to_owned())
    }
}

/// It can still be read after the JVM has exited and removed it.
pub struct CounterFile {
    file: File,
    bytes: Vec<u8>,
}

impl CounterFile {
    pub fn read(&mut self) -> Option<Counters<'_>> {
        self.bytes.resize(self.file.metadata().ok()?.len().min(MOST_COUNTER_BYTES) as usize, 0);
        self.file.read_exact_at(&mut self.bytes, 0).ok()?;
        Counters::parse(&self.bytes)
    }
}

/// A path by which the kernel finds what is already open, and nothing else.
pub fn path_of(open: &impl AsRawFd) -> String {
    format!("/proc/self/fd/{}", open.as_raw_fd())
}

pub fn names_in(folder: impl AsFd) -> Vec<String> {
    let entries = Dir::read_from(folder).into_iter().flatten().map_while(Result::ok);
    entries
        .filter_map(|entry| entry.file_name().to_str().ok().map(str::to_owned))
        .filter(|name| name != "." && name != "..")
        .collect()
}

pub fn is_zombie(pid: u32) -> bool {
    Process::new(pid as i32).and_then(|process| process.stat()).is_ok_and(|stat| stat.state == 'Z')
}
