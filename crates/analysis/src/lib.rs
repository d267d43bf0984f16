//! Model to answers. A view is a function from a [`Scope`] to a plain struct, which every output format shows.
//!
//! The structs' field names are the public names in JSON and CSV. `None` means unknown.
//!
//! ```
//! use jitlens_analysis::{Selection, findings};
//!
//! /// The recording comes from `jitlens_read::read`.
//! fn print_advice(recording: &jitlens_model::Recording) -> Result<(), jitlens_analysis::SelectionError> {
//!     for scope in Selection::default().scopes(recording)? {
//!         for finding in findings::advise(&scope).view.findings {
//!             println!("{}: {}", finding.id, finding.advice);
//!         }
//!     }
//!     Ok(())
//! }
//! ```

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
