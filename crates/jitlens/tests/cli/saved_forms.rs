//! A log as people save it gives what the clean one gives.

use std::io::{Cursor, Write};
use std::process::Stdio;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::Value;

use crate::assert_has;
use crate::driver::{Scratch, fixture_text, notes, with_tour};

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

/// The forms that have nothing to do with what the text says.
pub fn packagings(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let (bytes, crlf) = (text.as_bytes(), text.replace('\n', "\r\n"));
    let (first, second) = bytes.split_at(bytes.len() / 2);
    let utf16 =
        |to_bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{crlf}").encode_utf16().flat_map(to_bytes).collect::<Vec<_>>();
    let members = [("README", &b"from the server"[..]), (&"deep/".repeat(30)[..149], bytes), ("empty", b"")];
    vec![
        ("crlf", crlf.clone().into()),
        ("bom", format!("\u{feff}{text}").into()),
        ("utf16le", utf16(u16::to_le_bytes)),
        ("utf16be-gzip", gzip(&utf16(u16::to_be_bytes))),
        ("gzip-in-two-members", [gzip(first), gzip(second)].concat()),
        ("zstd", zstd::encode_all(bytes, 1).unwrap()),
        ("zip", zip(&members)),
        ("tar-gzip", gzip(&tar(&members))),
        ("after-copytruncate", [&[0; 5000][..], bytes].concat()),
    ]
}

fn everything(scratch: &Scratch, input: &str) -> (Value, Value, Value) {
    let run = scratch.run(&format!("compiles {input} --inlining --traps --phases --queued"));
    (
        serde_json::json!([run["compilations"], run["jvm"]["version"], run["jvm"]["program"]]),
        run["notes"].clone(),
        scratch.run(input)["jit"].clone(),
    )
}

#[test]
fn every_form_gives_the_same_compilations() {
    let (scratch, text) = (Scratch::new(), fixture_text("tour-jdk8.log.gz"));
    scratch.write("clean", &text);
    let clean = everything(&scratch, "clean");
    let decimals = regex::Regex::new(r"='(\d+)\.(\d+)'").unwrap();
    let noise = "it's a List<String> with level='9' & <b>more\n";
    let mut forms = packagings(&text);
    forms.push(("commas", decimals.replace_all(&text, "='$1,$2'").as_bytes().into()));
    forms.push(("mixed", format!("{noise}{}", text.replace("/>\n", &format!("/>\n{noise}"))).into()));
    forms.push(("prefixed", text.replace('\n', "\n2027-01-02T10:00:00Z stdout F ").into()));
    for (name, bytes) in forms {
        scratch.write(name, bytes);
        assert!(everything(&scratch, name) == clean, "{name} differs");
    }
}

#[test]
fn standard_input_may_be_compressed() {
    let (scratch, text) = with_tour();
    for bytes in [text.clone().into_bytes(), zip(&[("jit.log", text.as_bytes())])] {
        let mut jitlens =
            scratch.jitlens("- --format json").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        jitlens.stdin.take().unwrap().write_all(&bytes).unwrap();
        let document: Value = serde_json::from_slice(&jitlens.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(document["runs"][0]["jit"], scratch.run("jit.log")["jit"]);
    }
}

#[test]
fn a_copy_counts_once_and_two_jvms_stay_apart() {
    let (scratch, text) = with_tour();
    scratch.write("copy.gz", gzip(text.as_bytes()));
    assert_eq!(scratch.run("jit.log copy.gz jit.log")["jit"], scratch.run("jit.log")["jit"]);

    // In containers every JVM may have the same pid.
    scratch.write("both.log", format!("{text}{}", text.replacen("time_ms='1", "time_ms='2", 1)));
    let runs = scratch.runs("both.log");
    assert_eq!((runs.len(), &runs[0]["jit"], &runs[1]["jit"]), (2, &runs[1]["jit"], &scratch.run("jit.log")["jit"]));
    assert_eq!(scratch.run("both.log --run 2")["run"], 2);
    assert_has!(scratch.error("both.log --run Other"), "run 2 (Tour, pid");
}

#[test]
fn a_cut_gzip_file_gives_what_it_holds() {
    let (scratch, text) = with_tour();
    let packed = gzip(text.as_bytes());
    scratch.write("cut.gz", &packed[..packed.len() * 3 / 4]);
    let run = scratch.run("cut.gz");
    assert_eq!(
        (&run["jit"]["compiled"], &run["jit"]["complete"]),
        (&scratch.run("jit.log")["jit"]["compiled"], &false.into())
    );
    assert_has!(notes(&run), "cut.gz: reading stopped early");
}
