//! How to record a command, and the JVM options that record the same without jitlens.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitStatus};

use crate::Error;
use crate::logging::Logging;
use crate::supervise::Supervised;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// Also record the JVMs that a directly started JVM starts. Behind a wrapper they always are.
    pub children: bool,
    /// No compile log.
    pub light: bool,
    /// Of the folder and of the compiler threads' files together.
    pub max_bytes: u64,
}

/// For a JVM of that release which jitlens does not start.
pub fn jvm_options(release: u32, folder: &Path, settings: Settings) -> Result<Vec<String>, Error> {
    Ok(Logging::recording(settings.light, settings.max_bytes)
        .options(release > 8, &crate::folder::fit_for_jvm(folder)?))
}

/// Runs the command as a recording would, with nothing added.
pub fn run_unrecorded(words: &[OsString]) -> Result<ExitStatus, Error> {
    let mut command = Command::new(words.first().cloned().unwrap_or_default());
    let ended = Supervised::start(command.args(words.iter().skip(1)), |_| ()).and_then(Supervised::wait);
    ended
        .map(|(status, _)| status)
        .map_err(|cause| Error::Start { command: command.get_program().display().to_string(), cause })
}
