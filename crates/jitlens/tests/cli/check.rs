//! `check`: passing, failing, and not being able to tell.

use jitlens_lab::Jdk;

use crate::assert_has;
use crate::driver::{Scratch, fixture_bytes, stderr, with_tour};

fn check(scratch: &Scratch, arguments: &str, rule: &str) -> (i32, String) {
    let output = scratch.jitlens(&format!("check {arguments}")).args(["--rule", rule]).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8_lossy(&output.stdout).into_owned() + &stderr(&output))
}

#[test]
fn rules_on_methods_and_findings_hold_as_planted() {
    for jdk in Jdk::among(&[21]) {
        let scratch = Scratch::new();
        scratch.record_undisturbed(&jdk, "signs", "-Xbatch Plant signs");
        scratch.record(&jdk, "huge", "-Xbatch Plant huge");
        for (inputs, rule, status, words) in [
            ("signs", "Plant::sign reaches tier 4", 0, "ok"),
            ("huge", "Plant::huge reaches tier 1", 1, "was never compiled"),
            ("signs", "Plant::sign is inlined into Plant::signs", 0, "ok"),
            ("huge", "Plant::huge is inlined into Plant::repeat", 1, "too big"),
            ("signs", "Plant::sign never traps", 1, "unstable_if"),
            ("huge", "Plant::huge never traps", 0, "ok"),
            ("signs", "Plant::sing never traps", 2, "Near names: Plant::sign"),
            ("signs", "no warning", 0, "ok"),
            ("huge", "no warning", 1, "never-compiled (Plant::huge)"),
            ("huge", "no critical", 0, "ok"),
            ("huge --baseline huge", "no new never-compiled", 0, "ok"),
            ("huge --baseline signs", "no new never-compiled", 1, "FAILED"),
            ("huge", "no new warning", 2, "needs --baseline"),
            ("huge", "gc.pause_max_ms < 50", 0, "it is 0"),
        ] {
            let (code, text) = check(&scratch, inputs, rule);
            assert!(code == status && text.contains(words), "{rule}: {code}\n{text}");
        }
    }
}

#[test]
fn a_figure_that_is_unknown_or_incomplete_never_passes() {
    let (scratch, text) = with_tour();
    scratch.write("cut.log", &text[..text.len() / 2]);
    scratch.write("gc.log", fixture_bytes("g1-jdk25.log.gz"));
    scratch.write("text.log", fixture_bytes("tour-jdk25.txt.gz"));
    let gc = crate::driver::example_text("gc.log");
    scratch.write("late.log/gc", &gc[gc.find("GC(40)").unwrap()..]);
    scratch.write("late.log/jit", crate::driver::example_text("jit.log"));
    let pauses = crate::driver::fixture_text("g1-jdk25.log.gz")
        .lines()
        .filter(|line| line.contains("Pause") && line.ends_with("ms"))
        .count();
    for (inputs, rule, status, words) in [
        ("gc.log", &*format!("gc.pauses == {pauses}"), 0, "ok"),
        ("gc.log", &*format!("gc.pauses<{pauses}"), 1, "FAILED"),
        ("gc.log --baseline gc.log", "gc.pause_total_ms <= baseline + 1%", 0, "ok"),
        ("gc.log --baseline gc.log", "gc.pause_total_ms <= baseline * 0.9", 1, "the baseline has"),
        ("gc.log --baseline jit.log", "gc.pauses <= baseline", 2, "in the baseline"),
        ("jit.log", "gc.pause_max_ms < 50", 2, "do not tell"),
        ("jit.log", "no heap-growth", 2, "needs a GC log"),
        ("late.log", "no long-pause", 2, "incomplete"),
        ("text.log", "no warning", 2, "whole compile log"),
        ("gc.log", "gc.pause_max_ms < 5%", 2, "is no share"),
        ("jit.log", "jit.compield < 5", 2, "the nearest name is 'compiled'"),
        ("cut.log", "jit.compiled < 100000", 2, "incomplete"),
        ("cut.log", "no critical", 2, "whole compile log"),
        ("cut.log", "String::hashCode never traps", 2, "lack some or all"),
        ("jit.log", "no megamorfic-call", 2, "megamorphic-call"),
    ] {
        let (code, text) = check(&scratch, inputs, rule);
        assert!(code == status && text.contains(words), "{rule}: {code}\n{text}");
    }
}

#[test]
fn a_file_of_rules_gives_lines_and_junit() {
    let (scratch, _) = with_tour();
    let rules = "\u{feff}baseline = '../jit.log'\r\nrules = [\r\n  'jit.compiled <= baseline',\r\n  # <&\"\r\n  'jit.compiled < 1',\r\n]\r\n";
    scratch.write("ci/limits.toml", rules);
    let output = scratch.jitlens("check jit.log --rules ci/limits.toml --format junit").output().unwrap();
    let xml = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_has!(xml, r#"tests="2" failures="1" errors="0""#);
    assert_has!(xml, r#"name="jit.compiled &lt; 1">"#);
    scratch.write("bad.toml", rules.replace("< 1", "about 1"));
    assert_has!(scratch.error("check jit.log --rules bad.toml"), "bad.toml:5: expected 'FIGURE < NUMBER'");
    scratch.write("bad.toml", "\n\nrule = []");
    assert_has!(scratch.error("check jit.log --rules bad.toml"), "bad.toml:3: unknown field");
}
