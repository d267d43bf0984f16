//! The one way by which text reaches the terminal.

use std::borrow::Cow;
use std::fmt::{self, Display, Write as _};
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const TITLE: Style = AnsiColor::Cyan.on_default().bold();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

/// Prose is wrapped at this column, or at the edge of a narrower terminal.
const WIDTH: usize = 100;

/// Writes styled text, with whatever could steer a terminal made visible. After an error it writes nothing more, and
/// [`Page::finish`] gives the error.
pub struct Page<'w> {
    out: &'w mut dyn Write,
    colour: bool,
    width: usize,
    pending: String,
    result: io::Result<()>,
}

impl<'w> Page<'w> {
    pub fn new(out: &'w mut dyn Write, colour: bool, terminal_width: Option<usize>) -> Page<'w> {
        Page {
            out,
            colour,
            width: terminal_width.map_or(WIDTH, |width| width.min(WIDTH)),
            pending: String::new(),
            result: Ok(()),
        }
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.flush();
        self.result
    }

    pub(super) fn put(&mut self, style: Style, text: impl Display) -> &mut Self {
        let styled = self.colour && style != PLAIN;
        // Writing to a String cannot fail.
        if styled {
            let _ = write!(self.pending, "{style}");
        }
        let start = self.pending.len();
        let _ = write!(self.pending, "{text}");
        if let Cow::Owned(escaped) = harmless(&self.pending[start..]) {
            self.pending.replace_range(start.., &escaped);
        }
        if styled {
            let _ = write!(self.pending, "{style:#}");
        }
        self
    }

    pub(super) fn text(&mut self, text: impl Display) -> &mut Self {
        self.put(PLAIN, text)
    }

    pub(super) fn spaces(&mut self, count: usize) -> &mut Self {
        self.pending.extend(std::iter::repeat_n(' ', count));
        self
    }

    pub(super) fn end(&mut self) -> &mut Self {
        self.pending.truncate(self.pending.trim_end_matches(' ').len());
        self.pending.push('\n');
        if self.pending.len() > 1 << 16 {
            self.flush();
        }
        self
    }

    pub(super) fn width(&self) -> usize {
        self.width
    }

    /// Ends a list that may have been cut to its top.
    pub(super) fn rest(&mut self, matched: Option<usize>, shown: usize) {
        if let Some(more @ 1..) = matched.map(|matched| matched - shown) {
            self.put(FAINT, format_args!("and {} more", super::units::count(more))).end();
        }
    }

    /// Wrapped text behind a label that takes `indent` columns.
    pub(super) fn paragraph(&mut self, style: Style, label: &str, indent: usize, text: &str) {
        self.put(style, label).spaces(indent.saturating_sub(label.width())).continued(PLAIN, indent, text);
    }

    /// Wrapped text on a line that has come to that column.
    pub(super) fn continued(&mut self, style: Style, indent: usize, text: &str) {
        let mut column = indent;
        for word in text.split(' ') {
            if column > indent && column + word.width() > self.width {
                self.end().spaces(indent);
                column = indent;
            }
            self.put(style, word).spaces(1);
            column += word.width() + 1;
        }
        self.end();
    }

    fn flush(&mut self) {
        if self.result.is_ok() {
            self.result = self.out.write_all(self.pending.as_bytes());
        }
        self.pending.clear();
    }
}

/// Spells out control characters and the marks that reorder text.
pub fn harmless(text: &str) -> Cow<'_, str> {
    let steers = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    // Without an early exit the first check is vectorized.
    if text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~')) || !text.contains(steers) {
        return text.into();
    }
    text.chars().map(|c| if steers(c) { c.escape_unicode().to_string() } else { c.to_string() }).collect()
}

/// Shows a value that may be unknown.
pub struct Maybe<T>(pub Option<T>);

impl<T: Display> Display for Maybe<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(value) => value.fmt(f),
            None => f.pad("?"),
        }
    }
}
