//! Model to answers. A view is a function from a [`Scope`] to a plain struct, which every output format shows.
//!
//! The structs' field names are the public names in JSON and CSV. `None` means unknown.

mod axis;
pub mod check;
pub mod code_cache;
pub mod compiles;
pub mod cpu;
pub mod deopts;
pub mod diff;
mod evidence;
pub mod explain;
pub mod findings;
mod flags;
pub mod gc;
pub mod graal;
pub mod inlining;
mod levels;
mod lifetimes;
pub mod live;
mod locator;
pub mod method;
pub mod methods;
mod moment;
mod pattern;
pub mod report;
pub mod runs;
mod scope;
mod statistics;
pub mod summary;
pub mod tables;
pub mod tracks;
pub mod units;
pub mod warmup;

pub use flags::with_unit as parse_size;
pub use locator::Locator;
pub use moment::{Moment, parse_duration, timestamp};
pub use pattern::Pattern;
pub use scope::{Answer, COMPILE_LOG_FLAGS, Focus, JvmFacts, Scope, Selection, SelectionError};
pub use statistics::{Counted, percentile};
