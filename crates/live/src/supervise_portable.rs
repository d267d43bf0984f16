//! Runs a program where there are no Unix signals to pass on.

use std::io;
use std::process::{Child, Command, ExitStatus};

pub struct Supervised(Child);

impl Supervised {
    pub fn start(command: &mut Command, prepare: impl FnOnce(u32)) -> io::Result<Supervised> {
        crate::platform::spawn_held(command, prepare).map(Supervised)
    }

    pub fn pid(&self) -> u32 {
        self.0.id()
    }

    pub fn wait(mut self) -> io::Result<(ExitStatus, bool)> {
        Ok((self.0.wait()?, false))
    }
}

/// Windows refuses to move a file that a running JVM has open, which is all that this guards against.
pub fn is_running(_pid: u32) -> bool {
    false
}

pub fn exit_like(status: ExitStatus) -> ! {
    std::process::exit(status.code().unwrap_or(1))
}
