//! Why a trap fired and what the JVM did about it, in plain words.

/// By the start of the JVM's word, which some builds continue with `_or_...`.
const REASONS: [(&str, &str); 22] = [
    ("unstable_if", "a branch went the way that it never had before"),
    ("unstable_fused_if", "a pair of comparisons went the way that it never had before"),
    ("class_check", "an object was of another class than the only one seen"),
    ("bimorphic", "a call got a third class of receiver"),
    ("speculate_class_check", "an object was of another class than an earlier profile promised"),
    ("speculate_null", "a value broke an earlier profile's promise about null"),
    ("null_check", "a reference that had never been null was null"),
    ("null_assert", "a reference that had always been null was not"),
    ("range_check", "an array index was out of bounds"),
    ("array_check", "an array was of another class than expected"),
    ("div0_check", "a number was divided by zero"),
    ("unloaded", "the code reached a class that had not been loaded"),
    ("uninitialized", "the code reached a class that had not been initialized"),
    ("initialized", "the code reached a class that had not been initialized"),
    ("unreached", "code ran that had never run before"),
    ("predicate", "a check that was moved out of a loop failed"),
    ("profile_predicate", "a check that the profile let the compiler move out of a loop failed"),
    ("loop_limit_check", "a loop's limit was too near the largest int"),
    ("intrinsic", "an intrinsic met a case that it does not handle"),
    ("constraint", "an assumption of the compiled code did not hold"),
    ("unhandled", "the code reached something that the compiler does not handle"),
    ("age", "the code had been marked as cold"),
];

pub fn explain(reason: &str) -> Option<&'static str> {
    REASONS.iter().find(|known| reason.starts_with(known.0)).map(|known| known.1)
}

pub fn explain_action(action: &str) -> Option<&'static str> {
    Some(match action {
        "none" => "keeps the code, so the trap fires each time",
        "maybe_recompile" => "discards the code after a few times",
        "reinterpret" => "discards the code and profiles again",
        "make_not_entrant" => "discards the code",
        "make_not_compilable" => "discards the code for good",
        _ => return None,
    })
}

/// Where the inputs have no invalidations.
pub fn always_discards(action: &str) -> bool {
    action == "reinterpret" || action.starts_with("make_not")
}
