//! `jitlens trace -p` on JVMs that are already running.

use std::process::Command;
use std::time::Duration;

use jitlens_lab::{Jdk, stdout};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::assert_has;
use crate::driver::{Scratch, list, notes, number, stderr};
use crate::live::{Servant, Tracer, as_nobody, is_root, pauses_in, shared_scratch};

/// With `-Xbatch`, nothing is being compiled when the JVM says that it is ready.
const FLAGS: [&str; 3] = ["-Xbatch", "-XX:+UseSerialGC", "-Xmx64m"];

fn jcmd(jdk: &Jdk, servant: &Servant, command: &str) -> String {
    stdout(jdk.tool("jcmd", ".".as_ref()).arg(servant.pid.to_string()).args(command.split(' '))).unwrap()
}

/// Traces some work, and holds the final report against the change in the JVM's counters.
fn trace_work(jdk: &Jdk, servant: &mut Servant, trace: &mut Command, way: &str) -> (Value, Vec<Value>) {
    let mut tracer = Tracer::start(trace);
    assert_eq!(tracer.lines[0]["via"], way);
    let before = servant.counters(jdk);
    servant.ask(&["late", "trap", "gc"]);
    // It is printed while the trace goes on.
    tracer.next(|line| line["full"] == true);
    servant.ask(&["litter"]);
    let after = servant.counters(jdk);
    tracer.signal(Signal::TERM);
    let report = tracer.final_report();
    let grown =
        [after["sun.ci.totalCompiles"] - before["sun.ci.totalCompiles"], pauses_in(&after) - pauses_in(&before)];
    assert_eq!(
        json!([report["jit"]["compiled"]["total"], report["gc"]["pauses"]["total"]]),
        json!(grown),
        "{way} on JDK {}",
        jdk.version
    );
    assert!(grown[0] > 5 && grown[1] > 5);
    (report, std::mem::take(&mut tracer.lines))
}

#[test]
fn each_way_counts_as_the_jvm_does_and_leaves_it_as_it_was() {
    let ways =
        [(8, "probes"), (8, "counters"), (11, "logs"), (17, "probes"), (21, "logs"), (25, "probes"), (25, "counters")];
    for (jdk, way) in ways.into_iter().flat_map(|(version, way)| Some((Jdk::among(&[version]).pop()?, way))) {
        if way == "probes" && (!is_root() || jdk.version == 8 && !jdk.home.ends_with("jitlens/jdk/8")) {
            continue;
        }
        let scratch = Scratch::new();
        let mut servant = Servant::start(jdk.java(scratch.path()).args(FLAGS).arg("-XX:+PrintCompilation"));
        let (pid, warm) = (servant.pid, std::mem::take(&mut servant.printed));
        // Attaching and leaving again compiles nothing, invalidates nothing and prints nothing.
        scratch.text(&format!("trace -p {pid} --via {way} --duration 200ms --output idle"));
        servant.ask(&["nothing"]);
        let idle = scratch.run("idle");
        assert!(idle["gc"]["pauses"] == 0 && number(&idle["gc"]["covered_ms"]) > 100., "{way}: {idle}");
        assert!(
            warm.contains("Servant::warm")
                && !servant.printed.contains("made not")
                && !servant.printed.contains("thread"),
            "{}",
            servant.printed
        );

        let (report, _) = trace_work(
            &jdk,
            &mut servant,
            &mut scratch.jitlens(&format!("trace -p {pid} --via {way} --output out")),
            way,
        );
        let methods = report["jit"][if way == "probes" { "slowest" } else { "most_compiled" }].to_string();
        assert_eq!(
            (methods.contains("Servant::"), report["jit"]["slowest"].is_null()),
            (way != "counters", way != "probes")
        );
        assert_eq!(report["jit"]["traps"]["total"].as_u64() > Some(0), jdk.version >= 21 && way != "counters");
        let saved = scratch.run("out");
        assert_eq!((&saved["jvm"]["program"], &saved["jvm"]["pid"]), (&json!("Servant"), &json!(pid)));
        assert_eq!(saved["gc"]["pauses"], report["gc"]["pauses"]["total"]);
        if way == "counters" {
            assert!(!saved["findings"].to_string().contains("want of room"));
        } else {
            assert!(!notes(&saved).contains("recorded"), "{}", notes(&saved));
            assert_eq!(saved["jit"]["compiled"], report["jit"]["compiled"]["total"]);
        }
        assert!(
            servant.leftovers(pid) == 0
                && (jdk.version == 8 || !jcmd(&jdk, &servant, "VM.log list").contains("jitlens"))
        );
    }
}

#[test]
fn probes_without_a_recording_have_no_compilation_logged() {
    for jdk in Jdk::among(&[17, 25]).iter().filter(|_| is_root()) {
        let scratch = Scratch::new();
        let mut servant = Servant::start(jdk.java(scratch.path()).args(FLAGS));
        let mut tracer = Tracer::start(&mut scratch.jitlens(&format!("trace -p {} --via probes --jit", servant.pid)));
        let outputs = jcmd(jdk, &servant, "VM.log list");
        let ours: String = outputs.lines().filter(|line| line.contains("jitlens")).collect();
        assert!(!ours.contains("jit+") && !ours.contains("all=info"), "{ours}");
        let before = servant.counters(jdk)["sun.ci.totalCompiles"];
        servant.ask(&["late", "trap"]);
        let compiled = servant.counters(jdk)["sun.ci.totalCompiles"] - before;
        tracer.signal(Signal::TERM);
        let jit = tracer.final_report()["jit"].clone();
        let by_compiler: f64 = jit["by_compiler"].as_object().unwrap().values().map(number).sum();
        assert_eq!((by_compiler, &jit["by_tier"]), (compiled as f64, &Value::Null));
        assert_eq!(jit["traps"]["total"].as_u64().map(|traps| traps > 0), (jdk.version >= 21).then_some(true));
        assert_eq!(servant.leftovers(servant.pid), 0);
    }
}

#[test]
fn jfr_is_followed_only_on_request_and_stopped_again() {
    for jdk in Jdk::among(&[21]) {
        let scratch = Scratch::new();
        let mut servant = Servant::start(jdk.java(scratch.path()).args(FLAGS));
        let mut tracer =
            Tracer::start(&mut scratch.jitlens(&format!("trace -p {} --via jfr --top 5000 --output out", servant.pid)));
        servant.ask(&["late", "gc"]);
        assert_eq!(tracer.next(|line| line["cause"] == "System.gc()")["full"], true);
        tracer.signal(Signal::INT);
        assert_has!(tracer.final_report()["jit"]["slowest"].to_string(), "Servant::late");
        assert_eq!(scratch.run("methods out --method Servant::late")["methods"], 1);
        assert!(!jcmd(&jdk, &servant, "JFR.check").contains("jitlens") && servant.leftovers(servant.pid) == 0);
    }
}

#[test]
fn what_a_killed_trace_left_is_cleared_by_the_next_and_a_living_ones_is_not() {
    for jdk in Jdk::among(&[17]) {
        let scratch = Scratch::new();
        let mut servant = Servant::start(jdk.java(scratch.path()).args(FLAGS));
        let trace = format!("trace -p {} --via logs", servant.pid);
        let mut living = Tracer::start(&mut scratch.jitlens(&trace));
        drop(Tracer::start(&mut scratch.jitlens(&trace)));
        let outputs = jcmd(&jdk, &servant, "VM.log list");
        assert_eq!((outputs.matches("filesize=10240K").count(), servant.leftovers(servant.pid)), (2, 2), "{outputs}");
        scratch.text(&format!("{trace} --duration 50ms"));
        assert_eq!(
            (jcmd(&jdk, &servant, "VM.log list").matches("jitlens").count(), servant.leftovers(servant.pid)),
            (1, 1)
        );
        servant.ask(&["gc"]);
        // The trace ends with its JVM.
        let pid = servant.pid;
        assert_eq!(servant.dismiss(), "");
        assert_eq!(living.final_report()["gc"]["full_collections"]["total"], 1);
        assert!(
            !std::fs::read_dir("/tmp")
                .unwrap()
                .flatten()
                .any(|file| file.file_name().to_string_lossy().starts_with(&format!(".jitlens-{pid}-")))
        );
    }
}

#[test]
fn another_users_jvm_in_a_container_is_traced_by_root_and_by_that_user_alone() {
    for jdk in Jdk::among(&[25]).iter().filter(|jdk| jdk.home.starts_with("/usr") && is_root()) {
        let scratch = shared_scratch();
        let inside = "mount -t tmpfs none /mnt && cp *.class /mnt && mount --move /mnt /tmp && cd /tmp && \
            exec setpriv --reuid 65534 --regid 65534 --clear-groups \"$@\"";
        let mut unshare = Command::new("unshare");
        unshare.current_dir(scratch.path()).args([
            "--pid",
            "--mount",
            "--fork",
            "--mount-proc",
            "sh",
            "-c",
            inside,
            "sh",
        ]);
        let mut servant = Servant::start(unshare.arg(jdk.tool_path("java")).args(FLAGS).args(["-cp", "."]));
        servant.pid = std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", servant.pid))
            .unwrap()
            .trim()
            .parse()
            .unwrap();
        let trace = format!("trace -p {} --output out", servant.pid);
        trace_work(jdk, &mut servant, &mut scratch.jitlens(&trace), "probes");
        assert_eq!((servant.leftovers(1), &scratch.run("out")["jvm"]["pid"]), (0, &json!(1)));

        let mut own = Servant::start(as_nobody(&scratch, &jdk.tool_path("java"), "-cp .").args(FLAGS));
        let trace = format!("trace -p {}", own.pid);
        let (_, lines) = trace_work(jdk, &mut own, &mut as_nobody(&scratch, "jitlens", &trace), "logs");
        assert_has!(lines[0]["notes"].to_string(), "CAP_BPF");
        let roots = Servant::start(jdk.java(scratch.path()).args(FLAGS));
        let refused = as_nobody(&scratch, "jitlens", &format!("trace -p {}", roots.pid)).output().unwrap();
        assert_eq!(refused.status.code(), Some(2));
        assert_has!(stderr(&refused), "as its user (uid 0) or as root");
    }
}

#[test]
fn a_link_in_place_of_the_jvms_files_is_not_followed() {
    for jdk in Jdk::among(&[17]) {
        let scratch = Scratch::new();
        let servant = Servant::start(jdk.java(scratch.path()).args(FLAGS));
        let trigger = format!("/tmp/.attach_pid{}", servant.pid);
        std::os::unix::fs::symlink(scratch.path().join("precious"), &trigger).unwrap();
        let message = scratch.error(&format!("trace -p {} --via logs", servant.pid));
        std::fs::remove_file(trigger).unwrap();
        assert_has!(message, "not what the JVM would have made");
        assert_eq!((servant.dismiss(), scratch.path().join("precious").exists()), (String::new(), false));
    }
}

#[test]
fn nothing_is_signalled_that_might_mind() {
    let scratch = Scratch::new();
    let mut sleeper = Command::new("sleep").arg("30").spawn().unwrap();
    // It takes its name a moment after it has been started.
    while std::fs::read_to_string(format!("/proc/{}/comm", sleeper.id())).unwrap() != "sleep\n" {
        std::thread::yield_now();
    }
    assert_has!(scratch.error(&format!("trace -p {} --output out", sleeper.id())), "(sleep) is no HotSpot JVM");
    std::thread::sleep(Duration::from_millis(50));
    assert!(sleeper.try_wait().unwrap().is_none() && !scratch.path().join("out").exists());
    sleeper.kill().and_then(|()| sleeper.wait()).unwrap();
    assert_has!(scratch.error(&format!("trace -p {}", sleeper.id())), "jitlens ps");

    for jdk in Jdk::among(&[21]) {
        for counters in ["-XX:+UsePerfData", "-XX:+PerfDisableSharedMem"] {
            let closed = Servant::start(jdk.java(scratch.path()).args([counters, "-XX:+DisableAttachMechanism"]));
            assert_has!(scratch.error(&format!("trace -p {}", closed.pid)), "DisableAttachMechanism");
            assert_eq!(closed.dismiss(), "");
        }
        // Without a handler, the JVM listens from its start. Once its socket is gone, nothing can reach it.
        let mut deaf = Servant::start(jdk.java(scratch.path()).args(["-Xrs", "-XX:+PerfDisableSharedMem"]));
        let mut tracer = Tracer::start(&mut scratch.jitlens(&format!("trace -p {} --gc", deaf.pid)));
        deaf.ask(&["gc"]);
        tracer.signal(Signal::HUP);
        let report = tracer.final_report();
        assert!(
            number(&report["gc"]["pauses"]["total"]) == 1.
                && report["program"] == "Servant"
                && !list(&report["gc"]["managers"]).is_empty()
        );
        std::fs::remove_file(format!("/tmp/.java_pid{}", deaf.pid)).unwrap();
        assert_has!(scratch.error(&format!("trace -p {}", deaf.pid)), "-Xrs");
        assert_eq!(deaf.dismiss(), "");
    }
}

#[test]
fn a_log_that_someone_switches_off_and_a_socket_that_is_removed_do_no_harm() {
    for jdk in Jdk::among(&[21]) {
        let scratch = Scratch::new();
        let mut servant = Servant::start(jdk.java(scratch.path()).args(FLAGS));
        let mut tracer =
            Tracer::start(&mut scratch.jitlens(&format!("trace -p {} --gc --interval 200ms", servant.pid)));
        jcmd(&jdk, &servant, "VM.log disable");
        servant.ask(&["gc"; 5]);
        // The JVM may stop for reasons of its own too.
        let lost = number(&tracer.next(|line| line["lost_events"].as_u64() >= Some(5))["lost_events"]);
        assert!(lost < 10., "{lost}");
        std::fs::remove_file(format!("/tmp/.java_pid{}", servant.pid)).unwrap();
        tracer.signal(Signal::TERM);
        tracer.final_report();
        assert_eq!((servant.leftovers(servant.pid), servant.dismiss()), (0, String::new()));
    }
}

#[test]
fn output_that_nobody_reads_does_not_keep_the_log_on() {
    for jdk in Jdk::among(&[21]) {
        let scratch = Scratch::new();
        let mut servant = Servant::start(jdk.java(scratch.path()).args(FLAGS));
        let tracer =
            Tracer::start(&mut scratch.jitlens(&format!("trace -p {} --interval 10ms --top 500", servant.pid)));
        servant.ask(&["forge 300 300", "litter"]);
        tracer.signal(Signal::TERM);
        let is_cleared = (0..100).any(|_| {
            std::thread::sleep(Duration::from_millis(100));
            servant.leftovers(servant.pid) == 0
        });
        assert!(is_cleared);
    }
}
