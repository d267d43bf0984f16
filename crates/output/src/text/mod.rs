//! Views for reading in a terminal.

mod charts;
mod code_cache;
mod compiles;
mod deopts;
mod gc;
mod gc_summary;
mod heading;
pub mod host;
mod hot;
mod inlining;
mod jit_summary;
pub mod live;
mod method;
mod methods;
mod page;
mod sites;
mod summary;
mod table;
mod totals;
pub mod units;
mod warmup;

pub use code_cache::code_cache;
pub use compiles::compiles;
pub use deopts::deopts;
pub use gc::{collections, gc};
pub use hot::hot;
pub use inlining::{inlining, optimizations};
pub use method::stories;
pub use methods::methods;
pub use page::{Page, harmless};
pub use summary::summary;
pub use totals::totals;
pub use warmup::warmup;
