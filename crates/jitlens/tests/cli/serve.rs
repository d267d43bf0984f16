//! `serve`, checked by promtool and scraped by Prometheus.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use jitlens_lab::{Jdk, classes, tool};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::assert_has;
use crate::driver::Scratch;
use crate::live::{Servant, is_root, pauses_in};

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Gives its address too.
fn serve(command: &mut Command) -> (Server, String) {
    let mut server = Server(command.stderr(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(server.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    let address =
        lines.find_map(|line| Some(line.split_once("http://")?.1.strip_suffix("/metrics")?.to_owned())).unwrap();
    std::thread::spawn(|| lines.count());
    (server, address)
}

/// Asks until the body is as wanted.
fn get(address: &str, path: &str, wanted: impl Fn(&str) -> bool) -> String {
    let (start, mut body) = (Instant::now(), String::new());
    while start.elapsed() < Duration::from_secs(40) {
        let mut answer = String::new();
        let _ = TcpStream::connect(address).and_then(|mut stream| {
            write!(stream, "GET {path} HTTP/1.0\r\n\r\n").and_then(|()| stream.read_to_string(&mut answer))
        });
        body = answer.split_once("\r\n\r\n").unwrap_or_default().1.to_owned();
        if !body.is_empty() && wanted(&body) {
            return body;
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    panic!("{path} stayed at:\n{body}");
}

fn sum(metrics: &str, name: &str) -> f64 {
    let series = metrics.lines().filter(|line| line.starts_with(&format!("{name}{{")));
    series.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap()).sum()
}

#[test]
fn prometheus_scrapes_the_counts_that_the_jvm_has() {
    let (Some(mut promtool), Some(mut prometheus), Some(jdk)) =
        (tool("promtool"), tool("prometheus"), Jdk::among(&[21]).pop())
    else {
        return;
    };
    let scratch = Scratch::new();
    let mut servant = Servant::start(jdk.java(scratch.path()).args([
        "-Xbatch",
        "-XX:+UseSerialGC",
        "-Xmx64m",
        "-Dsun.java.command=a\"b",
    ]));
    let (mut server, address) =
        serve(&mut scratch.jitlens(&format!("serve --pid {} --listen 127.0.0.1:0", servant.pid)));
    let before = servant.counters(&jdk);
    servant.ask(&["late", "trap", "litter", "gc"]);
    let after = servant.counters(&jdk);
    let (pauses, compiled) = ((pauses_in(&after) - pauses_in(&before)) as f64, after["sun.ci.totalCompiles"] as f64);
    let metrics = get(&address, "/metrics", |text| {
        sum(text, "jitlens_gc_pause_seconds_count") == pauses && sum(text, "jitlens_compilations_total") == compiled
    });
    assert!(
        ["jitlens_traps_total", "jitlens_heap_used_bytes", "jitlens_safepoint_seconds_sum"]
            .iter()
            .all(|name| sum(&metrics, name) > 0.),
        "{metrics}"
    );
    let file = std::fs::File::open(scratch.write("metrics", &metrics)).unwrap();
    jitlens_lab::stdout(promtool.args(["check", "metrics"]).stdin(file)).unwrap();

    scratch.write(
        "p.yml",
        format!("scrape_configs: [{{job_name: j, scrape_interval: 1s, static_configs: [{{targets: ['{address}']}}]}}]"),
    );
    let own = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    prometheus.args(["--config.file=p.yml", "--storage.tsdb.path=data", "--web.listen-address", &own]);
    let _prometheus = Server(prometheus.current_dir(scratch.path()).stderr(Stdio::null()).spawn().unwrap());
    let answer = get(&own, "/api/v1/query?query=sum(jitlens_gc_pause_seconds_bucket%7Ble=%22%2BInf%22%7D)", |body| {
        body.contains("value")
    });
    assert_eq!(serde_json::from_str::<Value>(&answer).unwrap()["data"]["result"][0]["value"][1], pauses.to_string());

    kill_process(Pid::from_child(&server.0), Signal::TERM).unwrap();
    assert!(server.0.wait().unwrap().success() && servant.leftovers(servant.pid) == 0);
    assert_has!(scratch.text("serve --help"), "127.0.0.1:9404");
}

/// In a pid namespace of its own, so that it sees only this test's JVMs.
#[test]
fn jvms_come_and_go() {
    let Some(jdk) = Jdk::among(&[17]).pop().filter(|_| is_root()) else { return };
    let mut unshare = Command::new("unshare");
    let (server, address) = serve(unshare.args([
        "--pid",
        "--fork",
        "--mount-proc",
        "--kill-child",
        "sh",
        "-c",
        // A JVM removes the counters of those that its namespace does not have.
        "mkdir -p /tmp/hsperfdata_root && mount -t tmpfs -o mode=755 none /tmp/hsperfdata_root && exec \"$0\" serve --listen 127.0.0.1:0",
        env!("CARGO_BIN_EXE_jitlens"),
    ]));
    let inner = std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", server.0.id())).unwrap();
    let start = || {
        let mut java = Command::new("nsenter");
        Servant::start(
            java.args(["--pid", "--mount", "--target", inner.trim(), &jdk.tool_path("java"), "-cp"]).arg(classes()),
        )
    };
    let (first, _second) = (start(), start());
    assert_has!(get(&address, "/metrics", |text| sum(text, "jitlens_jvm_info") == 2.), "program=\"Servant\"");
    first.dismiss();
    get(&address, "/metrics", |text| sum(text, "jitlens_jvm_info") == 1.);
}
