//! Aligned columns.

use unicode_width::UnicodeWidthStr;

use super::page::{FAINT, PLAIN, Page, harmless};

/// Prints rows under their headings. A heading that starts with `<` is of a column aligned left.
pub fn table<const N: usize>(page: &mut Page<'_>, headings: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    any_table(page, &headings, rows.into_iter().map(Vec::from).collect(), true);
}

/// With `only_known`, a column that the inputs cannot fill at all is left out.
pub fn any_table(page: &mut Page<'_>, headings: &[impl AsRef<str>], mut lines: Vec<Vec<String>>, only_known: bool) {
    let is_shown = |column: usize| !only_known || lines.is_empty() || lines.iter().any(|line| line[column] != "?");
    let shown: Vec<usize> = (0..headings.len()).filter(|&column| is_shown(column)).collect();
    lines.insert(0, headings.iter().map(|heading| heading.as_ref().trim_start_matches('<').to_owned()).collect());
    let widths: Vec<usize> = shown
        .iter()
        .map(|&column| lines.iter().map(|line| harmless(&line[column]).width()).max().unwrap_or(0))
        .collect();
    for (index, line) in lines.iter().enumerate() {
        for (&column, width) in shown.iter().zip(&widths) {
            let padding = width - harmless(&line[column]).width();
            let (before, after) = if headings[column].as_ref().starts_with('<') { (0, padding) } else { (padding, 0) };
            page.spaces(2 + before).put(if index == 0 { FAINT } else { PLAIN }, &line[column]).spaces(after);
        }
        page.end();
    }
}
