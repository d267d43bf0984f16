//! Answers to people and tools. Nothing is worked out here: each format shows the structs of `jitlens-analysis`.
//!
//! Names and reasons come from inputs, which anyone may have written. In every format they stay text: no escape
//! sequence reaches a terminal, and no formula a spreadsheet.
//!
//! ```
//! use jitlens_analysis::{Scope, summary};
//! use jitlens_output::text::{self, Page};
//!
//! fn print_summary(scope: &Scope<'_>) -> std::io::Result<()> {
//!     let mut out = std::io::stdout();
//!     let mut page = Page::new(&mut out, false, None);
//!     text::summary(&mut page, &[summary::summary(scope)], None);
//!     page.finish()
//! }
//! ```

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
