//! The live screen of `top`.

mod chooser;
mod draw;
mod state;

use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use jitlens_live::{Request, Topics, Trace};
use jitlens_model::Way;
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use rustix::event::{PollFd, PollFlags, Timespec};

use self::state::State;
use crate::watching::Watched;

const FRAME: Duration = Duration::from_secs(1);

/// Gives the terminal back as it was, however the screen ends.
struct Screen(ManuallyDrop<DefaultTerminal>);

impl Screen {
    fn open() -> std::io::Result<Screen> {
        ratatui::try_init().map(ManuallyDrop::new).map(Screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // The terminal's own drop reports a failure on stderr, and panics if that is gone too.
        let _ = (self.0.show_cursor(), ratatui::try_restore());
    }
}

pub fn show(pid: Option<u32>, via: Option<Way>, stop: &AtomicBool) -> Result<()> {
    let chosen = match pid {
        Some(pid) => Some(pid),
        None => chooser::choose(&mut Screen::open()?.0, stop)?,
    };
    let Some(pid) = chosen else { return Ok(()) };
    let mut trace = Trace::attach(pid, Request { via, topics: Topics { jit: true, gc: true }, folder: None })?;
    let shown = watch(&mut Screen::open()?.0, &mut trace, pid, stop);
    trace.stop();
    trace.finish()?;
    shown
}

fn watch(terminal: &mut DefaultTerminal, trace: &mut Trace, pid: u32, stop: &AtomicBool) -> Result<()> {
    let (mut state, mut watched, mut last_frame) = (State::new(trace), Watched::default(), None::<Instant>);
    while !stop.load(Ordering::Relaxed) {
        if !state.has_ended {
            let (news, runs) = trace.poll();
            watched.take(trace, news).into_iter().for_each(|happening| state.add(happening));
            state.has_ended = !runs;
        }
        let input = next_input(if state.has_ended { FRAME } else { Duration::ZERO })?;
        if matches!(input, Some(Input::Quit)) || matches!(input, Some(Input::Key(key)) if !state.press(key)) {
            break;
        }
        let is_due = last_frame.is_none_or(|last| last.elapsed() >= FRAME);
        let Some(jvm) = watched.0.first_mut().filter(|_| is_due || input.is_some() || state.has_news()) else {
            continue;
        };
        let names = jitlens_read::lock(trace.names);
        if is_due {
            last_frame = Some(Instant::now());
            state.sample(jvm, &names, jitlens_live::status(pid));
        }
        state.refresh(jvm, &names);
        terminal.draw(|frame| draw::draw(frame, &state))?;
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum Input {
    Key(KeyCode),
    Quit,
    Resized,
}

fn next_input(wait: Duration) -> std::io::Result<Option<Input>> {
    // The library would wait for ever on a terminal that has hung up.
    let stdin = std::io::stdin();
    let mut terminal = [PollFd::new(&stdin, PollFlags::IN)];
    let _ = rustix::event::poll(&mut terminal, Timespec::try_from(wait).ok().as_ref());
    if terminal[0].revents().intersects(PollFlags::HUP | PollFlags::ERR | PollFlags::NVAL) {
        return Ok(Some(Input::Quit));
    }
    Ok(match event::poll(Duration::ZERO)?.then(event::read).transpose()? {
        // In raw mode, Ctrl-C is a key and no signal.
        Some(Event::Key(KeyEvent { code: KeyCode::Char('c'), modifiers: KeyModifiers::CONTROL, .. })) => {
            Some(Input::Quit)
        }
        Some(Event::Key(KeyEvent { code, kind: KeyEventKind::Press, .. })) => Some(Input::Key(code)),
        Some(Event::Resize(..)) => Some(Input::Resized),
        _ => None,
    })
}
