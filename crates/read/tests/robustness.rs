//! For every reader, the result is the same however the work is divided, and no cut or changed byte makes it panic.

use std::io::Read;

use jitlens_model::Recording;
use jitlens_read::{Counters, Options, read_bytes};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

fn samples() -> &'static [Vec<u8>] {
    static SAMPLES: std::sync::LazyLock<Vec<Vec<u8>>> = std::sync::LazyLock::new(|| {
        let fixtures = std::fs::read_dir(jitlens_lab::fixture("")).unwrap().map(|entry| entry.unwrap().path());
        let mut paths: Vec<_> = fixtures.filter(|path| path.extension().is_some_and(|ending| ending == "gz")).collect();
        paths.sort();
        paths.push(jitlens_lab::repository().join("examples/recording/measured.jsonl.gz"));
        let unpack = |path| {
            let mut bytes = Vec::new();
            flate2::read::GzDecoder::new(std::fs::File::open(path).unwrap()).read_to_end(&mut bytes).unwrap();
            bytes
        };
        paths.into_iter().map(unpack).collect()
    });
    &SAMPLES
}

/// Every row, with the ids renumbered in the order in which they occur.
fn rows(recording: Recording) -> String {
    let mut text = String::new();
    for run in &recording.runs {
        text += &format!("{:?}", (&run.jvm, &run.sources, &run.notes, &run.jit_gaps, &run.compilations, &run.traps));
        text += &format!("{:?}", (&run.invalidations, run.excluded.len(), &run.unloads, &run.code_cache, &run.gc));
        text += &format!("{:?}", (&run.queue_levels, &run.jit_totals, &run.cpu_samples, &run.waits, &run.class_counts));
    }
    ["Symbol(", "MethodId("].into_iter().fold(text, |text, id| {
        let mut seen = std::collections::HashMap::new();
        let parts = text.split(id).map(|part| {
            let ((number, rest), next) = (part.split_once(')').unwrap_or(("", part)), seen.len());
            format!("{}){rest}", seen.entry(number).or_insert(next))
        });
        parts.collect()
    })
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 50, ..Config::default() }
}

/// Bytes that mean something to some parser.
fn byte() -> impl Strategy<Value = u8> {
    prop_oneof![any::<u8>(), proptest::sample::select(&b"<>'\n\0\xff 09-.,()[]"[..])]
}

fn damaged(whole: &[u8], cut: Option<Index>, changes: &[(Index, u8)]) -> Vec<u8> {
    let mut bytes = whole[..cut.map_or(whole.len(), |cut| cut.index(whole.len()) + 1)].to_vec();
    changes.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
    bytes
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn block_size_and_threads_do_not_matter(power in 2..17u32, odd in 0..100usize, threads in 1..6usize, hole in any::<Option<Index>>()) {
        for whole in samples() {
            let torn = hole.map(|at| at.index(whole.len() - 2000)).map(|at| [&whole[..at], &whole[at + 2000..]].concat());
            // A chunk of JFR is of use only whole.
            let bytes = if whole.starts_with(b"FLR") { [whole.clone(), torn.unwrap_or_default()].concat() } else { torn.unwrap_or(whole.clone()) };
            let read = |block_bytes, threads| read_bytes("log", &bytes, &Options { block_bytes, threads: Some(threads), ..Options::default() }).map(rows).ok();
            prop_assert!(read(1 << 24, 1) == read((1 << power) + odd, threads));
        }
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn any_cut_or_changed_byte_gives_a_result_or_a_message(cut in any::<Option<Index>>(), changes in vec((any::<Index>(), byte()), 0..200)) {
        for whole in samples() {
            let is_jfr = whole.starts_with(b"FLR");
            let bytes = damaged(whole, cut, &changes[..changes.len() / if is_jfr { 20 } else { 1 }]);
            match read_bytes("log", &bytes, &Options::default()) {
                Ok(recording) => prop_assert!(recording.runs.iter().all(|run| !run.sources.is_empty())),
                Err(error) => prop_assert!(is_jfr || whole.starts_with(b"{") || bytes.len() < 20_000, "{error}"),
            }
        }
    }

    #[test]
    fn so_it_is_with_counters(cut in any::<Option<Index>>(), changes in vec((any::<Index>(), byte()), 0..30)) {
        static WHOLE: std::sync::LazyLock<Vec<u8>> = std::sync::LazyLock::new(|| {
            let (folder, jdk) = (tempfile::tempdir().unwrap(), jitlens_lab::Jdk::all().remove(0));
            jitlens_lab::stdout(jdk.java(folder.path()).args(jitlens_lab::Jdk::save_counters("counters")).arg("-version")).unwrap();
            std::fs::read(folder.path().join("counters")).unwrap()
        });
        let bytes = damaged(&WHOLE, cut, &changes);
        let figures = Counters::parse(&bytes).map(|counters| (counters.jvm(), counters.jit(), counters.pauses(), counters.heap()));
        prop_assert!(figures.is_some() || bytes != *WHOLE);
    }
}
