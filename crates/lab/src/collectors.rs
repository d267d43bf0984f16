//! The collectors, and how to choose and log each.

use crate::Jdk;

/// Each collector as jitlens names it, with the JDKs that have it and the flags that choose it.
const COLLECTORS: [(&str, &[u32], &str); 9] = [
    ("Serial", &[8, 11, 17, 21, 25], "-XX:+UseSerialGC"),
    ("Parallel", &[8, 11, 17, 21, 25], "-XX:+UseParallelGC"),
    ("CMS", &[8, 11], "-XX:+UseConcMarkSweepGC"),
    ("G1", &[8, 11, 17, 21, 25], "-XX:+UseG1GC"),
    ("ZGC", &[11, 17, 21], "-XX:+UseZGC"),
    ("Generational ZGC", &[21], "-XX:+UseZGC -XX:+ZGenerational"),
    ("Generational ZGC", &[25], "-XX:+UseZGC"),
    ("Shenandoah", &[17, 21, 25], "-XX:+UseShenandoahGC"),
    ("Generational Shenandoah", &[25], "-XX:+UseShenandoahGC -XX:ShenandoahGCMode=generational"),
];

impl Jdk {
    /// The name and the flags of each collector that this JDK has.
    pub fn collectors(&self) -> impl Iterator<Item = (&'static str, Vec<&'static str>)> {
        let flags = |flags: &'static str| ["-XX:+UnlockExperimentalVMOptions"].into_iter().chain(flags.split(' '));
        COLLECTORS
            .into_iter()
            .filter(|row| row.1.contains(&self.version))
            .map(move |row| (row.0, flags(row.2).collect()))
    }

    /// The options for a detailed log of collections and safepoints.
    pub fn log_gc(&self, file: &str) -> Vec<String> {
        match self.version {
            8 => vec![
                format!("-Xloggc:{file}"),
                "-XX:+PrintGCDetails".into(),
                "-XX:+PrintGCApplicationStoppedTime".into(),
            ],
            _ => vec![format!("-Xlog:gc*,safepoint:file={file}::filecount=0")],
        }
    }
}
