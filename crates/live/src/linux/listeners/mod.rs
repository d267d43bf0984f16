//! The ways to hear of a JVM, other than its probes.

mod audit;
mod code_list;
mod compile_log;
mod counters;
mod jfr;
mod text_log;
mod vitals;

pub use audit::Audit;
pub use code_list::CodeList;
pub use compile_log::CompileLog;
pub use counters::{CounterWatch, Pauses, counts_pauses};
pub use jfr::Jfr;
pub use text_log::{TextLog, selection};
pub use vitals::Vitals;

use super::feed::Outlet;

/// Dropping it switches off whatever it switched on.
pub trait Listener {
    /// Hands on what is new. After the `last` call there is none.
    fn poll(&mut self, out: &mut Outlet<'_>, last: bool);
}
