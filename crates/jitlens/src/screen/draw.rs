//! Lays the screen out for whatever size the terminal has.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::{Color, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Block, Borders, Paragraph, RenderDirection, Row, Sparkline, Table, Wrap};

use super::state::State;

/// A heading that starts with `<` is of a column aligned left. The last column takes the room that is left of `total`.
pub fn table<const N: usize>(headings: [&str; N], rows: &[[String; N]], total: u16) -> Table<'static> {
    let mut widths: [usize; N] = std::array::from_fn(|column| {
        let widest = rows.iter().map(|cells| cells[column].chars().count()).chain([headings[column].len()]).max();
        widest.unwrap_or(0).min(48)
    });
    widths[N - 1] = usize::from(total).saturating_sub(widths[..N - 1].iter().map(|width| width + 2).sum());
    let line = |column: usize, text: &str| {
        let line = Line::from(fitted(text, widths[column]));
        if headings[column].starts_with('<') { line } else { line.right_aligned() }
    };
    let row = |cells: [&str; N]| Row::new((0..N).map(|column| line(column, cells[column])));
    let rows_shown = rows.iter().map(|cells| row(cells.each_ref().map(String::as_str)));
    Table::new(rows_shown, widths.map(|width| Constraint::Length(width as u16)))
        .header(row(headings.map(|heading| heading.trim_start_matches('<'))).dim())
        .column_spacing(2)
}

/// What is cut says so, and does not end in a part of a figure.
fn fitted(text: &str, width: usize) -> String {
    if text.chars().count() <= width {
        return text.to_owned();
    }
    let start: String = text.chars().take(width.saturating_sub(1)).collect();
    format!("{}…", start.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.'))
}

pub fn draw(frame: &mut Frame<'_>, state: &State) {
    let (shown, area) = (&state.shown, frame.area());
    let note_lines = state.note.len().div_ceil(area.width.max(1).into()).min(3) as u16;
    let heights = [Constraint::Length(3), Constraint::Length(note_lines), Constraint::Length((area.height / 5).min(7))];
    let [top, note, charts, events, methods, keys] =
        Layout::vertical(heights.into_iter().chain([Constraint::Fill(2), Constraint::Fill(3), Constraint::Length(1)]))
            .areas(area);
    let section = |title: &str| Block::new().borders(Borders::TOP).title(format!(" {title} ").cyan().bold());

    let counts = ["JIT ", "GC  "]
        .into_iter()
        .zip(&shown.counts)
        .map(|(label, text)| Line::from(vec![label.cyan().bold(), text.as_str().into()]));
    frame.render_widget(
        Paragraph::new(std::iter::once(shown.heading.as_str().bold().into()).chain(counts).collect::<Vec<_>>()),
        top,
    );
    frame.render_widget(Paragraph::new(state.note.as_str()).yellow().wrap(Wrap { trim: true }), note);
    let places: [_; 3] = Layout::horizontal([Constraint::Fill(1); 3]).spacing(2).areas(charts);
    for ((series, place), colour) in shown.series.iter().zip(places).zip([Color::Green, Color::Blue, Color::Red]) {
        let values: Vec<u64> = series.values.iter().copied().take(place.width.into()).collect();
        frame.render_widget(
            Sparkline::default()
                .block(section(&series.title))
                .data(values)
                .direction(RenderDirection::RightToLeft)
                .style(colour),
            place,
        );
    }
    let latest: Vec<_> = shown.events.iter().take(events.height.into()).cloned().collect();
    frame.render_widget(
        table(["<at", "time", "<what", "<sizes"], &latest, area.width).block(section("latest collections")),
        events,
    );
    frame.render_widget(
        table(["total", "average", "times", "by", "<method"], &shown.methods, area.width)
            .block(section(&shown.methods_title)),
        methods,
    );

    let help = match (state.is_typing, state.filter.as_str()) {
        (true, filter) => format!("filter: {filter}▏ Enter keeps it, Esc clears it"),
        (false, "") => "s sort  / filter  p pause  q quit".to_owned(),
        (false, filter) => format!("s sort  / filter ({filter})  Esc clear  p pause  q quit"),
    };
    let mode = if state.has_ended {
        " THE JVM HAS ENDED "
    } else if state.is_paused {
        " PAUSED "
    } else {
        ""
    };
    frame.render_widget(Line::from(vec![mode.reversed(), " ".into(), help.dim()]), keys);
}
