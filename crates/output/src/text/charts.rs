//! Small charts of block characters.

use anstyle::Style;
use jitlens_analysis::gc::{Bucket, HeapPoint};
use jitlens_model::Uptime;

use super::page::{ACCENT, FAINT, Page};
use super::units::{bytes, count, duration, uptime};

const EIGHTHS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

pub fn histogram(page: &mut Page<'_>, buckets: &[Bucket]) {
    const WIDTH: usize = 50;
    let most = buckets.iter().map(|bucket| bucket.count).max().unwrap_or(0).max(1);
    for bucket in buckets {
        // The rare long pause is the one that matters, so it always shows.
        let bar = "█".repeat((bucket.count * WIDTH).div_ceil(most));
        page.text(format_args!("  {:>12} {:>9} ", format!("< {}", duration(bucket.under_ms)), count(bucket.count)))
            .put(ACCENT, bar)
            .end();
    }
}

pub fn heap(page: &mut Page<'_>, points: &[HeapPoint]) {
    const ROWS: u64 = 8;
    let top = points.iter().filter_map(|point| point.before_bytes.max(point.after_bytes)).max().unwrap_or(0).max(1);
    let eighths =
        |bytes: Option<u64>| (u128::from(bytes.unwrap_or(0)) * u128::from(ROWS * 8)).div_ceil(top.into()) as u64;
    for row in (0..ROWS).rev() {
        let label = [(ROWS - 1, top), (ROWS / 2 - 1, top / 2)]
            .iter()
            .find(|(at, _)| *at == row)
            .map(|&(_, level)| bytes(level));
        page.put(FAINT, format_args!("  {:>9} ┤", label.unwrap_or_default()));
        for point in points {
            match (
                eighths(point.after_bytes).saturating_sub(row * 8).min(8),
                eighths(point.before_bytes) >= row * 8 + 4,
            ) {
                (0..4, true) => page.put(FAINT, '░'),
                (4..8, true) => page.put(ACCENT, '█'),
                (filled, _) => page.put(ACCENT, EIGHTHS[filled as usize]),
            };
        }
        page.end();
    }
    let ends = points.first().and_then(|first| first.at_ms).zip(points.last().and_then(|last| last.at_ms));
    let (first, last) =
        ends.map_or(("first".to_owned(), " last".to_owned()), |(first, last)| (uptime(first), uptime(last)));
    let width = points.len().saturating_sub(first.len());
    page.spaces(13).put(FAINT, format_args!("{first}{last:>width$}")).end();
}

/// A row of one character for each value, as high as its share of `top`. Anything above zero shows.
pub fn strip(page: &mut Page<'_>, style: Style, label: &str, values: &[Option<f64>], top: f64, legend: &str) {
    let bar = |value: &Option<f64>| match value {
        None => ' ',
        Some(..=0.) => '·',
        Some(value) => EIGHTHS[((value / top * 8.).ceil() as usize).clamp(1, 8)],
    };
    if values.iter().any(Option::is_some) {
        page.text(format_args!("  {label:<14}"))
            .put(style, values.iter().map(bar).collect::<String>())
            .put(FAINT, format_args!("  {legend}"))
            .end();
    }
}

/// The first and the last moment, under strips of that width.
pub fn axis(page: &mut Page<'_>, first: Uptime, last: Uptime, width: usize) {
    let (first, last) = (uptime(first), format!(" {}", uptime(last)));
    page.spaces(16).put(FAINT, format_args!("{first}{last:>0$}", width.saturating_sub(first.len()))).end();
}
