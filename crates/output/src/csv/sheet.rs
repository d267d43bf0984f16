//! Writes rows as CSV that is safe to open in a spreadsheet.

use std::io::{self, Write};

use serde::Serialize;

use crate::cells::{self, Cell};
use crate::text::harmless;

/// `blank` is a row of the same columns, whose names make the header even when there are no rows.
pub fn write<R: Serialize>(
    out: impl Write,
    blank: impl Serialize,
    rows: impl IntoIterator<Item = R>,
) -> io::Result<()> {
    let (mut sheet, mut scratch) = (Sheet::new(out), String::new());
    sheet.line(|record| cells::each(&blank, &mut scratch, |column, _| record.push_field(column.as_bytes())))?;
    rows.into_iter()
        .try_for_each(|row| sheet.line(|record| cells::each(&row, &mut scratch, |_, cell| push(record, cell))))?;
    sheet.writer.flush()
}

/// Each row is a list of plain values, the header too.
pub fn write_cells<'r, C: Serialize + 'r>(
    out: impl Write,
    rows: impl IntoIterator<Item = &'r Vec<C>>,
) -> io::Result<()> {
    let (mut sheet, mut scratch) = (Sheet::new(out), String::new());
    for row in rows {
        sheet.line(|record| {
            row.iter().try_for_each(|value| cells::each(value, &mut scratch, |_, cell| push(record, cell)))
        })?;
    }
    sheet.writer.flush()
}

struct Sheet<W: Write> {
    writer: csv::Writer<W>,
    record: csv::ByteRecord,
}

impl<W: Write> Sheet<W> {
    fn new(out: W) -> Sheet<W> {
        Sheet { writer: csv::Writer::from_writer(out), record: csv::ByteRecord::new() }
    }

    fn line(&mut self, fill: impl FnOnce(&mut csv::ByteRecord) -> std::fmt::Result) -> io::Result<()> {
        self.record.clear();
        fill(&mut self.record).map_err(io::Error::other)?;
        self.writer.write_byte_record(&self.record).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })
    }
}

fn push(record: &mut csv::ByteRecord, cell: Cell<'_>) {
    match cell {
        Cell::Unknown => record.push_field(b""),
        Cell::Flag(flag) => record.push_field(if flag { b"true" } else { b"false" }),
        Cell::Integer(value) => record.push_field(itoa::Buffer::new().format(value).as_bytes()),
        Cell::Decimal(value) if value == (value as i64) as f64 => push(record, Cell::Integer(value as i128)),
        Cell::Decimal(value) => record.push_field(value.to_string().as_bytes()),
        // A spreadsheet would run it as a formula. An apostrophe in front is the spreadsheets' own mark of text.
        Cell::Text(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => {
            record.push_field(format!("'{}", harmless(text)).as_bytes());
        }
        Cell::Text(text) => record.push_field(harmless(text).as_bytes()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default, Serialize)]
    struct Row {
        text: &'static str,
        list: Vec<u8>,
        number: Option<f64>,
    }

    #[test]
    fn text_stays_text_and_unknown_stays_empty() {
        let rows = [
            Row { text: "=cmd|'/c calc'!A1", list: vec![1], number: Some(-1.5) },
            Row { text: "a,\"b\"\x1b[2J", ..Row::default() },
        ];
        let mut out = Vec::new();
        write(&mut out, Row::default(), rows).unwrap();
        assert_eq!(
            String::from_utf8(out).unwrap(),
            "text,number\n'=cmd|'/c calc'!A1,-1.5\n\"a,\"\"b\"\"\\u{1b}[2J\",\n"
        );
    }
}
