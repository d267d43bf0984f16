//! The CPU quota of a process's cgroup, and how often the group has run into it. Both versions of cgroups are read.

use std::fs;
use std::path::{Path, PathBuf};

use jitlens_read::journal::Entry;
use procfs::process::Process;

pub struct Quota {
    /// In processors' worth of time.
    pub processors: f64,
    statistics: PathBuf,
}

impl Quota {
    /// The tightest among the process's group and those above it that are in sight. The outer `None` is where no
    /// group is.
    pub fn of(process: &Process) -> Option<Option<Quota>> {
        let (groups, mounts) = (process.cgroups().ok()?, Process::myself().ok()?.mountinfo().ok()?);
        let folders = groups.0.iter().flat_map(|group| {
            mounts.iter().filter_map(|mount| {
                let is_first_version =
                    group.controllers.iter().any(|name| name == "cpu") && mount.super_options.contains_key("cpu");
                (is_first_version || group.hierarchy == 0 && mount.fs_type == "cgroup2").then_some(())?;
                let below = Path::new(&group.pathname).strip_prefix(&mount.root).ok()?;
                Some(below.ancestors().map(|path| mount.mount_point.join(path)))
            })
        });
        let folders: Vec<PathBuf> = folders.flatten().filter(|folder| folder.join("cpu.stat").exists()).collect();
        let quotas = folders.iter().filter_map(|folder| Quota::at(folder));
        (!folders.is_empty()).then(|| quotas.min_by(|a, b| a.processors.total_cmp(&b.processors)))
    }

    fn at(folder: &Path) -> Option<Quota> {
        let read = |name| fs::read_to_string(folder.join(name)).ok();
        let pair = read("cpu.max").or_else(|| Some(read("cpu.cfs_quota_us")? + &read("cpu.cfs_period_us")?))?;
        // No quota is `max` or -1.
        let mut numbers = pair.split_whitespace().map(|word| word.parse::<u32>().ok().map(f64::from));
        Some(Quota { processors: numbers.next()?? / numbers.next()??, statistics: folder.join("cpu.stat") })
    }

    pub fn throttling(&self) -> Option<Entry> {
        let text = fs::read_to_string(&self.statistics).ok()?;
        let value = |name| text.lines().find_map(|line| line.strip_prefix(name)?.parse::<u64>().ok());
        let nanos = value("throttled_time ").or(value("throttled_usec ").map(|micros| micros.saturating_mul(1000)))?;
        Some(Entry::Throttling {
            periods: value("nr_periods ")?,
            throttled_periods: value("nr_throttled ")?,
            nanos: nanos as i64,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_second_versions_files_are_read() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
        write("cpu.max", "max 100000\n");
        assert!(Quota::at(folder.path()).is_none());
        write("cpu.max", "50000 100000\n");
        write("cpu.stat", "usage_usec 9\nnr_periods 20\nnr_throttled 12\nthrottled_usec 700\n");
        let quota = Quota::at(folder.path()).unwrap();
        assert_eq!(quota.processors, 0.5);
        assert!(matches!(
            quota.throttling(),
            Some(Entry::Throttling { periods: 20, throttled_periods: 12, nanos: 700_000 })
        ));
    }
}
