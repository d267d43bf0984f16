//! Brings into the folder what a recording's JVMs wrote elsewhere: the user's own logs, and what a killed JVM left.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use jitlens_model::BenchmarkPlan;

use crate::logging::OwnLogs;
use crate::{Folder, supervise};

/// A JVM's options stand within this much of the start of its logs.
const HEAD_BYTES: u64 = 1 << 20;

pub struct Collector<'f> {
    folder: &'f Folder,
    since: SystemTime,
    wants_compile_log: bool,
    notes: Vec<String>,
}

impl<'f> Collector<'f> {
    pub fn new(folder: &'f Folder, start: SystemTime, wants_compile_log: bool) -> Collector<'f> {
        // File systems stamp files from a coarse clock.
        Collector { folder, since: start - Duration::from_millis(50), wants_compile_log, notes: Vec::new() }
    }

    fn logs(&self) -> Vec<(String, u32)> {
        logs_in(self.folder.path())
    }

    pub fn pids(&self) -> BTreeSet<u32> {
        self.logs().into_iter().map(|(_, pid)| pid).collect()
    }

    /// `direct` is the pid and the options of a JVM that was the command itself.
    pub fn collect(&mut self, direct: Option<(u32, Vec<String>)>) {
        // Where several JVMs wrote to one file, it holds the last one's log.
        let mut own_logs = BTreeMap::new();
        let mut logs = self.logs();
        logs.sort_by_key(|(name, _)| fs::metadata(self.folder.path().join(name)).and_then(|file| file.modified()).ok());
        let logged = logs.iter().filter_map(|(name, pid)| Some((*pid, self.options_in(name)?)));
        let others = logged.filter(|(pid, _)| direct.as_ref().is_none_or(|(direct, _)| pid != direct));
        for (pid, options) in others.collect::<Vec<_>>().into_iter().chain(direct) {
            let own = OwnLogs::of(&options);
            let has = |kind: &str| logs.iter().any(|(name, its)| *its == pid && name.starts_with(kind));
            let wanted = [("jit", own.compile_log), ("gc", own.gc_log)].into_iter().filter(|(kind, _)| !has(kind));
            for (kind, template) in wanted.filter_map(|(kind, template)| Some((kind, template?))) {
                own_logs.insert(template.replace("%p", &format!("pid{pid}")), (kind, pid));
            }
        }
        for (template, (kind, pid)) in own_logs {
            self.copy_own_log(&template, kind, pid);
        }
        for pid in self.pids() {
            if supervise::is_running(pid) {
                self.notes.push(self.still_runs(pid));
            } else {
                self.rescue_thread_files(pid);
            }
        }
    }

    fn still_runs(&self, pid: u32) -> String {
        let heads = self.logs().into_iter().filter(|log| log.1 == pid).filter_map(|(name, _)| self.head(&name));
        let command =
            heads.filter_map(|head| Some(header_field(&head, "<command>\n", "] java_command: ")?.to_owned())).next();
        let mut jvm = jitlens_model::Jvm::default();
        jvm.set_program(&command.unwrap_or_default());
        let daemon = jvm.program.as_deref().and_then(crate::daemons::find);
        let stop = daemon.map_or(format!("kill {pid}"), |daemon| daemon.stop.to_owned());
        let program = jvm.program.map(|program| format!(" ({program})")).unwrap_or_default();
        format!(
            "The JVM with pid {pid}{program} still runs, and logs into the recording without a cap until it ends. Stop it with `{stop}`."
        )
    }

    pub fn finish(mut self) -> Vec<String> {
        let logs = self.logs();
        let compiles = |pid: &u32| logs.iter().any(|(name, its)| its == pid && name.starts_with("jit"));
        self.notes.extend(self.pids().into_iter().filter(|pid| self.wants_compile_log && !compiles(pid)).map(|pid| {
            format!(
                "The JVM with pid {pid} left no compile log in the recording: it stopped while starting, or its own \
                 -XX:LogFile, -XX:-LogCompilation or JAVA_TOOL_OPTIONS took the place of ours."
            )
        }));
        if let Err(error) = self.folder.write_manifest(self.benchmarks()) {
            self.notes.push(format!("The recording's manifest could not be written: {error}."));
        }
        self.notes
    }

    /// The JVM's options, from the header of a compile log or of a unified log.
    fn options_in(&self, name: &str) -> Option<Vec<String>> {
        Some(
            header_field(&self.head(name)?, "<args>\n", "] jvm_args: ")?
                .split_whitespace()
                .map(str::to_owned)
                .collect(),
        )
    }

    fn head(&self, name: &str) -> Option<String> {
        let mut head = Vec::new();
        File::open(self.folder.path().join(name)).ok()?.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
        Some(String::from_utf8_lossy(&head).into_owned())
    }

    /// Each JVM's command and class path, if there are several.
    fn commands(&self) -> BTreeMap<u32, (String, String)> {
        let logs = if self.pids().len() > 1 { self.logs() } else { Vec::new() };
        let command = |(name, pid): (String, u32)| {
            let head = self.head(&name)?;
            let class_path = header_field(&head, "java.class.path=", "] java_class_path (initial): ")?.to_owned();
            Some((pid, (header_field(&head, "<command>\n", "] java_command: ")?.to_owned(), class_path)))
        };
        logs.into_iter().filter_map(command).collect()
    }

    pub fn has_jmh_forks(&self) -> bool {
        self.commands().values().any(|(command, _)| command.starts_with("org.openjdk.jmh.runner.ForkedMain"))
    }

    /// They are saved now, because a benchmark's jar is built anew for the next run.
    fn benchmarks(&self) -> Vec<BenchmarkPlan> {
        let plans = |(&pid, (command, class_path)): (&u32, &(String, String))| {
            jitlens_read::benchmark_plans(pid, command, &std::env::split_paths(class_path).collect::<Vec<_>>())
        };
        if self.has_jmh_forks() { self.commands().iter().flat_map(plans).collect() } else { Vec::new() }
    }

    fn copy_own_log(&mut self, template: &str, kind: &str, pid: u32) {
        let path = Path::new(template);
        let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let pattern = path.file_name().unwrap_or_default().to_string_lossy();
        let is_device = parent.starts_with("/dev") && !parent.starts_with("/dev/shm") || parent.starts_with("/proc");
        let files = names_in(parent).filter(|name| !is_device && is_from_template(name, &pattern));
        let files: Vec<String> = files.filter(|name| self.is_fresh(fs::metadata(parent.join(name)))).collect();
        let copy =
            |name: &String| fs::copy(parent.join(name), self.folder.path().join(format!("{kind}-{pid}-{name}"))).err();
        let problem = if files.is_empty() { Some(io::ErrorKind::NotFound.into()) } else { files.iter().find_map(copy) };
        self.notes.extend(problem.map(|problem: io::Error| {
            format!("The JVM with pid {pid} logs to its own {template}, which is not in the recording: {problem}.")
        }));
    }

    /// A JVM that does not exit in order leaves its tasks in files of their own, which nothing else cleans up.
    fn rescue_thread_files(&mut self, pid: u32) {
        // On Linux HotSpot takes no notice of TMPDIR.
        for place in BTreeSet::from([PathBuf::from("/tmp"), std::env::temp_dir(), PathBuf::from(".")]) {
            for name in names_in(&place).filter(|name| jitlens_read::thread_file_pid(name) == Some(pid)) {
                let (from, to) = (place.join(&name), self.folder.path().join(&name));
                if !self.is_fresh(fs::symlink_metadata(&from)) || to.exists() {
                    continue;
                }
                let moved =
                    fs::rename(&from, &to).or_else(|_| fs::copy(&from, &to).and_then(|_| fs::remove_file(&from)));
                self.notes.extend(moved.err().map(|error| format!("{} could not be moved: {error}.", from.display())));
            }
        }
    }

    fn is_fresh(&self, metadata: io::Result<fs::Metadata>) -> bool {
        metadata.is_ok_and(|file| file.is_file() && file.modified().is_ok_and(|modified| modified >= self.since))
    }
}

/// The rest of the line behind one of two openings: a compile log's, and a unified log's.
fn header_field<'h>(head: &'h str, in_compile_log: &str, in_unified_log: &str) -> Option<&'h str> {
    head.split_once(in_compile_log).or_else(|| head.split_once(in_unified_log))?.1.lines().next()
}

/// The logs in a recording, each with the pid in its name: `jit-pid12-...`, `gc-12-...`.
pub fn logs_in(folder: &Path) -> Vec<(String, u32)> {
    let pid = |name: &str| name.split('-').nth(1)?.trim_start_matches("pid").parse().ok();
    let mut logs: Vec<_> = names_in(folder).filter_map(|name| Some((name.clone(), pid(&name)?))).collect();
    logs.sort();
    logs
}

pub fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok())
}

/// `%t` stands for a start time, and rotation adds `.3` or `.3.current`.
fn is_from_template(name: &str, template: &str) -> bool {
    const TIME: usize = "2027-01-02_15-56-42".len();
    let rest = match template.split_once("%t") {
        Some((before, after)) => name.strip_prefix(before).and_then(|rest| rest.get(TIME..)?.strip_prefix(after)),
        None => name.strip_prefix(template),
    };
    let is_rotation =
        |rest: &str| rest.strip_prefix('.').is_some_and(|n| n.trim_end_matches(".current").parse::<u32>().is_ok());
    rest.is_some_and(|rest| rest.is_empty() || is_rotation(rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_covers_times_and_rotation_only() {
        assert!(is_from_template("gc-2027-01-02_15-56-42.log.0.current", "gc-%t.log"));
        assert!(is_from_template("gc.log", "gc.log"));
        assert!(!is_from_template("gc.log.bak", "gc.log"));
    }
}
