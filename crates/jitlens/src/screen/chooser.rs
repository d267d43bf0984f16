//! The list of JVMs to choose from.

use std::sync::atomic::{AtomicBool, Ordering};

use jitlens_output::text::host::{JVM_HEADINGS, jvm_cells};
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::KeyCode;
use ratatui::style::Style;
use ratatui::widgets::{Block, TableState};

use super::{FRAME, Input, draw, next_input};

pub fn choose(terminal: &mut DefaultTerminal, stop: &AtomicBool) -> std::io::Result<Option<u32>> {
    let mut selection = TableState::new().with_selected(0);
    while !stop.load(Ordering::Relaxed) {
        let jvms = jitlens_live::jvms();
        let block = Block::bordered()
            .title(if jvms.is_empty() { " No JVM is running " } else { " JVMs " })
            .title_bottom(" ↑↓ choose  Enter watch  q quit ");
        let table = draw::table(
            JVM_HEADINGS,
            &jvms.iter().map(jvm_cells).collect::<Vec<_>>(),
            terminal.size()?.width.saturating_sub(2),
        )
        .block(block)
        .row_highlight_style(Style::new().reversed());
        selection.select(selection.selected().or(Some(0)));
        terminal.draw(|frame| frame.render_stateful_widget(table, frame.area(), &mut selection))?;
        match next_input(FRAME)? {
            Some(Input::Quit | Input::Key(KeyCode::Char('q') | KeyCode::Esc)) => break,
            Some(Input::Key(KeyCode::Up | KeyCode::Char('k'))) => selection.select_previous(),
            Some(Input::Key(KeyCode::Down | KeyCode::Char('j'))) => selection.select_next(),
            Some(Input::Key(KeyCode::Enter)) if !jvms.is_empty() => {
                return Ok(selection.selected().and_then(|row| Some(jvms.get(row)?.pid)));
            }
            _ => {}
        }
    }
    Ok(None)
}
