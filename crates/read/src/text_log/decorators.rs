//! What stands before a message: the bracketed decorators of `-Xlog`, or the stamps of JDK 8.

use jiff::fmt::temporal::DateTimeParser;
use jitlens_model::{Nanos, WallTime};

use crate::number::{self, MILLISECOND, SECOND};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stamp {
    pub uptime: Option<Nanos>,
    pub wall: Option<WallTime>,
    /// The first decorator that is a bare number. It is the pid, or in a log without one the thread's id.
    pub process: Option<u32>,
}

/// The text before a message, which ends in its decorators if it has any.
#[derive(Clone, Copy)]
pub struct Decorators<'a>(pub &'a [u8]);

impl<'a> Decorators<'a> {
    /// From the last to the first. Whatever wraps the line is not joined to them, and so is not reached.
    fn backwards(self) -> impl Iterator<Item = &'a [u8]> {
        let mut rest = self.0.strip_suffix(b" ").unwrap_or_default();
        std::iter::from_fn(move || {
            let inner = rest.strip_suffix(b"]")?;
            let open = inner.iter().rposition(|&byte| byte == b'[')?;
            rest = &inner[..open];
            Some(inner[open + 1..].trim_ascii_end())
        })
    }

    pub fn stamp(self) -> Stamp {
        // No uptime is this long, and no clock time this early.
        const YEAR_2001_MILLIS: i64 = 1_000_000_000_000;
        let mut stamp = Stamp::default();
        // `uptimenanos` comes after `timenanos`, which has no known zero and counts only where nothing else does.
        let mut nanos = None;
        for decorator in self.backwards().filter(|decorator| decorator.first().is_some_and(u8::is_ascii_digit)) {
            match number::leading(decorator) {
                (seconds, b"s") => stamp.uptime = number::scaled(seconds, SECOND).map(Nanos),
                (count, b"ns") => nanos = nanos.or(number::unsigned(count).map(Nanos)),
                (count, b"ms") => match number::unsigned::<i64>(count) {
                    Some(millis @ YEAR_2001_MILLIS..) => stamp.wall = Some(WallTime(Nanos::from_millis(millis))),
                    millis => stamp.uptime = millis.map(|millis| Nanos(millis.saturating_mul(MILLISECOND))),
                },
                (id, b"") => stamp.process = number::unsigned(id),
                _ => stamp.wall = wall_time(decorator).or(stamp.wall),
            }
        }
        let is_finer = |nanos: &Nanos| stamp.uptime.is_none_or(|coarse| (*nanos - coarse).abs().0 <= MILLISECOND);
        Stamp { uptime: nanos.filter(is_finer).or(stamp.uptime), ..stamp }
    }

    /// Whether the level is shown, and is below `info`.
    pub fn is_debug(self) -> bool {
        self.backwards().take(2).any(|level| level == b"debug" || level == b"trace")
    }

    /// Whether the tags are shown, and are those of the collector or of safepoints.
    pub fn has_gc_tags(self) -> bool {
        self.backwards()
            .next()
            .is_some_and(|tags| tags == b"gc" || tags.starts_with(b"gc,") || tags.starts_with(b"safepoint"))
    }

    /// For JDK 8: `[date: ][uptime: ][#id: ]`, and the id. Racing threads can double each of them.
    pub fn jdk8_stamp(self) -> (Stamp, Option<u32>) {
        const DATE: usize = "2027-01-02T15:36:46.516+0000".len();
        let (mut stamp, mut gc_id, mut rest) = (Stamp::default(), None, self.0);
        while let Some(text) = rest.strip_suffix(b": ") {
            let (before, number) = number::trailing(text);
            if let Some(before) = before.strip_suffix(b"#") {
                (gc_id, rest) = (number::unsigned(number), before);
            } else if number.iter().rev().nth(3).is_some_and(|byte| !byte.is_ascii_digit()) {
                (stamp.uptime, rest) = (stamp.uptime.or(number::seconds(number)), before);
            } else {
                stamp.wall = text.len().checked_sub(DATE).and_then(|start| wall_time(&text[start..]));
                break;
            }
        }
        (stamp, gc_id)
    }
}

fn wall_time(text: &[u8]) -> Option<WallTime> {
    const PARSER: DateTimeParser = DateTimeParser::new();
    let nanos = PARSER.parse_timestamp(text).ok()?.as_nanosecond();
    Some(WallTime(Nanos(nanos.try_into().ok()?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const WALL: Option<WallTime> = Some(WallTime(Nanos::from_millis(1_798_848_000_500)));

    #[test]
    fn decorators_are_told_apart_by_their_looks() {
        let stamp = |prefix: &str| Decorators(prefix.as_bytes()).stamp();
        let all = "[2027-01-02T01:00:00.500+0100][1,500s][1798848000500ms][1500ms][987654321012345ns][1500000007ns][7host][41][42][info ][gc  ] ";
        assert_eq!(stamp(all), Stamp { uptime: Some(Nanos(1_500_000_007)), wall: WALL, process: Some(41) });
        assert_eq!(stamp("[1.500s][987654321012345ns] ").uptime, Some(Nanos::from_millis(1500)));
        assert_eq!(stamp("web java[812]: "), Stamp::default());
        assert_eq!(stamp("[9.000s] app text [2ms][gc] ").uptime, Some(Nanos::from_millis(2)));
    }

    #[test]
    fn jdk_8_stamps_may_be_doubled() {
        let (stamp, id) = Decorators(b"x2027-01-02T00:00:00.500+0000: 1,499: 1,500: #7: ").jdk8_stamp();
        assert_eq!((stamp.uptime, stamp.wall, id), (Some(Nanos::from_millis(1500)), WALL, Some(7)));
    }
}
