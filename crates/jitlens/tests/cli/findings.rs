//! Each finding is provoked on a real JVM, and is gone once its own advice is followed.

use jitlens_lab::Jdk;
use regex::Regex;
use serde_json::Value;

use crate::assert_has;
use crate::driver::{Scratch, line_with, list};

enum Remedy {
    /// The workload's own variant with the code changed.
    Code,
    /// The first so many flags that the advice names are added.
    Flags(usize),
    /// The flags that caused it are left out.
    Without,
}

fn warnings(scratch: &Scratch, inputs: &str) -> Vec<Value> {
    let runs = scratch.runs(&format!("advise {inputs}"));
    list(&runs[0]["findings"]).iter().filter(|finding| finding["severity"] != "info").cloned().collect()
}

/// On a busy machine a workload may fail to show its fault, or be slow for other reasons, so it gets three runs.
fn record_until(scratch: &Scratch, jdk: &Jdk, folder: &str, java: &str, id: &str, is_wanted: bool) -> Option<Value> {
    for _ in 0..3 {
        let _ = std::fs::remove_dir_all(scratch.path().join(folder));
        scratch.record(jdk, folder, java);
        let found = warnings(scratch, folder).into_iter().find(|finding| finding["id"] == id);
        if found.is_some() == is_wanted {
            return found;
        }
    }
    panic!("{id} with {java}:\n{}{}", scratch.text(&format!("advise {folder}")), scratch.text(folder));
}

/// Gives the finding, and the folder with both recordings.
fn provoke(id: &str, version: u32, flags: &str, workload: &str, remedy: Remedy) -> Option<(Value, Scratch)> {
    let (jdk, scratch) = (Jdk::among(&[version]).pop()?, Scratch::new());
    scratch
        .write("no-c2.json", r#"[{match: "Plant.*", c2: {Exclude: true}}, {match: "Plant$*.*", c2: {Exclude: true}}]"#);
    let found = record_until(&scratch, &jdk, "before", &format!("{flags} {workload}"), id, true).unwrap();
    let advised = Regex::new(r"-X[\w:+=,$-]*\w").unwrap();
    let advised = advised.find_iter(found["advice"].as_str().unwrap()).map(|flag| flag.as_str());
    let mended = match remedy {
        Remedy::Code => format!("{flags} {workload} mended"),
        Remedy::Without => workload.to_owned(),
        Remedy::Flags(count) => {
            let advised = advised.take(count).collect::<Vec<_>>().join(" ");
            let is_replaced = |flag: &&str| flag.ends_with("GC") && advised.contains("GC");
            format!(
                "{} {advised} {workload}",
                flags.split(' ').filter(|flag| !is_replaced(flag)).collect::<Vec<_>>().join(" ")
            )
        }
    };
    record_until(&scratch, &jdk, "after", &mended, id, false);
    Some((found, scratch))
}

macro_rules! findings {
    ($($name:ident: $version:literal, $flags:literal, $workload:literal, $remedy:expr, $subject:literal;)*) => {$(
        #[test]
        fn $name() {
            let id = stringify!($name).replace('_', "-");
            if let Some((found, _)) = provoke(&id, $version, $flags, $workload, $remedy) {
                assert_eq!(found["subject"].as_str().unwrap_or_default(), $subject);
            }
        }
    )*};
}

findings! {
    too_big_to_inline: 21, "-Xbatch", "Plant big", Remedy::Flags(1), "Plant::big";
    never_compiled: 11, "-Xbatch", "Plant huge", Remedy::Flags(1), "Plant::huge";
    stuck_at_c1: 17, "-XX:CompilerDirectivesFile=no-c2.json", "Plant work", Remedy::Without, "Plant::work";
    repeated_deopt: 17, "-Xbatch", "Plant phases", Remedy::Code, "Plant::route";
    class_load_invalidation: 21, "-Xbatch", "Plant load", Remedy::Code, "Plant$LateRate";
    compiler_backlog: 17, "-XX:CICompilerCount=2 -XX:CompileThresholdScaling=0.1 -XX:Tier4LoadFeedback=1000 -XX:Tier3DelayOn=1000", "Plant many", Remedy::Flags(1), "";
    code_cache_pressure: 17, "-Xbatch -XX:ReservedCodeCacheSize=4200k -XX:-UseCodeCacheFlushing -XX:TieredStopAtLevel=3 -Dcopies=400", "Plant fill", Remedy::Flags(1), "-XX:ReservedCodeCacheSize";
    jit_restricted: 8, "-XX:TieredStopAtLevel=1", "Plant work", Remedy::Without, "-XX:TieredStopAtLevel=1";
    heap_growth: 25, "-XX:+UseG1GC -Xmx64m", "Hoard leak", Remedy::Code, "";
    gc_overhead: 21, "-Xmn8m", "-XX:+UseSerialGC -Xms2g -Xmx2g Hoard queue", Remedy::Without, "";
    long_pause: 25, "-XX:+UseSerialGC -Xmx1g", "Hoard chain", Remedy::Flags(1), "";
    full_gc: 17, "-XX:+UseSerialGC -Xmx64m", "Hoard tight", Remedy::Flags(2), "";
    explicit_gc: 11, "-XX:+UseG1GC", "Hoard explicit", Remedy::Code, "System.gc()";
    evacuation_failure: 21, "-XX:+UseG1GC -Xmx64m", "Hoard tight", Remedy::Flags(2), "";
    humongous_allocation: 17, "-XX:+UseG1GC -Xmx96m", "Hoard arrays", Remedy::Flags(1), "";
    allocation_stall: 25, "-XX:+UseZGC -Xmx64m", "Hoard queue", Remedy::Flags(2), "";
    premature_promotion: 8, "-XX:+UseSerialGC -Xmn8m -Xmx64m", "Hoard queue", Remedy::Flags(2), "";
    metaspace_gc: 8, "-XX:+UseParallelGC -XX:MetaspaceSize=4m", "Hoard classes", Remedy::Flags(1), "-XX:MetaspaceSize";
    serial_by_default: 17, "-XX:ActiveProcessorCount=1 -Xmx64m", "Hoard tight", Remedy::Flags(1), "";
}

#[test]
fn megamorphic_call() {
    if let Some((found, scratch)) = provoke("megamorphic-call", 8, "-Xbatch", "Plant shapes", Remedy::Code) {
        assert_eq!([&found["subject"], &found["source"]], ["Plant::areas", &line_with("Plant.java", "megamorphic")]);
        assert_has!(scratch.text("before"), "megamorphic-call  Plant::areas");
        assert_eq!(warnings(&scratch, "before").len(), 1);
        assert_eq!(warnings(&scratch, "after"), [] as [Value; 0]);
        // The counts alone show it too.
        let _ = std::fs::remove_file(scratch.path().join("before/measured.jsonl"));
        assert_eq!(warnings(&scratch, "before")[0]["subject"], "Plant::areas");
    }
}

#[test]
fn a_leak_that_ends_in_an_out_of_memory_error_stands_before_its_symptoms() {
    for (jdk, collector) in Jdk::among(&[8, 17, 21]).iter().zip(["Parallel", "G1", "Serial"]) {
        let scratch = Scratch::new();
        let java = format!("-XX:+Use{collector}GC -Xmx48m Hoard flood");
        record_until(&scratch, jdk, "out", &java, "heap-growth", true);
        let first =
            warnings(&scratch, "out").first().map(|finding| format!("{} {}", finding["id"], finding["severity"]));
        assert_eq!(
            first.as_deref(),
            Some(r#""heap-growth" "critical""#),
            "{collector}: {}",
            scratch.text("advise out")
        );
    }
}

#[test]
fn hot_throw() {
    if let Some((found, _)) = provoke("hot-throw", 8, "-Xbatch", "Plant throw", Remedy::Code) {
        assert_eq!([&found["subject"], &found["source"]], ["Plant::lookUp", &line_with("Plant.java", "throws")]);
    }
    if let Some((found, _)) = provoke("hot-throw", 21, "-Xbatch", "Plant parse", Remedy::Code) {
        assert_eq!(found["subject"], "Plant::parse");
    }
}

#[test]
fn compile_failure() {
    let flags = "-Xbatch -XX:MaxNodeLimit=1000 -XX:NodeLimitFudgeFactor=400 -XX:LoopUnrollLimit=2000 -XX:CompileCommand=MaxNodeLimit,Plant*::*,100";
    if let Some((found, scratch)) = provoke("compile-failure", 25, flags, "Plant work", Remedy::Without) {
        let all = warnings(&scratch, "before");
        assert_eq!(all[0], found);
        assert!(
            all.iter().any(|finding| finding["id"] == "stuck-at-c1" && finding["caused_by"] == "compile-failure"),
            "{all:?}"
        );
    }
}

#[test]
fn slow_safepoint() {
    if let Some((found, _)) = provoke("slow-safepoint", 17, "-Xbatch -XX:+UseSerialGC", "Laggard", Remedy::Flags(2)) {
        assert!(!cfg!(target_os = "linux") || found["subject"] == "Laggard::spin", "{found}");
    }
}

#[test]
fn a_healthy_program_gets_no_warning() {
    for jdk in Jdk::all() {
        let scratch = Scratch::new();
        for (index, workload) in ["Plant work", "-Xmx96m Hoard steady"].iter().enumerate() {
            scratch.record_undisturbed(&jdk, &format!("out{index}"), workload);
            assert_eq!(
                warnings(&scratch, &format!("out{index}")),
                [] as [Value; 0],
                "{workload} on JDK {}",
                jdk.version
            );
        }
    }
}

#[test]
fn what_could_not_be_checked_is_said() {
    let (scratch, _) = crate::driver::with_tour();
    let unchecked = scratch.run("advise jit.log")["unchecked"].to_string();
    assert!(unchecked.contains("heap-growth") && unchecked.contains("-Xlog:gc*") && !unchecked.contains("hot-throw"));
}

#[test]
fn an_excluded_method_is_named_from_the_compile_log_alone() {
    for jdk in Jdk::among(&[8, 25]) {
        let scratch = Scratch::new();
        scratch.record(&jdk, "out", "-Xbatch -XX:CompileCommand=exclude,Plant::big Plant calls");
        let _ = std::fs::remove_file(scratch.path().join("out/measured.jsonl"));
        let found = &warnings(&scratch, "out")[0];
        assert_eq!([&found["id"], &found["subject"]], ["never-compiled", "Plant::big"]);
    }
}

#[test]
fn jfr_cannot_clear_what_it_does_not_record() {
    let scratch = Scratch::new();
    scratch.write("r.jfr", crate::driver::fixture_bytes("tour-jdk25.jfr.gz"));
    assert_has!(scratch.run("advise r.jfr")["unchecked"].to_string(), "megamorphic-call");
    let inlining = &scratch.run("r.jfr")["jit"]["inlining"];
    assert!(inlining["eliminated_allocations"].is_null());
    // The summary only counts the verdicts, and a table has each of them.
    assert_has!(scratch.text("sql SELECT(count(*))FROM(calls) r.jfr --format csv"), format!("\n{}", inlining["calls"]));
}

#[test]
fn a_heap_that_zgc_refills_at_once_is_no_leak() {
    let (scratch, mut log) = (Scratch::new(), "[0.003s][info][gc] Using The Z Garbage Collector\n".to_owned());
    log += "[0.003s][info][gc,init] Max Capacity: 100M\n";
    for id in 0..9 {
        let (live, used) = (20 + id / 4, 20 + id * 10);
        log += &format!("[{id}.400s][info][gc,start] GC({id}) Garbage Collection (Warmup)\n");
        log += &format!(
            "[{id}.500s][info][gc,heap] GC({id})      Live:  -  {live}M (20%)  {live}M (20%)  {live}M (20%)\n"
        );
        log += &format!("[{id}.500s][info][gc] GC({id}) Garbage Collection (Warmup) 100M(100%)->{used}M({used}%)\n");
    }
    let has_leak = |log: &str| {
        scratch.write("gc.log", log);
        scratch.run("advise gc.log")["findings"].to_string().contains("heap-growth")
    };
    assert!(!has_leak(&log) && has_leak(&log.replace("Live:", "Else:")));
}
