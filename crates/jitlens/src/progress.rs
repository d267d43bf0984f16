//! A progress bar for reading that takes long.

use std::io::IsTerminal;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use jitlens_read::Progress;

const QUIET_FOR: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

pub fn showing<T>(progress: &Progress, read: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return read();
    }
    let (done, is_done) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let still_reading = |wait| is_done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if still_reading(QUIET_FOR) {
                draw(progress, || still_reading(TICK));
            }
        });
        let result = read();
        drop(done);
        result
    })
}

fn draw(progress: &Progress, still_reading: impl Fn() -> bool) {
    let template = match progress.total.load(Ordering::Relaxed) {
        0 => "reading {spinner} {binary_bytes}",
        _ => "reading {bar:40} {binary_bytes} of {binary_total_bytes}",
    };
    let bar = ProgressBar::new(0).with_style(ProgressStyle::with_template(template).expect("a valid template"));
    loop {
        bar.set_length(progress.total.load(Ordering::Relaxed));
        bar.set_position(progress.done.load(Ordering::Relaxed));
        if !still_reading() {
            return bar.finish_and_clear();
        }
    }
}
