//! Sorting, filters and formats, held against the log's own text.

use std::collections::HashMap;
use std::process::Stdio;

use regex::Regex;
use serde_json::Value;

use crate::assert_has;
use crate::driver::{Scratch, fixture_text, list, notes, number, stderr, with_tour};

fn column(scratch: &Scratch, options: &str, field: &str) -> Vec<Value> {
    list(&scratch.run(&format!("compiles jit.log {options}"))["compilations"])
        .iter()
        .map(|row| row[field].clone())
        .collect()
}

#[test]
fn filters_select_what_the_log_has() {
    let (scratch, text) = with_tour();
    let nmethods = |part: &str| text.lines().filter(|line| line.starts_with("<nmethod") && line.contains(part)).count();
    for (options, part) in [
        ("--osr", "compile_kind='osr'"),
        ("--tier 4", "level='4'"),
        ("--method java/lang/String.*", "'java.lang.String "),
    ] {
        assert_eq!(column(&scratch, options, "id").len(), nmethods(part), "{options}");
    }
    let starts: Vec<f64> = column(&scratch, "--tier 3", "start_ms").iter().map(number).collect();
    let (since, until) = (starts[10], starts[50]);
    let within = starts.iter().filter(|start| (since..=until).contains(start)).count();
    assert_eq!(column(&scratch, &format!("--tier 3 --since {since}ms --until {}", until / 1000.), "id").len(), within);
    assert_has!(scratch.error("compiles jit.log --since 2s --until 1s"), "later");
    assert_has!(notes(&scratch.run("jit.log --since 1h")), "outside the inputs");
    assert_has!(notes(&scratch.run("compiles jit.log --method Tour::loopLong")), "Near names: Tour::loopsLong");
}

#[test]
fn each_sort_orders_by_its_key() {
    let (scratch, _) = with_tour();
    let numbers = |sort, field| {
        column(&scratch, &format!("--tier 1,2,3,4 --sort {sort}"), field).iter().map(number).collect::<Vec<_>>()
    };
    assert!(numbers("start", "start_ms").is_sorted());
    assert!(numbers("time", "time_ms").iter().rev().is_sorted());
    assert!(numbers("size", "native_bytes").iter().rev().is_sorted());
    let names = column(&scratch, "--sort name", "method");
    assert!(names.iter().map(|name| name.as_str().unwrap().split_once("::")).is_sorted());
    assert_eq!(column(&scratch, "--sort name --top 3", "method"), names[..3]);
}

#[test]
fn methods_are_ranked_by_their_tasks_average_time() {
    let (scratch, text) = with_tour();
    let tasks = Regex::new(
        r"(?s)<task compile_id[^>]* method='([^']*)'[^>]* stamp='([\d.]+)'.*?<task_done [^>]* stamp='([\d.]+)'",
    )
    .unwrap();
    let mut times = HashMap::<&str, Vec<f64>>::new();
    for (_, [method, start, end]) in tasks.captures_iter(&text).map(|task| task.extract()) {
        times.entry(method).or_default().push(1000. * (end.parse::<f64>().unwrap() - start.parse::<f64>().unwrap()));
    }
    let mut averages: Vec<f64> = times.values().map(|times| times.iter().sum::<f64>() / times.len() as f64).collect();
    averages.sort_by(|a, b| b.total_cmp(a));
    let run = scratch.run("methods jit.log");
    let slowest = list(&run["rankings"][0]["methods"]);
    assert_eq!(
        (slowest.len(), &run["methods"], &run["loaded"]),
        (25, &times.len().into(), &text.matches("<nmethod ").count().into())
    );
    assert!(slowest.iter().zip(averages).all(|(row, average)| (number(&row["average_ms"]) - average).abs() < 1e-3));
    assert_has!(notes(&run), "too coarse");
}

#[test]
fn phase_totals_add_up_the_phases() {
    let (scratch, text) = (Scratch::new(), fixture_text("tour-jdk8.log.gz"));
    scratch.write("jit.log", &text);
    let c2 = scratch.run("compiles jit.log --totals")["compilers"][1].clone();
    let matcher = list(&c2["phases"]).iter().find(|phase| phase["phase"] == "matcher").unwrap();
    let stamps = |tag: &str| {
        let stamps = Regex::new(&format!(r"<{tag} name='matcher'[^>]* stamp='(\d+)\.(\d+)'")).unwrap();
        stamps
            .captures_iter(&text)
            .map(|stamp| format!("{}{}", &stamp[1], &stamp[2]).parse::<f64>().unwrap())
            .collect::<Vec<_>>()
    };
    let (starts, ends) = (stamps("phase"), stamps("phase_done"));
    assert_eq!(matcher["phase_count"], starts.len());
    assert_eq!(matcher["phase_time_ms"], ends.iter().sum::<f64>() - starts.iter().sum::<f64>());
    assert_eq!(
        list(&c2["regalloc"]).iter().map(|row| number(&row["compilations"])).sum::<f64>(),
        text.matches("<regalloc ").count() as f64
    );
}

#[test]
fn the_stable_form_ignores_ids_times_and_addresses() {
    let (scratch, text) = with_tour();
    let other = text.replace("compile_id='", "compile_id='7").replace("stamp='0.", "stamp='5.").replace("/0x0", "/0x1");
    scratch.write("other.log", other.replace("_count='", "_count='1"));
    let stable = |input| scratch.text(&format!("compiles {input} --stable --inlining --traps"));
    assert_has!(stable("jit.log"), "4  Tour::round(");
    assert_eq!(stable("jit.log"), stable("other.log"));
}

#[test]
fn text_is_in_hotspots_notation_and_plain_off_a_terminal() {
    let (scratch, _) = with_tour();
    let text = scratch.text("compiles jit.log --inlining");
    for line in [
        r"\d+ +\d+ % b +4 .* Tour::loopsLong @ 4 \(\d+ bytes\)\n",
        r"@ 1   Tour\$Coin::value \(0 bytes\)   failed to inline: virtual call",
        r"valueOf .*\(late\)",
    ] {
        assert!(Regex::new(line).unwrap().is_match(&text), "no {line}");
    }
    let summary = scratch.text("jit.log");
    assert!(summary.lines().count() <= 45 && !summary.contains('\x1b'), "{summary}");
    assert_has!(jitlens_lab::stdout(scratch.jitlens("jit.log").env("CLICOLOR_FORCE", "1")).unwrap(), "\x1b[");
}

#[test]
fn csv_has_the_rows_and_values_of_json() {
    let (scratch, _) = with_tour();
    let table = |arguments: &str| {
        let text = scratch.text(&format!("{arguments} --format csv"));
        csv::Reader::from_reader(text.as_bytes())
            .deserialize()
            .map(Result::unwrap)
            .collect::<Vec<HashMap<String, String>>>()
    };
    let (rows, run) = (table("compiles jit.log"), scratch.run("compiles jit.log"));
    assert_eq!(rows.len(), list(&run["compilations"]).len());
    for (row, json) in rows.iter().zip(list(&run["compilations"])) {
        for (column, value) in json.as_object().unwrap() {
            let same = match value {
                Value::Null => row[column].is_empty(),
                Value::String(text) => row[column] == *text,
                Value::Number(number) => row[column].parse().ok() == number.as_f64(),
                flag => row[column].parse().ok() == flag.as_bool(),
            };
            assert!(same, "{column}: {} and {value}", row[column]);
        }
    }
    let calls: usize =
        column(&scratch, "--inlining", "inlining").iter().filter_map(Value::as_array).map(Vec::len).sum();
    assert_eq!(table("compiles jit.log --inlining").len(), calls);
    assert_eq!(table("methods jit.log --sort size --top 7").len(), 7);
    assert_eq!(table("compiles jit.log --totals").len(), 2);
    let compiled = table("summary jit.log").into_iter().find(|row| row["figure"] == "jit.compiled").unwrap();
    assert_eq!(compiled["value"], scratch.run("jit.log")["jit"]["compiled"].to_string());
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (scratch, _) = with_tour();
    for format in ["text", "json", "csv"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = scratch
            .jitlens(&format!("compiles jit.log --format {format}"))
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert_eq!((output.status.code(), stderr(&output)), (Some(0), String::new()));
    }
}

#[test]
fn the_readme_shows_what_the_example_recording_gives() {
    let repository = jitlens_lab::repository();
    let shown = jitlens_lab::stdout(Scratch::new().jitlens("examples/recording").current_dir(repository)).unwrap();
    assert_has!(std::fs::read_to_string(repository.join("README.md")).unwrap(), shown);
}
