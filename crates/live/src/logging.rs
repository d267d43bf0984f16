//! The JVM options that make a recording, and the ways to get them into a JVM. The user's own options always win.

use std::ffi::OsString;
use std::process::Command;

use crate::java_command::{JavaCommand, LAST_OPTIONS, LAUNCHER_OPTIONS, TOOL_OPTIONS, quoted};

const IGNORE_UNKNOWN: &str = "-XX:+IgnoreUnrecognizedVMOptions";

/// Where the user's options send the logs of which a JVM has only one.
#[derive(Debug, Default, PartialEq)]
pub struct OwnLogs {
    pub compile_log: Option<String>,
    /// Only JDK 8 is limited to one GC log.
    pub gc_log: Option<String>,
    pub gc_to_stdout: bool,
}

impl OwnLogs {
    pub fn has_gc_log(&self) -> bool {
        self.gc_log.is_some() || self.gc_to_stdout
    }

    pub fn of(options: &[String]) -> OwnLogs {
        let last = |prefix| options.iter().rev().find_map(|option| option.strip_prefix(prefix)).map(str::to_owned);
        let any = |starts: &[&str]| options.iter().any(|option| starts.iter().any(|start| option.starts_with(start)));
        let default_file = any(&["-XX:+LogCompilation", "-XX:+LogVMOutput"]).then(|| "hotspot_%p.log".to_owned());
        let gc_printing = [
            "-verbose:gc",
            "-verbosegc",
            "-XX:+PrintGC",
            "-XX:+PrintHeapAtGC",
            "-XX:+PrintTenuring",
            "-XX:+PrintAdaptive",
        ];
        OwnLogs {
            compile_log: last("-XX:LogFile=").or(default_file),
            gc_log: last("-Xloggc:"),
            gc_to_stdout: any(&gc_printing),
        }
    }
}

/// How many full files a log keeps beside the one being written, and their size.
#[derive(Clone, Copy)]
pub struct Rotation(pub u32, pub u64);

impl std::fmt::Display for Rotation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "filecount={},filesize={}k", self.0, self.1 >> 10)
    }
}

/// For a log that is only followed.
#[cfg(target_os = "linux")]
pub const FOLLOWED: Rotation = Rotation(2, 10 << 20);

/// What the JVMs are to log.
pub struct Logging {
    pub compile_log: bool,
    /// The tags of `-Xlog`.
    pub selection: String,
    pub rotation: Option<Rotation>,
    /// Such logs need no JVM's command, and JDK 8's must not rotate, since it does so by other names.
    pub is_followed: bool,
}

impl Logging {
    /// The unified log takes a quarter of `max_bytes` at most, or half if it is all that there is.
    pub fn recording(light: bool, max_bytes: u64) -> Logging {
        let of_jit = if light { ",jit+compilation=debug" } else { "" };
        Logging {
            compile_log: !light,
            selection: format!("gc*,safepoint,arguments{of_jit}"),
            rotation: Some(Rotation(4, max_bytes / if light { 10 } else { 20 })),
            is_followed: false,
        }
    }

    /// For a JVM that is known to be modular (JDK 9 and later) or not.
    pub fn options(&self, modular: bool, folder: &str) -> Vec<String> {
        let own = OwnLogs::default();
        let of_jit = if self.compile_log { self.compile_log(folder, &own) } else { Vec::new() };
        [of_jit, if modular { vec![self.unified_log(folder)] } else { self.jdk8_gc_log(folder, &own) }].concat()
    }

    fn jdk8_gc_log(&self, folder: &str, own: &OwnLogs) -> Vec<String> {
        // `-Xloggc` would take over the user's own log.
        if own.has_gc_log() {
            return Vec::new();
        }
        let mut options = "-XX:+PrintGCDetails -XX:+PrintGCDateStamps -XX:+PrintGCApplicationStoppedTime".to_owned();
        if let Some(Rotation(count, bytes)) = self.rotation.filter(|_| !self.is_followed) {
            options += &format!(
                " -XX:+UseGCLogFileRotation -XX:NumberOfGCLogFiles={} -XX:GCLogFileSize={}k",
                count + 1,
                bytes >> 10
            );
        }
        std::iter::once(format!("-Xloggc:{folder}/gc-%p-%t.log")).chain(options.split(' ').map(str::to_owned)).collect()
    }

    /// `%p` is the pid, and `%t` the start time, which tells apart JVMs that get the same pid.
    fn compile_log(&self, folder: &str, own: &OwnLogs) -> Vec<String> {
        let file = own.compile_log.is_none().then(|| format!("-XX:LogFile={folder}/jit-%p-%t.log"));
        // Without it, the file has little more than a header with the JVM's command, which no other log has before JDK 21.
        let kind = if self.compile_log { "-XX:+LogCompilation" } else { "-XX:+LogVMOutput" };
        ["-XX:+UnlockDiagnosticVMOptions", kind].map(str::to_owned).into_iter().chain(file).collect()
    }

    fn unified_log(&self, folder: &str) -> String {
        // The JVM's own default is to rotate.
        let files = self.rotation.map_or("filecount=0".to_owned(), |rotation| rotation.to_string());
        let file = format!("{folder}/gc-%p-%t.log");
        let file = if file.contains([':', ',', '=', ' ']) { format!("\"{file}\"") } else { file };
        format!("-Xlog:{}:file={file}:time,uptime,pid,level,tags:{files}", self.selection)
    }

    pub fn command(&self, words: &[OsString], java: Option<&JavaCommand>, environment: bool, folder: &str) -> Command {
        let mut command = Command::new(words.first().cloned().unwrap_or_default());
        let own = java.map(|java| OwnLogs::of(&java.options)).unwrap_or_default();
        if environment {
            self.set_environment(&mut command, folder, &own);
        }
        if let Some(java) = java {
            let has_compile_log = !environment && (self.compile_log || !self.is_followed);
            let mut options = if has_compile_log { self.compile_log(folder, &own) } else { Vec::new() };
            if !java.modular {
                options.extend(self.jdk8_gc_log(folder, &own));
            } else if !environment {
                options.push(self.unified_log(folder));
            }
            command.args(options.iter().map(|option| format!("{}{option}", java.prefix)));
        }
        command.args(words.iter().skip(1));
        command
    }

    /// Works for a JVM of any version. JDK 8 must be told to ignore `-Xlog`, in an earlier variable than the one that
    /// holds it. The launcher of JDK 9 and later takes that back, so that it still rejects a mistyped option.
    fn set_environment(&self, command: &mut Command, folder: &str, own: &OwnLogs) {
        let users = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let mut set = |name, parts: [Option<OsString>; 2]| {
            command.env(name, parts.into_iter().flatten().collect::<Vec<_>>().join(" ".as_ref()));
        };
        let first: Vec<String> = self.compile_log(folder, own).iter().map(|option| quoted(option)).collect();
        set(TOOL_OPTIONS, [Some(format!("{} {IGNORE_UNKNOWN}", first.join(" ")).into()), users(TOOL_OPTIONS)]);
        if !users(TOOL_OPTIONS).is_some_and(|options| options.to_string_lossy().contains(IGNORE_UNKNOWN)) {
            set(LAUNCHER_OPTIONS, [Some(IGNORE_UNKNOWN.replace('+', "-").into()), users(LAUNCHER_OPTIONS)]);
        }
        // Last of all, so that the user's `-Xlog:disable` does not reach it.
        set(LAST_OPTIONS, [users(LAST_OPTIONS), Some(quoted(&self.unified_log(folder)).into())]);
    }
}

/// Whether the options go into the environment, which reaches every JVM that the command starts. That costs "Picked
/// up" lines on stderr, so a JVM that is started directly gets them as arguments where that is enough.
pub fn needs_environment(java: Option<&JavaCommand>, children: bool) -> bool {
    children || java.is_none_or(|java| java.options.iter().any(|option| option == "-Xlog:disable"))
}
