//! `jitlens trace` on commands that it launches, held against the JVMs' own counters.

use std::process::Command;

use jitlens_lab::{Jdk, classes};
use serde_json::{Value, json};

use crate::assert_has;
use crate::driver::{Scratch, list, number, stderr};
use crate::live::{as_nobody, is_root, pauses_in, shared_scratch};

fn java(jdk: &Jdk, counters: &str, arguments: &str) -> String {
    format!("{} -Xbatch {} {arguments}", jdk.tool_path("java"), Jdk::save_counters(counters).join(" "))
}

/// Gives the lines that were printed, and the program's own output.
fn traced(scratch: &Scratch, trace: &mut Command) -> (Vec<Value>, String) {
    let printed = jitlens_lab::stdout(trace).unwrap();
    (scratch.read("lines").lines().map(|line| serde_json::from_str(line).unwrap()).collect(), printed)
}

const TRACE: &str = "trace --format json --report lines";

fn assert_counted(report: &Value, jdk: &Jdk, counters: &std::path::Path) {
    let counters = jdk.counters(counters).unwrap();
    let failed = counters["sun.ci.totalBailouts"] + counters["sun.ci.totalInvalidates"];
    let ours = [
        &report["jit"]["compiled"]["total"],
        &report["jit"]["failed"]["total"],
        &report["gc"]["pauses"]["total"],
        &report["lost_events"],
    ];
    assert_eq!(
        json!(ours),
        json!([counters["sun.ci.totalCompiles"], failed, pauses_in(&counters), 0]),
        "JDK {}",
        jdk.version
    );
}

#[test]
fn every_jdk_is_counted_from_its_first_compilation_and_the_recording_agrees() {
    for (jdk, via) in Jdk::all().iter().flat_map(|jdk| [(jdk, ""), (jdk, " --via logs")]) {
        let scratch = Scratch::new();
        let flags = "-XX:+UseSerialGC -Xmn1m -XX:MaxNodeLimit=1000 -XX:NodeLimitFudgeFactor=200";
        let command = java(jdk, "counters", &format!("{flags} -cp {} Tour", classes().display()));
        let (lines, printed) =
            traced(&scratch, &mut scratch.jitlens(&format!("{TRACE}{via} --output out -- {command}")));
        let report = lines.last().unwrap();
        assert_eq!(printed, "ready\n");
        assert_counted(report, jdk, &scratch.path().join("counters"));
        if [17, 25].contains(&jdk.version) && is_root() {
            assert_eq!(lines[0]["via"], if via.is_empty() { "probes" } else { "logs" });
        }
        assert!(
            !list(&report["jit"]["failed_methods"]).is_empty() && report["jit"]["slowest"][0]["signature"].is_string()
        );

        let young = lines.iter().find(|line| line["cause"].is_string()).unwrap();
        assert_eq!(
            json!([young["full"], young["manager"], young["cause"]]),
            json!([false, "Copy", "Allocation Failure"])
        );
        let pool = |name: &[&str]| {
            list(&young["pools"]).iter().find(|pool| name.contains(&pool["pool"].as_str().unwrap())).unwrap()
        };
        assert!(number(&pool(&["Eden", "Young"])["before_bytes"]) > number(&pool(&["Eden", "Young"])["after_bytes"]));

        let saved = scratch.run("out");
        assert_eq!(
            json!([saved["jit"]["compiled"], saved["gc"]["pauses"], saved["notes"]]),
            json!([report["jit"]["compiled"]["total"], report["gc"]["pauses"]["total"], []])
        );
        assert!((number(&saved["jit"]["time_ms"]) - number(&report["jit"]["time_ms"]["total"])).abs() < 1e-3);
        if jdk.version > 8 {
            let rows = scratch.run("compiles out")["compilations"].clone();
            assert!(
                list(&rows)
                    .iter()
                    .all(|row| row["id"].is_u64() && row["tier"].is_u64() && row["signature"].is_string()),
                "JDK {}",
                jdk.version
            );
        }
    }
}

#[test]
fn probes_lose_nothing_when_everything_is_compiled_and_time_it_truly() {
    for jdk in Jdk::among(&[25]).iter().filter(|_| is_root()) {
        let scratch = Scratch::new();
        let command =
            java(jdk, "counters", &format!("-Xcomp -XX:TieredStopAtLevel=1 -cp {} Tour", classes().display()));
        let report =
            traced(&scratch, &mut scratch.jitlens(&format!("{TRACE} --via probes -- {command}"))).0.pop().unwrap();
        assert_counted(&report, jdk, &scratch.path().join("counters"));
        let share = number(&report["jit"]["time_ms"]["total"]) / number(&report["jit"]["jvm_totals"]["time_ms"]);
        assert!(number(&report["jit"]["compiled"]["total"]) > 1000. && (0.8..1.5).contains(&share), "{share}");
    }
}

#[test]
fn probes_keep_their_times_in_a_time_namespace() {
    for jdk in Jdk::among(&[25]).iter().filter(|_| is_root()) {
        let scratch = Scratch::new();
        let command = java(jdk, "counters", &format!("-XX:+UseSerialGC -Xmn1m -cp {} Tour", classes().display()));
        let words = format!("{TRACE} --via probes -- {command}");
        let mut shifted = Command::new("unshare");
        shifted.args(["--time", "--fork", "--monotonic", "9000", env!("CARGO_BIN_EXE_jitlens")]).args(words.split(' '));
        let (lines, _) = traced(&scratch, shifted.current_dir(scratch.path()));
        // The cause is from the line of the log that has the same time.
        assert!(lines.iter().any(|line| line["cause"] == "Allocation Failure"));
    }
}

#[test]
fn probes_tell_pauses_from_cycles_under_every_collector() {
    let ids = regex::Regex::new(r"GC\((\d+)\)").unwrap();
    for jdk in Jdk::among(&[17, 25]).iter().filter(|_| is_root()) {
        for (collector, flags) in jdk.collectors().filter(|(name, _)| *name != "Serial") {
            let scratch = Scratch::new();
            let command = java(
                jdk,
                "counters",
                &format!("{} -Xlog:gc*:file=own -Xmx64m -cp {} Litter 300 16", flags.join(" "), classes().display()),
            );
            let (lines, _) = traced(&scratch, &mut scratch.jitlens(&format!("{TRACE} --gc --via probes -- {command}")));
            let (report, logged) = (lines.last().unwrap(), scratch.run("own")["gc"].clone());
            assert!(
                report["jit"].is_null()
                    && (number(&report["gc"]["pauses"]["total"]) - number(&logged["pauses"])).abs() <= 1.,
                "{collector}"
            );
            let cycles = lines.iter().filter(|line| line["concurrent"] == true).count() as f64;
            // Shenandoah's manager also counts degenerated collections, and each stretch of an old marking.
            let least = number(&logged["concurrent"]["cycles"]);
            let last_id = ids.captures_iter(&scratch.read("own")).map(|id| id[1].parse::<u32>().unwrap()).max();
            let most = if collector.ends_with("Shenandoah") { 2. * f64::from(last_id.unwrap() + 1) } else { least };
            assert!((least - 1.0..=most + 1.).contains(&cycles), "{collector} of JDK {}: {cycles} cycles", jdk.version);
        }
    }
}

#[test]
fn probes_count_the_pauses_that_share_their_probes_or_have_none() {
    for jdk in Jdk::among(&[8]).iter().filter(|jdk| is_root() && jdk.home.ends_with("jitlens/jdk/8")) {
        for collector in ["-XX:+UseParallelGC", "-XX:+UseG1GC -XX:InitiatingHeapOccupancyPercent=10"] {
            let scratch = Scratch::new();
            let flags = format!("{collector} -Xloggc:own -Xmx64m -cp {} Litter 300 8", classes().display());
            let command = format!("{TRACE} --gc --via probes -- {}", java(jdk, "counters", &flags));
            let (lines, _) = traced(&scratch, &mut scratch.jitlens(&command));
            let own = scratch.read("own");
            let logged =
                own.matches("[GC ").count() + own.matches("[Full GC").count() - own.matches("[GC conc").count();
            assert_eq!(lines.last().unwrap()["gc"]["pauses"]["total"], logged, "{own}");
        }
    }
}

#[test]
fn an_ordinary_user_traces_each_jvm_behind_a_script() {
    let jdks: Vec<Jdk> =
        Jdk::among(&[17, 25]).into_iter().filter(|jdk| jdk.home.starts_with("/usr") && is_root()).collect();
    if !jdks.is_empty() {
        let scratch = shared_scratch();
        let script: String = jdks
            .iter()
            .map(|jdk| java(jdk, &jdk.version.to_string(), "-XX:+UseSerialGC -Xmn1m -cp . Tour; "))
            .collect();
        let (lines, _) =
            traced(&scratch, as_nobody(&scratch, "jitlens", &format!("{TRACE} -- /bin/sh -c")).arg(script + "true"));
        let reports: Vec<&Value> = lines.iter().filter(|line| line["final"] == true).collect();
        assert_eq!((reports.len(), &lines[0]["via"]), (jdks.len(), &json!("logs")));
        reports
            .iter()
            .zip(&jdks)
            .for_each(|(report, jdk)| assert_counted(report, jdk, &scratch.path().join(jdk.version.to_string())));
        let refused =
            as_nobody(&scratch, "jitlens", &format!("trace --via probes -- {} -version", jdks[0].tool_path("java")))
                .output()
                .unwrap();
        assert_eq!(refused.status.code(), Some(2));
        assert_has!(stderr(&refused), "CAP_BPF");
    }
}

#[test]
fn a_user_whose_probes_the_kernel_may_refuse_gets_compile_times_either_way() {
    for jdk in Jdk::among(&[17]).iter().filter(|jdk| jdk.home.starts_with("/usr") && is_root()) {
        let scratch = shared_scratch();
        let user = "--reuid 65534 --regid 65534 --clear-groups --inh-caps +bpf,+perfmon --ambient-caps +bpf,+perfmon";
        let words = format!("{user} ./jitlens {TRACE} -- {}", java(jdk, "counters", "-cp . Tour"));
        let (lines, _) = traced(&scratch, Command::new("setpriv").current_dir(scratch.path()).args(words.split(' ')));
        assert!(lines.last().unwrap()["jit"]["slowest"][0]["average_ms"].is_number());
    }
}

#[test]
fn a_command_outlives_the_duration_and_keeps_its_status() {
    for jdk in Jdk::among(&[17]) {
        let scratch = Scratch::new();
        let script = format!("{} -cp {} Guest nap 1500; echo done; exit 7", jdk.tool_path("java"), classes().display());
        let output = scratch.jitlens("trace --duration 1s --interval 400ms -- sh -c").arg(script).output().unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(7), &b"done\n"[..]));
        assert_eq!(stderr(&output).matches("final report").count(), 1);
    }
}
