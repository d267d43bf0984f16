//! `jitlens run` on real JVMs.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Output, Stdio};

use jitlens_lab::{Jdk, classes};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::assert_has;
use crate::driver::{Scratch, number, stderr};

fn java(jdk: &Jdk, arguments: &str) -> String {
    format!("{} -cp {} {arguments}", jdk.tool_path("java"), classes().display())
}

fn direct(scratch: &Scratch, command: &str) -> Command {
    scratch.jitlens(&format!("run --output out -- {command}"))
}

fn wrapped(scratch: &Scratch, script: &str) -> Command {
    let mut command = direct(scratch, "sh -c");
    command.arg(script);
    command
}

fn start(command: &mut Command) -> Child {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0).spawn().unwrap()
}

fn start_until_ready(command: &mut Command) -> Child {
    let mut child = start(command);
    let mut line = [0; 6];
    child.stdout.as_mut().unwrap().read_exact(&mut line).unwrap();
    assert_eq!(&line, b"ready\n");
    child
}

fn stdout(output: &Output) -> &str {
    str::from_utf8(&output.stdout).unwrap()
}

fn recorded(scratch: &Scratch, start: &str) -> Vec<String> {
    let names = fs::read_dir(scratch.path().join("out"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.starts_with(start)).collect()
}

#[test]
fn the_program_keeps_its_streams_status_and_options() {
    for (jdk, is_direct) in Jdk::all().iter().flat_map(|jdk| [(jdk, true), (jdk, false)]) {
        let (scratch, line) = (Scratch::new(), java(jdk, "Guest echo 3"));
        let mut command = if is_direct { direct(&scratch, &line) } else { wrapped(&scratch, &line) };
        let mut child = start(command.env("JAVA_TOOL_OPTIONS", "-Dpreset=kept"));
        child.stdin.take().unwrap().write_all(b"input ").unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), stdout(&output)), (Some(3), "input kept"), "{}", stderr(&output));
        assert_has!(stderr(&output), "Guest · JDK");
        assert_eq!(recorded(&scratch, "gc-").len(), usize::from(is_direct || jdk.version > 8));
        assert_eq!(fs::metadata(scratch.path().join("out")).unwrap().permissions().mode() & 0o777, 0o700);
    }
}

#[test]
fn jvms_at_once_are_recorded_apart_in_an_awkward_folder() {
    let (scratch, jdks) = (Scratch::new(), Jdk::all());
    let line =
        |jdk: &Jdk| java(jdk, &format!("-Xbatch {} Tour &", Jdk::save_counters(&jdk.version.to_string()).join(" ")));
    let script = format!("{} wait", jdks.iter().map(line).collect::<Vec<_>>().join(" "));
    let mut command = scratch.jitlens("run --format json --report report --output");
    jitlens_lab::stdout(command.args(["it's a:b,c", "--", "sh", "-c", &script])).unwrap();
    let report: serde_json::Value = serde_json::from_str(&scratch.read("report")).unwrap();
    assert_eq!(report["runs"].as_array().unwrap().len(), jdks.len());
    for jdk in jdks {
        let run = report["runs"].as_array().unwrap().iter().find(|run| run["jvm"]["major"] == jdk.version).unwrap();
        let counters = jdk.counters(&scratch.path().join(jdk.version.to_string())).unwrap();
        assert_eq!(run["jit"]["compiled"], counters["sun.ci.totalCompiles"]);
    }
}

#[test]
fn the_users_own_logs_are_written_and_read() {
    for (jdk, is_direct) in Jdk::among(&[8, 25]).iter().flat_map(|jdk| [(jdk, true), (jdk, false)]) {
        let own = "-Xmx8m -Xloggc:mine.gc -XX:+UnlockDiagnosticVMOptions -XX:LogFile=mine-%p.xml Tour";
        let (scratch, line) = (Scratch::new(), java(jdk, own));
        let output = if is_direct { direct(&scratch, &line) } else { wrapped(&scratch, &line) }.output().unwrap();
        assert!(output.status.success());
        assert!(!scratch.read("mine.gc").is_empty());
        // Behind a wrapper, JDK 8 then leaves no trace in the folder.
        if is_direct || jdk.version > 8 {
            let run = scratch.run("out");
            assert!(number(&run["jit"]["compiled"]) > 20.);
            assert_has!(scratch.read(&format!("mine-pid{}.xml", run["jvm"]["pid"])), "<hotspot_log_done");
            assert_eq!(recorded(&scratch, "gc-").len(), 1);
        }
    }
}

#[test]
fn gc_output_on_stdout_stays_there() {
    for (jdk, options) in Jdk::among(&[8, 21]).iter().zip(["-verbose:gc", "-Xlog:disable -Xlog:gc"]) {
        let scratch = Scratch::new();
        let output = direct(&scratch, &java(jdk, &format!("-Xmx8m {options} Tour"))).output().unwrap();
        assert_has!(stdout(&output), "GC");
        assert_eq!(recorded(&scratch, "gc-").len(), usize::from(jdk.version > 8));
    }
}

#[test]
fn a_mistyped_option_is_still_rejected() {
    for jdk in Jdk::among(&[17]) {
        let output = wrapped(&Scratch::new(), &java(&jdk, "-XX:+UseG2GC Tour")).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_has!(stderr(&output), "UseG2GC");
    }
}

#[test]
fn a_signal_to_jitlens_reaches_the_program() {
    for jdk in Jdk::among(&[17]) {
        let scratch = Scratch::new();
        let child = start_until_ready(&mut direct(&scratch, &java(&jdk, "Guest hook")));
        kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), stdout(&output)), (Some(143), "hook ran\n"));
        assert_eq!(scratch.run("out")["jit"]["complete"], true);
    }
}

#[test]
fn an_interrupted_wrapper_still_gives_its_jvms_whole_summary() {
    for jdk in Jdk::among(&[17]) {
        let scratch = Scratch::new();
        let child = start_until_ready(&mut wrapped(&scratch, &format!("{}; true", java(&jdk, "Guest hook"))));
        kill_process_group(Pid::from_child(&child), Signal::TERM).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.signal(), Some(Signal::TERM.as_raw()));
        assert!(stderr(&output).contains("JIT") && !stderr(&output).contains("ends early"), "{}", stderr(&output));
    }
}

#[test]
fn a_killed_jvm_gives_its_summary_and_leaves_nothing_in_tmp() {
    for jdk in Jdk::among(&[8, 25]) {
        let scratch = Scratch::new();
        let script = format!("echo $$ > pid; exec {}", java(&jdk, "-XX:-UsePerfData Tour wait"));
        let mut child = start_until_ready(&mut wrapped(&scratch, &script));
        let pid: i32 = scratch.read("pid").trim().parse().unwrap();
        kill_process(Pid::from_raw(pid).unwrap(), Signal::KILL).unwrap();
        let summary: Vec<String> = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap).collect();
        assert_eq!(child.wait().unwrap().signal(), Some(9));
        assert_has!(summary.join(" "), "Recovered");
        let thread_files = recorded(&scratch, "hs_c");
        assert!(
            thread_files.len() >= 2 && thread_files.iter().all(|name| !fs::exists(format!("/tmp/{name}")).unwrap())
        );
    }
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let scratch = Scratch::new();
    let script = format!("trap '' HUP; exec {} run -- sh -c 'kill -HUP $$; echo alive'", env!("CARGO_BIN_EXE_jitlens"));
    assert_eq!(
        stdout(&Command::new("sh").args(["-c", &script]).current_dir(scratch.path()).output().unwrap()),
        "alive\n"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_jvms_own_children_are_recorded_on_request_and_else_pointed_out() {
    for jdk in Jdk::among(&[17]) {
        let (scratch, line) = (Scratch::new(), java(&jdk, "Guest spawn"));
        let plain = stderr(&direct(&scratch, &line).output().unwrap());
        assert!(plain.contains("--children") && !plain.contains("Picked up"), "{plain}");
        jitlens_lab::stdout(&mut scratch.jitlens(&format!("run --children --output both -- {line}"))).unwrap();
        assert_eq!(scratch.runs("both").len(), 2);
    }
}

#[test]
fn a_command_without_a_jvm_is_said() {
    let scratch = Scratch::new();
    assert_has!(scratch.error("run --output out -- no-such-program"), "cannot start no-such-program");
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 0);
    scratch.write("report", "earlier");
    let output = scratch.jitlens("run --report report --output out -- sh -c").arg("exit 5").output().unwrap();
    assert_eq!((output.status.code(), &*scratch.read("report")), (Some(5), "earlier"));
    assert_has!(stderr(&output), "no JVM was recorded");
    assert_has!(scratch.error("run --output out -- true"), "not empty");
    assert_has!(stderr(&scratch.jitlens("run --output gone -- rm -r gone").output().unwrap()), "was removed");
}

#[test]
fn a_jvm_that_starts_after_the_command_has_ended_still_starts() {
    for jdk in Jdk::among(&[17]) {
        let scratch = Scratch::new();
        let script = format!("(sleep 1; {}) &", java(&jdk, "Tour"));
        assert_eq!(stdout(&wrapped(&scratch, &script).output().unwrap()), "ready\n");
    }
}

#[test]
fn a_light_recording_has_the_command_and_does_not_claim_a_compile_log() {
    for jdk in Jdk::among(&[8, 17]) {
        let scratch = Scratch::new();
        let mut run = scratch.jitlens("run --light --output out --");
        jitlens_lab::stdout(run.args([&jdk.tool_path("java"), "-cp"]).arg(jitlens_lab::classes()).arg("Tour")).unwrap();
        let header = &recorded(&scratch, "jit-")[0];
        let alone = scratch.run(&format!("out/{header}"));
        assert!(alone["jvm"]["program"] == "Tour" && alone["jit"].is_null(), "{alone}");
        let jit = &scratch.run("out")["jit"];
        assert!(jit["traps"].is_null() && jit["compiled"] != 0, "{jit}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_recording_whose_maker_was_killed_says_so_and_is_not_judged() {
    for jdk in Jdk::among(&[17]) {
        let scratch = Scratch::new();
        let mut run = start_until_ready(&mut direct(&scratch, &java(&jdk, "Servant")));
        let input = run.stdin.take();
        std::thread::sleep(std::time::Duration::from_millis(300));
        run.kill().and_then(|()| run.wait()).unwrap();
        drop(input);
        // The JVM holds the other end until it exits.
        std::io::copy(&mut run.stderr.take().unwrap(), &mut std::io::sink()).unwrap();
        assert_has!(crate::driver::notes(&scratch.run("out")), "The recording is unfinished");
        let checked = scratch.jitlens("check out --rule").arg("cpu.time_ms < 100000").output().unwrap();
        assert_eq!(checked.status.code(), Some(2));
    }
}

#[test]
fn the_program_runs_though_its_summary_cannot_be_saved() {
    let output = Scratch::new().jitlens("run --report no/folder -- sh -c").arg("exit 5").output().unwrap();
    assert_eq!(output.status.code(), Some(5));
    assert_has!(stderr(&output), "the summary goes to stderr");
}
