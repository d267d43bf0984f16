//! A GC log gives the same in every form in which people keep one, and its figures are those of its lines.

use jitlens_lab::docker_json;
use regex::Regex;
use serde_json::Value;

use crate::assert_has;
use crate::driver::{Scratch, fixture_text, list, notes, number};
use crate::saved_forms::packagings;

const LOGS: [&str; 3] = ["g1-jdk25.log.gz", "zgc-jdk25.log.gz", "cms-jdk8.log.gz"];

type Wrapper<'w> = &'w dyn Fn(&str) -> String;

fn figures(run: &Value) -> [&Value; 3] {
    [&run["gc"], &run["safepoints"], &run["notes"]]
}

#[test]
fn every_form_gives_the_same_figures() {
    let in_fragments = |line: &str| {
        let (start, end) = line.split_at(line.len() / 2);
        format!("2027-01-02T10:00:00.123456789Z stdout P {start}\n2027-01-02T10:00:00.123456789Z stdout F {end}\n")
    };
    let decimals = Regex::new(r"(\d)\.(\d+ ?[ms ])").unwrap();
    let wrappers: [(&str, Wrapper<'_>); 6] = [
        ("docker", &docker_json),
        ("kubernetes", &in_fragments),
        ("journald", &|line| format!("Jan 02 10:00:00 web java[812]: {line}\n")),
        ("compose", &|line| format!("\x1b[36mweb-1  | \x1b[0m{line}\n")),
        ("tanuki", &|line| format!("INFO   | jvm 1    | 2027/01/02 10:00:00 | {line}\n")),
        ("mixed", &|line| format!("served 12 pages (3 cached)\nworking...{line}\n")),
    ];
    for text in LOGS.map(fixture_text) {
        let scratch = Scratch::new();
        scratch.write("clean", &text);
        let clean = scratch.run("gc clean");
        let mut forms = packagings(&text);
        forms.extend(wrappers.map(|(name, wrap)| (name, text.lines().map(wrap).collect::<String>().into())));
        forms.push(("commas", decimals.replace_all(&text, "$1,$2").as_bytes().into()));
        for (name, bytes) in forms {
            scratch.write(name, bytes);
            assert_eq!(figures(&scratch.run(&format!("gc {name}"))), figures(&clean), "{name}");
        }
    }
}

#[test]
fn jvms_that_share_a_file_stay_apart() {
    let (scratch, [g1, zgc, _]) = (Scratch::new(), LOGS.map(fixture_text));
    let alone = [&g1, &zgc].map(|text| scratch.run(&format!("gc {}", scratch.write("alone", text).display())));
    let (mut first, mut second) = (g1.lines(), zgc.lines());
    let pair =
        || Some([("a-1", first.next()), ("b-1", second.next())]).filter(|pair| pair[0].1.or(pair[1].1).is_some());
    let lines = std::iter::from_fn(pair).flatten().filter_map(|(name, line)| Some(format!("{name}  | {}\n", line?)));
    for text in [lines.collect(), format!("{g1}{zgc}")] {
        scratch.write("both", text);
        let mut runs = scratch.runs("gc both");
        runs.sort_by_key(|run| run["jvm"]["collector"].to_string());
        assert_eq!(runs.iter().map(figures).collect::<Vec<_>>(), alone.each_ref().map(figures));
    }
}

#[test]
fn percentiles_and_windows_are_those_of_the_lines() {
    let (scratch, text) = (Scratch::new(), fixture_text(LOGS[0]));
    scratch.write("gc.log", &text);
    let line = Regex::new(r"\[([\d.]+)s\].* Pause .* ([\d.]+)ms").unwrap();
    let pause = |found: regex::Captures<'_>| [&found[1], &found[2]].map(|number| number.parse::<f64>().unwrap());
    let pauses: Vec<(f64, f64)> =
        line.captures_iter(&text).map(pause).map(|[end, ms]| (end * 1000. - ms, ms)).collect();
    let (since, until) = (pauses[5].0.floor() - 0.0005, pauses[25].0.floor() - 0.0005);
    let mut times: Vec<f64> = pauses.iter().filter(|pause| (since..=until).contains(&pause.0)).map(|p| p.1).collect();
    times.sort_by(f64::total_cmp);
    let gc = scratch.run(&format!("gc gc.log --since {since:.4}ms --until {until:.4}ms"))["gc"].clone();
    assert_eq!((&gc["pauses"], &gc["pause_p50_ms"]), (&times.len().into(), &times[(times.len() - 1) / 2].into()));
    assert!((number(&gc["pause_total_ms"]) - times.iter().sum::<f64>()).abs() < 1e-6);
    assert_eq!(list(&gc["histogram"]).iter().map(|row| number(&row["count"])).sum::<f64>(), times.len() as f64);
    let listed = scratch.run("gc gc.log --list");
    let in_rows: f64 = list(&listed["collections"]).iter().map(|row| number(&row["pauses"])).sum();
    assert_eq!(in_rows, pauses.len() as f64);
}

#[test]
fn unreadable_events_are_counted_and_other_jvms_named() {
    let (scratch, text) = (Scratch::new(), fixture_text(LOGS[0]));
    scratch.write("odd", text.replace("GC(3) Pause Young", "GC(3) Pause Novel"));
    assert_has!(notes(&scratch.run("odd")), "skipped 1 unreadable event");
    scratch.write("j9", "<?xml version=\"1.0\" ?>\n\n<verbosegc xmlns=\"http://www.ibm.com/j9/verbosegc\">\n");
    assert_has!(scratch.error("summary j9"), "OpenJ9");
}

#[test]
fn a_rotated_file_of_jdk_8_does_not_continue_another_jvms_log() {
    let (scratch, text) = (Scratch::new(), crate::driver::fixture_text("cms-jdk8.log.gz"));
    let later = regex::Regex::new(r"(\d+\.\d+: )").unwrap().replace_all(&text, "9$1");
    scratch.write(
        "later",
        format!(
            "2027-01-02 10:00:00 GC log file created gc.log.1\n{}",
            later.replace("MaxHeapSize=5", "MaxHeapSize=6")
        ),
    );
    scratch.write("cms", text);
    scratch.write("g1", crate::driver::fixture_text("g1-jdk25.log.gz"));
    assert_eq!([scratch.runs("cms later").len(), scratch.runs("g1 later").len()], [2, 2]);
}
