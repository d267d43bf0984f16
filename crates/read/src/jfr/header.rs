//! A chunk's header, and finding the next one.

use std::io::{self, BufRead};

use jitlens_model::{Nanos, WallTime};

pub const MAGIC: &[u8] = b"FLR\0";
pub const HEADER_BYTES: usize = 68;

#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub size: u64,
    pub last_checkpoint: u64,
    pub metadata: u64,
    pub start: WallTime,
    pub duration: Nanos,
    pub start_ticks: i64,
    pub ticks_per_second: i64,
    /// The JVM had not closed it. What lies within `size` is whole all the same.
    pub unfinished: bool,
    /// The JVM exited after it.
    pub is_last: bool,
}

impl Header {
    /// Gives the reason if the chunk cannot be read.
    pub fn parse(bytes: &[u8; HEADER_BYTES]) -> Result<Header, &'static str> {
        let word = |index: usize| i64::from_be_bytes(bytes.as_chunks().0[index]);
        let (major, minor, generation, flags) = (bytes[5], bytes[7], bytes[64], bytes[67]);
        let header = Header {
            size: word(1) as u64,
            last_checkpoint: word(2) as u64,
            metadata: word(3) as u64,
            start: WallTime(Nanos(word(4))),
            duration: Nanos(word(5).max(0)),
            start_ticks: word(6),
            ticks_per_second: word(7),
            unfinished: generation != 0,
            is_last: flags & 2 != 0,
        };
        let is_inside = |offset: u64| (HEADER_BYTES as u64..header.size).contains(&offset);
        let is_sound = is_inside(header.metadata) && is_inside(header.last_checkpoint) && header.ticks_per_second > 0;
        match (major, minor) {
            (1 | 2, _) if is_sound && flags & 1 != 0 => Ok(header),
            (2, 0) => Err("JDK 8 and 11 write a chunk's metadata only when they close it, and this one was not closed"),
            (2, _) if header.unfinished => Err("the JVM had not yet flushed it, which it does each second"),
            (1 | 2, _) => Err("its header is damaged"),
            _ => Err("its version of the format is unknown"),
        }
    }

    #[inline]
    pub fn nanos(&self, ticks: i64) -> Nanos {
        const GIGA: i64 = 1_000_000_000;
        if self.ticks_per_second == GIGA {
            return Nanos(ticks);
        }
        let nanos = i128::from(ticks) * i128::from(GIGA) / i128::from(self.ticks_per_second);
        Nanos(nanos.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
    }
}

/// Reads up to the end of the next header. Gives how many bytes came before it, and the header unless the input ended.
pub fn find(input: &mut impl BufRead) -> io::Result<(u64, Option<[u8; HEADER_BYTES]>)> {
    // The high byte of the major version belongs to it, to tell it from a string.
    const START: &[u8] = b"FLR\0\0";
    let (mut passed, mut matched) = (0, 0);
    while matched < START.len() {
        let available = input.fill_buf()?;
        let Some(&byte) = available.first() else { return Ok((passed, None)) };
        let step = if matched == 0 { memchr::memchr(START[0], available).unwrap_or(available.len()).max(1) } else { 1 };
        matched = if byte == START[matched] { matched + 1 } else { usize::from(byte == START[0]) };
        input.consume(step);
        passed += step as u64;
    }
    let mut header = [0; HEADER_BYTES];
    header[..START.len()].copy_from_slice(START);
    match input.read_exact(&mut header[START.len()..]) {
        Ok(()) => Ok((passed - START.len() as u64, Some(header))),
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok((passed, None)),
        Err(error) => Err(error),
    }
}
