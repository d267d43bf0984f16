//! A recording over a long time: its cap, `--light`, reading it while it grows, and daemons.

use std::path::Path;
use std::time::Duration;

use jitlens_lab::{Jdk, classes, stdout};

use crate::assert_has;
use crate::driver::{Scratch, notes, number};
use crate::live::Servant;

fn recorded_servant(scratch: &Scratch, jdk: &Jdk, options: &str, java: &[&str]) -> (Servant, u32) {
    let mut run = scratch.jitlens(&format!("run --output out --report report {options} --"));
    let servant = Servant::start(run.args([&jdk.tool_path("java"), "-cp"]).arg(classes()).args(java));
    let children = std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", servant.pid)).unwrap();
    (servant, children.trim().parse().unwrap())
}

/// By blocks, of the folder and of every regular file that the JVM has open for its logs, with or without a name.
fn disk_use(folder: &Path, pid: u32) -> u64 {
    use std::os::unix::fs::MetadataExt;
    let files = |folder: &Path| std::fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path());
    let is_log =
        |path: &std::path::PathBuf| path.read_link().is_ok_and(|target| target.to_string_lossy().contains(".log"));
    let all = files(folder).chain(files(format!("/proc/{pid}/fd").as_ref()).filter(is_log)).flat_map(std::fs::metadata);
    all.map(|file| (file.ino(), file.blocks() * 512)).collect::<std::collections::HashMap<_, _>>().values().sum()
}

#[test]
fn a_class_generator_stays_under_a_small_cap_and_the_summary_says_what_is_missing() {
    for jdk in Jdk::among(&[8, 25]) {
        let scratch = Scratch::new();
        let (mut servant, pid) =
            recorded_servant(&scratch, &jdk, "--max-size 6m", &["-Xbatch", "-XX:TieredStopAtLevel=1"]);
        for _ in 0..30 {
            servant.ask(&["forge 400 300", "gc"]);
            std::thread::sleep(Duration::from_millis(60));
            assert!(disk_use(&scratch.path().join("out"), pid) < 6 << 20);
        }
        assert_eq!(servant.dismiss(), "");
        assert!(disk_use(&scratch.path().join("out"), pid) < 6 << 20);
        let (run, warmup) = (scratch.run("out"), scratch.run("warmup out"));
        let last = crate::driver::list(&warmup["ticks"]).last().unwrap();
        assert!(
            warmup["still_compiling"].is_null()
                && last["compilers_busy_percent"].is_null()
                && last["paused_percent"].is_number()
        );
        assert!(number(&run["cpu"]["share"]["unknown_tier"]) > 0.);
        assert_has!(notes(&run), "lacks compile times, inlining and failures from");
        assert_has!(
            scratch.read("report").split_whitespace().collect::<Vec<_>>().join(" "),
            "lacks compilations and traps from"
        );
        assert!(
            run["jit"]["complete"] == false
                && number(&run["jit"]["compiled"]) > 1000.
                && number(&run["gc"]["full_collections"]) >= 30.,
            "{run}"
        );
    }
}

#[test]
fn every_view_reads_a_growing_recording_and_a_light_one_rotates() {
    for (version, options) in [(8, "--max-size 1g"), (17, "--max-size 1g"), (21, "--light --max-size 4m")] {
        for jdk in Jdk::among(&[version]) {
            let scratch = Scratch::new();
            let (mut servant, pid) = recorded_servant(&scratch, &jdk, options, &["-Xmn2m", "-XX:+UseG1GC"]);
            servant.ask(&["litter", "late", "gc"]);
            for view in [
                "summary",
                "advise",
                "runs",
                "hot",
                "warmup",
                "inlining",
                "deopts",
                "codecache",
                "method Servant::late",
                "compiles",
                "methods",
                "gc",
                "explain",
            ] {
                assert_eq!(scratch.run(&format!("{view} out"))["jvm"]["pid"], pid, "{view} on JDK {version}");
            }
            if options.contains("--light") {
                servant.ask(&["litter"; 24]);
                servant.dismiss();
                let names = stdout(std::process::Command::new("ls").arg(scratch.path().join("out"))).unwrap();
                assert!(names.contains(".log.3") && disk_use(&scratch.path().join("out"), pid) < 4 << 20, "{names}");
                let run = scratch.run("out");
                assert!(
                    number(&run["jit"]["jvm_totals"]["compiled"]) > 10.
                        && number(&run["cpu"]["share"]["gc"]) > 0.
                        && run["cpu"]["share"]["c2"].is_null()
                        && run["jit"]["inlining"].is_null()
                );
                assert_has!(notes(&run), "Collections were recorded only from");
            }
        }
    }
}

#[test]
fn a_daemon_that_did_the_work_or_that_lives_on_is_named() {
    for jdk in Jdk::among(&[17]) {
        let scratch = Scratch::new();
        // Only its command line makes it one.
        let mut daemon =
            Servant::start(jdk.java(scratch.path()).arg("-Dmain=org.gradle.launcher.daemon.bootstrap.GradleDaemon"));
        let mut run = scratch.jitlens("run --output out -- sh -c");
        let script = format!(
            "sleep 20 2>&1 | {} -cp {} Servant >ready 2>&1 & until grep -qs ready ready; do sleep 0.05; done; touch begun; until [ -e done ]; do sleep 0.05; done; echo $!",
            jdk.tool_path("java"),
            classes().display()
        );
        let piped = std::process::Stdio::piped;
        let run = run.arg(script).stdout(piped()).stderr(piped()).spawn().unwrap();
        while !scratch.path().join("begun").exists() {
            std::thread::sleep(Duration::from_millis(20));
        }
        daemon.ask(&["forge 1500 3000", "litter"]);
        scratch.write("done", "");
        let output = run.wait_with_output().unwrap();
        let (said, survivor) = (crate::driver::stderr(&output), String::from_utf8(output.stdout).unwrap());
        assert_has!(said, format!("A Gradle daemon that was already running (pid {})", daemon.pid));
        assert_has!(
            said,
            format!(
                "(Servant) still runs, and logs into the recording without a cap until it ends. Stop it with `kill {}`",
                survivor.trim()
            )
        );
        stdout(std::process::Command::new("sh").args(["-c", &format!("kill {survivor}")])).unwrap();
    }
}

#[test]
fn many_short_jvms_stay_under_the_cap_too() {
    for jdk in Jdk::among(&[17]) {
        let scratch = Scratch::new();
        let script = format!(
            "for i in $(seq 20); do {} -XX:CompileThresholdScaling=0.02 -cp {} Plant signs; done",
            jdk.tool_path("java"),
            classes().display()
        );
        stdout(scratch.jitlens("run --output out --max-size 4m -- sh -c").arg(script)).unwrap();
        assert!(disk_use(&scratch.path().join("out"), 0) < 5 << 20);
        assert_has!(notes(&scratch.runs("out")[0]), "lacks some or all logs of the last");
    }
}
