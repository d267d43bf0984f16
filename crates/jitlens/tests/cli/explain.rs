//! `explain` names the planted cause of a spike.

use jitlens_lab::{Jdk, stdout};
use serde_json::json;

use crate::assert_has;
use crate::driver::{Scratch, list, notes, number};

#[test]
fn the_worst_stop_is_a_thread_that_delays_a_safepoint() {
    for jdk in Jdk::among(&[8, 21]) {
        let scratch = Scratch::new();
        scratch.record(&jdk, "out", "-Xbatch -XX:+UseSerialGC Laggard");
        let worst = &scratch.run("explain out")["moments"][0];
        let cause = &worst["causes"][0];
        assert!(
            cause["kind"] == "time_to_safepoint"
                && number(&cause["overlap_ms"]) > 100.
                && number(&worst["unexplained_ms"]) < 1.,
            "{worst}"
        );
        if cfg!(target_os = "linux") {
            assert_has!(cause["what"].to_string(), "it was running Laggard::spin");
        }
        assert_has!(worst["unknown"].to_string(), "waits for locks and I/O (JFR)");
        let at = number(&cause["start_ms"]) as u64 + 50;
        assert_eq!(scratch.run(&format!("explain out --at {at}ms --within 20ms"))["moments"][0]["stopped_ms"], 40.);
        assert_has!(scratch.error("explain out --at 1h"), "no input covers that moment");
    }
}

#[test]
fn a_clock_time_finds_a_lock_in_rotated_logs_and_a_recording() {
    for jdk in Jdk::among(&[17]) {
        let scratch = Scratch::new();
        let logs = [
            "-Xlog:gc*,safepoint:file=gc.log:time,uptime,tags:filecount=50,filesize=16k",
            "-XX:StartFlightRecording=filename=r.jfr",
        ];
        let printed = stdout(jdk.java(scratch.path()).args(logs).args(["-Xmn4m", "Jam"])).unwrap();
        let instant = printed.lines().last().unwrap();
        let (date, time) = instant.trim_end_matches('Z').split_once('T').unwrap();
        let run = scratch.run(&format!("explain . --at {time} --within 100ms"));
        let cause = &run["moments"][0]["causes"][0];
        assert_eq!(
            json!([cause["kind"], cause["thread"], cause["what"], cause["overlap_ms"]]),
            json!(["lock", "clerk", "waited for the monitor of a Jam$Ledger in Jam::book", 200.])
        );
        assert!(list(&run["sources"]).len() > 3);
        assert_has!(notes(&run), format!("taken as {date} {}", &time[..8]));
        assert_has!(scratch.text(&format!("explain . --at {instant} --format csv")), "lock,one_thread");
        assert_has!(scratch.error("explain . --at 2020-01-01T03:00"), "2020-01-01 03:00:00.000 UTC is outside");
    }
}
