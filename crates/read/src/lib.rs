//! Bytes to model: opens the inputs, tells their formats apart by content, and reads each on all cores.
//!
//! Damage inside a file is no error. What is intact is read, and the run gets a note of what was skipped and where.
//!
//! ```no_run
//! let recording = jitlens_read::read(&["hotspot.log".into()], &Default::default())?;
//! println!("{} compilations", recording.runs[0].compilations.len());
//! # Ok::<(), jitlens_read::Error>(())
//! ```

mod benchmark_list;
mod blocks;
mod class_file;
mod compile_log;
mod counters;
mod damage;
mod error;
mod follow;
mod gc_log;
mod graal_csv;
mod input;
mod interner;
mod jfr;
mod jit_text;
pub mod journal;
mod manifest;
mod number;
mod options;
mod reader;
mod scan;
mod text_log;
mod threads;

pub use benchmark_list::benchmark_plans;
pub use class_file::ClassPath;
pub use compile_log::thread_file_pid;
pub use counters::{Counters, PauseCounter};
pub use error::{Cause, Error};
pub use follow::{CompileLogFollower, Follower, TextFollower};
pub use jfr::JfrFollower;
pub use manifest::{Manifest, ManifestFile};
pub use options::{Detail, Options, Progress};
pub use reader::{read, read_bytes};
pub use threads::{in_parallel, lock};
