//! Numbers as HotSpot prints them. Each function takes the whole text or gives `None`.

use jitlens_model::Nanos;

pub const MILLISECOND: i64 = 1_000_000;
pub const SECOND: i64 = 1_000_000_000;

#[inline]
pub fn unsigned<T: TryFrom<u64>>(text: &[u8]) -> Option<T> {
    if text.is_empty() || text.len() > 19 {
        return None;
    }
    let mut value = 0u64;
    for byte in text {
        let digit = byte.wrapping_sub(b'0');
        if digit > 9 {
            return None;
        }
        value = value * 10 + u64::from(digit);
    }
    value.try_into().ok()
}

#[inline]
pub fn signed(text: &[u8]) -> Option<i32> {
    match text {
        [b'-', digits @ ..] => unsigned::<i32>(digits).map(|value| -value),
        _ => unsigned(text),
    }
}

pub fn hexadecimal(text: &[u8]) -> Option<u64> {
    u64::from_str_radix(str::from_utf8(text.strip_prefix(b"0x")?).ok()?, 16).ok()
}

/// A decimal number times `unit`. HotSpot prints with the C library, so some locales give it a decimal comma.
#[inline]
pub fn scaled(text: &[u8], unit: i64) -> Option<i64> {
    let point = text.iter().position(|byte| matches!(byte, b'.' | b',')).unwrap_or(text.len());
    let whole = unsigned::<i64>(&text[..point])?.checked_mul(unit)?;
    let Some(fraction) = text.get(point + 1..) else { return Some(whole) };
    let fraction = &fraction[..fraction.len().min(9)];
    whole.checked_add(unsigned::<i64>(fraction)?.checked_mul(unit)? / 10i64.pow(fraction.len() as u32))
}

#[inline]
pub fn seconds(text: &[u8]) -> Option<Nanos> {
    scaled(text, SECOND).map(Nanos)
}

/// Splits off the decimal number at the start of `text`.
#[inline]
pub fn leading(text: &[u8]) -> (&[u8], &[u8]) {
    let digits = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let whole = digits(text);
    match &text[whole..] {
        [b'.' | b',', fraction @ ..] if digits(fraction) > 0 => text.split_at(whole + 1 + digits(fraction)),
        _ => text.split_at(whole),
    }
}

/// Splits off the decimal number at the end of `text`.
#[inline]
pub fn trailing(text: &[u8]) -> (&[u8], &[u8]) {
    let digits = |text: &[u8]| text.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let last = text.len() - digits(text);
    match &text[..last] {
        [whole @ .., b'.' | b','] if digits(whole) > 0 => text.split_at(whole.len() - digits(whole)),
        _ => text.split_at(last),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_are_exact_with_point_or_comma() {
        assert_eq!(seconds(b"12.345"), Some(Nanos(12_345_000_000)));
        assert_eq!(seconds(b"0,0000071"), Some(Nanos(7_100)));
        assert_eq!(seconds(b"3"), Some(Nanos(3 * SECOND)));
    }

    #[test]
    fn torn_and_oversized_numbers_are_unknown() {
        for text in ["", ".", "1.", "1.2x", "-1", "99999999999999999999", "9999999999.0"] {
            assert_eq!(seconds(text.as_bytes()), None, "{text}");
        }
        assert_eq!(unsigned::<u8>(b"256"), None);
    }
}
