//! Time that no input covers is unknown, and time that one covers counts even if nothing happened in it.

use jitlens_lab::{Jdk, classes, stdout};
use serde_json::{Value, json};

use crate::assert_has;
use crate::driver::{Scratch, fixture_bytes, notes, number};

fn status(scratch: &Scratch, inputs: &str, rule: &str) -> Option<i32> {
    scratch.jitlens(&format!("check {inputs} --rule")).arg(rule).output().unwrap().status.code()
}

fn pause(id: u32) -> String {
    format!("[{id}.500s][info][gc] GC({id}) Pause Young (Allocation Failure) 9M->1M(9M) 1.0ms\n")
}

#[test]
fn a_window_in_a_lost_file_is_unknown_and_one_that_touches_it_cannot_pass() {
    let scratch = Scratch::new();
    scratch.write("gc.log.0", format!("[0.003s][info][gc] Using Serial\n{}{}", pause(0), pause(1)));
    scratch.write("gc.log.2", pause(20) + &pause(21));
    let lost = "gc.log.0 gc.log.2 --since 5s --until 9s";
    assert_eq!(scratch.run(lost)["gc"], Value::Null);
    assert_has!(notes(&scratch.run(lost)), "not recorded in the chosen time");
    for (window, code) in [("--since 5s --until 9s", 2), ("--since 5s", 2), ("--until 9s", 2), ("--until 1s", 0)] {
        assert_eq!(
            status(&scratch, &format!("gc.log.0 gc.log.2 {window}"), "gc.pause_max_ms < 5"),
            Some(code),
            "{window}"
        );
    }
}

#[test]
fn the_last_line_counts_though_a_compilation_has_its_stamp() {
    let scratch = Scratch::new();
    let end = "[9.000s][debug][jit,compilation]    1       3       A::b (7 bytes)\n[9.000s][info][gc,exit] Heap\n";
    scratch.write("log", format!("[0.003s][info][gc] Using Serial\n{}{end}", pause(0)));
    assert_eq!(scratch.run("log")["gc"]["covered_ms"], 9000.);
}

#[test]
fn a_recording_of_jdk_8_covers_the_time_after_its_last_collection() {
    for jdk in Jdk::among(&[8]) {
        let scratch = Scratch::new();
        scratch.record(&jdk, "out", "-XX:-UseBiasedLocking -Xmx32m Litter 50 1");
        let run = scratch.run("out");
        assert_eq!(run["gc"]["covered_ms"], run["jvm"]["uptime_ms"]);
    }
}

#[test]
fn a_gc_log_joins_a_recording_that_printed_lines_have_joined() {
    for jdk in Jdk::among(&[17]) {
        let scratch = Scratch::new();
        let logs = ["-XX:StartFlightRecording=filename=r.jfr", "-Xlog:gc*:file=gc.log", "-XX:+PrintCompilation"];
        let printed = stdout(jdk.java(scratch.path()).args(logs).args(["-Xbatch", "-Xmx32m", "Litter", "100", "4"]));
        scratch.write("printed", printed.unwrap());
        let run = scratch.run("r.jfr printed gc.log");
        assert_eq!(run["gc"]["pauses"], scratch.run("gc.log")["gc"]["pauses"]);
        assert_has!(notes(&run), "is taken to be of this JVM");
    }
}

#[test]
fn traps_are_unknown_before_a_recording_begins() {
    let scratch = Scratch::new();
    scratch.write("r.jfr", fixture_bytes("tour-jdk25.jfr.gz"));
    scratch.write("early", "[0.003s][info][gc,init] Version: 25.0.3+9-LTS (release)\n[0.004s][info][gc,exit] Heap\n");
    assert_eq!(scratch.run("deopts r.jfr early --until 4ms")["traps"], Value::Null);
    assert!(number(&scratch.run("deopts r.jfr early")["traps"]) > 0.);
}

#[cfg(target_os = "linux")]
#[test]
fn what_a_command_compiles_after_its_trace_is_said_to_be_missing() {
    for jdk in Jdk::among(&[25]).iter().filter(|_| crate::live::is_root()) {
        let scratch = Scratch::new();
        let java = format!("{} -cp {} Guest nap 2500", jdk.tool_path("java"), classes().display());
        scratch.text(&format!("trace --via probes --duration 200ms --output out -- {java}"));
        let run = scratch.run("out");
        assert_has!(notes(&run), "only until the trace ended");
        assert_eq!(json!([run["jit"]["complete"], status(&scratch, "out", "jit.compiled < 9999")]), json!([false, 2]));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_late_trace_clears_nothing_that_it_cannot_see() {
    for jdk in Jdk::among(&[17]) {
        let scratch = Scratch::new();
        let servant = crate::live::Servant::start(jdk.java(scratch.path()).args(["-Xbatch", "-XX:+UseShenandoahGC"]));
        std::thread::sleep(std::time::Duration::from_millis(300));
        for way in ["counters", "logs"] {
            scratch.text(&format!("trace -p {} --via {way} --duration 200ms --output {way}", servant.pid));
        }
        assert_eq!(status(&scratch, "counters", "no allocation-stall"), Some(2));
        assert_eq!(scratch.run("inlining logs")["calls"], Value::Null);
    }
}
