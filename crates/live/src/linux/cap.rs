//! Keeps a recording within its size, with what its JVMs write into /tmp.
//!
//! A JVM's logs cannot be switched off. So a log is cut loose: a copy takes its name, and the file that the JVM goes on
//! writing to, which now has none, is emptied at every look. The JVM notices nothing.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use jitlens_model::GivenUp;

use crate::collect::{logs_in, names_in};

pub struct Cap {
    bytes: u64,
    folder: PathBuf,
    reached: Option<GivenUp>,
    /// Each with the JVM that writes to it.
    loose: Vec<(u32, File)>,
    /// The files that stand in for loose ones.
    copies: Vec<(PathBuf, u64)>,
    /// The files that were there when their step was reached. What they had by then is kept.
    spared: HashSet<PathBuf>,
    /// The JVMs that had their logs by the last step.
    earlier: HashSet<u32>,
    /// Those that have lost a log since.
    pub left_out: HashSet<u32>,
}

/// A file that a running JVM writes to, and the step at which it is given up.
struct Growing {
    step: GivenUp,
    pid: u32,
    path: PathBuf,
    bytes: u64,
}

fn step_of(log: &str) -> GivenUp {
    if log.starts_with("jit") { GivenUp::CompileLog } else { GivenUp::Everything }
}

impl Cap {
    pub fn new(bytes: u64, folder: &Path) -> Cap {
        Cap {
            bytes,
            folder: folder.to_owned(),
            reached: None,
            loose: Vec::new(),
            copies: Vec::new(),
            spared: HashSet::new(),
            earlier: HashSet::new(),
            left_out: HashSet::new(),
        }
    }

    fn growing(&self, running: &[u32]) -> Vec<Growing> {
        let in_tmp = names_in("/tmp".as_ref()).filter_map(|name| {
            Some((GivenUp::Tasks, jitlens_read::thread_file_pid(&name)?, Path::new("/tmp").join(name)))
        });
        let logs =
            logs_in(&self.folder).into_iter().filter(|(name, _)| name.ends_with(".log") || name.ends_with(".current"));
        let logs = logs.map(|(name, pid)| (step_of(&name), pid, self.folder.join(name)));
        let measured = |(step, pid, path): (GivenUp, u32, PathBuf)| {
            let file = fs::symlink_metadata(&path).ok()?;
            let is_copy = self.copies.iter().any(|(copy, inode)| *copy == path && *inode == file.ino());
            let is_ours = file.is_file() && file.uid() == rustix::process::geteuid().as_raw();
            (is_ours && !is_copy).then_some(Growing { step, pid, path, bytes: file.len() })
        };
        in_tmp.chain(logs).filter(|file| running.contains(&file.1)).filter_map(measured).collect()
    }

    /// Gives what has been given up since the last look.
    pub fn enforce(&mut self, running: &[u32]) -> Vec<GivenUp> {
        self.loose.retain(|(pid, file)| file.set_len(0).is_ok() && running.contains(pid));
        let growing = self.growing(running);
        let of_step = |step| growing.iter().filter(|file| file.step == step).map(|file| file.bytes).sum::<u64>();
        let in_folder = names_in(&self.folder).filter_map(|name| fs::symlink_metadata(self.folder.join(name)).ok());
        let used = in_folder.map(|file| file.len()).sum::<u64>() + of_step(GivenUp::Tasks);
        // Each step needs room for its copies. An exiting JVM copies its tasks too.
        let steps = [
            (GivenUp::Tasks, used + of_step(GivenUp::Tasks), 70),
            (GivenUp::CompileLog, used + of_step(GivenUp::CompileLog), 80),
            (GivenUp::Everything, used, 90),
        ];
        let before = self.reached;
        let is_due = |&&(_, needed, percent): &&(GivenUp, u64, u64)| needed >= self.bytes / 100 * percent;
        let reached = before.max(steps.iter().rfind(is_due).map(|step| step.0));
        self.reached = reached;
        self.spared.extend(
            growing
                .iter()
                .filter(|file| before < Some(file.step) && Some(file.step) <= reached)
                .map(|file| file.path.clone()),
        );
        for file in growing.iter().filter(|file| Some(file.step) <= reached) {
            // On an error the file stays as it is, and the next look tries again.
            if self.cut_loose(file, self.spared.contains(&file.path)).is_ok() {
                let is_late =
                    !self.spared.remove(&file.path) && file.step > GivenUp::Tasks && !self.earlier.contains(&file.pid);
                self.left_out.extend(is_late.then_some(file.pid));
            }
        }
        self.remove_latecomers(before);
        steps.into_iter().map(|step| step.0).filter(|&step| before < Some(step) && Some(step) <= self.reached).collect()
    }

    /// A JVM may come and go between two looks.
    fn remove_latecomers(&mut self, before: Option<GivenUp>) {
        for (name, pid) in logs_in(&self.folder) {
            if self.reached != before {
                self.earlier.insert(pid);
            } else if Some(step_of(&name)) <= self.reached && !self.earlier.contains(&pid) {
                self.left_out.insert(pid);
                let _ = (!crate::supervise::is_running(pid)).then(|| fs::remove_file(self.folder.join(name)));
            }
        }
    }

    pub fn reached(&self) -> impl Iterator<Item = GivenUp> {
        [GivenUp::Tasks, GivenUp::CompileLog, GivenUp::Everything]
            .into_iter()
            .filter(|&step| Some(step) <= self.reached)
    }

    fn cut_loose(&mut self, file: &Growing, keep: bool) -> io::Result<()> {
        let mut original = File::options().read(true).write(true).custom_flags(libc::O_NOFOLLOW).open(&file.path)?;
        let name = file.path.file_name().unwrap_or_default().to_string_lossy();
        if keep {
            let mut copy = tempfile::NamedTempFile::new_in(&self.folder)?;
            io::copy(&mut io::Read::take(&mut original, file.bytes), &mut copy)?;
            // Rotation would push out a GC log that kept its name.
            copy.persist(self.folder.join(if file.step == GivenUp::Tasks {
                name.into_owned()
            } else {
                format!("{name}.kept")
            }))?;
        }
        fs::remove_file(&file.path)?;
        if file.step == GivenUp::Everything {
            // A JVM that finds no file to rotate says so on its stdout.
            self.copies.retain(|(path, _)| *path != file.path);
            self.copies.push((file.path.clone(), File::create_new(&file.path)?.metadata()?.ino()));
            for rotated in (0..5).map(|index| format!("{}.{index}", file.path.display())).filter(|_| keep) {
                let _ = fs::rename(&rotated, format!("{rotated}.kept"));
            }
        }
        original.set_len(0)?;
        self.loose.push((file.pid, original));
        Ok(())
    }
}
