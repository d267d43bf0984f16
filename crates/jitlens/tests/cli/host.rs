//! `ps`, `doctor` and `top`.

use std::process::Command;
use std::time::{Duration, Instant};

use jitlens_lab::{Jdk, in_ci, stdout};
use serde_json::{Value, json};

use crate::assert_has;
use crate::driver::{Scratch, list, number};
use crate::live::{Servant, as_nobody, is_root, shared_scratch};

#[test]
fn ps_lists_jvms_with_and_without_counters() {
    let scratch = Scratch::new();
    for jdk in Jdk::among(&[8, 21]) {
        let start = |counters| {
            Servant::start(jdk.java(scratch.path()).args(["-Xbatch", "-XX:+UseParallelGC", "-Dkey=hunter2", counters]))
        };
        let (mut plain, bare) = (start("-XX:+UsePerfData"), start("-XX:-UsePerfData"));
        plain.ask(&["gc"]);
        let listed = scratch.text("ps --format json");
        let all: Value = serde_json::from_str(&listed).unwrap();
        let [counted, uncounted] =
            [&plain, &bare].map(|servant| list(&all["jvms"]).iter().find(|jvm| jvm["pid"] == servant.pid).unwrap());
        for jvm in [counted, uncounted] {
            assert_eq!(json!([jvm["program"], jvm["collector"]]), json!(["Servant", "Parallel"]));
            assert!((0.0..60_000.).contains(&number(&jvm["uptime_ms"])) && !listed.contains("hunter2"));
        }
        let counters = plain.counters(&jdk);
        assert_eq!(
            (&counted["compiled"], &uncounted["compiled"]),
            (&json!(counters["sun.ci.totalCompiles"]), &Value::Null)
        );
        assert_eq!(
            number(&counted["gc_pause_time_ms"]),
            (counters["sun.gc.collector.0.time"] + counters["sun.gc.collector.1.time"]) as f64 / 1e6
        );
        assert!(counted["way"].is_string());
    }
}

#[test]
fn doctor_says_how_to_get_what_is_missing() {
    if is_root() {
        let scratch = shared_scratch();
        let ebpf = |doctor: &mut Command| {
            let found: Value = serde_json::from_str(&stdout(doctor).unwrap()).unwrap();
            list(&found["capabilities"]).iter().find(|row| row["name"] == "eBPF").unwrap().clone()
        };
        assert_eq!(ebpf(&mut scratch.jitlens("doctor --format json"))["works"], true);
        assert_has!(ebpf(&mut as_nobody(&scratch, "jitlens", "doctor --format json"))["detail"].to_string(), "CAP_BPF");
    }
}

#[test]
fn top_takes_keys_survives_resizing_and_restores_the_terminal() {
    let has_tmux = Command::new("tmux").arg("-V").output().is_ok();
    assert!(has_tmux || !in_ci(), "tmux is missing; `cargo xtask test` installs it");
    for jdk in Jdk::among(&[17]).iter().filter(|_| has_tmux) {
        let scratch = Scratch::new();
        let mut servant = Servant::start(jdk.java(scratch.path()).arg("-Xbatch"));
        let tmux = |arguments: &[&str]| {
            stdout(Command::new("tmux").args(["-u", "-S"]).arg(scratch.path().join("tmux")).args(arguments)).unwrap()
        };
        let wait_for = |wanted: &dyn Fn(&str) -> bool| {
            let deadline = Instant::now() + Duration::from_secs(20);
            while !wanted(&tmux(&["capture-pane", "-p"])) {
                assert!(Instant::now() < deadline, "{}", tmux(&["capture-pane", "-p"]));
                std::thread::sleep(Duration::from_millis(50));
            }
        };
        let script = format!(
            "echo before; {} top {}; echo status $?; stty | grep -c icanon; sleep 20",
            env!("CARGO_BIN_EXE_jitlens"),
            servant.pid
        );
        tmux(&["new-session", "-d", "-x", "120", "-y", "60", &script]);
        wait_for(&|screen| screen.contains("Servant · pid"));
        servant.ask(&["late", "litter"]);
        wait_for(&|screen| screen.contains("Full (System.gc())") && screen.contains("Litter::main"));
        tmux(&["send-keys", "s", "/late", "Enter"]);
        wait_for(&|screen| screen.contains("Servant::late") && !screen.contains("Litter::main"));
        for (width, height) in [("3", "2"), ("80", "24")] {
            tmux(&["resize-window", "-x", width, "-y", height]);
            std::thread::sleep(Duration::from_millis(200));
        }
        tmux(&["send-keys", "p"]);
        wait_for(&|screen| screen.contains("PAUSED"));
        tmux(&["send-keys", "q"]);
        wait_for(&|screen| screen.contains("status 0\n0") && !screen.contains("PAUSED"));
        assert_eq!(servant.leftovers(servant.pid), 0);
        // A terminal that hangs up ends it too.
        tmux(&["new-window", &script]);
        wait_for(&|screen| screen.contains("Servant · pid"));
        tmux(&["kill-server"]);
        let is_cleared = (0..100).any(|_| {
            std::thread::sleep(Duration::from_millis(100));
            servant.leftovers(servant.pid) == 0
        });
        assert!(is_cleared);
    }
}
