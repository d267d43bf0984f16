//! The rows of a query, whose columns are known only at run time.

use std::io::{self, Write};

use serde_json::{Map, Value};

use crate::sqlite::Rows;
use crate::text::Page;

impl Rows {
    /// A column whose name is taken gets its position too.
    pub fn objects(&self) -> Vec<Map<String, Value>> {
        let name = |(index, name): (usize, &String)| {
            if self.columns[..index].contains(name) { format!("{name}:{}", index + 1) } else { name.clone() }
        };
        let names: Vec<String> = self.columns.iter().enumerate().map(name).collect();
        self.rows.iter().map(|row| names.iter().cloned().zip(row.iter().cloned()).collect()).collect()
    }

    pub fn csv(&self, out: impl Write) -> io::Result<()> {
        let header: Vec<Value> = self.columns.iter().cloned().map(Value::from).collect();
        crate::csv::sheet::write_cells(out, std::iter::once(&header).chain(&self.rows))
    }

    pub fn text(&self, page: &mut Page<'_>) {
        let heading = |(index, name): (usize, &String)| {
            if self.rows.iter().any(|row| row[index].is_string()) { format!("<{name}") } else { name.clone() }
        };
        let cell = |value: &Value| match value {
            Value::Null => "?".to_owned(),
            Value::String(text) => text.clone(),
            _ => value.as_i64().map_or_else(
                || ((value.as_f64().unwrap_or_default() * 1e6).round() / 1e6).to_string(),
                |number| number.to_string(),
            ),
        };
        let headings: Vec<String> = self.columns.iter().enumerate().map(heading).collect();
        crate::text::table::any_table(
            page,
            &headings,
            self.rows.iter().map(|row| row.iter().map(cell).collect()).collect(),
            false,
        );
    }
}
