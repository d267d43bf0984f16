//! Which files the user's arguments stand for.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Cause;

/// A file, a pipe, or `-` for standard input.
pub struct Input {
    pub path: PathBuf,
    /// Unknown for a pipe.
    pub bytes: Option<u64>,
    /// Found in a folder, not named by the user.
    pub in_folder: bool,
}

impl Input {
    pub fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }

    pub fn name(&self) -> String {
        if self.is_stdin() { "standard input".into() } else { self.path.display().to_string() }
    }
}

/// The input itself, or all regular files in and below a folder, in the order of their names.
pub fn list(path: &Path) -> Result<Vec<Input>, Cause> {
    let mut input = Input { path: path.to_owned(), bytes: None, in_folder: false };
    if !input.is_stdin() {
        let metadata = fs::metadata(path)?;
        if metadata.is_dir() {
            let mut found = Vec::new();
            walk(path, &mut found)?;
            found.sort_by(|a, b| a.path.cmp(&b.path));
            return Ok(found);
        }
        input.bytes = metadata.is_file().then_some(metadata.len());
    }
    Ok(vec![input])
}

fn walk(folder: &Path, found: &mut Vec<Input>) -> Result<(), Cause> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        // Links to files are followed, as in Kubernetes' log folders. Links to folders could form a loop.
        if entry.file_type()?.is_dir() {
            let named = |cause| Cause::Io(std::io::Error::other(format!("{}: {cause}", path.display())));
            walk(&path, found).map_err(named)?;
        } else if let Some(file) = fs::metadata(&path).ok().filter(fs::Metadata::is_file) {
            found.push(Input { path, bytes: Some(file.len()), in_folder: true });
        }
    }
    Ok(())
}
