//! The JIT's lines of text, held against the compile log of the same JVM.

use jitlens_lab::{Jdk, docker_json, log_compilation, stdout};
use serde_json::{Value, json};

use crate::driver::{Scratch, fixture_text, list, pick};
use crate::saved_forms::packagings;

const FACTS: [&str; 7] = ["id", "kind", "osr_bci", "tier", "outcome", "failure", "bytecode_bytes"];

fn by_id(scratch: &Scratch, arguments: &str) -> Value {
    let mut rows = list(&scratch.run(&format!("compiles {arguments} --tier 1,2,3,4"))["compilations"]).to_vec();
    rows.sort_by_key(|row| row["id"].as_u64());
    rows.into()
}

#[test]
fn printed_compilations_are_those_of_the_compile_log() {
    for (jdk, tiers) in
        Jdk::all().iter().flat_map(|jdk| [(jdk, "-XX:+TieredCompilation"), (jdk, "-XX:-TieredCompilation")])
    {
        let scratch = Scratch::new();
        let mut java = jdk.java(scratch.path());
        java.args(log_compilation("jit.log")).args([tiers, "-Xbatch", "-XX:+PrintCompilation", "-XX:+PrintInlining"]);
        java.args([
            "-XX:MaxNodeLimit=2000",
            "-XX:NodeLimitFudgeFactor=200",
            "-verbose:gc",
            "-XX:+UseSerialGC",
            "-Xmn1m",
            "-XX:CompileCommand=dontinline,Tour::trapsInCallee",
        ]);
        scratch.write("out", stdout(java.arg("Tour")).unwrap());
        let (printed, logged) = (by_id(&scratch, "out -i"), by_id(&scratch, "jit.log -i"));
        // Two threads may write into one line.
        let differ =
            list(&pick(&logged, &FACTS)).iter().filter(|row| !list(&pick(&printed, &FACTS)).contains(row)).count();
        assert!(differ <= 2 && list(&printed).len() <= list(&logged).len(), "JDK {}: {differ} differ", jdk.version);
        let tree = |rows: &Value| {
            let round = list(rows).iter().rfind(|row| row["method"] == "Tour::trapsInCallee").unwrap();
            pick(&round["inlining"], &["depth", "bci", "callee", "callee_bytes", "verdict"])
        };
        assert_eq!(tree(&printed), tree(&logged));
        let run = scratch.run("out");
        assert!(
            run["jit"]["time_ms"].is_null() && run["jit"]["traps"].is_null() && run["gc"]["pauses"].as_u64() > Some(0)
        );
        assert_eq!(scratch.run("out jit.log")["jit"], scratch.run("jit.log")["jit"]);
    }
}

#[test]
fn unified_lines_give_the_traps_of_the_compile_log() {
    for jdk in Jdk::among(&[21, 25]) {
        let scratch = Scratch::new();
        let logs = ["-Xlog:gc*,jit+compilation=debug,deoptimization=debug:file=x.log"];
        stdout(jdk.java(scratch.path()).args(log_compilation("jit.log")).args(logs).args(["-Xbatch", "Tour"])).unwrap();
        let traps = |input: &str| {
            let rows = by_id(&scratch, &format!("{input} --traps"));
            list(&rows)
                .iter()
                .map(|row| json!([row["id"], pick(&row["traps"], &["site", "bci", "reason", "action"])]))
                .collect::<Vec<_>>()
        };
        assert_eq!(traps("x.log"), traps("jit.log"));
        assert!(scratch.run("x.log")["jit"]["failed"].is_null());
    }
}

#[test]
fn every_form_gives_the_same_and_two_runs_stay_apart() {
    let (scratch, text) = (Scratch::new(), fixture_text("tour-jdk25.txt.gz"));
    scratch.write("clean", &text);
    let clean = by_id(&scratch, "clean -i --traps");
    let mut forms = packagings(&text);
    forms.push(("docker", text.lines().map(docker_json).collect::<String>().into()));
    forms.push((
        "journald",
        text.lines().flat_map(|line| ["Jan 02 10:00:00 web java[812]: ", line, "\n"]).collect::<String>().into(),
    ));
    forms.push(("mixed", text.replace('\n', "\nwrote std::vector (12 bytes)\n").into()));
    for (name, bytes) in forms {
        scratch.write(name, bytes);
        assert!(by_id(&scratch, &format!("{name} -i --traps")) == clean, "{name} differs");
    }
    let text: String = text.split_inclusive('\n').filter(|line| !line.starts_with('[')).collect();
    scratch.write("twice", text.clone() + &regex::Regex::new(r"(?m)^(\d+) ").unwrap().replace_all(&text, "${1}5 "));
    assert_eq!(scratch.runs("twice").len(), 2);
}
