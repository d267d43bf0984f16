//! GC logs of real JVMs, held against the JVM's own counters and what the workloads are known to do.

use jitlens_lab::{Jdk, log_compilation, stdout};
use serde_json::{Value, json};

use crate::assert_has;
use crate::driver::{Scratch, list, notes, number};

const MEGABYTE: f64 = (1 << 20) as f64;

/// Runs `Litter` under one collector, and holds the counts against the JVM's. Gives the `gc` view.
fn litter(jdk: &Jdk, collector: &str, flags: &[&str], heap: &str, live: &str) -> Value {
    let (scratch, which) = (Scratch::new(), format!("{collector} of JDK {} with {heap}", jdk.version));
    let mut java = jdk.java(scratch.path());
    java.args(flags).args(jdk.log_gc("gc.log")).args(Jdk::save_counters("counters"));
    stdout(java.args([heap, "-XX:-UseGCOverheadLimit", "Litter", "400", live])).unwrap();
    let (counters, log) = (jdk.counters(&scratch.path().join("counters")).unwrap(), scratch.read("gc.log"));
    let is_count = |name: &str| name.starts_with("sun.gc.collector.") && name.ends_with(".invocations");
    let counted: f64 = counters.iter().filter(|(name, _)| is_count(name)).map(|(_, &count)| count as f64).sum();
    let run = scratch.run("gc gc.log");
    assert_eq!((&run["jvm"]["collector"], &run["notes"]), (&json!(collector), &json!([])), "{which}");

    let (pauses, full) = (number(&run["gc"]["pauses"]), number(&run["gc"]["full_collections"]));
    let lines = |pattern: &str| regex::Regex::new(pattern).unwrap().find_iter(&log).count() as f64;
    let (least, most) = match (collector, jdk.version) {
        // The JVM counts both the young collection that gave up and the full one that ran inside it.
        ("Serial" | "CMS", ..=11) => (counted - 2. * full, counted),
        // Remarks and cleanups have no counter before JDK 11.
        ("G1", 8) => (counted + lines("GC remark|GC cleanup"), counted + lines("GC remark|GC cleanup")),
        // Its counter is of phases, concurrent ones too. Each of its pauses is a safepoint of its own.
        _ if collector.ends_with("Shenandoah") => (lines(r"Pause .*\dms"), lines(r#"Safepoint "Shenandoah"#)),
        // It has no counters yet, and each of its pauses is an operation of its own.
        ("ZGC", 11) => (lines(r"Pause .*\dms"), lines("region: Z")),
        // A timer may start a cycle between the saving of the counters and the end of the log.
        _ if collector.ends_with("ZGC") => (counted, counted + 3.),
        _ => (counted, counted),
    };
    assert!(pauses > 3. && (least..=most).contains(&pauses), "{which}: {pauses} pauses, not {least} to {most}");
    // The safepoint at which the JVM exits never ends, so it is counted and not logged.
    let stops = number(&run["safepoints"]["count"]);
    assert!((stops - counters["sun.rt.safepoints"] as f64).abs() <= 3., "{which}: {stops} safepoints");
    assert!(number(&run["safepoints"]["total_ms"]) >= number(&run["gc"]["pause_total_ms"]) * 0.98, "{which}");
    run
}

#[test]
fn every_collector_gives_its_own_count_and_the_known_allocation() {
    for jdk in Jdk::all() {
        for (collector, flags) in jdk.collectors() {
            let gc = litter(&jdk, collector, &flags, "-Xmx96m", "8")["gc"].clone();
            // What follows the last collection is not logged, and ZGC and Shenandoah count half-used pages whole.
            let allocated = number(&gc["allocated_bytes"]) / MEGABYTE;
            let most = if collector.contains(['Z', 'h']) { 700. } else { 440. };
            assert!((300.0..most).contains(&allocated), "{collector} of JDK {}: {allocated} MB", jdk.version);
            let causes = [&gc["by_cause"], &gc["concurrent"]["causes"]].map(Value::to_string).concat();
            assert_has!(causes, "System.gc()");
        }
    }
}

#[test]
fn under_memory_pressure_the_counts_hold_and_the_trouble_is_named() {
    for jdk in Jdk::all() {
        for (collector, mut flags) in jdk.collectors() {
            // Else it slows the program down instead of running out of room.
            flags.extend(collector.ends_with("Shenandoah").then_some("-XX:-ShenandoahPacing"));
            // ZGC of JDK 11 needs 32 MB for its first page of middle size.
            let (heap, live) =
                if (collector, jdk.version) == ("ZGC", 11) { ("-Xmx128m", "44") } else { ("-Xmx48m", "44") };
            let gc = litter(&jdk, collector, &flags, heap, live)["gc"].clone();
            let trouble = match collector {
                "G1" => number(&gc["failures"]["evacuation"]),
                _ if collector.ends_with("ZGC") => number(&gc["stalls"]["allocation"]),
                _ if collector.ends_with("Shenandoah") => number(&gc["failures"]["degenerated"]),
                // One full collection is asked for.
                _ => number(&gc["full_collections"]) - 1.,
            };
            assert!(trouble > 0., "{collector} of JDK {}", jdk.version);
        }
    }
}

#[test]
fn the_summary_leads_with_a_stop_that_the_pause_does_not_show() {
    for jdk in Jdk::among(&[8, 11, 25]) {
        let scratch = Scratch::new();
        let mut java = jdk.java(scratch.path());
        stdout(java.args(["-XX:+UseSerialGC", "-Xbatch"]).args(jdk.log_gc("gc.log")).arg("Laggard")).unwrap();
        let run = scratch.run("gc.log");
        let longest = number(&run["safepoints"]["max_ms"]);
        assert!(longest > 3. * number(&run["gc"]["pause_max_ms"]), "{run}");
        assert!(number(&run["safepoints"]["longest"]["reaching_ms"]) > longest / 2.);
        let text = scratch.text("gc.log");
        assert!(text.find("\nLongest stop").unwrap() < text.find("\nGC ").unwrap(), "{text}");
    }
}

#[test]
fn what_a_log_cannot_tell_is_unknown_with_the_flag_to_add() {
    for jdk in Jdk::among(&[21]) {
        let scratch = Scratch::new();
        let logs = ["-Xlog:gc:file=plain", "-Xlog:gc*:file=bare:none", "-Xlog:gc*=debug:file=debug"];
        stdout(jdk.java(scratch.path()).args(logs).args(["-XX:+UseZGC", "-Xmx64m", "Litter", "200", "8"])).unwrap();
        let [plain, bare, debug] = ["plain", "bare", "debug"].map(|log| scratch.run(log));
        assert_eq!([&plain["gc"]["pauses"], &plain["safepoints"], &bare["gc"]["paused_share"]], [&Value::Null; 3]);
        assert_has!(notes(&plain), "-Xlog:gc*");
        assert_has!(notes(&bare), "`uptime` decorator");
        assert_eq!((&bare["gc"]["pause_total_ms"], &debug["notes"]), (&debug["gc"]["pause_total_ms"], &json!([])));
        assert_has!(scratch.text("debug"), "real stops may be longer");
        assert_has!(scratch.error("bare --since 1s"), "no time stamps");
    }
}

#[test]
fn a_log_without_collections_is_a_result() {
    let epsilon = ["-XX:+UnlockExperimentalVMOptions", "-XX:+UseEpsilonGC"];
    for (jdk, flags) in Jdk::among(&[8, 25]).iter().zip([&[][..], &epsilon]) {
        let scratch = Scratch::new();
        stdout(jdk.java(scratch.path()).args(flags).args(jdk.log_gc("gc.log")).args(["-Xms256m", "Tour"])).unwrap();
        assert_eq!(scratch.run("gc.log")["gc"]["pauses"], 0);
    }
}

#[test]
fn a_rotated_set_in_any_order_is_one_run_and_a_lost_file_is_said() {
    for (jdk, decorators) in Jdk::among(&[17, 25]).iter().zip(["time,uptime", "time"]) {
        let scratch = Scratch::new();
        let logs = [("whole", ""), ("part", ":filecount=99,filesize=12k")]
            .map(|(file, rotation)| format!("-Xlog:gc*:file={file}:{decorators}{rotation}"));
        stdout(jdk.java(scratch.path()).args(logs).args(["-XX:+UseG1GC", "-Xmx32m", "Litter", "900", "8"])).unwrap();
        let names = std::fs::read_dir(scratch.path()).unwrap().map(|file| file.unwrap().file_name().into_string());
        let mut parts: Vec<String> = names.flatten().filter(|name| name.starts_with("part")).collect();
        parts.sort_by(|a, b| b.cmp(a));
        let whole = scratch.run("gc whole")["gc"].clone();
        assert_eq!(scratch.run(&format!("gc {}", parts.join(" ")))["gc"]["by_kind"], whole["by_kind"]);
        assert_eq!(scratch.run("gc .")["gc"]["by_kind"], whole["by_kind"]);
        parts.remove(parts.len() / 2);
        assert_has!(notes(&scratch.run(&parts.join(" "))), "missing");
    }
}

#[test]
fn jdk_8s_rotated_set_is_one_run_though_its_first_file_has_fewer_flags() {
    for jdk in Jdk::among(&[8]) {
        for (collector, flags) in jdk.collectors() {
            let scratch = Scratch::new();
            let mut java = jdk.java(scratch.path());
            let rotation = "-XX:+UseGCLogFileRotation -XX:NumberOfGCLogFiles=200 -XX:GCLogFileSize=8k -Xmx31m -Xmn4m";
            java.args(flags).args(jdk.log_gc("gc.log")).args(rotation.split(' '));
            stdout(java.args(["Litter", "400", "4"])).unwrap();
            let run = scratch.run(".");
            assert!(list(&run["jvm"]["sources"]).len() > 1 && !notes(&run).contains("missing"), "{collector}: {run}");
        }
    }
}

#[test]
fn a_gc_log_joins_the_compile_log_of_its_own_jvm() {
    let scratch = Scratch::new();
    for jdk in Jdk::among(&[8, 25]) {
        let mut java = jdk.java(scratch.path());
        java.args(log_compilation(&format!("jit{}", jdk.version))).args(jdk.log_gc(&format!("gc{}", jdk.version)));
        stdout(java.args(["-Xmx32m", "Litter", "100", "4"])).unwrap();
    }
    for run in scratch.runs(".") {
        let major = &run["jvm"]["major"];
        assert_eq!(list(&run["jvm"]["sources"]), [format!("./jit{major}"), format!("./gc{major}")]);
    }
}
