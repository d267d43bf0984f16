//! `diff` on real JVMs.

use jitlens_lab::{Jdk, stdout};
use serde_json::{Value, json};

use crate::assert_has;
use crate::driver::{Scratch, list, pick};

pub fn diffs(scratch: &Scratch, arguments: &str) -> Vec<Value> {
    list(&serde_json::from_str::<Value>(&scratch.text(&format!("diff {arguments} --format json"))).unwrap()["diffs"])
        .to_vec()
}

/// A program whose hot callee has so many statements, and is called from a lambda.
fn record(scratch: &Scratch, jdk: &Jdk, name: &str, statements: usize) {
    let body = "x = x * 31 + (x >>> 3);".repeat(statements);
    let source = format!(
        "class Sum {{ static int sink; static int step(int x) {{ {body} return x; }}
        public static void main(String[] args) {{
            java.util.stream.IntStream.range(0, 10_000_000).forEach(i -> sink += step(i)); }} }}"
    );
    scratch.write(&format!("{name}-classes/Sum.java"), source);
    stdout(jdk.tool("javac", scratch.path()).arg(format!("{name}-classes/Sum.java"))).unwrap();
    scratch.record(jdk, name, &format!("-Xbatch -cp {name}-classes Sum"));
}

#[test]
fn the_same_program_shows_no_change_and_a_callee_that_grew_comes_first() {
    let (scratch, [old, new]) = (Scratch::new(), [17, 25].map(|version| Jdk::among(&[version]).pop()));
    let Some((old, new)) = old.zip(new) else { return };
    for (jdk, name, statements) in [(&old, "a", 30), (&old, "b", 30), (&new, "c", 30), (&new, "grown", 40)] {
        record(&scratch, jdk, name, statements);
    }
    for same in ["a b", "a c"] {
        let diff = &diffs(&scratch, same)[0];
        assert_eq!(
            json!([diff["changes"], diff["new_findings"], diff["gone_findings"]]),
            json!([[], [], []]),
            "{same}"
        );
    }
    assert_has!(scratch.text("diff a b"), "No JIT change");
    let diff = &diffs(&scratch, "a grown")[0];
    assert_eq!(
        pick(&diff["changes"], &["kind", "method", "caller", "source", "before", "after"])[0],
        json!(["size", "Sum::step", "Sum::lambda$main$0", "Sum.java:3", "inlined", "not inlined"])
    );
    assert_has!(diff["changes"][0]["why"].to_string(), "it grew from 272 to 362 bytes; the limit is 325");
    assert_eq!(pick(&diff["new_findings"], &["id", "subject"]), json!([["too-big-to-inline", "Sum::step"]]));
    assert_eq!(diffs(&scratch, "grown a")[0]["gone_findings"][0]["id"], "too-big-to-inline");
    assert_has!(scratch.text("diff a grown --format csv"), "Sum,change,Sum::step");
}

#[test]
fn what_one_side_lacks_is_unknown_and_no_change() {
    let (scratch, _) = crate::driver::with_tour();
    scratch.write("gc.log", crate::driver::fixture_bytes("g1-jdk25.log.gz"));
    let diff = &diffs(&scratch, "jit.log gc.log")[0];
    assert!(diff["changes"].is_null() && diff["gone_findings"] == json!([]));
    let pauses = list(&diff["figures"]).iter().find(|figure| figure["name"] == "pauses").unwrap();
    assert!(pauses["before"].is_null() && pauses["after"].is_number() && pauses["differs"] == false);
}
