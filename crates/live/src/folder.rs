//! The folder that a recording is made in.

use std::cell::Cell;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use jitlens_read::{Manifest, ManifestFile};

use jitlens_model::BenchmarkPlan;

use crate::Error;
use crate::collect::logs_in;

const MANIFEST: &str = "recording.json";
pub(crate) const JOURNAL: &str = "measured.jsonl";

/// A folder that only the user can read, since the logs hold command lines and system properties.
pub struct Folder {
    shown: PathBuf,
    absolute: String,
    created: bool,
    /// How many JVMs started after it had reached its size.
    pub(crate) late_jvms: Cell<usize>,
    /// All that was measured has been written.
    pub(crate) is_whole: Cell<bool>,
}

impl Folder {
    /// Takes the given folder, which must be new or empty. Without one it makes one in the working folder, or where
    /// that fails, among the temporary files.
    pub fn create(given: Option<&Path>) -> Result<Folder, Error> {
        match given {
            Some(path) => Folder::at(path.to_owned()),
            None => Folder::within(Path::new("")).or_else(|_| Folder::temporary()),
        }
    }

    pub(crate) fn temporary() -> Result<Folder, Error> {
        Folder::within(&std::env::temp_dir())
    }

    fn within(parent: &Path) -> Result<Folder, Error> {
        let name = jiff::ZonedDateTime::now().strftime("jitlens-%Y%m%d-%H%M%S").to_string();
        let mut path = parent.join(&name);
        for attempt in 2.. {
            fit_for_jvm(&path)?;
            match private_folder().create(&path) {
                Ok(()) => break,
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    path = parent.join(format!("{name}-{attempt}"))
                }
                Err(cause) => return Err(Error::Folder { path, cause }),
            }
        }
        Folder::at(path).map(|folder| Folder { created: true, ..folder })
    }

    fn at(path: PathBuf) -> Result<Folder, Error> {
        let absolute = fit_for_jvm(&path)?;
        let folder = Folder {
            created: !path.exists(),
            shown: path.clone(),
            absolute,
            late_jvms: Cell::new(0),
            is_whole: Cell::new(false),
        };
        let failed = |cause| Error::Folder { path: path.clone(), cause };
        private_folder().recursive(true).create(&path).map_err(failed)?;
        if fs::read_dir(&path).map_err(failed)?.next().is_some() {
            return Err(Error::NotEmpty(path));
        }
        #[cfg(unix)]
        fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o700)).map_err(failed)?;
        // A JVM that cannot open its log does not start, so find that out now.
        folder.write_manifest(Vec::new()).map_err(failed)?;
        Ok(folder)
    }

    /// As the user gave it.
    pub fn path(&self) -> &Path {
        &self.shown
    }

    /// For JVMs, which may run in another working folder.
    pub(crate) fn absolute(&self) -> &str {
        &self.absolute
    }

    /// It is replaced whole, since the recording may be read at any moment.
    pub(crate) fn write_manifest(&self, benchmarks: Vec<BenchmarkPlan>) -> io::Result<()> {
        let working_folder = std::env::current_dir().ok().and_then(|path| path.into_os_string().into_string().ok());
        let files = logs_in(&self.shown).into_iter().map(|(name, pid)| ManifestFile { name, pid }).collect();
        let manifest = Manifest {
            jitlens_recording: Manifest::VERSION,
            working_folder,
            files,
            benchmarks,
            late_jvms: self.late_jvms.get(),
            unfinished: !self.is_whole.get(),
        };
        let mut file = tempfile::NamedTempFile::new_in(&self.shown)?;
        writeln!(file, "{}", serde_json::to_string(&manifest)?)?;
        file.persist(self.shown.join(MANIFEST)).map(drop).map_err(|error| error.error)
    }

    /// Whether probes or counters told of a JVM, which then need not have left a log.
    pub(crate) fn has_measurements(&self) -> bool {
        let lines = fs::File::open(self.shown.join(JOURNAL)).map(|file| io::BufRead::lines(io::BufReader::new(file)));
        lines
            .into_iter()
            .flatten()
            .map_while(Result::ok)
            .take(1000)
            .any(|line| line.contains("{\"compile\":") || line.contains("{\"jvm\":"))
    }

    /// For a temporary folder, all of whose files are ours.
    pub(crate) fn empty(&self, remove: bool) {
        crate::collect::names_in(&self.shown).for_each(|name| _ = fs::remove_file(self.shown.join(name)));
        if remove {
            self.remove_unused();
        }
    }

    /// Leaves nothing behind, unless something else has been put in the folder.
    pub(crate) fn remove_unused(&self) {
        [MANIFEST, JOURNAL].iter().for_each(|name| _ = fs::remove_file(self.shown.join(name)));
        if self.created {
            let _ = fs::remove_dir(&self.shown);
        }
    }
}

fn private_folder() -> fs::DirBuilder {
    #[allow(unused_mut)]
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
}

/// The absolute path, if `-Xlog` can be told it: that option expands these placeholders, and has no escapes.
pub(crate) fn fit_for_jvm(path: &Path) -> Result<String, Error> {
    let absolute = std::path::absolute(path).map_err(|cause| Error::Folder { path: path.to_owned(), cause })?;
    let is_fit = |text: &&str| !["\"", "%p", "%t", "%h", "\n"].iter().any(|unfit| text.contains(unfit));
    absolute.to_str().filter(is_fit).map(str::to_owned).ok_or(Error::UnfitPath(absolute.clone()))
}
