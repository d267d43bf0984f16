//! A client of HotSpot's attach protocol. It runs no Java code in the JVM.

use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::fs::{AtFlags, FileType, Mode, OFlags, fchown, openat, unlinkat};
use rustix::process::{Gid, Signal, Uid, pidfd_send_signal};

use super::process::{JvmProcess, path_of};

const LISTENER: &str = "Attach Listener";
const STARTING: Duration = Duration::from_secs(5);
/// A command may have to wait for a long pause.
const ANSWERING: Duration = Duration::from_secs(30);
/// The list of a full code cache takes a tenth of this.
const MOST_ANSWER_BYTES: u64 = 512 << 20;

/// Why the JVM must not be asked to listen, with the remedy. Asking means sending SIGQUIT, which ends a process that
/// does not handle it, and makes a JVM that will not listen print its threads.
pub fn obstacle(jvm: &JvmProcess) -> Option<&'static str> {
    const DISABLED: &str = "it runs with -XX:+DisableAttachMechanism; restart it without that";
    if !jvm.is_modular() {
        return Some("JDK 8 cannot turn on a log while it runs");
    }
    let has_socket = jvm.folder("/tmp").is_ok_and(|tmp| socket_file(jvm, &tmp).is_ok());
    // A socket may be left from a killed JVM that had the same pid.
    if has_socket && jvm.threads().any(|(_, name)| name == LISTENER) {
        return None;
    }
    let allowed = jvm.counters().and_then(|mut file| file.read()?.allows_attach());
    let arguments = if allowed.is_none() { jvm.arguments() } else { Vec::new() };
    let has = |starts: &[&str]| arguments.iter().any(|word| starts.iter().any(|start| word.starts_with(start)));
    let Ok(status) = jvm.process.status() else { return Some("it has ended") };
    let dispatches = jvm.threads().any(|(_, name)| name == "Signal Dispatch");
    if allowed == Some(false) || has(&["-XX:+DisableAttachMechanism"]) {
        Some(DISABLED)
    } else if has(&["@", "-XX:VMOptionsFile", "-XX:Flags"]) {
        Some(
            "it has no counters and takes options from a file, so attaching may be disabled; add -XX:+StartAttachListener",
        )
    } else if status.sigcgt & (1 << (Signal::QUIT.as_raw() - 1)) == 0 || !dispatches {
        Some(
            "it does not handle the signal that asks it to listen: it is still starting, or runs with -Xrs and has lost its socket",
        )
    } else if status.state.starts_with(['T', 't']) {
        Some("it is stopped")
    } else {
        None
    }
}

fn socket_file(jvm: &JvmProcess, tmp: &OwnedFd) -> io::Result<OwnedFd> {
    jvm.own(tmp, &format!(".java_pid{}", jvm.own_pid), FileType::Socket)
}

fn socket(jvm: &JvmProcess, tmp: &OwnedFd) -> io::Result<UnixStream> {
    let stream = UnixStream::connect(path_of(&socket_file(jvm, tmp)?))?;
    let is_its = rustix::net::sockopt::socket_peercred(&stream)?.pid.as_raw_pid() as u32 == jvm.pid;
    is_its.then_some(stream).ok_or_else(|| io::Error::other("another process listens on its socket"))
}

fn connect(jvm: &JvmProcess) -> io::Result<UnixStream> {
    let tmp = jvm.folder("/tmp")?;
    match socket(jvm, &tmp) {
        Ok(stream) => return Ok(stream),
        // From JDK 14 the signal makes a JVM replace a socket that is gone. Otherwise one that listens prints its threads.
        Err(error)
            if jvm.threads().any(|(_, name)| name == LISTENER)
                && !(error.kind() == io::ErrorKind::NotFound && jvm.major() >= Some(14)) =>
        {
            return Err(io::Error::other(format!("it listens, but its socket in /tmp cannot be used ({error})")));
        }
        Err(_) => {}
    }
    if let Some(obstacle) = obstacle(jvm) {
        return Err(io::Error::other(obstacle));
    }
    let trigger = format!(".attach_pid{}", jvm.own_pid);
    // Without a file that the JVM accepts, the signal would make it print its threads.
    match openat(
        &tmp,
        &trigger,
        OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC,
        Mode::RUSR | Mode::WUSR,
    ) {
        Ok(file) if rustix::process::geteuid().is_root() => {
            fchown(file, Some(Uid::from_raw(jvm.uid)), Some(Gid::from_raw(jvm.gid)))?
        }
        Ok(_) => {}
        Err(rustix::io::Errno::EXIST) => drop(jvm.own(&tmp, &trigger, FileType::RegularFile)?),
        Err(error) => return Err(io::Error::other(format!("its /tmp cannot be written: {error}"))),
    }
    let deadline = Instant::now() + STARTING;
    let connected = pidfd_send_signal(&jvm.pidfd, Signal::QUIT).map_err(io::Error::from).and_then(|()| {
        loop {
            match socket(jvm, &tmp) {
                Err(_) if Instant::now() < deadline && !jvm.has_exited_within(Duration::from_millis(2)) => {}
                result => {
                    break result.map_err(|error| {
                        io::Error::other(format!(
                            "it did not start to listen within 5 s, perhaps for a long pause ({error}); try again"
                        ))
                    });
                }
            }
        }
    });
    // A JVM in a long pause takes the signal only afterwards, and must still find the file then.
    if connected.is_ok() || jvm.has_exited_within(Duration::ZERO) {
        let _ = unlinkat(&tmp, &trigger, AtFlags::empty());
    }
    connected
}

/// Runs a diagnostic command. The JVM reports most refusals only in the text that this gives.
pub fn command(jvm: &JvmProcess, line: &str) -> io::Result<String> {
    if jvm.process.stat().is_ok_and(|stat| matches!(stat.state, 'T' | 't')) {
        return Err(io::Error::other("it is stopped"));
    }
    let mut stream = connect(jvm)?;
    stream.set_read_timeout(Some(ANSWERING))?;
    stream.write_all(format!("1\0jcmd\0{line}\0\0\0").as_bytes())?;
    let mut answer = Vec::new();
    stream.take(MOST_ANSWER_BYTES).read_to_end(&mut answer)?;
    match String::from_utf8_lossy(&answer).split_once('\n') {
        Some(("0", text)) => Ok(text.to_owned()),
        Some((_, text)) => Err(io::Error::other(format!("it answered: {}", text.trim()))),
        None => Err(io::Error::other("it gave no answer; attach as its own user or as root")),
    }
}
