//! `hot`, `warmup`, `inlining`, `deopts`, `codecache` and `method` find what was planted.

use std::io::Write;

use jitlens_lab::{Jdk, classes, record_everything, stdout, workloads};
use regex::Regex;
use serde_json::json;

use crate::assert_has;
use crate::driver::{Scratch, line_with, list, notes, number, pick, with_tour};

#[cfg(target_os = "linux")]
#[test]
fn a_method_that_is_kept_at_one_tier_gives_that_tier_its_cpu_time() {
    for (version, flag, place) in [
        (8, "", "c2"),
        (11, "-Xint", "interpreter"),
        (17, "-XX:TieredStopAtLevel=1", "c1"),
        (21, "", "c2"),
        (25, "-Xint", "interpreter"),
    ] {
        for jdk in Jdk::among(&[version]) {
            let scratch = Scratch::new();
            scratch.record(&jdk, "out", &format!("{flag} Plant spin"));
            let (summary, hot) = (scratch.run("out"), scratch.run("hot out"));
            let share = |place: &str| summary["cpu"]["share"][place].as_f64().unwrap_or_default();
            assert!(share(place) > 0.85 * (1. - share("compiler")), "{place} on JDK {version}: {}", summary["cpu"]);
            if place != "interpreter" {
                assert!(
                    hot["methods"][0]["method"].as_str().unwrap().starts_with("Plant")
                        && number(&hot["methods"][0]["share"]) > 0.4,
                    "{hot}"
                );
            }
            let warmup = scratch.run("warmup out");
            let samples: f64 = list(&warmup["ticks"]).iter().map(|tick| number(&tick["samples"])).sum();
            assert!(samples > 0.95 * number(&summary["cpu"]["samples"]) && number(&warmup["classes_loaded"]) > 300.);
        }
    }
}

#[test]
fn jfrs_samples_give_methods_with_inferred_tiers() {
    for jdk in Jdk::among(&[21]) {
        let scratch = Scratch::new();
        stdout(jdk.java(scratch.path()).args([
            &record_everything(scratch.path(), "r.jfr"),
            "-XX:TieredStopAtLevel=1",
            "Plant",
            "spin",
        ]))
        .unwrap();
        let hot = scratch.run("hot r.jfr");
        assert_eq!(
            json!([hot["cpu"]["tier_inferred"], hot["cpu"]["share"]["gc"], hot["methods"][0]["method"]]),
            json!([true, null, "Plant::work"])
        );
        assert!(number(&hot["cpu"]["share"]["c1"]) > 0.8, "{hot}");
    }
}

#[test]
fn only_the_final_codes_refusals_count_and_a_trap_has_its_own_line() {
    for jdk in Jdk::all() {
        let scratch = Scratch::new();
        scratch.record(&jdk, "out", "-Xbatch -XX:CompileCommand=dontinline,Plant::signs Plant signs");
        let refused = |options| {
            pick(&scratch.run(&format!("inlining out --method Plant::sign{options}"))["sites"], &["callee", "reason"])
        };
        assert_eq!((refused(""), &refused(" --all")[0]), (json!([]), &json!(["Plant::sign", "callee is too large"])));
        let site = &scratch.run("deopts out --method Plant::sign")["sites"][0];
        assert_eq!(
            json!([site["method"], site["source"], site["path"][1]["method"]]),
            json!(["Plant::sign", line_with("Plant.java", "traps"), "Plant::signs"])
        );
        let story = &scratch.run("method Plant::sign out")["methods"][0];
        assert!(number(&story["inlined_in"]) >= 2. && story["history"].to_string().contains("trapped"));
    }
}

#[test]
fn class_loading_names_its_class() {
    for jdk in Jdk::among(&[8, 17, 25]) {
        let scratch = Scratch::new();
        scratch.record(&jdk, "out", "-Xbatch Plant load");
        let deopts = scratch.run("deopts out");
        let first = &deopts["class_loading"][0];
        assert_eq!(json!([first["class"], first["context"]]), json!(["Plant$LateRate", "Plant$Rate"]));
        assert!(number(&first["cost"]["discarded"]) >= 15. && number(&deopts["discarded"]["promoted"]) >= 15.);
    }
}

#[test]
fn a_refusal_has_the_limit_that_this_jvm_has() {
    for jdk in Jdk::all() {
        let scratch = Scratch::new();
        let flags = scratch.record(&jdk, "out", "-Xbatch -XX:+PrintFlagsFinal Tour");
        let value = |flag: &str| {
            Regex::new(&format!(r" {flag} +:?= (\d+)"))
                .unwrap()
                .captures(&flags)
                .map(|found| found[1].parse::<f64>().unwrap())
        };
        let sites = scratch.run("inlining out --top 1000")["sites"].clone();
        let limited = list(&sites)
            .iter()
            .filter(|site| site["limit"].is_number() && !site["reason"].to_string().contains("medium"));
        assert!(
            limited
                .inspect(|site| assert_eq!(site["limit"].as_f64(), value(site["flag"].as_str().unwrap()), "{site}"))
                .count()
                > 0
        );
        // Some JDKs add a page or two.
        assert!(
            (number(&scratch.run("codecache out")["limit_bytes"]) - value("ReservedCodeCacheSize").unwrap()).abs()
                < 65536.
        );
    }
}

#[test]
fn a_full_code_cache_is_dated_and_what_followed_is_counted() {
    for jdk in Jdk::among(&[11, 25]) {
        let scratch = Scratch::new();
        let printed = scratch.record(&jdk, "out", "-Xbatch -XX:ReservedCodeCacheSize=3m -XX:-UseCodeCacheFlushing -XX:TieredStopAtLevel=3 -Dcopies=400 Plant fill");
        let cache = scratch.run("codecache out");
        assert_has!(printed, "CodeCache is full");
        assert!(
            cache["limit_bytes"] == 3 << 20
                && number(&cache["peak_used_bytes"]) > 2e6
                && number(&cache["full"]["first_ms"]) > 0.,
            "{cache}"
        );
        assert_eq!(scratch.run("out")["findings"][0]["severity"], "critical");
    }
}

#[test]
fn bytecode_is_javaps_and_comes_from_any_kind_of_class_path() {
    let ((scratch, _), jdk) = (with_tour(), Jdk::among(&[25]).remove(0));
    let method = scratch.run("methods jit.log --method Tour::* --sort size")["rankings"][0]["methods"][0]["method"]
        .as_str()
        .unwrap()
        .to_owned();
    let story = |options: &str| scratch.run(format!("method {method} jit.log {options}").trim_end());
    assert!(story("")["methods"][0]["bytecode"].is_null());

    let mut jar = zip::ZipWriter::new(std::fs::File::create(scratch.path().join("boot.jar")).unwrap());
    jar.start_file("BOOT-INF/classes/Tour.class", zip::write::SimpleFileOptions::default()).unwrap();
    jar.write_all(&std::fs::read(classes().join("Tour.class")).unwrap()).unwrap();
    jar.finish().unwrap();
    let sources = workloads().into_iter().find(|path| path.ends_with("Tour.java")).unwrap();
    let listed = story(&format!("--classpath boot.jar --sources {}", sources.parent().unwrap().display()))["methods"]
        [0]["bytecode"]
        .clone();
    let ours: Vec<String> = list(&listed)
        .iter()
        .map(|row| format!("{}: {}", row["bci"], row["instruction"].as_str().unwrap().split(' ').next().unwrap()))
        .collect();
    let printed = stdout(jdk.tool("javap", classes()).args(["-c", "-p", "Tour.class"])).unwrap();
    let own = printed.split("\n\n").find(|part| part.contains(&format!(" {}(", &method["Tour::".len()..]))).unwrap();
    // We show a local's number as an operand, also where it is part of the opcode.
    let own = Regex::new(r"(load|store)_\d").unwrap().replace_all(own, "$1");
    let theirs: Vec<&str> = Regex::new(r"\d+: [a-z]\w+").unwrap().find_iter(&own).map(|found| found.as_str()).collect();
    assert_eq!(ours, theirs);
    assert_has!(std::fs::read_to_string(sources).unwrap(), listed[0]["source_text"].as_str().unwrap());

    scratch.write("other/Tour.java", format!("class Tour {{ static void {}() {{}} }}", &method["Tour::".len()..]));
    stdout(jdk.tool("javac", scratch.path()).arg("other/Tour.java")).unwrap();
    let mismatched = story("--classpath other");
    assert!(mismatched["methods"][0]["bytecode"].is_null());
    assert_has!(notes(&mismatched), "not those that the JVM ran");
}

#[test]
fn a_view_without_its_data_says_what_records_it() {
    let (scratch, _) = with_tour();
    scratch.write("gc.log", crate::driver::fixture_bytes("g1-jdk25.log.gz"));
    assert_has!(scratch.text("hot jit.log"), "`jitlens run`");
    for view in ["warmup", "inlining", "deopts", "codecache", "method String::hashCode"] {
        assert_has!(scratch.text(&format!("{view} gc.log")), "-XX:+LogCompilation");
        assert!(scratch.text(&format!("{view} jit.log --format csv")).lines().count() > 1, "{view}");
    }
    assert_has!(scratch.text("method String::hashCoed jit.log"), "java.lang.String::hashCode");
}
