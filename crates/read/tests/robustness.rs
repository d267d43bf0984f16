//! The result is the same however the work is divided, and no cut or changed byte makes a reader panic.

use std::io::Read;

use jitlens_model::Recording;
use jitlens_read::{Options, read_bytes};

fn fixtures() -> impl Iterator<Item = Vec<u8>> {
    std::fs::read_dir(jitlens_lab::fixture("")).unwrap().map(|entry| {
        let mut bytes = Vec::new();
        flate2::read::GzDecoder::new(std::fs::File::open(entry.unwrap().path()).unwrap())
            .read_to_end(&mut bytes)
            .unwrap();
        bytes
    })
}

/// Every row, with the ids renumbered in the order in which they occur.
fn rows(recording: &Recording) -> String {
    let mut text = String::new();
    for run in &recording.runs {
        text += &format!("{:?}", (&run.jvm, &run.sources, &run.notes, &run.jit_gaps, &run.compilations, &run.traps));
        text +=
            &format!("{:?}", (&run.invalidations, &run.dependency_failures, &run.unloads, &run.code_cache, &run.gc));
        text += &format!("{:?}", (&run.queue_levels, &run.jit_totals, &run.cpu_samples));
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

#[test]
fn block_size_and_threads_do_not_matter() {
    for whole in fixtures() {
        let torn = [&whole[..whole.len() / 2], &whole[whole.len() / 2 + 2000..whole.len() - 100]].concat();
        // A chunk of JFR is of use only whole.
        let torn = if whole.starts_with(b"FLR") { [&whole[..], &torn].concat() } else { torn };
        for bytes in [whole, torn] {
            let read = |block_bytes, threads| {
                rows(
                    &read_bytes("log", &bytes, &Options { block_bytes, threads: Some(threads), ..Options::default() })
                        .unwrap(),
                )
            };
            let expected = read(usize::pow(2, 24), 1);
            for (block_bytes, threads) in [(7, 1), (100, 2), (4096, 5), (70_000, 3)] {
                assert!(read(block_bytes, threads) == expected, "blocks of {block_bytes} on {threads} threads");
            }
        }
    }
}

#[test]
fn any_cut_or_changed_byte_gives_a_result_or_a_message() {
    let mut seed = 1u64;
    let mut random = |below: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 33) as usize % below
    };
    for whole in fixtures() {
        let mut results = 0;
        for round in 0..100 {
            let mut bytes = whole[..if round % 2 == 0 { random(whole.len()) + 1 } else { whole.len() }].to_vec();
            for _ in 0..if whole.starts_with(b"FLR") { round / 8 } else { round * 5 } {
                let (at, alphabet) = (random(bytes.len()), b"<>'\n\0\xff 09-.,()[]");
                bytes[at] = alphabet[random(alphabet.len())];
            }
            results += usize::from(read_bytes("log", &bytes, &Options::default()).is_ok());
        }
        assert!(
            results > if whole.starts_with(b"FLR") { 0 } else { 80 },
            "only {results} of 100 damaged copies gave a result"
        );
    }
}
