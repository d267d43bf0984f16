//! Why a call was not inlined, in plain words, and the limit that it ran into.

/// What is held against the limit.
#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Bytecode,
    /// The callee's own compiled code, against this fraction of the limit.
    Native(u64),
    Depth,
    Nothing,
}

pub struct Reason {
    pub plain: &'static str,
    pub flag: Option<&'static str>,
    pub measure: Measure,
}

/// The start of the compiler's words, ours, and the flag.
const REASONS: [(&str, &str, &str, Measure); 25] = {
    use Measure::*;
    [
        ("hot method too big", "the callee is too big even for a hot call", "FreqInlineSize", Bytecode),
        ("too big", "the callee is too big for a call that was not hot", "MaxInlineSize", Bytecode),
        ("callee is too large", "the callee is too big for C1", "C1MaxInlineSize", Bytecode),
        ("already compiled into a big", "the callee's own compiled code is too big", "InlineSmallCode", Native(1)),
        (
            "already compiled into a medium",
            "the callee's own compiled code is too big for a call that was not hot",
            "InlineSmallCode",
            Native(4),
        ),
        ("inlining too deep", "too many inlined calls enclose it", "MaxInlineLevel", Depth),
        ("recursive inlining", "the callee was already inlined into itself", "MaxRecursiveInlineLevel", Nothing),
        ("size > DesiredMethodLimit", "this code had already inlined 8,000 bytes", "ClipInlining", Nothing),
        ("NodeCountInliningCutoff", "this code had already grown too big for more", "", Nothing),
        (
            "virtual call",
            "the call has no receiver class, or pair of them, that the compiler could bet on",
            "",
            Nothing,
        ),
        ("no static binding", "the target depends on the receiver, and C1 uses no profile", "", Nothing),
        ("callee uses too much stack", "the callee needs too many stack slots for C1", "", Nothing),
        ("never executed", "the callee had never run", "", Nothing),
        ("call site not reached", "the call had never run", "", Nothing),
        ("low call site frequency", "the call is rare among the caller's runs", "", Nothing),
        ("executed <", "the callee had run too rarely", "", Nothing),
        ("exception method", "the callee only builds an exception", "", Nothing),
        ("native method", "the callee is native", "", Nothing),
        ("don't inline by annotation", "the JDK marks the callee as not to be inlined", "", Nothing),
        ("disallowed by Comp", "a CompileCommand or a compiler directive forbids it", "", Nothing),
        ("excluded by Comp", "a CompileCommand excludes the callee", "", Nothing),
        ("unloaded signature", "a class in the callee's signature was not loaded", "", Nothing),
        ("receiver not constant", "the method handle is no constant; keep it in a static final field", "", Nothing),
        ("member_name not constant", "the method handle is no constant; keep it in a static final field", "", Nothing),
        ("not compilable", "the callee cannot be compiled", "", Nothing),
    ]
};

pub fn explain(words: &str) -> Option<Reason> {
    let &(_, plain, flag, measure) = REASONS.iter().find(|reason| words.starts_with(reason.0))?;
    Some(Reason { plain, flag: Some(flag).filter(|flag| !flag.is_empty()), measure })
}
