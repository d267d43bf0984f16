//! Writes from a thread of its own, so that a reader who has stopped reading cannot keep a trace from ending.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// Past this much that waits to be written, further output is dropped.
const MOST_WAITING_BYTES: usize = 8 << 20;

/// What is written between two flushes is passed on whole or not at all.
pub struct Relay {
    pending: Vec<u8>,
    sender: Sender<Vec<u8>>,
    counts: Arc<Counts>,
}

#[derive(Default)]
struct Counts {
    waiting_bytes: AtomicUsize,
    dropped_lines: AtomicUsize,
}

pub struct Writing(JoinHandle<io::Result<()>>, Arc<Counts>);

impl Relay {
    pub fn to(mut out: Box<dyn Write + Send>) -> (Relay, Writing) {
        let ((sender, receiver), counts) = (mpsc::channel::<Vec<u8>>(), Arc::<Counts>::default());
        let own = counts.clone();
        let write = move |bytes: Vec<u8>| {
            out.write_all(&bytes)
                .and_then(|()| out.flush())
                .map(|()| _ = own.waiting_bytes.fetch_sub(bytes.len(), Relaxed))
        };
        let thread = std::thread::spawn(move || receiver.into_iter().try_for_each(write));
        (Relay { pending: Vec::new(), sender, counts: counts.clone() }, Writing(thread, counts))
    }
}

impl Write for Relay {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pending.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        let bytes = std::mem::take(&mut self.pending);
        if self.counts.waiting_bytes.load(Relaxed) > MOST_WAITING_BYTES {
            self.counts.dropped_lines.fetch_add(bytes.iter().filter(|&&byte| byte == b'\n').count(), Relaxed);
        } else if !bytes.is_empty() {
            self.counts.waiting_bytes.fetch_add(bytes.len(), Relaxed);
            // The thread has ended for an error, which it will give.
            self.sender.send(bytes).map_err(|_| io::ErrorKind::BrokenPipe)?;
        }
        Ok(())
    }
}

impl Writing {
    /// For after the relay has been dropped. Waits for the reader, but only a second once `is_urgent`. Gives the
    /// number of lines that were dropped.
    pub fn finish(self, is_urgent: impl Fn() -> bool) -> io::Result<usize> {
        let began = Instant::now();
        while !self.0.is_finished() {
            if is_urgent() && began.elapsed() > Duration::from_secs(1) {
                return Err(io::Error::other("the output is blocked, so its end was not written"));
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        self.0.join().unwrap_or(Ok(())).map(|()| self.1.dropped_lines.load(Relaxed))
    }
}
