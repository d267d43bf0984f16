//! Recordings of real JVMs, field by field against the JDK's own `jfr print --json`.

use jiff::{SignedDuration, Timestamp};
use jitlens_lab::{Jdk, record_everything, stdout};
use jitlens_model::{CompileKind, MethodId, MethodName, Nanos, Outcome, Recording, Run, Spot, Symbol, Uptime, Verdict};
use serde_json::{Value, json};

struct Both {
    ours: Recording,
    theirs: Vec<Value>,
    jdk: u32,
}

fn record(jdk: &Jdk, reader: &Jdk, arguments: &[&str]) -> Both {
    let folder = tempfile::tempdir().unwrap();
    stdout(jdk.java(folder.path()).arg(record_everything(folder.path(), "r.jfr")).args(arguments)).unwrap();
    let printed =
        stdout(reader.tool("jfr", folder.path()).args(["print", "--json", "--stack-depth", "64", "r.jfr"])).unwrap();
    let Value::Array(theirs) = serde_json::from_str::<Value>(&printed).unwrap()["recording"]["events"].take() else {
        panic!()
    };
    Both {
        ours: jitlens_read::read(&[folder.path().join("r.jfr")], &Default::default()).unwrap(),
        theirs,
        jdk: jdk.version,
    }
}

fn nanos(duration: &Value) -> i64 {
    duration.as_str().unwrap().parse::<SignedDuration>().unwrap().as_nanos() as i64
}

/// Without what JFR adds to the name of a hidden class, and with the one letter that the JDK's reader decodes wrongly.
fn spelled(method: &Value) -> String {
    let class = method["type"]["name"].as_str().or(method["type"].as_str()).unwrap();
    let is_number = |at: &usize| class[at + 1..].starts_with(|c: char| c.is_ascii_digit());
    let end = class.match_indices(['/', '+', '.']).map(|(at, _)| at).find(is_number).unwrap_or(class.len());
    format!("{}::{}{}", class[..end].replace('/', "."), method["name"], method["descriptor"])
        .replace('"', "")
        .replace("\u{fffd}\u{fffd}", "𝑥")
}

impl Both {
    fn run(&self) -> &Run {
        assert_eq!((self.ours.runs.len(), &self.ours.runs[0].notes), (1, &vec![]));
        &self.ours.runs[0]
    }

    fn events(&self, name: &str) -> impl Iterator<Item = &Value> {
        self.theirs.iter().filter(move |event| event["type"] == format!("jdk.{name}")).map(|event| &event["values"])
    }

    fn text(&self, symbol: Option<Symbol>) -> Option<&str> {
        symbol.map(|symbol| self.ours.names.text(symbol))
    }

    fn method(&self, id: MethodId) -> String {
        let MethodName { class, name, descriptor } = self.ours.names.method(id);
        format!("{}::{name}{}", class.split('/').next().unwrap(), descriptor.unwrap())
    }

    /// Holds each of our rows against the event that it came from. The moments must be the same to a microsecond.
    fn compare(
        &self,
        name: &str,
        ours: impl Iterator<Item = (Option<Uptime>, Value)>,
        theirs: impl Fn(&Value) -> Option<Value>,
    ) -> usize {
        let zero = self.run().jvm.started.unwrap();
        let moment =
            |event: &Value| event["startTime"].as_str().unwrap().parse::<Timestamp>().unwrap().as_nanosecond() as i64;
        let mut ours: Vec<_> = ours.map(|(at, row)| (row.to_string(), at.map(|at| (zero + at.0).0.0))).collect();
        let mut theirs: Vec<_> =
            self.events(name).filter_map(|event| Some((theirs(event)?.to_string(), moment(event)))).collect();
        ours.sort();
        theirs.sort();
        for (ours, theirs) in ours.iter().zip(&theirs) {
            assert!(
                ours.0 == theirs.0 && ours.1.is_none_or(|at| (at - theirs.1).abs() < 1000),
                "{name} of JDK {}: {ours:?} and {theirs:?}",
                self.jdk
            );
        }
        assert_eq!(ours.len(), theirs.len(), "{name} of JDK {}", self.jdk);
        ours.len()
    }
}

#[test]
fn the_jits_events() {
    let jdks = Jdk::all();
    let cases = jdks.iter().flat_map(|jdk| [(jdk, true), (jdk, false)]);
    for ((jdk, fails), reader) in cases.zip(Jdk::among(&[25]).iter().cycle()) {
        let limit = format!("-XX:MaxNodeLimit={}", if fails { 1100 } else { 10_000 });
        let both = record(jdk, reader, &["-Xbatch", &limit, "-XX:NodeLimitFudgeFactor=200", "Tour"]);
        let (run, rows) = (both.run(), || both.run().compilations.iter());
        let ours = rows().map(|row| {
            let (id, time) = (row.id.unwrap().number, row.duration.unwrap().0);
            let sizes = [row.native_bytes, row.inlined_bytes];
            let flags = [row.kind == CompileKind::Osr, row.outcome == Outcome::Compiled];
            (row.start, json!([id, both.method(row.method), both.text(row.thread), row.tier, time, flags, sizes]))
        });
        let compared = both.compare("Compilation", ours, |event| {
            let sizes =
                ["codeSize", "inlinedBytes"].map(|size| event[size].as_u64().filter(|_| event["succeded"] == true));
            let (thread, flags) = (&event["eventThread"]["javaName"], [&event["isOsr"], &event["succeded"]]);
            Some(json!([
                event["compileId"],
                spelled(&event["method"]),
                thread,
                event["compileLevel"],
                nanos(&event["duration"]),
                flags,
                sizes
            ]))
        });
        assert!(compared > 50);

        let failed = || rows().filter(|row| row.outcome == Outcome::Failed);
        let is_reason = |row: &jitlens_model::Compilation| {
            let reason = json!([row.id.unwrap().number, both.text(row.failure)]);
            both.events("CompilationFailure")
                .any(|event| json!([event["compileId"], event["failureMessage"]]) == reason)
        };
        assert!((!fails || failed().count() > 0) && failed().all(is_reason));

        let decisions = || rows().filter_map(|row| Some((row.id?.number, row.method, row.decisions.as_ref()?)));
        let calls = decisions().flat_map(|(id, root, decisions)| {
            let (calls, both) = (decisions.calls.as_deref().unwrap_or_default(), &both);
            calls.iter().map(move |call| {
                let caller = call.parent.map_or(root, |parent| calls[parent.get()].callee);
                let reason = both.text(call.reason).or((call.verdict == Verdict::Intrinsic).then_some("intrinsic"));
                (
                    None,
                    json!([
                        id,
                        both.method(caller),
                        call.bci,
                        both.method(call.callee),
                        call.verdict != Verdict::Refused,
                        reason
                    ]),
                )
            })
        });
        let has_tree = |id: &Value| decisions().any(|(own, _, decisions)| *id == own && decisions.calls.is_some());
        both.compare("CompilerInlining", calls, |event| {
            let (caller, callee) = (spelled(&event["caller"]), spelled(&event["callee"]));
            has_tree(&event["compileId"]).then(|| {
                json!([event["compileId"], caller, event["bci"], callee, event["succeeded"], event["message"]])
            })
        });
        assert!(
            decisions().filter(|(.., decisions)| decisions.calls.is_some()).count() + 3 >= compared,
            "JDK {}",
            jdk.version
        );

        let phases = decisions().flat_map(|(id, _, decisions)| decisions.phases.iter().map(move |phase| (id, phase)));
        let phases =
            phases.map(|(id, phase)| (None, json!([id, both.text(Some(phase.name)), phase.duration.unwrap().0])));
        let is_listed = |id: &Value| rows().any(|row| *id == row.id.unwrap().number);
        let theirs = |event: &Value| {
            (is_listed(&event["compileId"]) && event["phase"].is_string())
                .then(|| json!([event["compileId"], event["phase"], nanos(&event["duration"])]))
        };
        assert!(both.compare("CompilerPhase", phases, theirs) > 50);

        let traps = run.traps.iter().map(|trap| {
            let words = [trap.reason, trap.action].map(|word| both.text(Some(word)));
            (trap.at, json!([trap.compilation.number, both.method(trap.frames[0].method), trap.frames[0].bci, words]))
        });
        let theirs = |event: &Value| {
            Some(json!([
                event["compileId"],
                spelled(&event["method"]),
                event["bci"],
                [event["reason"], event["action"]]
            ]))
        };
        assert!(both.compare("Deoptimization", traps, theirs) > 0 || fails || jdk.version <= 11);
        assert_eq!(run.traps.known().is_some(), jdk.version > 11);

        let totals = run.jit_totals.iter().map(|totals| (Some(totals.at), json!([totals.compiled, totals.time.0])));
        assert!(
            both.compare("CompilerStatistics", totals, |event| Some(json!([
                event["compileCount"],
                nanos(&event["totalTimeSpent"])
            ]))) > 0
        );
        let queues = run
            .queue_levels
            .iter()
            .map(|level| (Some(level.at), json!([level.compiler.name().to_lowercase(), level.waiting])));
        both.compare("CompilerQueueUtilization", queues, |event| Some(json!([event["compiler"], event["queueSize"]])));
        let free: u64 =
            both.events("CodeCacheStatistics").map(|event| event["unallocatedCapacity"].as_u64().unwrap()).sum();
        assert_eq!(run.code_cache.iter().map(|level| level.free_bytes).sum::<u64>(), free);
        for event in both.events("BooleanFlag").chain(both.events("LongFlag")) {
            assert_eq!(run.jvm.setting(event["name"].as_str().unwrap()), Some(&*event["value"].to_string()));
        }
        assert_eq!((run.jvm.major(), run.jvm.program.as_deref()), (Some(jdk.version), Some("Tour")));
    }
}

#[test]
fn the_collectors_events_and_the_samples() {
    for (jdk, reader) in Jdk::among(&[8, 25]).iter().zip(Jdk::among(&[25]).iter().cycle()) {
        for (collector, flags) in jdk.collectors().filter(|(name, _)| !name.ends_with("Shenandoah")) {
            let both = record(jdk, reader, &[&flags[..], &["-Xmx64m", "Litter", "1500", "8"]].concat());
            let run = both.run();
            assert_eq!(run.jvm.collector.unwrap().name(), collector);
            let pauses = run.gc.pauses.iter().map(|pause| (pause.start, json!([pause.gc_id, pause.duration.0])));
            assert!(
                both.compare("GCPhasePause", pauses, |event| Some(json!([event["gcId"], nanos(&event["duration"])])))
                    > 5
            );
            for pause in run.gc.pauses.iter().filter(|pause| pause.kind.is_collection()) {
                let of = |name| both.events(name).filter(|event| event["gcId"] == pause.gc_id.unwrap());
                let used =
                    |when: &str| of("GCHeapSummary").find(|event| event["when"] == when).unwrap()["heapUsed"].clone();
                let ours = json!([both.text(pause.cause), pause.heap.unwrap().before, pause.heap.unwrap().after]);
                assert_eq!(
                    ours,
                    json!([of("GarbageCollection").next().unwrap()["cause"], used("Before GC"), used("After GC")])
                );
            }
            let stalls =
                run.gc.stalls.iter().map(|stall| (stall.start, json!([stall.duration.0, both.text(stall.thread)])));
            both.compare("ZAllocationStall", stalls, |event| {
                Some(json!([nanos(&event["duration"]), event["eventThread"]["javaName"]]))
            });
            let stops = run.gc.safepoints.iter().filter_map(|stop| Some((stop.start, json!(stop.reaching?.0))));
            assert!(both.compare("SafepointBegin", stops, |event| Some(json!(nanos(&event["duration"])))) > 5);
            let stopped: Nanos = run.gc.safepoints.iter().map(|stop| stop.duration).sum();
            assert!(
                stopped.0
                    >= both
                        .events("ExecuteVMOperation")
                        .filter(|event| event["safepoint"] == true)
                        .map(|event| nanos(&event["duration"]))
                        .sum()
            );

            let samples = run.cpu_samples.iter().map(|sample| match sample.spot {
                Spot::Frame(method, _) => (Some(sample.at), json!(both.method(method))),
                Spot::Address(..) => panic!("JFR has no addresses"),
            });
            both.compare("ExecutionSample", samples, |event| {
                let own = event["stackTrace"]["frames"].as_array()?.iter().find(|frame| frame["type"] != "Inlined")?;
                Some(json!(spelled(&own["method"])))
            });
        }
    }
}
