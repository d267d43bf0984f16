//! Answers to people and tools. Nothing is worked out here: each format shows the structs of `jitlens-analysis`.
//!
//! Names and reasons come from inputs, which anyone may have written. In every format they stay text: no escape
//! sequence reaches a terminal, and no formula a spreadsheet.

mod cells;
pub mod csv;
pub mod graal_csv;
pub mod html;
mod json;
mod junit;
pub mod parquet;
pub mod perfetto;
pub mod prometheus;
mod query;
pub mod sqlite;
pub mod text;

pub use json::{json, json_line};
pub use junit::junit;
