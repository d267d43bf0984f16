//! Finds a line by its method and size, `Class::name (12 bytes)`, and reads outwards from there.

use std::sync::Mutex;

use jitlens_model::{
    Call, Compilation, CompileId, CompileKind, Compiler, Frame, InvalidationCause, MethodId, Names, Nanos, Outcome,
    Symbol, Trap, Verdict,
};

use super::line::{Line, News};
use crate::compile_log::unescape;
use crate::interner::{self, Spellings};
use crate::lock;
use crate::text_log::{Decorators, Record, Stamp, What};
use crate::{number, scan};

/// The starts of the verdicts that only one compiler gives.
const OF_C1: [&str; 6] = [
    "callee is too large",
    "no static binding",
    "callee uses too much",
    "intrinsic",
    "not inlineable",
    "inlining prohibited",
];
const OF_C2: [&str; 11] = [
    "inline (hot)",
    "accessor",
    "(intrinsic",
    "too big",
    "hot method too big",
    "virtual call",
    "never executed",
    "executed <",
    "already compiled",
    "low call site",
    "call site not reached",
];
const SUCCESSES: [&str; 5] = ["inline", "accessor", "force inline", "many throws", "receiver is statically known"];

pub struct Parser<'n> {
    names: &'n Mutex<Names>,
    methods: Spellings<MethodId>,
    texts: Spellings<Symbol>,
    inlining: bool,
}

impl<'n> Parser<'n> {
    pub fn new(names: &'n Mutex<Names>, inlining: bool) -> Parser<'n> {
        Parser { names, methods: Spellings::default(), texts: Spellings::default(), inlining }
    }

    /// Whether any line of this text may be one of the JIT's.
    pub fn may_be_in(text: &[u8]) -> bool {
        ["::", "trap_bci="].iter().any(|sign| memchr::memmem::find(text, sign.as_bytes()).is_some())
    }

    /// `None` if the line is none of these; otherwise whether it was understood.
    pub fn line(&mut self, line: &[u8], records: &mut Vec<Record>) -> Option<bool> {
        let Some((before, after)) = scan::around(line, b"::") else {
            let (before, rest) = scan::around(line, b"cid=").filter(|(_, rest)| scan::contains(rest, b" trap_bci="))?;
            let trap = self.trap(rest).map(|trap| What::Jit(Line::Trap(trap)));
            return Some(
                trap.map(|what| records.push(Record::timed(Decorators(before).stamp(), None, what))).is_some(),
            );
        };
        let (name_length, bytes, news) = size(after)?;
        // No class's name has a space.
        let lead = &before[..before.iter().rposition(|&byte| byte == b' ')? + 1];
        let method = &line[lead.len()..before.len() + 2 + name_length];
        let (head, last) = number::trailing(lead.trim_ascii_end());
        let found = match head.strip_suffix(b"@ ").or(head.strip_suffix(b"@ -")) {
            Some(_) if !self.inlining => return Some(true),
            Some(indent) => self.call(method, last, indent.len(), bytes, news).map(|line| (Stamp::default(), line)),
            None => self.task(lead, method, bytes, news),
        };
        // A program may print a method and a size too, but not behind such columns.
        let is_torn = || lead.ends_with(b"      ");
        found
            .map(|(stamp, line)| records.push(Record::timed(stamp, None, What::Jit(line))))
            .map(|()| true)
            .or(is_torn().then_some(false))
    }

    fn method(&mut self, spelling: &[u8]) -> Option<MethodId> {
        self.methods.get(spelling, || {
            let text = unescape(spelling);
            let (class, name) = text.split_once("::")?;
            // An intrinsic of method handles has its basic types behind its name.
            let name = name.split_once('(').filter(|_| class.ends_with(".MethodHandle")).map_or(name, |(name, _)| name);
            Some(interner::intern_method(self.names, class, name, None))
        })
    }

    fn text(&mut self, text: &[u8]) -> Option<Symbol> {
        self.texts.get(text, || Some(lock(self.names).intern(&String::from_utf8_lossy(text))))
    }

    /// `lead` is `[stamp] id [flags] [tier]`, with spaces.
    fn task(&mut self, lead: &[u8], method: &[u8], bytes: Option<u32>, news: &[u8]) -> Option<(Stamp, Line)> {
        // Without tiers there is no such column, and the method stands further from the id.
        let (lead, tier) = match lead.trim_ascii_end() {
            [rest @ .., b' ', tier @ (b'0'..=b'4' | b'-')] if lead.len() - rest.len() <= 9 => {
                (rest, tier.checked_sub(b'0'))
            }
            _ => (lead, None),
        };
        let (lead, flags) = lead.split_at(lead.iter().rposition(|byte| !b" %s!bn".contains(byte))? + 1);
        let (lead, id) = number::trailing(lead);
        let (before_stamp, millis) = number::trailing(lead.trim_ascii_end());
        let by_xlog = millis.is_empty();
        let stamp = if by_xlog {
            let decorators = lead.get(..lead.trim_ascii_end().len() + 1).unwrap_or_default();
            Decorators(decorators).stamp()
        } else {
            // The column is seven wide up to JDK 17, so digits that touch other text may be that text's.
            let touches = before_stamp.last().is_some_and(|byte| !byte.is_ascii_whitespace()) && millis.len() > 9;
            Stamp { uptime: number::unsigned(millis).filter(|_| !touches).map(Nanos::from_millis), ..Stamp::default() }
        };
        let (method, osr_bci) =
            scan::around(method, b" @ ").map_or((method, None), |(name, bci)| (name, number::unsigned(bci)));
        let (osr, is_wrapper) = (flags.contains(&b'%'), flags.contains(&b'n'));
        let kind = if is_wrapper {
            CompileKind::NativeWrapper
        } else if osr {
            CompileKind::Osr
        } else {
            CompileKind::Standard
        };
        let mut row = Compilation::new(
            Some(CompileId { number: number::unsigned(id)?, osr }),
            self.method(method)?,
            kind,
            Outcome::Compiled,
        );
        (row.osr_bci, row.bytecode_bytes) = (osr_bci, bytes);
        (row.blocking, row.synchronized) = (flags.contains(&b'b'), flags.contains(&b's'));
        row.tier = tier.or(Some(if is_wrapper { 0 } else { 4 }));
        row.compiler = matches!(tier, Some(1..=3)).then_some(Compiler::C1);
        let news = if let Some(reason) = news.strip_prefix(b"COMPILE SKIPPED: ") {
            let advice = [&b" (retry at different tier)"[..], b" (not retryable)"];
            (row.outcome, row.failure) =
                (Outcome::Failed, self.text(advice.iter().find_map(|end| reason.strip_suffix(*end)).unwrap_or(reason)));
            News::Failed
        } else if let Some(rest) = news.strip_prefix(b"made not entrant") {
            News::NotEntrant(
                rest.strip_prefix(b": ")
                    .and_then(|reason| Some((self.text(reason)?, InvalidationCause::from_reason(reason)))),
            )
        } else if news.starts_with(b"made zombie") {
            News::Zombie
        } else {
            row.outcome = if is_wrapper { Outcome::Compiled } else { Outcome::Unfinished };
            News::Began
        };
        Some((stamp, Line::Task { row: Box::new(row), news, by_xlog }))
    }

    fn call(&mut self, method: &[u8], bci: &[u8], column: usize, bytes: Option<u32>, news: &[u8]) -> Option<Line> {
        // JDK 25 goes on with the receivers, and with what became of the call later.
        let words = scan::around(news, b"   ").map_or(news, |(first, _)| first);
        let (words, refused) = words.strip_prefix(b"failed to inline: ").map_or((words, false), |words| (words, true));
        let is_among = |starts: &[&str]| starts.iter().any(|start| words.starts_with(start.as_bytes()));
        // C1 of JDK 8 has no words for a success.
        let of_c1 = words.is_empty() || words == b"inline" || is_among(&OF_C1);
        let (verdict, reason) = match () {
            () if scan::contains(news, b"intrinsic") => (Verdict::Intrinsic, None),
            () if words.is_empty() || scan::contains(news, b"late inline succeeded") => (Verdict::Inlined, None),
            () if !refused && is_among(&SUCCESSES) => (Verdict::Inlined, self.text(words)),
            () => (Verdict::Refused, self.text(words)),
        };
        let call =
            Call { reason, callee_bytes: bytes, ..Call::new(number::unsigned(bci)?, self.method(method)?, verdict) };
        Some(Line::Call {
            call,
            column,
            compiler: of_c1.then_some(Compiler::C1).or(is_among(&OF_C2).then_some(Compiler::C2)),
        })
    }

    /// From JDK 18: ` 129 osr level=4 Class.name(I)V trap_bci=47 osr_bci=4 reason action pc=...`.
    fn trap(&mut self, rest: &[u8]) -> Option<Trap> {
        let (head, tail) = scan::around(rest.trim_ascii_start(), b" trap_bci=")?;
        let (ids, method) = scan::around(head, b"level=")?;
        let text = unescape(scan::around(method, b" ")?.1.rsplit(|&byte| byte == b' ').next()?);
        let (path, descriptor) = text.split_at(text.find('(')?);
        let (class, name) = path.rsplit_once('.')?;
        let method = interner::intern_method(self.names, class, name, Some(descriptor));
        let mut words = tail.split(|&byte| byte == b' ').filter(|word| !word.is_empty() && !word.contains(&b'='));
        let frames = vec![Frame { method, bci: number::signed(words.next()?)? }];
        let compilation =
            CompileId { number: number::unsigned(number::leading(ids).0)?, osr: scan::contains(ids, b"osr") };
        Some(Trap {
            at: None,
            compilation,
            reason: self.text(words.next()?)?,
            action: self.text(words.next()?)?,
            frames,
        })
    }
}

/// Finds `(12 bytes)`, `(native)` or `(not loaded)`. Gives how much text stands before it, the size, and what follows.
fn size(text: &[u8]) -> Option<(usize, Option<u32>, &[u8])> {
    let mut from = 0;
    loop {
        let (name, inside) = scan::around(&text[from..], b" (")?;
        let (digits, rest) = number::leading(inside);
        let endings = if digits.is_empty() { &[&b"native)"[..], b"not loaded)"][..] } else { &[&b" bytes)"[..]] };
        if let Some(news) = endings.iter().find_map(|ending| rest.strip_prefix(*ending)) {
            return Some((from + name.len(), number::unsigned(digits), news.trim_ascii_start()));
        }
        from += name.len() + 2;
    }
}
