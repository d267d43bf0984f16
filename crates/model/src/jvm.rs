//! Which JVM a run was.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::{Collector, Machine, WallTime};

/// Holds no environment variable. Properties and program arguments are only in `command_line`, which outputs show on request.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Jvm {
    /// The VM's release: `25.0.3+9-LTS`, or `25.472-b08` for JDK 8u472.
    pub version: Option<String>,
    pub pid: Option<u32>,
    /// The wall clock at uptime zero.
    pub started: Option<WallTime>,
    /// The main class, or the jar's file name.
    pub program: Option<String>,
    pub collector: Option<Collector>,
    pub machine: Machine,
    /// All of its options, and its command with the arguments.
    pub command_line: [Option<String>; 2],
    /// Where its classes were.
    pub class_path: Vec<PathBuf>,
    /// The `-X` options, in order.
    pub flags: Vec<String>,
    /// The values of its numeric and boolean flags, defaults included, where a source lists them.
    pub settings: BTreeMap<String, String>,
}

impl Jvm {
    /// The Java release: 8, 11, 25.
    pub fn major(&self) -> Option<u32> {
        let version = self.version.as_deref()?;
        let first: u32 = version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
        // Up to JDK 8, HotSpot had version numbers of its own, followed by "-b" and the build.
        let own_numbering = version.split_once("-b").is_some_and(|(_, build)| build.starts_with(char::is_numeric));
        Some(match first {
            25 if own_numbering && !version.contains('+') => 8,
            21..=24 if own_numbering && !version.contains('+') => 7,
            ..=20 if own_numbering && !version.contains('+') => 6,
            _ => first,
        })
    }

    /// As people call it: `25.0.3+9-LTS`, or `8 (HotSpot 25.472-b08)`.
    pub fn release(&self) -> Option<String> {
        let version = self.version.clone()?;
        Some(
            self.major()
                .filter(|&major| major <= 8 && !version.starts_with("1."))
                .map_or(version.clone(), |major| format!("{major} (HotSpot {version})")),
        )
    }

    /// The value of the last `-XX:name=value`; "true" or "false" for `-XX:+name` and `-XX:-name`.
    pub fn flag(&self, name: &str) -> Option<&str> {
        self.flags.iter().rev().filter_map(|flag| flag.strip_prefix("-XX:")).find_map(|flag| {
            match flag.split_at_checked(1)? {
                ("+", rest) if rest == name => Some("true"),
                ("-", rest) if rest == name => Some("false"),
                _ => flag.strip_prefix(name)?.strip_prefix('='),
            }
        })
    }

    /// A flag's value, whether the user gave it or the JVM chose it.
    pub fn setting(&self, name: &str) -> Option<&str> {
        self.settings.get(name).map(String::as_str).or_else(|| self.flag(name))
    }

    /// Takes the tuning flags from a JVM's arguments, leaving out properties, agents, commands to run on errors, and
    /// values that are no numbers.
    pub fn set_flags(&mut self, arguments: &str) {
        // A log does not quote its arguments, so a word inside a property's value may start with `-X` too.
        const TUNING: [&str; 13] = [
            "-XX:",
            "-Xmx",
            "-Xms",
            "-Xmn",
            "-Xss",
            "-Xint",
            "-Xcomp",
            "-Xmixed",
            "-Xbatch",
            "-Xlog",
            "-Xshare:",
            "-Xnoclassgc",
            "-Xverify",
        ];
        let mut in_command = false;
        let is_tuning = |argument: &&str| {
            // These two hold a shell command, whose own words may look like flags.
            let starts_command =
                argument.starts_with("-XX:OnError=") || argument.starts_with("-XX:OnOutOfMemoryError=");
            in_command = starts_command || (in_command && !argument.starts_with("-XX:"));
            TUNING.iter().any(|start| argument.starts_with(start)) && !in_command
        };
        let shown = |flag: &str| {
            let is_plain = |(name, value): &(&str, &str)| {
                let names_mode = ["-XX:Compil", "-XX:Shenandoah", "-Xlog"].iter().any(|start| name.starts_with(start));
                names_mode || value.trim_end_matches(['k', 'K', 'm', 'M', 'g', 'G', 't', 'T']).parse::<f64>().is_ok()
            };
            flag.split_once('=')
                .filter(|parts| !is_plain(parts))
                .map_or(flag.to_owned(), |(name, _)| format!("{name}=..."))
        };
        self.flags = arguments.split_whitespace().filter(is_tuning).map(shown).collect();
        self.command_line[0] = Some(arguments.trim().to_owned());
        let chosen = Collector::FLAGS.into_iter().find(|(_, flag)| self.flag(flag) == Some("true"));
        self.collector = self.collector.or(chosen.map(|(collector, _)| collector));
    }

    /// Takes the program's name from a Java command, leaving out its arguments.
    pub fn set_program(&mut self, command: &str) {
        self.command_line[1] = Some(command.trim().to_owned());
        let first = command.split_whitespace().next();
        self.program = first.and_then(|first| first.rsplit(['/', '\\']).next()).map(str::to_owned);
    }

    /// Takes the value of `java.class.path`.
    pub fn set_class_path(&mut self, value: &str) {
        // Nothing there means the working folder.
        let entry = |path: PathBuf| if path.as_os_str().is_empty() { ".".into() } else { path };
        self.class_path = std::env::split_paths(value).map(entry).collect();
    }

    /// Fills in what this description lacks from another of the same JVM.
    pub fn absorb(&mut self, other: Jvm) {
        self.version = self.version.take().or(other.version);
        self.pid = self.pid.or(other.pid);
        self.started = self.started.or(other.started);
        self.program = self.program.take().or(other.program);
        self.collector = Collector::refine(self.collector, other.collector);
        if self.class_path.is_empty() {
            self.class_path = other.class_path;
        }
        self.settings.extend(other.settings);
        self.machine.absorb(other.machine);
        self.command_line.iter_mut().zip(other.command_line).for_each(|(ours, theirs)| *ours = ours.take().or(theirs));
        if self.flags.is_empty() {
            self.flags = other.flags;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hotspot_25_is_not_jdk_25() {
        let versions =
            [("25.472-b08", 8), ("24.80-b11", 7), ("25.0.3+9-LTS", 25), ("21+35", 21), ("17.0.8+7-b1000.8", 17)];
        for (version, major) in versions {
            assert_eq!(Jvm { version: Some(version.into()), ..Jvm::default() }.major(), Some(major), "{version}");
        }
    }

    #[test]
    fn only_tuning_flags_are_kept_and_the_last_wins() {
        let mut jvm = Jvm::default();
        jvm.set_flags(
            "-Dkey=a -Xsecret -XX:+A -XX:B=1 -XX:OnError=curl -XPOST token -XX:-A -XX:BB=3 -javaagent:a=secret -Dopts=a -XX:Pw=secret",
        );
        assert_eq!(jvm.flags, ["-XX:+A", "-XX:B=1", "-XX:-A", "-XX:BB=3", "-XX:Pw=..."]);
        assert_eq!((jvm.flag("A"), jvm.flag("B"), jvm.flag("C")), (Some("false"), Some("1"), None));
    }
}
