//! Views for reading in a terminal.

mod compiles;
mod heading;
mod jit_summary;
mod methods;
mod page;
mod summary;
mod table;
mod totals;
mod units;

pub use compiles::compiles;
pub use methods::methods;
pub use page::{Page, harmless};
pub use summary::summary;
pub use totals::totals;
