//! Metrics in Prometheus's text format. The only labels are a JVM's pid and program, and whether a pause was full.

use std::fmt;

use jitlens_analysis::live::{Histogram, Metrics};
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, MetricEncoder, NoLabelSet, prometheus_text};
use prometheus_client::metrics::MetricType;
use prometheus_client::registry::Registry;

pub const CONTENT_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

/// A program's name is whatever its user made it.
const MOST_LABEL_CHARACTERS: usize = 200;

type Reader = fn(&Metrics) -> Option<f64>;

const PLAIN: [(&str, &str, MetricType, Reader); 9] = {
    use MetricType::{Counter, Gauge};
    [
        ("jitlens_compilations", "Successful compilations.", Counter, |jvm| Some(jvm.compiled? as f64)),
        ("jitlens_compilation_failures", "Compilations that ended without code.", Counter, |jvm| {
            Some(jvm.failed? as f64)
        }),
        ("jitlens_compilation_seconds", "Wall time of the compilers.", Counter, |jvm| {
            Some(jvm.compile_time?.seconds())
        }),
        ("jitlens_traps", "Uncommon traps that fired.", Counter, |jvm| Some(jvm.traps? as f64)),
        ("jitlens_gc_stall_seconds", "Time that threads waited for ZGC.", Counter, |jvm| Some(jvm.stalled?.seconds())),
        ("jitlens_lost_events", "Events that the other metrics lack.", Counter, |jvm| Some(jvm.lost_events as f64)),
        ("jitlens_heap_used_bytes", "Heap in use.", Gauge, |jvm| Some(jvm.heap_used_bytes? as f64)),
        ("jitlens_heap_committed_bytes", "Heap committed.", Gauge, |jvm| Some(jvm.heap_committed_bytes? as f64)),
        ("jitlens_heap_after_gc_bytes", "Heap in use after the last collection.", Gauge, |jvm| {
            Some(jvm.heap_after_collection_bytes? as f64)
        }),
    ]
};

#[derive(Debug)]
struct Snapshot(Vec<Metrics>);

pub fn text(jvms: Vec<Metrics>) -> Result<String, fmt::Error> {
    let (mut registry, mut text) = (Registry::default(), String::new());
    registry.register_collector(Box::new(Snapshot(jvms)));
    prometheus_text::encode(&mut text, &registry).map(|()| text)
}

fn labels(jvm: &Metrics, more: &[(&'static str, Option<&str>)]) -> Vec<(&'static str, String)> {
    let pid = jvm.pid.to_string();
    let all =
        [("pid", Some(pid.as_str())), ("program", jvm.program.as_deref())].into_iter().chain(more.iter().copied());
    all.filter_map(|(name, value)| {
        Some((name, crate::text::harmless(value?).chars().take(MOST_LABEL_CHARACTERS).collect()))
    })
    .collect()
}

fn histogram(family: &mut MetricEncoder<'_>, labels: Vec<(&'static str, String)>, times: &Histogram) -> fmt::Result {
    let buckets = times.buckets();
    family.encode_family(&labels)?.encode_histogram::<NoLabelSet>(
        times.sum.seconds(),
        buckets.iter().map(|bucket| bucket.1).sum(),
        &buckets,
        None,
    )
}

impl Collector for Snapshot {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> fmt::Result {
        let mut family =
            encoder.encode_descriptor("jitlens_jvm_info", "A JVM that is being watched.", None, MetricType::Gauge)?;
        for jvm in &self.0 {
            let labels = labels(
                jvm,
                &[("version", jvm.version.as_deref()), ("collector", jvm.collector.map(|collector| collector.name()))],
            );
            family.encode_family(&labels)?.encode_gauge(&1)?;
        }
        for (name, help, kind, read) in PLAIN {
            let mut family = encoder.encode_descriptor(name, help, None, kind)?;
            for (labels, value) in self.0.iter().filter_map(|jvm| Some((labels(jvm, &[]), read(jvm)?))) {
                let mut series = family.encode_family(&labels)?;
                if let MetricType::Counter = kind {
                    series.encode_counter::<NoLabelSet, _, u64>(&value, None)
                } else {
                    series.encode_gauge(&value)
                }?;
            }
        }
        let mut family = encoder.encode_descriptor(
            "jitlens_gc_pause_seconds",
            "Stop-the-world pauses of the collector.",
            None,
            MetricType::Histogram,
        )?;
        for jvm in &self.0 {
            let values = if jvm.tells_full { &["false", "true"][..] } else { &["unknown"] };
            let mut kinds = values.iter().copied().zip(jvm.pauses.iter().flatten());
            kinds.try_for_each(|(full, times)| histogram(&mut family, labels(jvm, &[("full", Some(full))]), times))?;
        }
        let help = "Stops of the application, with the time to reach them.";
        let mut family = encoder.encode_descriptor("jitlens_safepoint_seconds", help, None, MetricType::Histogram)?;
        self.0.iter().try_for_each(|jvm| {
            jvm.safepoints.iter().try_for_each(|times| histogram(&mut family, labels(jvm, &[]), times))
        })
    }
}
