//! Why a command could not be recorded. Each of these comes before the command has started.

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
    #[error("cannot start {command}: {cause}")]
    Start { command: String, cause: io::Error },
}
