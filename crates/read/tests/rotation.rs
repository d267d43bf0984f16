//! Wherever a GC log rotated, its files give what the whole log gives, also with the whole log beside them.

use std::io::Read;
use std::path::PathBuf;

use jitlens_read::{Options, read};

/// The pauses and cycles of the one run that the files hold.
fn collections(paths: &[PathBuf]) -> Result<String, String> {
    let recording = read(paths, &Options::default()).map_err(|error| error.to_string())?;
    let [run] = &recording.runs[..] else { return Err(format!("{} runs", recording.runs.len())) };
    let pauses: Vec<_> = run.gc.pauses.iter().map(|row| (row.gc_id, row.start, row.duration, row.heap)).collect();
    let cycles: Vec<_> = run.gc.cycles.iter().map(|row| (row.gc_id, row.start, row.duration)).collect();
    Ok(format!("{:?}", (pauses, cycles, run.gc.concurrent_phases.len(), run.gc.safepoints.len())))
}

#[test]
fn the_last_files_may_be_of_any_length() {
    for (name, has_tags) in [("g1-jdk25.log.gz", true), ("g1-jdk25.log.gz", false), ("zgc-jdk25.log.gz", true)] {
        let (mut text, folder) = (String::new(), tempfile::tempdir().unwrap());
        let file = std::fs::File::open(jitlens_lab::fixture(name)).unwrap();
        flate2::read::GzDecoder::new(file).read_to_string(&mut text).unwrap();
        let untagged = |line: &str| Some(format!("{}] {}", line.split_once(']')?.0, line.split_once("] ")?.1));
        let lines: Vec<String> = text
            .split_inclusive('\n')
            .filter_map(|line| if has_tags { Some(line.to_owned()) } else { untagged(line) })
            .collect();
        let write = |name: &str, lines: &[String]| {
            std::fs::write(folder.path().join(name), lines.concat()).unwrap();
            folder.path().join(name)
        };
        let whole = write("whole", &lines);
        let expected = collections(std::slice::from_ref(&whole)).unwrap();
        // Without tags, nothing orders two files that begin and end in the same millisecond.
        for (before_last, last) in
            [if has_tags { 7 } else { 45 }, 70].into_iter().flat_map(|before| (0..80).map(move |last| (before, last)))
        {
            let (first, second) = (lines.len() - last - before_last, lines.len() - last);
            let parts =
                [("gc.log", &lines[second..]), ("gc.log.0", &lines[..first]), ("gc.log.1", &lines[first..second])]
                    .map(|(name, lines)| write(name, lines));
            let whole = std::slice::from_ref(&whole);
            for paths in [parts.to_vec(), [whole, &parts].concat(), [&parts, whole].concat()] {
                let found = collections(&paths);
                assert!(found.as_ref() == Ok(&expected), "{name}, {before_last}, {last}: {:?} {paths:?}", found.err());
            }
        }
    }
}

#[test]
fn a_lost_or_overwritten_file_is_said_even_if_the_ids_do_not_show_it() {
    let folder = tempfile::tempdir().unwrap();
    let paths = [0, 1, 2].map(|id| {
        let (path, pause) =
            (folder.path().join(format!("gc.log.{id}")), "Pause Young (Allocation Failure) 9M->1M(9M) 1.0ms");
        std::fs::write(&path, format!("[{id}.500s][info][gc] GC({id}) {pause}\n")).unwrap();
        path
    });
    let notes = |paths: &[PathBuf]| read(paths, &Options::default()).unwrap().runs[0].notes.concat();
    assert_eq!(notes(&paths), "");
    assert!(notes(&[paths[0].clone(), paths[2].clone()]).contains("before GC(2) are missing"));
    std::fs::write(&paths[2], "something else\n").unwrap();
    assert!(collections(&paths).unwrap_err().contains("gc.log.2: not a log"));
}

#[test]
fn the_files_of_jvms_that_took_turns_in_one_set_stay_apart() {
    // Each JVM's files. The first JVM has lost its start, and `-` is a file in which nothing happened.
    let sets = ["0|1 2|3 4|5 live", "2|3 4 0|1 live", "7|6 5|4 3- 2|1 live", "4|0 1.current|2 3.current"];
    for set in sets {
        let (folder, mut expected) = (tempfile::tempdir().unwrap(), Vec::new());
        for (millis, files) in (1..).zip(set.split('|')) {
            let mut id = if millis == 1 { 9 } else { 0 };
            expected.push(Vec::new());
            for file in files.split(' ') {
                let mut text = if id == 0 { "[0.003s][info][gc] Using Serial\n" } else { "" }.to_owned();
                for _ in (0..2).filter(|_| !file.ends_with('-')) {
                    let pause = format!("Pause Young (Allocation Failure) 9M->1M(9M) {millis}.0ms");
                    text += &format!("[{id}.{}00s][info][gc] GC({id}) {pause}\n", 9 - millis);
                    expected[millis - 1].push(millis as i64);
                    id += 1;
                }
                let name = format!("gc.log.{}", file.trim_end_matches('-')).replace(".live", "");
                std::fs::write(folder.path().join(name), text).unwrap();
            }
        }
        let runs = read(&[folder.path().to_owned()], &Options::default()).unwrap().runs;
        let mut pauses: Vec<Vec<i64>> =
            runs.iter().map(|run| run.gc.pauses.iter().map(|row| row.duration.0 / 1_000_000).collect()).collect();
        pauses.sort();
        assert_eq!(pauses, expected, "{set}");
        assert!(runs.iter().all(|run| !run.notes.concat().contains("missing")), "{set}");
    }
}
