//! What needs Linux: /proc, the attach protocol, eBPF and perf events.

mod attach;
mod bystanders;
mod cap;
mod cgroup;
mod children;
mod clock;
mod doctor;
mod feed;
mod gate;
mod inventory;
mod journal;
mod listeners;
mod probes;
mod process;
mod recorder;
mod sampler;
mod scratch;
mod tail;
mod trace;
mod vm_structs;
mod watch;

pub use children::Lookout;
pub use clock::now;
pub use doctor::diagnose;
pub use feed::News;
pub use gate::spawn_held;
pub use inventory::{jvms, status};
pub use process::is_zombie;
pub use recorder::record;
pub use trace::{MOST_METHODS, Request, Trace};
pub use watch::Topics;
