//! Writes files whole or not at all, and never over an input.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jitlens_analysis::Scope;
use tempfile::{NamedTempFile, TempPath};

/// Files that take their names only when all are complete. Dropping it removes them.
#[derive(Default)]
pub struct WholeFiles(Vec<(TempPath, PathBuf)>);

impl WholeFiles {
    pub fn add(&mut self, path: &Path, fill: impl FnOnce(&NamedTempFile) -> Result<()>) -> Result<()> {
        // A link stays a link.
        let target = path.canonicalize().unwrap_or(path.to_owned());
        ensure!(!target.exists() || target.is_file(), "{} is no regular file", path.display());
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Made as any new file is, so that it has the usual permissions.
        let made = tempfile::Builder::new()
            .make_in(folder, |path| File::create_new(path))
            .map_err(|error| std::io::Error::from(error.kind()).into());
        let filled = made.and_then(|file| {
            target.metadata().ok().map(|old| file.as_file().set_permissions(old.permissions())).transpose()?;
            fill(&file).map(|()| file.into_temp_path())
        });
        self.0.push((filled.with_context(|| path.display().to_string())?, target));
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        self.0.into_iter().try_for_each(|(file, path)| file.persist(&path).with_context(|| path.display().to_string()))
    }
}

/// What was there before stays, unless `fill` succeeds.
pub fn write(path: &Path, fill: impl FnOnce(&NamedTempFile) -> Result<()>) -> Result<()> {
    let mut files = WholeFiles::default();
    files.add(path, fill)?;
    files.finish()
}

/// Refuses to write over an input.
pub fn spare(scopes: &[Scope<'_>], output: &Path) -> Result<()> {
    let Some(target) = output.canonicalize().ok().filter(|path| path.is_file()) else { return Ok(()) };
    let mut names =
        scopes.iter().flat_map(|scope| &scope.run.sources).flat_map(|source| Path::new(&source.name).ancestors());
    let is_manifest = target.ends_with("recording.json");
    ensure!(
        !is_manifest && !names.any(|name| name.canonicalize().is_ok_and(|input| input == target)),
        "{} is one of the inputs",
        output.display()
    );
    Ok(())
}
