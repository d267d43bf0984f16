//! A folder in a running JVM's /tmp, and what jitlens has switched on in that JVM under the folder's name.
//!
//! The folder is locked for as long as its jitlens lives. So what a killed one left is known by a folder without a
//! lock, and is cleared by the next.

use std::io;
use std::os::fd::OwnedFd;
use std::rc::Rc;
use std::time::Duration;

use rustix::fs::{AtFlags, FlockOperation, Mode, OFlags, fchown, flock, fstat, mkdirat, openat, unlinkat};
use rustix::process::{Gid, Uid, geteuid};

use super::process::{JvmProcess, names_in};
use super::{attach, clock};

const PREFIX: &str = ".jitlens-";
const ROOM: u64 = 40 << 20;
pub const LOG: &str = "log";

pub struct Scratch {
    jvm: Rc<JvmProcess>,
    tmp: OwnedFd,
    pub name: String,
    pub folder: OwnedFd,
    pub has_log: bool,
    pub has_recording: bool,
}

impl Scratch {
    pub fn create(jvm: &Rc<JvmProcess>) -> io::Result<Scratch> {
        let outputs = attach::command(jvm, "VM.log list")?;
        clear_leftovers(jvm, &outputs);
        let (tmp, name) = (jvm.folder("/tmp")?, format!("{PREFIX}{}-{}", jvm.own_pid, clock::now().0.0));
        // A JVM that cannot write its log says so on the program's own output.
        if rustix::fs::fstatvfs(&tmp)
            .is_ok_and(|disk| disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < ROOM)
        {
            return Err(io::Error::other("its /tmp has under 40 MB free"));
        }
        mkdirat(&tmp, &name, Mode::RWXU)?;
        let scratch = Scratch::lock(jvm, name, geteuid().as_raw())?;
        if geteuid().is_root() {
            fchown(&scratch.folder, Some(Uid::from_raw(jvm.uid)), Some(Gid::from_raw(jvm.gid)))?;
        }
        Ok(scratch)
    }

    fn lock(jvm: &Rc<JvmProcess>, name: String, owner: u32) -> io::Result<Scratch> {
        let tmp = jvm.folder("/tmp")?;
        let folder = openat(
            &tmp,
            &name,
            OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC,
            Mode::empty(),
        )?;
        if fstat(&folder)?.st_uid != owner {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        flock(&folder, FlockOperation::NonBlockingLockExclusive)?;
        Ok(Scratch { jvm: jvm.clone(), tmp, name, folder, has_log: false, has_recording: false })
    }

    /// As the JVM names it.
    pub fn log_output(&self) -> String {
        log_output(&self.name)
    }

    /// Switches off what is on, and leaves the files to be read.
    pub fn switch_off(&mut self) -> io::Result<()> {
        let (jvm, stop_log, stop_recording) = (
            &self.jvm,
            format!("VM.log output={} what=all=off", self.log_output()),
            format!("JFR.stop name={}", self.name),
        );
        let has_exited = |millis| jvm.has_exited_within(Duration::from_millis(millis));
        for (is_on, command) in [(&mut self.has_log, stop_log), (&mut self.has_recording, stop_recording)] {
            if *is_on && !has_exited(0) {
                attach::command(jvm, &command)
                    .map(drop)
                    .or_else(|error| if has_exited(200) { Ok(()) } else { Err(error) })?;
            }
            *is_on = false;
        }
        Ok(())
    }
}

fn log_output(folder: &str) -> String {
    format!("file=/tmp/{folder}/{LOG}")
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // What is still on is found by its folder.
        if self.switch_off().is_err() {
            return;
        }
        for name in names_in(&self.folder) {
            let _ = unlinkat(&self.folder, name, AtFlags::empty());
        }
        let _ = unlinkat(&self.tmp, &self.name, AtFlags::REMOVEDIR);
    }
}

/// `outputs` is the JVM's list of its logs.
fn clear_leftovers(jvm: &Rc<JvmProcess>, outputs: &str) {
    let names = jvm.folder("/tmp").map(names_in).unwrap_or_default();
    for name in names.iter().filter(|name| name.starts_with(PREFIX)) {
        let Some((pid, serial)) = name[PREFIX.len()..].split_once('-') else { continue };
        let is_this = pid == jvm.own_pid.to_string();
        // Another JVM that still runs may still log there, and must be told to stop first.
        let is_gone = || jvm.folder("/proc/1").is_ok() && jvm.folder(format!("/proc/{pid}")).is_err();
        let is_ours = pid.parse::<u32>().is_ok() && serial.parse::<u64>().is_ok() && (is_this || is_gone());
        if let Some(mut left) = is_ours.then(|| Scratch::lock(jvm, name.clone(), jvm.uid).ok()).flatten() {
            left.has_log = is_this && outputs.contains(&left.log_output());
            left.has_recording = is_this && !left.has_log && names_in(&left.folder).iter().any(|file| file == "jfr");
        }
    }
    // A cleaner of /tmp may have removed the folder of a log that is still on.
    let start = format!("file=/tmp/{PREFIX}");
    let folders = outputs.split(&start).skip(1).filter_map(|rest| rest.split_once('/'));
    for folder in folders.map(|(serial, _)| format!("{PREFIX}{serial}")).filter(|folder| !names.contains(folder)) {
        let _ = attach::command(jvm, &format!("VM.log output={} what=all=off", log_output(&folder)));
    }
}
