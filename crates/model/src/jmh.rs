//! Tells the JVMs of a JMH run apart. A fork learns its task over a socket, so its own logs show the benchmark only by
//! the code that gets compiled, and the parameters not at all. Those follow from the order in which JMH forks.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::{Names, Nanos, Run};

const FORK_MAIN: &str = "org.openjdk.jmh.runner.ForkedMain";

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Role {
    #[default]
    Program,
    /// It starts the forks.
    Harness,
    /// The harness starts it to find out what the JVM can do.
    Helper,
    Fork(Fork),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fork {
    /// `Class.method`, without the package.
    pub benchmark: Option<String>,
    /// JMH's short name: `thrpt`, `avgt`, `sample` or `ss`.
    pub mode: Option<String>,
    /// `size=10,kind=a`. Empty if there are none.
    pub parameters: Option<String>,
    /// From 1, among the forks with the same benchmark, mode and parameters.
    pub number: usize,
    /// JMH throws its results away.
    pub is_warmup: bool,
    /// The length of the measurement iterations, and of those before them.
    pub measured: Option<Nanos>,
    pub warming: Option<Nanos>,
}

/// What a harness was going to do with one benchmark. Saved recordings hold these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BenchmarkPlan {
    pub harness_pid: u32,
    pub generated_class: String,
    /// By name, each with its values in order.
    pub parameters: Vec<(String, Vec<String>)>,
    pub warmup_forks: usize,
    pub forks: usize,
    pub measured_nanos: Option<i64>,
    pub warmup_nanos: Option<i64>,
}

impl BenchmarkPlan {
    fn forks_in_all(&self) -> usize {
        let each = self.forks.saturating_add(self.warmup_forks);
        self.parameters.iter().fold(each, |all, (_, values)| all.saturating_mul(values.len()))
    }

    /// The last parameter changes fastest.
    fn fork(&self, index: usize, known: Fork) -> Fork {
        let each = self.forks.saturating_add(self.warmup_forks);
        let (mut rest, own) = (index / each, index % each);
        let value = |(name, values): &(String, Vec<String>)| {
            let value = &values[rest % values.len()];
            rest /= values.len();
            format!("{name}={value}")
        };
        let mut parameters: Vec<String> = self.parameters.iter().rev().map(value).collect();
        parameters.reverse();
        Fork {
            parameters: Some(parameters.join(",")),
            number: own.checked_sub(self.warmup_forks).unwrap_or(own) + 1,
            is_warmup: own < self.warmup_forks,
            measured: self.measured_nanos.filter(|_| known.mode.as_deref() != Some("ss")).map(Nanos),
            warming: self.warmup_nanos.map(Nanos),
            ..known
        }
    }
}

/// The generated class, the benchmark's method and the mode, from `Bench_sum_jmhTest::sum_avgt_jmhStub`.
fn stub<'n>(run: &Run, names: &'n Names) -> Option<(&'n str, &'n str, &'n str)> {
    run.compilations.iter().map(|row| names.method(row.method)).find_map(|stub| {
        let (method, mode) = stub.name.strip_suffix("_jmhStub")?.rsplit_once('_')?;
        Some((stub.class, method, mode))
    })
}

/// `runs` are in the order in which they started.
pub fn cast_roles(runs: &mut [Run], names: &Names, plans: &[BenchmarkPlan]) {
    let is_fork = |run: &Run| run.jvm.program.as_deref() == Some(FORK_MAIN);
    // One helper is only asked for its version.
    let is_started_by_jmh =
        |run: &Run| run.jvm.program.as_deref().is_none_or(|main| main.starts_with("org.openjdk.jmh.runner."));
    let forks: Vec<usize> = (0..runs.len()).filter(|&index| is_fork(&runs[index])).collect();
    if forks.is_empty() {
        return;
    }
    let lives_through = |outer: &Run, inner: &Run| {
        let apart = inner.jvm.started.zip(outer.jvm.started).map(|(inner, outer)| inner - outer);
        apart.zip(outer.span()).is_some_and(|(apart, (_, end))| apart.0 >= 0 && (apart <= end.0 || !outer.has_exited()))
    };
    let harness_of = |fork: usize| {
        (0..fork).rev().find(|&index| !is_started_by_jmh(&runs[index]) && lives_through(&runs[index], &runs[fork]))
    };
    let mut groups = HashMap::<_, Vec<usize>>::new();
    forks.iter().for_each(|&fork| groups.entry((harness_of(fork), stub(&runs[fork], names))).or_default().push(fork));
    for ((harness, stub), members) in groups {
        let planned = plans.iter().find(|plan| {
            Some(plan.harness_pid) == harness.and_then(|index| runs[index].jvm.pid)
                && Some(&*plan.generated_class) == stub.map(|stub| stub.0)
        });
        // After a fork that failed JMH skips the rest of its kind, and then the order tells nothing.
        let plan = planned.filter(|plan| plan.forks_in_all() == members.len());
        let benchmark = stub.map(|(class, method, _)| {
            let class = class.rsplit('.').next().unwrap_or(class);
            format!("{}.{method}", class.strip_suffix(&format!("_{method}_jmhTest")).unwrap_or(class))
        });
        for (index, &member) in members.iter().enumerate() {
            let mode = stub.map(|stub| stub.2.to_owned());
            let known = Fork { benchmark: benchmark.clone(), mode, number: index + 1, ..Fork::default() };
            runs[member].role = Role::Fork(plan.map_or(known.clone(), |plan| plan.fork(index, known)));
        }
        let Some(harness) = harness else { continue };
        runs[harness].role = Role::Harness;
        let helpers = runs[harness + 1..members[0]].iter_mut().filter(|run| is_started_by_jmh(run) && !is_fork(run));
        helpers.for_each(|helper| helper.role = Role::Helper);
    }
}
