//! Aligned columns.

use unicode_width::UnicodeWidthStr;

use super::page::{FAINT, PLAIN, Page, harmless};

/// Prints rows under their headings. A heading that starts with `<` is of a column aligned left.
pub fn table<const N: usize>(page: &mut Page<'_>, headings: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    let mut lines = vec![headings.map(|heading| heading.trim_start_matches('<').to_owned())];
    lines.extend(rows.into_iter().map(|row| row.map(|cell| harmless(&cell).into_owned())));
    let widths: [usize; N] =
        std::array::from_fn(|column| lines.iter().map(|line| line[column].width()).max().unwrap_or(0));
    // A column that the inputs cannot fill at all is left out.
    let shown: [bool; N] =
        std::array::from_fn(|column| lines.len() == 1 || lines[1..].iter().any(|line| line[column] != "?"));
    for (index, line) in lines.iter().enumerate() {
        for (((cell, heading), width), _) in line.iter().zip(headings).zip(widths).zip(shown).filter(|column| column.1)
        {
            let padding = width - cell.width();
            let (before, after) = if heading.starts_with('<') { (0, padding) } else { (padding, 0) };
            page.spaces(2 + before).put(if index == 0 { FAINT } else { PLAIN }, cell).spaces(after);
        }
        page.end();
    }
}
