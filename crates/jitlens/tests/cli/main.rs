//! The `jitlens` binary, on real JVMs and on files that they wrote.

mod answers;
#[cfg(target_os = "linux")]
mod attach;
mod bad_input;
#[cfg(target_os = "linux")]
mod cap;
mod check;
mod compile_log;
#[cfg(target_os = "linux")]
mod container;
mod coverage;
mod diff;
mod driver;
mod explain;
mod exports;
mod findings;
mod gc_forms;
mod gc_log;
mod graal;
#[cfg(target_os = "linux")]
mod host;
mod inlining;
mod jfr;
mod jmh;
#[cfg(target_os = "linux")]
mod live;
mod manual;
mod printed;
mod report;
#[cfg(unix)]
mod run;
mod saved_forms;
#[cfg(target_os = "linux")]
mod serve;
#[cfg(target_os = "linux")]
mod trace;
mod views;
