//! Views for reading in a terminal.

mod charts;
mod compiles;
mod gc;
mod gc_summary;
mod heading;
mod jit_summary;
mod methods;
mod page;
mod summary;
mod table;
mod totals;
mod units;

pub use compiles::compiles;
pub use gc::{collections, gc};
pub use methods::methods;
pub use page::{Page, harmless};
pub use summary::summary;
pub use totals::totals;
