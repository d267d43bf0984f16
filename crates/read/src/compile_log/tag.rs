//! Tags and their attributes.

use jitlens_model::Uptime;

use crate::{number, scan};

/// The tags that say something we use. Most of the log's bytes are in others, such as `dependency` and `branch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    HotspotLog,
    HotspotLogDone,
    /// An element of the header whose text is its value.
    Header(HeaderField),
    ThreadLogfile,
    StartCompileThread,
    /// `</fragment>` or `<compilation_log>`: whatever was open may end here.
    SectionBoundary,
    TtyDone,
    TaskQueued,
    Nmethod,
    MakeNotEntrant,
    MakeUnloaded,
    DependencyFailed,
    MakeNotCompilable,
    CodeCacheFull,
    UncommonTrap,
    Jvms,
    /// The end of an element that holds `jvms` frames.
    FramesEnd,
    Task,
    TaskDone,
    Failure,
    CodeCache,
    Type,
    Klass,
    Method,
    Parse,
    ParseEnd,
    Bc,
    Call,
    InlineSuccess,
    InlineFail,
    Intrinsic,
    VirtualCall,
    DirectCall,
    LateInline,
    EliminateAllocation,
    EliminateLock,
    Phase,
    PhaseDone,
    Regalloc,
    /// The profile had seen a trap.
    Observe,
    HotThrow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeaderField {
    Info,
    Release,
    Args,
    Command,
    Properties,
}

/// Takes the text between two `<`, and gives the tag and what follows its name.
#[inline(always)]
pub fn classify(text: &[u8]) -> Option<(Tag, &[u8])> {
    use HeaderField::*;
    use Tag::*;
    macro_rules! one_of {
        ($($name:literal => $tag:expr),*) => {{
            $(if let Some(rest) = text.strip_prefix($name) {
                return Some(($tag, rest));
            })*
            None
        }};
    }
    // Within each letter, the most frequent come first.
    match text.first()? {
        b'a' => one_of!(b"args>" => Header(Args)),
        b'b' => one_of!(b"bc " => Bc),
        b'c' => one_of!(b"call " => Call, b"code_cache " => CodeCache, b"code_cache_full" => CodeCacheFull,
            b"compilation_log " => SectionBoundary, b"command>" => Header(Command)),
        b'd' => one_of!(b"direct_call " => DirectCall, b"dependency_failed " => DependencyFailed),
        b'e' => one_of!(b"eliminate_allocation " => EliminateAllocation, b"eliminate_boxing " => EliminateAllocation,
            b"eliminate_lock " => EliminateLock),
        b'f' => one_of!(b"failure " => Failure),
        b'h' => {
            one_of!(b"hot_throw " => HotThrow, b"hotspot_log " => HotspotLog, b"hotspot_log_done" => HotspotLogDone)
        }
        b'i' => one_of!(b"inline_success " => InlineSuccess, b"inline_fail " => InlineFail, b"intrinsic " => Intrinsic,
            b"info>" => Header(Info)),
        b'j' => one_of!(b"jvms " => Jvms),
        b'k' => one_of!(b"klass " => Klass),
        b'l' => one_of!(b"late_inline " => LateInline),
        b'm' => {
            one_of!(b"method " => Method, b"make_not_entrant " => MakeNotEntrant, b"make_unloaded " => MakeUnloaded,
                b"make_not_compilable " => MakeNotCompilable)
        }
        b'n' => one_of!(b"nmethod " => Nmethod),
        b'o' => one_of!(b"observe " => Observe),
        b'p' => one_of!(b"parse " => Parse, b"phase " => Phase, b"phase_done" => PhaseDone,
            b"properties>" => Header(Properties)),
        b'r' => one_of!(b"regalloc " => Regalloc, b"release>" => Header(Release)),
        b's' => one_of!(b"start_compile_thread " => StartCompileThread),
        b't' => one_of!(b"type " => Type, b"task " => Task, b"task_done " => TaskDone, b"task_queued " => TaskQueued,
            b"thread_logfile " => ThreadLogfile, b"tty_done" => TtyDone),
        b'u' => one_of!(b"uncommon_trap " => UncommonTrap),
        b'v' => one_of!(b"virtual_call " => VirtualCall),
        b'/' => one_of!(b"/parse>" => ParseEnd, b"/uncommon_trap>" => FramesEnd, b"/late_inline>" => FramesEnd,
            b"/eliminate_" => FramesEnd, b"/fragment>" => SectionBoundary),
        _ => None,
    }
}

/// The `name='value'` pairs of a tag. It ends at the tag's end, or where the tag is cut off.
#[derive(Clone, Copy, Default)]
pub struct Attributes<'a>(pub &'a [u8]);

impl<'a> Iterator for Attributes<'a> {
    type Item = (&'a [u8], &'a [u8]);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let mut text = self.0;
        while let [b' ', rest @ ..] = text {
            text = rest;
        }
        if !text.first()?.is_ascii_lowercase() {
            return None;
        }
        let open = scan::find(text, b'\'')?;
        let (name, rest) = (&text[..open - 1], &text[open + 1..]);
        let close = scan::find(rest, b'\'')?;
        self.0 = &rest[close + 1..];
        Some((name, &rest[..close]))
    }
}

impl<'a> Attributes<'a> {
    /// Takes the next attribute if it starts so: `name='`. The most frequent tags have had their attributes in one
    /// order since JDK 6, and expecting them is twice as fast as looking for them.
    #[inline(always)]
    pub fn take_text<const N: usize>(&mut self, start: &[u8; N]) -> Option<&'a [u8]> {
        let rest = self.0.strip_prefix(start)?;
        let close = scan::find(rest, b'\'')?;
        self.0 = rest.get(close + 2..).unwrap_or_default();
        Some(&rest[..close])
    }

    /// As [`Self::take_text`], for a number of up to ten digits. A negative one is taken too, and is `None`.
    #[inline(always)]
    pub fn take_number<const N: usize>(&mut self, start: &[u8; N]) -> Option<u32> {
        let rest = self.0.strip_prefix(start)?;
        let (mut value, mut digits) = (0u64, 0);
        while let Some(digit @ 0..=9) = rest.get(digits).map(|byte| byte.wrapping_sub(b'0')) {
            (value, digits) = (value.wrapping_mul(10).wrapping_add(digit.into()), digits + 1);
        }
        if !matches!((digits, rest.get(digits)), (1..=10, Some(b'\''))) {
            return self.take_text(start).and(None);
        }
        self.0 = rest.get(digits + 2..).unwrap_or_default();
        value.try_into().ok()
    }

    #[inline(always)]
    pub fn get(mut self, name: &[u8]) -> Option<&'a [u8]> {
        self.find(|(found, _)| *found == name).map(|(_, value)| value)
    }

    #[inline(always)]
    pub fn number<T: TryFrom<u64>>(self, name: &[u8]) -> Option<T> {
        number::unsigned(self.get(name)?)
    }

    pub fn stamp(self) -> Option<Uptime> {
        stamp(self.get(b"stamp")?)
    }
}

#[inline]
pub fn stamp(value: &[u8]) -> Option<Uptime> {
    number::seconds(value).map(Uptime)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(text: &str) -> Vec<String> {
        let show = |(name, value): (&[u8], &[u8])| format!("{}:{}", name.escape_ascii(), value.escape_ascii());
        Attributes(text.as_bytes()).map(show).collect()
    }

    #[test]
    fn attributes_end_with_the_tag() {
        assert_eq!(pairs("id='1'  compiler='' name='a b/>c'/>\nit's level='4'"), ["id:1", "compiler:", "name:a b/>c"]);
    }

    #[test]
    fn a_cut_value_is_no_attribute() {
        assert_eq!(pairs("id='1' stamp='12.3"), ["id:1"]);
    }
}
