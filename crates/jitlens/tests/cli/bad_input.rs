//! Inputs that are missing, foreign, damaged or hostile.

use serde_json::Value;

use crate::assert_has;
use crate::driver::{Scratch, list, notes, with_tour};
use crate::saved_forms::gzip;

#[test]
fn an_unusable_input_is_named_with_its_cause_and_the_remedy() {
    let scratch = Scratch::new();
    scratch.write("empty", "");
    scratch.write("folder/pom.xml", "<project>a log has <task compile_id='N'> in it</project>");
    for (input, cause) in
        [("gone", "no such file"), ("empty", "is empty"), ("folder/pom.xml", "not a log"), ("folder", "holds no log")]
    {
        let message = scratch.error(&format!("summary {input}"));
        for part in [&format!("{input}: "), cause, "-XX:+LogCompilation"] {
            assert_has!(message, part);
        }
    }
}

#[test]
fn a_torn_record_is_skipped_and_located() {
    let (scratch, text) = with_tour();
    let (index, line) = text.lines().enumerate().filter(|(_, line)| line.starts_with("<call ")).nth(40).unwrap();
    let lines = text.lines().enumerate().map(|(at, other)| if at == index { &line[..12] } else { other });
    scratch.write("torn.log", lines.collect::<Vec<_>>().join("\n"));
    let (run, clean) = (scratch.run("torn.log"), scratch.run("jit.log"));
    assert_eq!((&run["jit"]["compiled"], &run["jit"]["complete"]), (&clean["jit"]["compiled"], &false.into()));
    assert_has!(notes(&run), format!("torn.log: skipped 1 torn record, at line {}", index + 1));
}

#[test]
fn nmethods_without_tasks_are_incomplete_and_their_time_unknown() {
    let (scratch, text) = with_tour();
    let (start, end) = (text.find("<compilation_log").unwrap(), text.find("<hotspot_log_done").unwrap());
    scratch.write("bare.log", [&text[..start], &text[end..]].concat());
    let run = scratch.run("bare.log");
    let jit = &run["jit"];
    assert_eq!(jit["compiled"], scratch.run("jit.log")["jit"]["compiled"]);
    assert_eq!([&jit["complete"], &jit["time_ms"], &jit["failed"]], [&false.into(), &Value::Null, &Value::Null]);
    assert_has!(notes(&run), "neither is writable");
    assert_has!(scratch.text("methods bare.log --sort slowest"), "unknown");
}

/// Splits the fixture as a kill would have left it: gives the main log, a compiler thread's file, and the pid.
fn killed(text: &str) -> (&str, &str, &str) {
    let thread = &text[text.find("<start_compile_thread").unwrap()..text.find("</compilation_log>").unwrap()];
    (
        &text[..text.find("<tty_done").unwrap()],
        thread,
        text.split("process='").nth(1).unwrap().split('\'').next().unwrap(),
    )
}

#[test]
fn only_regular_files_with_hotspots_name_are_opened() {
    let (scratch, text) = with_tour();
    let (main, thread, pid) = killed(&text);
    let announced = regex::Regex::new("filename='[^']*'").unwrap();
    let time_with = |path: std::path::PathBuf| {
        scratch.write("log/main", announced.replace_all(main, format!("filename='{}'", path.display())).as_bytes());
        scratch.run("log/main")["jit"]["time_ms"].clone()
    };
    assert!(time_with(scratch.write(&format!("a/hs_c1_pid{pid}.log"), thread)).is_number());
    assert!(time_with(scratch.write("b/secret.log", thread)).is_null());
    assert!(time_with(scratch.write(&format!("c/hs_c1_pid{pid}1.log"), thread)).is_null());
    #[cfg(unix)]
    {
        let link = scratch.path().join(format!("b/hs_c1_pid{pid}.log"));
        std::os::unix::fs::symlink("secret.log", &link).unwrap();
        assert!(time_with(link).is_null());
    }
}

#[test]
fn a_thread_file_of_another_jvm_with_the_same_pid_is_left_out() {
    let (scratch, text) = with_tour();
    let (main, thread, pid) = killed(&text);
    scratch.write("log/main", main);
    scratch.write(&format!("log/hs_c1_pid{pid}.log"), thread.replace("Tour", "Other"));
    let run = scratch.run("log/main");
    assert!(run["jit"]["time_ms"].is_null());
    assert_has!(notes(&run), "another JVM");
}

#[test]
fn input_past_a_limit_is_refused_within_a_cap_on_memory_and_time() {
    let scratch = Scratch::new();
    let start = gzip(b"<hotspot_log version='160 1'>");
    scratch.write("nested", (0..6).fold(b"text".to_vec(), |bytes, _| gzip(&bytes)));
    scratch.write("endless", [start.clone(), gzip(&[b'x'; 1 << 20]).repeat(1000)].concat());
    scratch.write("bomb", gzip(&[start, gzip(&[&b"<task "[..], &[b' '; 1 << 20]].concat()).repeat(100_000)].concat()));
    for (name, words) in [("nested", "layers"), ("endless", "over 128 MiB"), ("bomb", "over 500 times its size")] {
        let script = format!("ulimit -d 1000000; ulimit -t 20; exec {} {name}", env!("CARGO_BIN_EXE_jitlens"));
        let output =
            std::process::Command::new("sh").args(["-c", &script]).current_dir(scratch.path()).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{name}");
        assert_has!(crate::driver::stderr(&output), words);
    }
}

#[test]
fn names_stay_text_and_secrets_stay_out() {
    let (scratch, text) = with_tour();
    let hostile = text.replace("Tour", "=Tour\x1b[2J\\u202e").replace("<args>\n", "<args>\n-Dpassword=hunter2 ");
    scratch.write("hostile.log", hostile.replace("\n</command>", " --token hunter2\n</command>"));
    for view in ["summary", "methods", "compiles --inlining"] {
        for format in ["text", "json", "csv"] {
            let shown = scratch.text(&format!("{view} hostile.log --format {format}"));
            assert!(
                shown.contains("Tour") && !shown.contains('\x1b') && !shown.contains("hunter2"),
                "{view} as {format}"
            );
            assert!(format != "csv" || !shown.contains(",=") && !shown.contains(",\"="), "{view} has a formula");
        }
    }
}

/// No JDK 7 is at hand, so this is written after its source: OSR ids of their own, no tiers, and no words for success.
#[test]
fn jdk_7_numbers_osr_compilations_apart() {
    let scratch = Scratch::new();
    let task = |kind: &str, name: &str| {
        format!(
            "<task compile_id='1'{kind} method='a/A {name} ()V' bytes='9' count='1' iicount='1' stamp='0.100'>
             <type id='7' name='void'/><klass id='8' name='a/A' flags='1'/>
             <method id='9' holder='8' name='{name}' return='7' flags='8' bytes='9' iicount='1'/><parse method='9'>
             <bc code='184' bci='3'/><method id='10' holder='8' name='leaf' return='7' flags='8' bytes='1' iicount='1'/>
             <call method='10' count='5' prof_factor='1' inline='1'/><parse method='10'></parse></parse>
             <task_done success='1' nmsize='8' count='1' stamp='0.102'/></task>"
        )
    };
    let (standard, osr) = (task("", "plain"), task(" compile_kind='osr'", "looping"));
    scratch.write(
        "7.log",
        format!(
            "<hotspot_log version='160 1' process='5' time_ms='1'><release>24.80-b11</release><tty></tty>
             <start_compile_thread name='C2 CompilerThread0' thread='1' process='5' stamp='0.050'/>{standard}{osr}
             <hotspot_log_done stamp='1.000'/>"
        ),
    );
    let run = scratch.run("compiles 7.log --inlining");
    let facts =
        |row: &Value| format!("{} {} {}", row["method"], row["tier"], row["inlining"][0]["verdict"]).replace('"', "");
    assert_eq!(
        list(&run["compilations"]).iter().map(facts).collect::<Vec<_>>(),
        ["a.A::plain 4 inlined", "a.A::looping 4 inlined"]
    );
    assert_eq!(run["jvm"]["major"], 7);
}

#[test]
fn lines_that_end_in_cr_alone_are_refused_by_name() {
    let scratch = Scratch::new();
    scratch.write("gc.log", crate::driver::fixture_text("cms-jdk8.log.gz").replace('\n', "\r"));
    assert_has!(scratch.error("gc.log"), "lines end in CR alone");
}
