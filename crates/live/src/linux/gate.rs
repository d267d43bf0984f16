//! Holds a new process back just before it becomes the program, so that it can be watched from its first instruction.

use std::io::{self, Read};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

/// Calls `prepare` with the pid. The program starts when that returns.
#[allow(unsafe_code)]
pub fn spawn_held(command: &mut Command, prepare: impl FnOnce(u32)) -> io::Result<Child> {
    let ((mut pid_in, pid_out), (gate_in, gate_out)) = (io::pipe()?, io::pipe()?);
    let [announce, wait, release] = [pid_out.as_raw_fd(), gate_in.as_raw_fd(), gate_out.as_raw_fd()];
    // SAFETY: between fork and exec this only calls getpid, write, close and read, which allocate nothing and take no
    // lock. The three descriptors are open until the spawn returns.
    unsafe {
        command.pre_exec(move || {
            rustix::io::write(BorrowedFd::borrow_raw(announce), &std::process::id().to_ne_bytes())?;
            libc::close(release);
            rustix::io::retry_on_intr(|| rustix::io::read(BorrowedFd::borrow_raw(wait), &mut [0u8; 1]))?;
            Ok(())
        });
    }
    // A spawn returns only after the exec.
    std::thread::scope(|scope| {
        let spawning = scope.spawn(move || {
            let child = command.spawn();
            drop((pid_out, gate_in));
            child
        });
        let mut pid = [0; 4];
        if pid_in.read_exact(&mut pid).is_ok() {
            prepare(u32::from_ne_bytes(pid));
        }
        drop(gate_out);
        spawning.join().unwrap_or_else(|_| Err(io::Error::other("the spawning thread failed")))
    })
}
