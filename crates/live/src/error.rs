//! Why a command could not be recorded, or a JVM not be watched.

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: cannot be used for the recording: {cause}; name another folder with --output", .path.display())]
    Folder { path: PathBuf, cause: io::Error },
    #[error("{}: the folder is not empty; name a new one with --output", .0.display())]
    NotEmpty(PathBuf),
    #[error("{}: a JVM cannot log to a path with \", %p, %t, %h or a line break; name another with --output", .0.display())]
    UnfitPath(PathBuf),
    #[error("no process has the pid {0}; `jitlens ps` lists the JVMs")]
    NoSuchProcess(u32),
    #[error("process {pid} ({name}) is no HotSpot JVM, or has not loaded one yet; `jitlens ps` lists the JVMs")]
    NoJvm { pid: u32, name: String },
    #[error("no permission to look into process {pid}; run jitlens as its user (uid {uid}) or as root")]
    NotOurs { pid: u32, uid: u32 },
    #[error("cannot trace JVM {pid} through {way}: {reason}")]
    NoWay { pid: u32, way: &'static str, reason: String },
    #[error("cannot trace the command through {way}: {reason}")]
    NoWayToLaunch { way: &'static str, reason: String },
    #[error("cannot start {command}: {cause}")]
    Start { command: String, cause: io::Error },
}
