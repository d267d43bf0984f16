//! From what the user names to streams of plain bytes: folders, archives and compression.

mod files;
pub mod rotation;
mod stream;
mod unpack;

pub use files::{Input, list};
pub use stream::Stream;
pub use unpack::{Visitor, unpack_bytes, unpack_input};
