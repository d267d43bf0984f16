//! A JVM in a container: a CPU quota, jitlens as the first process, and the options for a manifest.

use std::path::{Path, PathBuf};
use std::process::Command;

use jitlens_lab::{Jdk, classes, stdout};
use rustix::process::{Pid, Signal, kill_process};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::assert_has;
use crate::driver::{Scratch, list, number, stderr};
use crate::live::{NOBODY, Servant, is_root, shared_scratch};

struct Cgroup(PathBuf);

impl Cgroup {
    /// With half a processor. `None` where the machine allows no new group.
    fn new() -> Option<Cgroup> {
        let kinds = [("/sys/fs/cgroup/cpu", "cpu.cfs_quota_us"), ("/sys/fs/cgroup", "cpu.max")];
        let (root, file) = kinds.into_iter().find(|(root, _)| Path::new(root).join("cgroup.procs").exists())?;
        let group = Cgroup(Path::new(root).join(format!("jitlens-test-{}", std::process::id())));
        std::fs::create_dir(&group.0).and_then(|()| std::fs::write(group.0.join(file), "50000")).ok().map(|()| group)
    }
}

impl Drop for Cgroup {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir(&self.0);
    }
}

fn assert_throttled(scratch: &Scratch, input: &str) {
    let findings = scratch.run(&format!("advise {input}"))["findings"].clone();
    let backlog = list(&findings).iter().find(|finding| finding["id"] == "compiler-backlog");
    assert!(
        findings[0]["id"] == "cpu-throttled" && backlog.is_none_or(|backlog| backlog["caused_by"] == "cpu-throttled"),
        "{findings}"
    );
    let warmup = scratch.run(&format!("warmup {input}"));
    assert!(
        warmup["cpu_quota"] == 0.5 && warmup["processors"] == 1 && number(&warmup["throttled"]["share"]) > 0.1,
        "{}",
        warmup["throttled"]
    );
    assert_has!(
        scratch.run(&format!("explain {input} --at 2s"))["moments"][0]["causes"].to_string(),
        "the CPU quota ran out"
    );
}

#[test]
fn a_cpu_quota_is_recorded_and_ranked_above_the_backlog_that_it_causes() {
    let (scratch, jdk) = (Scratch::new(), Jdk::among(&[25]).remove(0));
    assert_throttled(&scratch, &jitlens_lab::fixture("throttled.tar.zst").display().to_string());
    let Some(group) = Cgroup::new() else { return };
    let script = format!(
        "echo $$ >{}/cgroup.procs; exec {} -cp {} Plant many",
        group.0.display(),
        jdk.tool_path("java"),
        classes().display()
    );
    stdout(scratch.jitlens("run --output out -- sh -c").arg(script)).unwrap();
    let by_kernel = std::fs::read_to_string(group.0.join("cpu.stat")).unwrap();
    let periods: f64 = by_kernel.lines().find_map(|line| line.strip_prefix("nr_throttled ")).unwrap().parse().unwrap();
    let ours = number(&scratch.run("warmup out")["throttled"]["periods"]);
    assert!(ours <= periods && ours >= periods - 6., "{ours} of {periods}");
}

#[test]
fn run_is_a_containers_first_process_without_a_shell_root_or_perf_events() {
    let Some(jdk) = Jdk::among(&[17]).pop().filter(|_| is_root()) else { return };
    let scratch = shared_scratch();
    let mut unshare = Command::new("unshare");
    unshare.args([
        "--pid",
        "--fork",
        "--mount-proc",
        "--kill-child",
        &format!("--setuid={NOBODY}"),
        &format!("--setgid={NOBODY}"),
    ]);
    unshare
        .args(["./jitlens", "run", "--output", "out", "--", &jdk.tool_path("java"), "-XX:-UsePerfData", "-cp", "."])
        .current_dir(scratch.path());
    unshare.env_clear().stderr(std::fs::File::create(scratch.path().join("said")).unwrap());
    // A filter holds for the thread that sets it, and for what that starts.
    let start = move || {
        let (denied, rules) =
            (SeccompAction::Errno(libc::EPERM as u32), [(libc::SYS_perf_event_open, Vec::new())].into());
        let filter =
            SeccompFilter::new(rules, SeccompAction::Allow, denied, std::env::consts::ARCH.try_into().unwrap());
        seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
        Servant::start(&mut unshare)
    };
    let mut servant = std::thread::spawn(start).join().unwrap();
    let children = |pid: u32| std::fs::read_to_string(format!("/proc/{pid}/task/{pid}/children")).unwrap();
    let first: u32 = children(servant.pid).trim().parse().unwrap();
    stdout(Command::new("nsenter").args([
        "--pid",
        "--target",
        &first.to_string(),
        "sh",
        "-c",
        "sleep 0.1 >/dev/null 2>&1 &",
    ]))
    .unwrap();
    servant.ask(&["litter"]);
    std::thread::sleep(std::time::Duration::from_millis(300));
    assert_eq!(children(first).split_whitespace().count(), 1, "an orphan was not reaped");
    kill_process(Pid::from_raw(first as i32).unwrap(), Signal::TERM).unwrap();
    assert_eq!(servant.wait().code(), Some(143));
    assert_has!(scratch.read("said"), "the kernel refuses perf events");
    let run = scratch.run("out");
    assert!(run["jit"]["complete"] == true && number(&run["gc"]["pauses"]) > 0. && run["cpu"].is_null());
}

#[test]
fn the_printed_options_record_the_same_and_a_restart_overwrites_nothing() {
    for jdk in Jdk::among(&[8, 21]) {
        let scratch = Scratch::new();
        scratch.write("my logs/.keep", "");
        let options =
            stdout(scratch.jitlens(&format!("flags --jdk {} --output", jdk.version)).arg(if jdk.version == 8 {
                "."
            } else {
                "my logs"
            }))
            .unwrap();
        for _ in 0..2 {
            stdout(jdk.java(scratch.path()).env("JAVA_TOOL_OPTIONS", options.trim()).args(["Hoard", "steady"]))
                .unwrap();
        }
        let runs = scratch.runs(".");
        assert!(
            runs.len() == 2
                && runs.iter().all(|run| run["jit"]["complete"] == true && number(&run["safepoints"]["count"]) > 0.),
            "{runs:?}"
        );
    }
}

#[test]
fn without_room_for_a_recording_the_program_still_runs() {
    let Some(jdk) = Jdk::among(&[17]).pop().filter(|_| is_root()) else { return };
    for (options, words) in [("ro", "runs without being recorded"), ("size=64k", "")] {
        let scratch = Scratch::new();
        scratch.write("disk/.keep", "");
        let (jitlens, java) = (env!("CARGO_BIN_EXE_jitlens"), jdk.tool_path("java"));
        let script = format!(
            "mount -t tmpfs -o {options} none disk && {jitlens} run -o disk/out -- {java} -Xmn2m -cp {} Shop",
            classes().display()
        );
        let output = Command::new("unshare")
            .args(["--mount", "sh", "-c", &script])
            .current_dir(scratch.path())
            .output()
            .unwrap();
        assert!(
            output.status.success() && String::from_utf8_lossy(&output.stdout).contains("sold for"),
            "{}",
            stderr(&output)
        );
        assert_has!(stderr(&output), if words.is_empty() { "No space left on device" } else { words });
    }
}
