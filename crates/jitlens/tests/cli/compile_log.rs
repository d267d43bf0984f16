//! Compile logs of real JVMs, held against the JVM's own counters and what the workload is known to provoke.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use jitlens_lab::{Jdk, log_compilation, stdout};
use serde_json::{Value, json};

use crate::assert_has;
use crate::driver::{Scratch, list, notes, number, pick, with_tour};

/// With `-Xbatch` no compilation is under way at the exit, so the counters are exact.
fn tour(jdk: &Jdk, flags: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    let mut java = jdk.java(scratch.path());
    java.args(log_compilation("jit.log")).args(Jdk::save_counters("counters")).arg("-Xbatch").args(flags);
    stdout(java.arg("Tour")).unwrap();
    scratch
}

fn assert_counters_agree(jdk: &Jdk, scratch: &Scratch) -> Value {
    let counters = jdk.counters(&scratch.path().join("counters")).unwrap();
    let counter = |name: &str| counters[&format!("sun.ci.{name}")];
    let run = scratch.run("summary jit.log");
    let jit = &run["jit"];
    let compiles = scratch.run("compiles jit.log --tier 1,2,3,4");
    let instructions: u64 =
        list(&compiles["compilations"]).iter().filter_map(|row| row["instruction_bytes"].as_u64()).sum();
    let ours = json!([jit["compiled"], jit["osr"], jit["failed"], instructions, jit["complete"], run["notes"]]);
    let failed = counter("totalBailouts") + counter("totalInvalidates");
    let theirs =
        json!([counter("totalCompiles"), counter("osrCompiles"), failed, counter("nmethodCodeSize"), true, []]);
    assert_eq!(ours, theirs, "JDK {}", jdk.version);
    assert_eq!((&run["jvm"]["major"], &run["jvm"]["program"]), (&json!(jdk.version), &json!("Tour")));
    assert!(list(&run["jvm"]["flags"]).contains(&json!("-Xbatch")));
    run
}

/// The first tier-4 compilation of a method of `Tour`, with all its parts.
fn top_tier(scratch: &Scratch, method: &str) -> Value {
    let run = scratch.run(&format!("compiles jit.log --method Tour::{method} --tier 4 --inlining --traps --phases"));
    list(&run["compilations"]).first().unwrap_or_else(|| panic!("{method} did not reach tier 4")).clone()
}

#[test]
fn every_jdk_gives_its_own_counts_and_the_planted_facts() {
    for jdk in Jdk::all() {
        // `round` would inline the others, and they would never be compiled on their own.
        let scratch = tour(&jdk, &["-XX:CompileCommand=exclude,Tour::round"]);
        assert_counters_agree(&jdk, &scratch);
        let top = |method| top_tier(&scratch, method);

        let mut targets = list(&pick(&top("bimorphic")["inlining"], &["callee", "bci", "verdict"])).to_vec();
        targets.sort_by_key(Value::to_string);
        assert_eq!(json!(targets), json!([["Tour$Nickel::value", 1, "inlined"], ["Tour$Penny::value", 1, "inlined"]]));
        let megamorphic = top("megamorphic")["inlining"].clone();
        assert_eq!(pick(&megamorphic, &["callee", "reason"]), json!([["Tour$Coin::value", "virtual call"]]));
        let share = number(&megamorphic[0]["receiver_count"]) / number(&megamorphic[0]["count"]);
        assert!((0.2..0.3).contains(&share), "each of four coins has a quarter, not {share}");
        assert_eq!(pick(&top("intrinsic")["inlining"], &["verdict"]), json!([["intrinsic"]]));
        let boxing = top("boxes")["inlining"][0].clone();
        assert_eq!(
            (&boxing["callee"], &boxing["late"]),
            (&json!("java.lang.Integer::valueOf"), &json!(jdk.version > 11))
        );

        let mut eliminated = list(&pick(&top("eliminates")["eliminated"], &["what"])).to_vec();
        eliminated.sort_by_key(Value::to_string);
        assert_eq!(json!(eliminated), json!([["allocation"], ["lock"]]));

        let trapping = top("trapsInCallee");
        let trap = json!([["Tour::rareBranch", "unstable_if"]]);
        assert_eq!(pick(&trapping["traps"], &["site", "reason"]), trap);
        assert_eq!(pick(&trapping["planted_traps"], &["site", "reason"]), trap);
        assert_eq!(trapping["invalidation"]["cause"], "trap");
        assert_eq!(top("assumesOneClass")["invalidation"]["cause"], "dependency");

        let osr = top("loopsLong");
        assert_eq!((&osr["kind"], &osr["osr_bci"], &osr["compiler"]), (&json!("osr"), &json!(4), &json!("C2")));
        assert!(number(&osr["backedges"]) > 10_000. && number(&osr["queued_ms"]) <= number(&osr["start_ms"]));
        assert!(osr["regalloc_attempts"].is_number());
        assert_eq!(osr["phases"].is_array(), jdk.version == 8);

        assert_eq!(scratch.run("methods jit.log --method Tour::naïve𝑥")["methods"], 1);
        assert_eq!(scratch.run("methods jit.log --method Tour::overloaded")["methods"], 2);
        assert_eq!(scratch.run("methods jit.log")["unloaded"].is_null(), jdk.version >= 21);
    }
}

#[test]
fn a_failure_has_its_reason_and_tier() {
    for jdk in Jdk::among(&[8, 17, 25]) {
        let scratch = tour(&jdk, &["-XX:MaxNodeLimit=1000", "-XX:NodeLimitFudgeFactor=200"]);
        assert!(number(&assert_counters_agree(&jdk, &scratch)["jit"]["failed"]) > 0.);
        for failed in list(&scratch.run("compiles jit.log --failed")["compilations"]) {
            assert_eq!((&failed["tier"], &failed["native_bytes"]), (&json!(4), &Value::Null));
            assert_has!(failed["failure"].to_string().to_lowercase(), "node");
        }
        assert_has!(scratch.text("methods jit.log --sort failed"), "out of nodes");
    }
}

#[test]
fn a_task_without_a_level_is_of_the_highest_enabled_tier() {
    for (flag, tier) in
        [("-XX:TieredStopAtLevel=1", json!([[1, "C1"]])), ("-XX:-TieredCompilation", json!([[4, "C2"]]))]
    {
        for jdk in Jdk::among(&[8, 21]) {
            let run = assert_counters_agree(&jdk, &tour(&jdk, &[flag]));
            assert_eq!(pick(&run["jit"]["tiers"], &["tier", "compiler"]), tier);
        }
    }
}

#[test]
fn graal_is_named_and_its_inlining_is_unknown() {
    for jdk in Jdk::among(&[11]) {
        let flags =
            ["-XX:+UnlockExperimentalVMOptions", "-XX:+UseJVMCICompiler", "-XX:CompileCommand=compileonly,Tour::twice"];
        let scratch = tour(&jdk, &flags);
        let twice = top_tier(&scratch, "twice");
        assert_eq!((&twice["compiler"], &twice["inlining"]), (&json!("Graal"), &Value::Null));
    }
}

#[test]
fn causes_of_invalidation_are_inferred_as_jdk_25_logs_them() {
    let (scratch, text) = with_tour();
    let reasons = regex::Regex::new("(<make_not_entrant [^>]*?) reason='[^']*'").unwrap();
    scratch.write("bare.log", reasons.replace_all(&text, "$1").as_bytes());
    let logged = scratch.run("summary jit.log")["jit"]["invalidated"].clone();
    assert_eq!(logged["by_trap"], text.matches("reason='uncommon trap'").count());
    assert_eq!(scratch.run("summary bare.log")["jit"]["invalidated"], logged);
}

#[test]
fn a_running_and_a_killed_jvm_give_all_their_tasks() {
    for jdk in Jdk::among(&[8, 25]) {
        let scratch = Scratch::new();
        let mut java = jdk.java(scratch.path());
        java.args(log_compilation("jit.log")).args(["-Xbatch", "-XX:-UsePerfData", "Tour", "wait"]);
        let mut jvm = java.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        BufReader::new(jvm.stdout.as_mut().unwrap()).lines().next();
        assert!(number(&scratch.run("summary jit.log")["jit"]["time_ms"]) > 0.);
        jvm.kill().and_then(|()| jvm.wait()).unwrap();

        let where_named = scratch.run("summary jit.log");
        let files = std::fs::read_dir("/tmp")
            .unwrap()
            .flatten()
            .map(|entry| entry.file_name().into_string().unwrap_or_default());
        let mut tasks = 0;
        for name in files.filter(|name| name.starts_with("hs_c") && name.ends_with(&format!("_pid{}.log", jvm.id()))) {
            let (path, text) = (format!("/tmp/{name}"), std::fs::read_to_string(format!("/tmp/{name}")).unwrap());
            tasks += text.matches("<task_done success='1'").count();
            scratch.write(&format!("copy/{name}"), text);
            std::fs::remove_file(path).unwrap();
        }
        assert_eq!((&where_named["jit"]["compiled"], &where_named["jit"]["complete"]), (&json!(tasks), &json!(false)));

        let alone = scratch.run("summary jit.log");
        assert_eq!((&alone["jit"]["time_ms"], &alone["jit"]["failed"]), (&Value::Null, &Value::Null));
        assert_has!(notes(&alone), format!("hs_c*_pid{}.log", jvm.id()));
        scratch.write("copy/jit.log", scratch.read("jit.log"));
        for input in ["copy/jit.log", "copy"] {
            assert_eq!(scratch.run(input)["jit"], where_named["jit"], "{input}");
        }
    }
}
