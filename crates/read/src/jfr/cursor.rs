//! Numbers and strings as a chunk encodes them. Each function gives `None` where the bytes run out or make no sense.

use std::borrow::Cow;

#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a [u8]);

/// A string before it is decoded.
#[derive(Clone, Copy)]
pub enum Text<'a> {
    Null,
    /// A key of the pool of strings.
    Pooled(u64),
    /// With its tag and its length, so that equal bytes are equal strings.
    Encoded(&'a [u8]),
}

const UTF8: u8 = 3;
const UTF16: u8 = 4;
const LATIN1: u8 = 5;

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    #[inline(always)]
    pub fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    /// Seven bits to a byte, the lowest first; but a ninth byte gives all its eight.
    #[inline(always)]
    pub fn number(&mut self) -> Option<u64> {
        let mut value = 0;
        for shift in [0, 7, 14, 21, 28, 35, 42, 49] {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        Some(value | u64::from(self.byte()?) << 56)
    }

    /// Goes by words, since stack traces are long runs of small numbers.
    #[inline(always)]
    pub fn skip_numbers(&mut self, mut count: usize) -> Option<()> {
        const LOW_BITS: u64 = 0x0101_0101_0101_0101;
        while count > 0 {
            let ends = self.0.first_chunk().map_or(0, |word| !u64::from_le_bytes(*word) >> 7 & LOW_BITS);
            let whole = (ends.wrapping_mul(LOW_BITS) >> 56) as usize;
            if (1..=count).contains(&whole) {
                self.0 = &self.0[8 - ends.leading_zeros() as usize / 8..];
                count -= whole;
            } else {
                self.number()?;
                count -= 1;
            }
        }
        Some(())
    }

    /// How many things follow. Each takes a byte at least, which bounds every loop by the file's size.
    #[inline(always)]
    pub fn count(&mut self) -> Option<usize> {
        usize::try_from(self.number()?).ok().filter(|&count| count <= self.0.len())
    }

    /// The bytes between an earlier state of this cursor and the present one.
    #[inline(always)]
    pub fn since(&self, start: Cursor<'a>) -> &'a [u8] {
        &start.0[..start.0.len() - self.0.len()]
    }

    #[inline(always)]
    pub fn text(&mut self) -> Option<Text<'a>> {
        let start = *self;
        match self.byte()? {
            0 => return Some(Text::Null),
            1 => {}
            2 => return self.number().map(Text::Pooled),
            UTF8 | LATIN1 => _ = self.count().and_then(|count| self.bytes(count))?,
            UTF16 => self.count().and_then(|count| self.skip_numbers(count))?,
            _ => return None,
        }
        Some(Text::Encoded(self.since(start)))
    }
}

/// Takes the bytes of a [`Text::Encoded`].
pub fn decode(encoded: &[u8]) -> Cow<'_, str> {
    let mut cursor = Cursor(encoded);
    match (cursor.byte(), cursor.number()) {
        // The JVM's is modified UTF-8.
        (Some(UTF8), _) => {
            str::from_utf8(cursor.0).map_or_else(|_| simd_cesu8::mutf8::decode_lossy(cursor.0), Cow::from)
        }
        // An ASCII letter is the same one byte in each encoding.
        _ if cursor.0.is_ascii() => String::from_utf8_lossy(cursor.0),
        (Some(LATIN1), _) => cursor.0.iter().copied().map(char::from).collect(),
        _ => {
            let units = std::iter::from_fn(|| cursor.number()).map(|unit| unit as u16);
            char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_may_be_padded_and_take_all_64_bits() {
        assert_eq!(Cursor(&[0x85, 0x80, 0x80, 0]).number(), Some(5));
        let numbers = [&[1][..], &[0xff; 9], &[0x80, 1], &[2], &[3], &[0x81, 0x82, 0x83, 4]].repeat(4);
        for count in 0..=numbers.len() {
            let bytes = numbers.concat();
            let mut cursor = Cursor(&bytes);
            assert_eq!((cursor.skip_numbers(count), cursor.0), (Some(()), &numbers[count..].concat()[..]));
        }
        assert_eq!(Cursor(&[0xff; 9]).number(), Some(u64::MAX));
        assert_eq!((Cursor(&[0x80]).number(), Cursor(&[3, 0, 0]).count()), (None, None));
    }

    #[test]
    fn every_encoding_of_a_string() {
        let modified = [3, 6, 0xed, 0xa0, 0xb5, 0xed, 0xb1, 0xa5];
        let pair = [4, 2, 0xb5, 0xb0, 0x03, 0xe5, 0xb8, 0x03];
        assert_eq!([&modified[..], &pair, &[5, 1, 0xef], &[1]].map(decode), ["𝑥", "𝑥", "ï", ""]);
    }
}
