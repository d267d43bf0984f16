//! Stands between a program and whoever started us, so that neither can tell.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};

use rustix::process::{Pid, Resource, Rlimit, Signal, WaitOptions};
use signal_hook::consts::{SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithOrigin;
use signal_hook::low_level::siginfo::Cause;

const PASSED_ON: [i32; 7] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM];

/// The child shares our terminal, files and process group.
pub struct Supervised {
    child: Child,
    signals: SignalsInfo<WithOrigin>,
}

impl Supervised {
    pub fn start(command: &mut Command, prepare: impl FnOnce(u32)) -> io::Result<Supervised> {
        // An ignored signal, as under nohup, stays ignored in the child only if it has no handler here.
        let handled = PASSED_ON.into_iter().filter(|&signal| !is_ignored(signal));
        let signals = SignalsInfo::new(handled.chain([SIGCHLD]))?;
        Ok(Supervised { child: crate::platform::spawn_held(command, prepare)?, signals })
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// A container's first process inherits every orphan, and must wait for those too.
    fn reap(&mut self) -> io::Result<Option<ExitStatus>> {
        if std::process::id() != 1 {
            return self.child.try_wait();
        }
        let ended = std::iter::from_fn(|| rustix::process::wait(WaitOptions::NOHANG).ok().flatten());
        let own = ended.filter(|(pid, _)| *pid == Pid::from_child(&self.child)).last();
        Ok(own.map(|(_, status)| ExitStatus::from_raw(status.as_raw())))
    }

    /// Also says whether someone asked the program to end.
    pub fn wait(mut self) -> io::Result<(ExitStatus, bool)> {
        let mut interrupted = false;
        loop {
            let status = self.reap()?;
            let signals = if status.is_some() { self.signals.pending() } else { self.signals.wait() };
            for origin in signals.filter(|origin| origin.signal != SIGCHLD) {
                interrupted |= matches!(origin.signal, SIGINT | SIGTERM | SIGHUP);
                // The terminal's keys reach the whole process group, so the child has those already.
                let from_keyboard = origin.cause == Cause::Kernel && matches!(origin.signal, SIGINT | SIGQUIT);
                // Until it has been waited for, the pid is still the child's.
                if let Some(signal) =
                    Signal::from_named_raw(origin.signal).filter(|_| status.is_none() && !from_keyboard)
                {
                    let _ = rustix::process::kill_process(Pid::from_child(&self.child), signal);
                }
            }
            if let Some(status) = status {
                return Ok((status, interrupted));
            }
        }
    }
}

#[allow(unsafe_code)]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and without a new action the call only reads the current one.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}

pub fn is_running(pid: u32) -> bool {
    // An orphan stays a zombie in a container whose first process does not reap.
    let is_zombie = crate::platform::is_zombie(pid);
    let exists = |pid| rustix::process::test_kill_process(pid) != Err(rustix::io::Errno::SRCH);
    !is_zombie && pid.try_into().ok().and_then(Pid::from_raw).is_some_and(exists)
}

/// Ends this process as the program ended: with its exit code, or by its signal.
pub fn exit_like(status: ExitStatus) -> ! {
    if let Some(signal) = status.signal() {
        // A core dump of ours would overwrite the program's.
        let _ = rustix::process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
        // A container's first process cannot signal itself, and the library then aborts.
        if std::process::id() != 1 {
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
        std::process::exit(128 + signal);
    }
    std::process::exit(status.code().unwrap_or(1))
}
