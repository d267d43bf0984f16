//! Recordings of real JMH runs: one benchmark with two parameters and two forks, before and after its callee grew.

use jitlens_lab::{fixture, repository};
use serde_json::json;

use crate::assert_has;
use crate::diff::diffs;
use crate::driver::{Scratch, list, number, pick};

fn with_recordings() -> Scratch {
    let scratch = Scratch::new();
    for name in ["before", "after"] {
        std::fs::copy(fixture(&format!("jmh-{name}.tar.zst")), scratch.path().join(name)).unwrap();
    }
    scratch
}

#[test]
fn the_jvms_have_roles_and_views_take_the_forks_measurements() {
    let scratch = with_recordings();
    let forks = ["size=10 fork=1", "size=10 fork=2", "size=100 fork=1", "size=100 fork=2"]
        .map(|fork| format!("Prices.total avgt {fork}"));
    let labels = |arguments: &str| {
        scratch.runs(arguments).iter().map(|run| run["jvm"]["label"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(labels("runs before"), [&["harness", "helper", "helper"].map(str::to_owned)[..], &forks].concat());
    assert_eq!(labels("before"), forks);
    assert_eq!(
        (labels("hot before --run size=10"), labels("before --run harness")),
        (forks[..2].to_vec(), vec!["harness".to_owned()])
    );
    let fork = scratch.run("before --run size=100,fork=2");
    assert_eq!((number(&fork["jvm"]["uptime_ms"]) - number(&fork["window"]["since_ms"])).round(), 400.);
    assert!(
        number(&fork["cpu"]["share"]["c2"]) > 0.7
            && scratch.run("warmup before --run size=100,fork=2")["window"].is_null()
    );
    assert_eq!(scratch.text("before").lines().filter(|line| line.contains("Prices.total")).count(), 4);
}

#[test]
fn groups_of_forks_show_the_callee_that_grew() {
    let scratch = with_recordings();
    let changed = diffs(&scratch, "before after");
    assert_eq!(changed.len(), 2);
    for diff in changed {
        assert_eq!(
            pick(&diff["changes"], &["method", "caller", "before", "after", "by_cpu"])[0],
            json!(["bench.Prices::tax", "bench.Prices::total", "inlined in 2 of 2", "inlined in 0 of 2", true])
        );
    }
    assert!(diffs(&scratch, "after after").iter().all(|diff| list(&diff["changes"]).is_empty()));
    assert_has!(scratch.text("diff before before"), "No JIT change");
}

#[test]
fn the_plan_is_read_from_jmhs_own_list_and_options() {
    let (scratch, list) =
        (Scratch::new(), std::fs::read(repository().join("crates/lab/fixtures/BenchmarkList")).unwrap());
    scratch.write("META-INF/BenchmarkList", list);
    let plan = |arguments: &str| {
        let plans = jitlens_read::benchmark_plans(1, arguments, &[scratch.path().to_owned()]);
        json!(plans.first().map(|plan| json!([plan.parameters, plan.forks, plan.measured_nanos])))
    };
    assert_eq!(plan("org.openjdk.jmh.Main"), json!([[["size", ["10", "100"]]], 2, 400_000_000]));
    assert_eq!(
        plan("org.openjdk.jmh.Main -f3 -p size=7,8 -i 4 -r=1s"),
        json!([[["size", ["7", "8"]]], 3, 4_000_000_000u64])
    );
    assert_eq!(plan("my.OwnMain"), json!(null));
}
