//! Processes to model: starts a command so that its JVMs log what they do, and keeps those logs.
//!
//! The program must not notice: it keeps its input, output, signals, exit status and its own JVM options.

mod children;
mod collect;
mod error;
mod folder;
mod java_command;
mod launch;
mod logging;
#[cfg_attr(not(unix), path = "supervise_portable.rs")]
mod supervise;

pub use error::Error;
pub use folder::Folder;
pub use launch::{Ended, record};
pub use supervise::exit_like;
