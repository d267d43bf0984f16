//! Sorts chunks into JVMs by what they say, whichever files they came from and in whichever order.

use std::sync::Mutex;

use jitlens_model::{Event, Names, Nanos, Run, RunBuilder, Sink, Source, SourceKind, differ};

use super::contents::Contents;
use super::recording::Assembler;
use crate::{Options, in_parallel};

/// The wall clock is set and drifts while ticks do not, so two chunks of one JVM date its start this far apart.
const DRIFT: Nanos = Nanos::from_millis(1000);
/// A JVM is ready for Java code within this time.
const LONGEST_START: Nanos = Nanos::from_millis(600_000);

pub struct Chunk {
    pub file: String,
    pub contents: Contents,
    /// What was skipped beside it in its file.
    pub damage: Vec<String>,
}

fn same_jvm(a: &Contents, b: &Contents) -> bool {
    match a.jvm.started.zip(b.jvm.started) {
        _ if differ(a.jvm.pid, b.jvm.pid) => false,
        Some((a, b)) => a == b,
        None => (a.zero() - b.zero()).abs() < DRIFT,
    }
}

pub fn runs(mut chunks: Vec<Chunk>, names: &Mutex<Names>, options: &Options) -> Vec<Run> {
    chunks.sort_by_key(|chunk| (chunk.contents.header.start, std::cmp::Reverse(chunk.contents.header.size)));
    let mut jvms: Vec<Vec<Chunk>> = Vec::new();
    for chunk in chunks {
        let last_told = |jvm: &[Chunk]| jvm.iter().rposition(|chunk| chunk.contents.jvm.started.is_some()).unwrap_or(0);
        match jvms.iter_mut().rev().find(|jvm| same_jvm(&jvm[last_told(jvm)].contents, &chunk.contents)) {
            Some(jvm) => jvm.push(chunk),
            None => jvms.push(vec![chunk]),
        }
    }
    in_parallel(jvms, options.threads, |chunks| run(chunks, names, options)).into_iter().flatten().collect()
}

fn run(chunks: Vec<Chunk>, names: &Mutex<Names>, options: &Options) -> Vec<Run> {
    let first = &chunks[0].contents;
    // Another writer's ticks have no known zero.
    let ready = chunks.iter().find_map(|chunk| chunk.contents.jvm.started);
    let is_uptime = |ready| (Nanos::ZERO - DRIFT..LONGEST_START).contains(&(ready - first.zero()));
    let other_zero = (!ready.map_or(first.by_hotspot, is_uptime)).then_some(ready.unwrap_or(first.header.start));
    let mut assembler = Assembler::new(names, RunBuilder::default());
    let (mut sources, mut previous) = (Vec::<Source>::new(), None::<super::header::Header>);
    for Chunk { file, contents, mut damage } in chunks {
        let (span, header) = (contents.span(), contents.header);
        damage.extend(contents.broke_off.map(|offset| format!("skipped the rest of a chunk, from byte {offset}")));
        damage.extend((contents.unreadable > 0).then(|| format!("skipped {} unreadable events", contents.unreadable)));
        if sources.last().is_none_or(|source| source.name != file) {
            sources.push(Source {
                name: file.clone(),
                kind: SourceKind::Jfr,
                span: Some(span),
                ends_early: false,
                damaged: false,
            });
        }
        let source = sources.last_mut().expect("just pushed");
        (source.span, source.ends_early) = (source.span.map(|(first, _)| (first, span.1)), !header.is_last);
        source.damaged |= !damage.is_empty();
        damage.into_iter().for_each(|what| assembler.sink.accept(Event::Note(format!("{file}: {what}."))));
        // Each dump of a recording has the chunks of the dump before.
        if previous.is_none_or(|previous| previous.start != header.start) {
            previous = Some(header);
            assembler.take(contents, options);
        }
    }
    let mut builder = assembler.finish();
    if sources.iter().any(|source| source.damaged) {
        builder.accept(Event::JitGap("Part of the recording could not be read, so events may be missing.".to_owned()));
    } else if previous.is_some_and(|last| last.unfinished) {
        let gap =
            "The recording is unfinished: its JVM was killed or still runs, and about its last second is missing.";
        builder.accept(Event::JitGap(gap.to_owned()));
    }
    sources.into_iter().map(Event::Source).chain([Event::End]).for_each(|event| builder.accept(event));
    let mut runs = builder.into_runs();
    runs[0].sort_compilations();
    if let Some(zero) = other_zero {
        runs[0].move_clock_to(zero);
        runs[0].clock_starts_late = ready.is_none();
    }
    runs
}
