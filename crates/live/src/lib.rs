//! Processes to model: starts a command so that its JVMs log what they do, and on Linux watches JVMs as they run.
//!
//! The program must not notice: it keeps its input, output, signals, exit status, JVM options and compiled code.
//!
//! ```no_run
//! use jitlens_live::{Folder, Settings, record};
//!
//! let (folder, settings) = (Folder::create(None)?, Settings { children: false, light: false, max_bytes: 1 << 30 });
//! let ended = record(&["java".into(), "-version".into()], folder, settings)?;
//! println!("{}, recorded: {}", ended.status, ended.recorded);
//! # Ok::<(), jitlens_live::Error>(())
//! ```

mod collect;
mod daemons;
#[cfg(not(target_os = "linux"))]
mod elsewhere;
mod error;
mod folder;
mod java_command;
mod launch;
#[cfg(target_os = "linux")]
mod linux;
mod logging;
mod record;
#[cfg_attr(not(unix), path = "supervise_portable.rs")]
mod supervise;

#[cfg(not(target_os = "linux"))]
use elsewhere as platform;
pub use error::Error;
pub use folder::Folder;
pub use launch::Ended;
#[cfg(target_os = "linux")]
use linux as platform;
#[cfg(target_os = "linux")]
pub use linux::{MOST_METHODS, News, Request, Topics, Trace, diagnose, jvms, now, status};
pub use platform::record;
pub use record::{Settings, jvm_options, run_unrecorded};
pub use supervise::exit_like;
