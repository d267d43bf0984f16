//! Model to answers. A view is a function from a [`Scope`] to a plain struct, which every output format shows.
//!
//! The structs' field names are the public names in JSON and CSV. `None` means unknown.

mod busy;
pub mod compiles;
pub mod gc;
pub mod graal;
pub mod live;
pub mod methods;
mod moment;
mod pattern;
mod scope;
mod statistics;
pub mod summary;

pub use moment::{Moment, timestamp};
pub use pattern::Pattern;
pub use scope::{Answer, COMPILE_LOG_FLAGS, JvmFacts, Scope, Selection, SelectionError};
pub use statistics::Counted;
