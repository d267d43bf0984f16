//! Exports, read back with each format's own reader; and what no output may show or spoil.

use jitlens_lab::{Jdk, repository, stdout, tool};
use serde_json::{Value, json};

use crate::assert_has;
use crate::driver::{Scratch, example_text, number, stderr};

fn with_example() -> Scratch {
    let scratch = Scratch::new();
    ["jit.log", "gc.log", "measured.jsonl"]
        .iter()
        .for_each(|name| _ = scratch.write(&format!("in/{name}"), example_text(name)));
    scratch
}

fn read_back(scratch: &Scratch, arguments: &[&str]) -> Option<Value> {
    let script = repository().join("crates/lab/readers/read_back.py");
    Some(
        serde_json::from_str(&stdout(tool("python")?.arg(script).args(arguments).current_dir(scratch.path())).unwrap())
            .unwrap(),
    )
}

/// Pauses, traps and compilations, as the logs have them.
fn counts() -> [usize; 3] {
    let (jit, gc) = (example_text("jit.log"), example_text("gc.log"));
    let pauses = gc.lines().filter(|line| line.contains("Pause") && line.ends_with("ms")).count();
    [pauses, jit.matches("<uncommon_trap thread").count(), jit.matches("<task_done success='1'").count()]
}

#[test]
fn perfettos_own_schema_decodes_the_trace() {
    let scratch = with_example();
    scratch.text("export in --to perfetto --output trace");
    let Some(tracks) = read_back(&scratch, &["perfetto", "trace"]) else { return };
    let of_compilers = tracks.as_object().unwrap().iter().filter(|(name, _)| name.contains("CompilerThread"));
    let compiled: u64 = of_compilers.map(|(_, track)| track["count"].as_u64().unwrap()).sum();
    assert_eq!(json!([tracks["GC pauses"]["count"], tracks["Traps"]["count"], compiled]), json!(counts()));
    assert!((number(&tracks["GC pauses"]["ms"]) - number(&scratch.run("in")["gc"]["pause_total_ms"])).abs() < 1e-6);
    assert!(number(&tracks["Heap in use"]["most"]) > 1e7 && number(&tracks["CPU % in C2 code"]["most"]) > 50.);
    assert_has!(tracks["C2 CompilerThread0"]["names"].to_string(), "Shop::total");
}

#[test]
fn sqlite_parquet_and_sql_have_the_same_rows_as_the_logs() {
    let scratch = with_example();
    scratch.text("export in --to sqlite --output db");
    // The same run again replaces itself, and another host's goes beside it.
    for options in [" --until 1s", " --since 1001ms", "", "", " --host other --service o'Brien"] {
        scratch.text(&format!("export in --to parquet --output set{options}"));
    }
    assert_has!(scratch.error("export in --to parquet --output set --since 1s"), "already has this JVM from 0 ms");
    let query = "SELECT (SELECT count(*) FROM {pauses}), (SELECT count(*) FROM {traps}), count(*) FROM {compilations} WHERE outcome = 'compiled' AND tier > 0";
    let (plain, of_files) = (
        query.replace(['{', '}'], ""),
        query.replace('{', "(FROM 'set/").replace('}', "/*.parquet' WHERE host = 'shop-1')"),
    );
    let sql =
        |query: &str, format: &str| stdout(scratch.jitlens("sql").args([query, "in", "--format", format])).unwrap();
    assert_eq!(sql(&plain, "csv").lines().last().unwrap(), counts().map(|count| count.to_string()).join(","));
    let p90: Value =
        serde_json::from_str(&sql("SELECT percentile(time_ms, 90) AS p, '=1' AS t, null AS n FROM pauses", "json"))
            .unwrap();
    assert_eq!(p90["rows"], json!([{"p": scratch.run("gc in")["gc"]["pause_p90_ms"], "t": "=1", "n": null}]));
    assert_eq!(sql("SELECT '=1+1' AS '@a', char(27) AS b", "csv"), "'@a,b\n'=1+1,\\u{1b}\n");
    assert_has!(sql("SELECT count(*) AS n FROM traps JOIN runs USING (run)", "text"), counts()[1].to_string());

    let Some(from_sqlite) = read_back(&scratch, &["sqlite", "db", &plain, "PRAGMA integrity_check"]) else { return };
    assert_eq!(from_sqlite, json!([[counts()], [["ok"]]]));
    let every_table = ["findings", "calls", "invalidations", "code_cache", "samples", "cycles", "stalls", "safepoints"];
    let sizes = |from: &dyn Fn(&str) -> String| {
        every_table.map(|table| format!("SELECT count(*) FROM (SELECT DISTINCT * FROM {})", from(table)))
    };
    let [of_parquet, of_sqlite] =
        [sizes(&|table| format!("'set/{table}/*.parquet' WHERE host = 'other'")), sizes(&str::to_owned)];
    let both = [(&["duckdb"][..], of_parquet), (&["sqlite", "db"], of_sqlite)]
        .map(|(reader, queries)| read_back(&scratch, &[reader, &queries.each_ref().map(String::as_str)].concat()));
    assert_eq!(both[0], both[1]);
    let runs = "SELECT host, service, count(DISTINCT run), any_value(jit_complete) FROM 'set/runs/*.parquet' GROUP BY ALL ORDER BY host";
    assert_eq!(
        read_back(&scratch, &["duckdb", &of_files, runs]).unwrap(),
        json!([[counts()], [["other", "o'Brien", 1, true], ["shop-1", "Shop", 1, true]]])
    );
}

#[test]
fn a_query_only_reads_and_says_what_is_not_recorded() {
    let scratch = with_example();
    for (query, words) in [
        ("ATTACH 'x.db' AS x", "one SELECT"),
        ("VACUUM INTO 'x.db'", "one SELECT"),
        ("DROP TABLE traps", "one SELECT"),
        ("SELECT x FROM traps", "no such column"),
    ] {
        let output = scratch.jitlens("sql").args([query, "in"]).output().unwrap();
        assert!(output.status.code() == Some(2) && stderr(&output).contains(words), "{query}: {}", stderr(&output));
    }
    assert!(!scratch.path().join("x.db").exists());
    assert_has!(
        stderr(&scratch.jitlens("sql").args(["SELECT count(*) FROM traps", "in/gc.log"]).output().unwrap()),
        "do not record traps"
    );
}

#[cfg(unix)]
#[test]
fn a_failed_export_leaves_nothing_and_harms_nothing() {
    let scratch = with_example();
    for command in ["export --to sqlite", "export --to perfetto", "report", "export --to parquet"] {
        let (is_folder, jitlens) = (command.ends_with("parquet"), env!("CARGO_BIN_EXE_jitlens"));
        scratch.write("out/old", "precious");
        let script = format!(
            "trap '' XFSZ; ulimit -f 8; {jitlens} {command} in --output out{}",
            if is_folder { "" } else { "/old" }
        );
        let output =
            std::process::Command::new("sh").args(["-c", &script]).current_dir(scratch.path()).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{command}");
        let files =
            stdout(std::process::Command::new("find").args(["out", "-type", "f"]).current_dir(scratch.path())).unwrap();
        assert_eq!([files, scratch.read("out/old")], ["out/old\n", "precious"], "{command}");
    }
    assert_has!(scratch.error("report in --output in/jit.log"), "is one of the inputs");
}

#[test]
fn no_output_shows_the_environment_a_property_or_an_argument() {
    for jdk in Jdk::among(&[17]) {
        let scratch = Scratch::new();
        let mut run = scratch.jitlens("run --output in --report summary.out --");
        run.env("TOKEN", "hush1").args([
            &jdk.tool_path("java"),
            "-Dpassword=hush2",
            "-Xmx77m",
            "-XX:OnError=curl hush3",
        ]);
        stdout(
            run.arg("-XX:StartFlightRecording=filename=in/r.jfr")
                .arg("-cp")
                .arg(jitlens_lab::classes())
                .args(["Hoard", "steady", "hush4"]),
        )
        .unwrap();
        let mut shown = scratch.read("summary.out");
        for view in ["summary in", "runs in", "advise in", "explain in", "diff in in", "gc in", "warmup in"] {
            shown.extend(["text", "json", "csv"].map(|format| scratch.text(&format!("{view} --format {format}"))));
        }
        for (command, file) in [("report", "a"), ("export --to sqlite", "b"), ("export --to perfetto", "c")] {
            scratch.text(&format!("{command} in --output {file}"));
            shown += &scratch.read(file);
        }
        assert_eq!(shown.lines().find(|line| line.contains("hush")), None);
        assert_has!(scratch.text("in --show-arguments"), "Hoard steady hush4");
        assert!(scratch.read("a").contains("-Xmx77m") && scratch.read("in/r.jfr").contains("hush1"));
    }
}
