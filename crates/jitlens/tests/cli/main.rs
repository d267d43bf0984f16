//! The `jitlens` binary, on real JVMs and on files that they wrote.

#[cfg(target_os = "linux")]
mod attach;
mod bad_input;
mod compile_log;
mod driver;
mod gc_forms;
mod gc_log;
mod graal;
#[cfg(target_os = "linux")]
mod host;
mod inlining;
mod jfr;
#[cfg(target_os = "linux")]
mod live;
mod printed;
#[cfg(unix)]
mod run;
mod saved_forms;
#[cfg(target_os = "linux")]
mod trace;
mod views;
