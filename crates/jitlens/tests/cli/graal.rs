//! Graal's statistics, both ways.

use jitlens_lab::{Jdk, log_compilation, stdout};

use crate::assert_has;
use crate::driver::{Scratch, fixture_text, list, number, stderr, with_tour};

/// The text of the one file in the folder whose name starts so.
fn written(scratch: &Scratch, folder: &str, start: &str) -> Option<(String, String)> {
    let names = std::fs::read_dir(scratch.path().join(folder))
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap());
    let name = names.filter(|name| name.starts_with(start)).min()?;
    Some((name.clone(), scratch.read(&format!("{folder}/{name}"))))
}

#[test]
fn graals_own_file_survives_the_round_trip_and_joins_its_compile_log() {
    for jdk in Jdk::among(&[11]) {
        let scratch = Scratch::new();
        let mut java = jdk.java(scratch.path());
        java.args(log_compilation("jit.log")).args([
            "-XX:+UnlockExperimentalVMOptions",
            "-XX:+UseJVMCICompiler",
            "-Xbatch",
        ]);
        java.args(["-XX:CompileCommand=compileonly,Tour::t*", "-XX:CompileCommand=compileonly,Tour::loopsLong"]);
        stdout(java.args(["-Dgraal.UseCompilationStatistics=true", "Tour"])).unwrap();
        let (name, own) = written(&scratch, ".", "compilations_").unwrap();
        scratch.text(&format!("export {name} --to graal-csv --output out"));
        assert!(own.lines().count() > 3 && own.contains("\ttrue\t"));
        assert_eq!(
            (written(&scratch, "out", "compilations_").unwrap().1, written(&scratch, "out", "timeline_")),
            (own, None)
        );
        assert_eq!(
            scratch.run(&format!("jit.log {name}"))["jit"]["compiled"],
            scratch.run("jit.log")["jit"]["compiled"]
        );
        assert!(
            list(&scratch.run(&format!("compiles jit.log {name} --tier 4"))["compilations"])
                .iter()
                .all(|row| row["compiler_bytes"].is_u64() && row["id"].is_u64())
        );
    }
}

#[test]
fn an_export_has_each_compilation_and_the_busy_time_of_each_tick() {
    let (scratch, text) = with_tour();
    // Slowed down tenfold, so that there are several ticks.
    let stamps = regex::Regex::new(r"stamp='0\.(\d)(\d\d)'").unwrap();
    scratch.write("jit.log", stamps.replace_all(&text, "stamp='$1.${2}0'").as_bytes());
    let export = "export jit.log --to graal-csv --output out --name warm --row-name a;\"b --since 200ms";
    assert_has!(stderr(&scratch.jitlens(export).output().unwrap()), "0 stands for unknown in memoryUsed");
    let rows = scratch.run("compiles jit.log --tier 1,2,3,4")["compilations"].clone();
    let spans = list(&rows).iter().map(|row| (number(&row["start_ms"]), number(&row["end_ms"])));
    let busy =
        |from: f64| spans.clone().map(|(start, end)| (end.min(from + 100.) - start.max(from)).max(0.)).sum::<f64>();
    let (name, line) = written(&scratch, "out", "timeline_").unwrap();
    let cells: Vec<f64> =
        line.trim_end().strip_prefix(r#""a;\"b";"#).unwrap().split(';').map(|cell| cell.parse().unwrap()).collect();
    assert!(cells.len() > 3 && name.ends_with("_warm.csv"));
    assert_eq!(cells, (0..cells.len()).map(|tick| busy(200. + 100. * tick as f64)).collect::<Vec<_>>());
    assert_eq!(scratch.run("out")["jit"]["compiled"], spans.clone().filter(|span| span.0 >= 200.).count());

    // Unless the minute has just changed, the name is taken.
    let again = scratch.jitlens(export).output().unwrap();
    if !again.status.success() {
        assert_has!(stderr(&again), "--overwrite");
        scratch.text(&format!("{export} --overwrite"));
    }
    let files = std::fs::read_dir(scratch.path().join("out")).unwrap().map(|file| file.unwrap().path());
    let timelines: String =
        files.filter(|path| path.to_string_lossy().contains("timeline_")).flat_map(std::fs::read_to_string).collect();
    assert_eq!(timelines, line.repeat(2));
}

#[test]
fn an_input_without_compile_times_is_refused() {
    let scratch = Scratch::new();
    scratch.write("printed", fixture_text("tour-jdk25.txt.gz"));
    assert_has!(scratch.error("export printed --to graal-csv --output out"), "no compile times");
    assert!(!scratch.path().join("out").exists());
}
