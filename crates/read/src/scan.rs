//! Byte searches for short distances, where a call to `memchr` costs more than the search.

use wide::u8x16;

#[inline(always)]
fn matches(bytes: &[u8; 16], wanted: u8) -> u64 {
    u8x16::new(*bytes).simd_eq(u8x16::splat(wanted)).to_bitmask().into()
}

#[inline(always)]
pub fn find(text: &[u8], wanted: u8) -> Option<usize> {
    let mut at = 0;
    while let Some(bytes) = text[at..].first_chunk() {
        match matches(bytes, wanted) {
            0 => at += 16,
            found => return Some(at + found.trailing_zeros() as usize),
        }
    }
    match text.last_chunk() {
        // The last sixteen bytes overlap some that hold no match.
        Some(bytes) => {
            Some(text.len() - 16 + matches(bytes, wanted).trailing_zeros() as usize).filter(|&at| at < text.len())
        }
        None => text.iter().position(|&byte| byte == wanted),
    }
}

/// The text before and after the first `needle`, in a line or a part of one. Inlined, a constant needle takes no call.
#[inline(always)]
pub fn around<'a>(text: &'a [u8], needle: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let mut from = 0;
    loop {
        let at = from + find(&text[from..], *needle.first()?)?;
        if let Some(after) = text[at..].strip_prefix(needle) {
            return Some((&text[..at], after));
        }
        from = at + 1;
    }
}

#[inline]
pub fn contains(text: &[u8], needle: &[u8]) -> bool {
    around(text, needle).is_some()
}

/// Calls `take` with the offset and the text of each part between separators.
///
/// The separators of a few kilobytes are listed first, without a branch that depends on the data. Finding them one at
/// a time costs a mispredicted branch for each.
#[inline(always)]
pub fn split<'a>(text: &'a [u8], separator: u8, mut take: impl FnMut(usize, &'a [u8])) {
    const STRETCH: usize = 4096;
    let (mut positions, mut start) = ([0u16; STRETCH + 4], 0);
    for (index, stretch) in text.chunks(STRETCH).enumerate() {
        let (groups, tail) = stretch.as_chunks::<64>();
        let mut last = [!separator; 64];
        last[..tail.len()].copy_from_slice(tail);
        let mut count = 0;
        for (offset, group) in (0..).step_by(64).zip(groups.iter().chain([&last])) {
            let quarters = group.as_chunks::<16>().0.iter().zip([0, 16, 32, 48]);
            let mut found = quarters.fold(0, |found, (bytes, shift)| found | matches(bytes, separator) << shift);
            loop {
                for _ in 0..3 {
                    positions[count] = offset + found.trailing_zeros() as u16;
                    count += usize::from(found != 0);
                    found &= found.wrapping_sub(1);
                }
                if found == 0 {
                    break;
                }
            }
        }
        let end = (index == (text.len() - 1) / STRETCH).then_some(text.len());
        for position in positions[..count].iter().map(|&at| index * STRETCH + usize::from(at)).chain(end) {
            take(start, &text[start..position]);
            start = position + 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_library_at_every_length() {
        for (length, gap) in
            (1..200).chain([4095, 4096, 4097, 9000]).flat_map(|length| [1, 2, 37, 5000].map(|gap| (length, gap)))
        {
            let text: Vec<u8> = (1..=length).map(|at| if at % gap == 0 { b'<' } else { b'x' }).collect();
            assert_eq!(find(&text, b'<'), text.iter().position(|&byte| byte == b'<'));
            let mut parts = Vec::new();
            split(&text, b'<', |_, part| parts.push(part));
            assert_eq!(parts, text.split(|&byte| byte == b'<').collect::<Vec<_>>());
        }
    }
}
