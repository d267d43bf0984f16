//! Counts what a reader had to skip.

/// One kind of damage: how often it was met, and where first.
#[derive(Debug, Default)]
pub struct Damage {
    count: u64,
    first_line: u64,
}

impl Damage {
    pub fn add(&mut self, line: u64) {
        if self.count == 0 {
            self.first_line = line;
        }
        self.count += 1;
    }

    pub fn any(&self) -> bool {
        self.count > 0
    }

    /// `what` is a singular noun phrase that takes an "s".
    pub fn note(&self, file: &str, what: &str) -> Option<String> {
        match self.count {
            0 => None,
            1 => Some(format!("{file}: skipped 1 {what}, at line {}.", self.first_line)),
            count => Some(format!("{file}: skipped {count} {what}s, the first at line {}.", self.first_line)),
        }
    }
}

/// Turns rising offsets in a block into line numbers, counted from 0, without going over any text twice.
#[derive(Default)]
pub struct LineCounter {
    offset: usize,
    lines: u64,
}

impl LineCounter {
    pub fn line_at(&mut self, block: &[u8], offset: usize) -> u64 {
        if offset > self.offset {
            self.lines += memchr::memchr_iter(b'\n', &block[self.offset..offset]).count() as u64;
            self.offset = offset;
        }
        self.lines
    }
}
