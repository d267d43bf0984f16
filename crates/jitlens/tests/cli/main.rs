//! The `jitlens` binary, on real JVMs and on files that they wrote.

mod bad_input;
mod compile_log;
mod driver;
mod gc_forms;
mod gc_log;
mod graal;
mod inlining;
mod jfr;
mod printed;
#[cfg(unix)]
mod run;
mod saved_forms;
mod views;
