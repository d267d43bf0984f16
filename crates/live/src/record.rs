//! Records a command: its JVMs' own logs, and on Linux samples of their CPU time.

use std::ffi::OsString;

use crate::java_command::JavaCommand;
use crate::launch::{Ended, Launched};
use crate::logging::Logging;
use crate::{Error, Folder};

/// With `children`, JVMs that a directly started JVM starts are recorded too. Behind a wrapper they always are.
#[cfg(target_os = "linux")]
pub fn record(words: &[OsString], folder: Folder, children: bool) -> Result<Ended, Error> {
    use std::time::Duration;

    use crate::platform::{Journal, Sampler};

    let (mut journal, mut sampler) = (Journal::create(&folder), Err("the command did not start".to_owned()));
    let prepare = |pid| sampler = Sampler::of_command(pid);
    let mut launched =
        Launched::start(words, JavaCommand::recognise(words), folder, &Logging::full(), children, prepare)?;
    // Often at first, so that even a short JVM is still there to be asked where its interpreter is.
    let mut tick = Duration::from_millis(10);
    while let Ok(sampler) = &mut sampler {
        let has_ended = launched.has_ended_within(tick);
        sampler.drain(&mut journal);
        journal.flush();
        tick = tick.mul_f32(1.1).min(Duration::from_millis(200));
        if has_ended {
            break;
        }
    }
    let unsampled = sampler.err().map(|reason| format!("The recording has no CPU samples: {reason}."));
    let unwritten = journal.finish();
    let mut ended = launched.finish(true)?;
    ended.notes.extend(unsampled.into_iter().chain(unwritten).filter(|_| ended.recorded));
    Ok(ended)
}

#[cfg(not(target_os = "linux"))]
pub fn record(words: &[OsString], folder: Folder, children: bool) -> Result<Ended, Error> {
    Launched::start(words, JavaCommand::recognise(words), folder, &Logging::full(), children, |_| ())?.finish(true)
}
