//! What launching needs of a system that is not Linux, where nothing is watched from outside.

use std::collections::BTreeSet;
use std::io;
use std::process::{Child, Command};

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
