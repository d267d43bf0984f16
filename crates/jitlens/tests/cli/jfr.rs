//! Flight recordings of real JVMs, held against the other logs of the same JVM.

use std::collections::{BTreeSet, HashSet};
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use jitlens_lab::{Jdk, log_compilation, record_everything, stdout};
use serde_json::{Value, json};

use crate::assert_has;
use crate::driver::{Scratch, fixture_bytes, list, notes, number, pick};
use crate::saved_forms::{gzip, zip};

fn with_all_logs(jdk: &Jdk, arguments: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    let mut java = jdk.java(scratch.path());
    java.arg(record_everything(scratch.path(), "r.jfr")).args(log_compilation("jit.log")).args(jdk.log_gc("gc.log"));
    stdout(java.args(arguments)).unwrap();
    scratch
}

/// Each inlined call, as its path from the root.
fn inlined(compile: &Value) -> BTreeSet<Vec<String>> {
    let mut path = Vec::new();
    let step = |call: &Value| {
        path.truncate(number(&call["depth"]) as usize);
        path.push(format!("{} {}", call["bci"], call["callee"].as_str().unwrap().rsplit("::").next().unwrap()));
        (call["verdict"] == "inlined").then(|| path.clone())
    };
    list(&compile["inlining"]).iter().filter_map(step).collect()
}

#[test]
fn a_recording_and_the_compile_log_agree_on_an_osr_and_an_ordinary_compilation() {
    for jdk in Jdk::all() {
        let scratch = with_all_logs(&jdk, &["-Xbatch", "-XX:CompileCommand=exclude,Tour::round", "Tour"]);
        let all = scratch.run("compiles r.jfr")["compilations"].clone();
        assert_eq!(
            list(&all).iter().map(|row| row["id"].as_u64().unwrap()).collect::<HashSet<_>>().len(),
            list(&all).len()
        );
        for row in list(&all) {
            assert!(
                row["tier"].as_u64().unwrap() <= 4 && row["native_bytes"].is_u64() && row["inlined_bytes"].is_u64()
            );
            assert!(row["thread"].to_string().contains("CompilerThre") && row["signature"].to_string().contains(')'));
        }
        for (method, kind) in [("loopsLong --osr", "osr"), ("trapsInCallee", "standard")] {
            let [recorded, logged] = ["r.jfr", "jit.log"].map(|input| {
                scratch.run(&format!("compiles {input} --method Tour::{method} --tier 4 -i"))["compilations"].clone()
            });
            let facts = ["id", "method", "signature", "kind", "tier", "compiler", "thread", "inlined_bytes"];
            assert_eq!((pick(&recorded, &facts), &recorded[0]["kind"]), (pick(&logged, &facts), &json!(kind)));
            assert!(
                (number(&recorded[0]["start_ms"]) - number(&logged[0]["start_ms"])).abs() < 100.,
                "JDK {}",
                jdk.version
            );
            assert_eq!(inlined(&recorded[0]), inlined(&logged[0]));
        }
    }
}

#[test]
fn three_files_of_one_jvm_give_each_event_once_from_the_source_that_knows_it_best() {
    for jdk in Jdk::among(&[8, 17, 25]) {
        let scratch = with_all_logs(&jdk, &["-Xbatch", "-XX:+UseG1GC", "-Xmx16m", "Tour"]);
        let (all, logs) = (scratch.run("r.jfr gc.log jit.log"), scratch.run("gc.log jit.log"));
        for figure in ["/jit/compiled", "/jit/traps", "/jit/complete", "/gc/pauses", "/safepoints/count", "/notes"] {
            assert_eq!(all.pointer(figure), logs.pointer(figure), "{figure} of JDK {}", jdk.version);
        }
        assert_eq!(scratch.run("r.jfr gc.log")["gc"]["pauses"], logs["gc"]["pauses"]);
        let round = |inputs| {
            scratch.run(&format!("compiles {inputs} --method Tour::round --tier 4 -i"))["compilations"][0].clone()
        };
        let (merged, recorded, logged) = (round("r.jfr jit.log"), round("r.jfr"), round("jit.log"));
        assert_eq!([&merged["time_ms"], &merged["inlining"]], [&recorded["time_ms"], &logged["inlining"]]);
        assert!(
            inlined(&recorded).len() > 10 && inlined(&recorded).is_subset(&inlined(&logged)),
            "JDK {}",
            jdk.version
        );
    }
}

#[test]
fn a_threshold_is_said_at_the_top_of_every_jit_view() {
    for jdk in Jdk::among(&[11, 25]) {
        let scratch = Scratch::new();
        stdout(jdk.java(scratch.path()).args(["-XX:StartFlightRecording=filename=r.jfr", "Guest", "nap", "2200"]))
            .unwrap();
        let run = scratch.run("r.jfr");
        assert!(run["jit"]["complete"] == false && number(&run["jit"]["jvm_totals"]["compiled"]) > 100.);
        assert_eq!([&run["jit"]["stale"], &run["safepoints"]["count"]], [&Value::Null; 2]);
        for view in ["summary", "compiles", "methods", "compiles --totals"] {
            let text = scratch.text(&format!("{view} r.jfr"));
            assert_has!(text.lines().nth(1).unwrap(), "1000 ms or more");
            assert!(text.contains("jdk.Compilation#threshold=0ms") && text.contains("JVM's own count"), "{text}");
        }
    }
}

#[test]
fn a_killed_jvms_repository_gives_what_was_flushed() {
    for jdk in Jdk::among(&[11, 21]) {
        let scratch = Scratch::new();
        let mut java = jdk.java(scratch.path());
        java.args([&record_everything(scratch.path(), "r.jfr"), "-XX:FlightRecorderOptions=repository=chunks"]);
        let mut jvm = java
            .args(["-XX:-UsePerfData", "Tour", "wait"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        BufReader::new(jvm.stdout.as_mut().unwrap()).lines().find(|line| line.as_ref().unwrap() == "ready");
        std::thread::sleep(std::time::Duration::from_millis(2500));
        jvm.kill().and_then(|()| jvm.wait()).unwrap();
        if jdk.version == 11 {
            scratch.error("summary chunks");
        } else {
            assert_has!(notes(&scratch.run("chunks")), "unfinished");
            assert_eq!(scratch.run("methods chunks --method Tour::loopsLong")["methods"], 1);
        }
    }
}

#[test]
fn every_packaging_gives_the_same_and_joined_jvms_stay_apart() {
    let (scratch, [old, new]) = (Scratch::new(), ["tour-jdk8.jfr.gz", "tour-jdk25.jfr.gz"].map(fixture_bytes));
    let figures = |run: &Value| json!([run["jit"], run["gc"], run["safepoints"], run["notes"]]);
    let alone = [&old, &new].map(|bytes| figures(&scratch.run(&scratch.write("alone", bytes).display().to_string())));
    let mut lz4 = lz4_flex::frame::FrameEncoder::new(Vec::new());
    lz4.write_all(&new).unwrap();
    for bytes in [gzip(&new), zip(&[("r.jfr", &new)]), lz4.finish().unwrap(), [&new[..], &new].concat()] {
        scratch.write("packed", bytes);
        assert_eq!(figures(&scratch.run("packed")), alone[1]);
    }
    scratch.write("joined", [&new[..], &old].concat());
    assert_eq!(scratch.runs("joined").iter().map(figures).collect::<Vec<_>>(), alone);
}

#[test]
fn damage_costs_only_its_chunk_and_is_said() {
    let (scratch, [old, new]) = (Scratch::new(), ["tour-jdk8.jfr.gz", "tour-jdk25.jfr.gz"].map(fixture_bytes));
    let compiled = scratch.run(&scratch.write("whole", &new).display().to_string())["jit"]["compiled"].clone();
    let cut = [&new[..], &old[..old.len() / 2]].concat();
    for bytes in [gzip(&cut), cut, [&old[..60], &[0xff; 5000], &new].concat()] {
        scratch.write("damaged", bytes);
        let run = scratch.run("damaged");
        assert_eq!((&run["jit"]["compiled"], &run["jit"]["complete"]), (&compiled, &json!(false)));
        assert_has!(notes(&run), "damaged: skipped the chunk at byte");
    }
    scratch.write("cut", &new[..new.len() - 100]);
    assert_has!(scratch.error("summary cut"), "the file ends within it");
    scratch.write("oracle", [b"FLR\0\0\0\0\x09", &[0; 200][..]].concat());
    assert_has!(scratch.error("summary oracle"), "format 0.9");
}

/// The file is sparse, and its hole is one record of a type that nobody wants.
#[cfg(unix)]
#[test]
fn a_chunk_beyond_4_gib_is_read() {
    use std::os::unix::fs::FileExt;
    let (scratch, [mut old, new]) = (Scratch::new(), ["tour-jdk8.jfr.gz", "tour-jdk25.jfr.gz"].map(fixture_bytes));
    let size = old.len() as u64 + (5 << 30);
    old[8..16].copy_from_slice(&size.to_be_bytes());
    old.extend([0x80, 0x80, 0x80, 0x80, 0x14, 0xff, 0x7f]);
    let file = std::fs::File::options().write(true).open(scratch.write("huge", old)).unwrap();
    file.write_all_at(&new, size).unwrap();
    assert_eq!(pick(&json!(scratch.runs("huge")), &["notes"]), json!([[[]], [[]]]));
}

#[test]
fn a_recording_takes_nothing_from_a_gc_log_and_claims_no_time_that_it_lacks() {
    for (version, collector) in [(11, "Serial"), (21, "Shenandoah"), (8, "CMS")] {
        for jdk in Jdk::among(&[version]) {
            let (_, flags) = jdk.collectors().find(|(name, _)| *name == collector).unwrap();
            let scratch = with_all_logs(&jdk, &[&flags[..], &["-Xmx48m", "Litter", "300", "36"]].concat());
            let (both, logged) = (scratch.run("gc r.jfr gc.log")["gc"].clone(), scratch.run("gc gc.log")["gc"].clone());
            assert_eq!(
                [&both["by_cause"], &both["concurrent"]],
                [&logged["by_cause"], &logged["concurrent"]],
                "{collector}"
            );
            assert!(
                scratch.run("r.jfr gc.log --until 10ms")["jit"].is_null()
                    && scratch.run("r.jfr jit.log --until 10ms")["gc"].is_null()
            );
            if collector == "CMS" {
                assert_eq!(scratch.run("r.jfr")["gc"]["failures"], logged["failures"]);
            }
        }
    }
}
