//! Writes a file whole or not at all.

use std::fs::File;
use std::io;
use std::path::Path;

/// What was there before stays, unless `fill` succeeds.
pub fn write(path: &Path, fill: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Made as any new file is, so that it has the usual permissions.
    let file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    fill(file.as_file())?;
    file.persist(path).map(drop).map_err(|error| error.error)
}
