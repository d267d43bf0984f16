//! A stream whose start can be looked at, and which ends instead of failing.

use std::io::{self, Read};

/// A broken gzip stream or a bad disk block should not cost what came before it. So a read error ends the stream,
/// and is kept for the caller to report.
pub struct Stream<'r> {
    inner: Box<dyn Read + Send + 'r>,
    head: Vec<u8>,
    head_read: usize,
    failure: Option<io::Error>,
}

impl<'r> Stream<'r> {
    pub fn new(inner: impl Read + Send + 'r) -> Stream<'r> {
        Stream { inner: Box::new(inner), head: Vec::new(), head_read: 0, failure: None }
    }

    /// At least the first `length` bytes, unless the stream is shorter. They will still be read.
    pub fn head(&mut self, length: usize) -> &[u8] {
        if self.failure.is_none() {
            let missing = length.saturating_sub(self.head.len());
            self.head.reserve(missing);
            self.failure = self.inner.by_ref().take(missing as u64).read_to_end(&mut self.head).err();
        }
        &self.head
    }

    pub fn take_failure(&mut self) -> Option<io::Error> {
        self.failure.take()
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.head_read < self.head.len() {
            let count = (&self.head[self.head_read..]).read(buffer)?;
            self.head_read += count;
            return Ok(count);
        }
        while self.failure.is_none() {
            match self.inner.read(buffer) {
                Ok(count) => return Ok(count),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => self.failure = Some(error),
            }
        }
        Ok(0)
    }
}
