//! Views for reading in a terminal.

mod charts;
mod compiles;
mod gc;
mod gc_summary;
mod heading;
pub mod host;
mod jit_summary;
pub mod live;
mod methods;
mod page;
mod summary;
mod table;
mod totals;
pub mod units;

pub use compiles::compiles;
pub use gc::{collections, gc};
pub use methods::methods;
pub use page::{Page, harmless};
pub use summary::summary;
pub use totals::totals;
