//! What launching needs of a system that is not Linux, where nothing is watched from outside.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::process::{Child, Command};

use crate::java_command::JavaCommand;
use crate::launch::{Ended, Launched};
use crate::logging::Logging;
use crate::{Error, Folder, Settings};

pub fn spawn_held(command: &mut Command, _prepare: impl FnOnce(u32)) -> io::Result<Child> {
    command.spawn()
}

#[cfg(unix)]
pub fn is_zombie(_pid: u32) -> bool {
    false
}

pub struct Lookout;

impl Lookout {
    pub fn start(_root: u32) -> Lookout {
        Lookout
    }

    pub fn finish(self) -> BTreeSet<u32> {
        BTreeSet::new()
    }
}

pub fn record(words: &[OsString], folder: Folder, settings: Settings) -> Result<Ended, Error> {
    let logging = Logging::recording(settings.light, settings.max_bytes);
    Launched::start(words, JavaCommand::recognise(words), folder, &logging, settings.children, |_| ())?.finish(true)
}
