//! Sizes and times in the forms that GC logs give them.

use jitlens_model::{HeapChange, Nanos};

use crate::number::{self, MILLISECOND, SECOND};
use crate::scan;

/// Splits off a size such as `26240K` or `7168,0K`.
#[inline]
pub fn size(text: &[u8]) -> Option<(u64, &[u8])> {
    let (number, rest) = number::leading(text);
    let (unit, rest) = rest.split_first()?;
    let power = b"BKMGT".iter().position(|known| known == unit)?;
    Some((number::scaled(number, 1 << (10 * power))? as u64, rest))
}

/// A size, and what follows it in brackets if that is a size too. ZGC has a percentage there.
#[inline]
fn size_and_capacity(text: &[u8]) -> Option<(u64, Option<u64>, &[u8])> {
    let (used, rest) = size(text)?;
    let Some((inside, rest)) = rest.strip_prefix(b"(").and_then(|inside| scan::around(inside, b")")) else {
        return Some((used, None, rest));
    };
    Some((used, size(inside).map(|(capacity, _)| capacity), rest))
}

/// Splits off `26M->9M(92M)`, in any of its forms.
#[inline]
pub fn change(text: &[u8]) -> Option<(HeapChange, &[u8])> {
    let (before, _, rest) = size_and_capacity(text)?;
    let (after, capacity, rest) = size_and_capacity(rest.strip_prefix(b"->")?)?;
    Some((HeapChange { before, after, capacity }, rest))
}

/// Finds the first change in the text, and gives what stands before it too.
#[inline]
pub fn find_change(text: &[u8]) -> Option<(&[u8], HeapChange)> {
    let arrow = scan::find(text, b'>')?;
    let start = text[..arrow]
        .iter()
        .rposition(|byte| !byte.is_ascii_digit() && !b"BKMGT().,%-".contains(byte))
        .map_or(0, |at| at + 1);
    let start = start + text[start..].iter().position(u8::is_ascii_digit)?;
    Some((&text[..start], change(&text[start..])?.0))
}

/// Splits off a time at the end: `1.5ms`, `0.014s`, or as JDK 8 has it, `, 1.5 ms` and `, 0.0015 secs`.
#[inline]
pub fn trailing_time(text: &[u8]) -> Option<(&[u8], Nanos)> {
    let units: [(&[u8], i64); 3] = [(b"ms", MILLISECOND), (b"secs", SECOND), (b"s", SECOND)];
    let (text, unit) = units.into_iter().find_map(|(name, unit)| Some((text.strip_suffix(name)?, unit)))?;
    let (before, number) = number::trailing(text.strip_suffix(b" ").unwrap_or(text));
    let before = before.strip_suffix(b" ")?;
    Some((before.strip_suffix(b",").unwrap_or(before), Nanos(number::scaled(number, unit)?)))
}

/// The number behind a key, such as `User=`, times `unit`.
#[inline]
pub fn value_after(text: &[u8], key: &[u8], unit: i64) -> Option<Nanos> {
    let (number, rest) = number::leading(scan::around(text, key)?.1);
    // At the very end of a line, the number may have been cut.
    number::scaled(number, unit).filter(|_| !rest.is_empty()).map(Nanos)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_a_change() {
        let found = |text: &str| find_change(text.as_bytes()).map(|(_, heap)| (heap.before, heap.after, heap.capacity));
        assert_eq!(found("Full (System.gc()) 26M->9M(92M)"), Some((26 << 20, 9 << 20, Some(92 << 20))));
        assert_eq!(found("Heap: 7168,5K(98304,0K)->0,0B(1,5G)]"), Some((7168 * 1024 + 512, 0, Some(3 << 29))));
        assert_eq!(found("x 62M(65%)->18M(19%) 0.1s"), Some((62 << 20, 18 << 20, None)));
        assert_eq!(found("GC-- 5K->4K(9K)"), Some((5120, 4096, Some(9216))));
        assert_eq!(found("a -> b"), None);
    }
}
