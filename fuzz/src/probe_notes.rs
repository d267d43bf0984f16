#![no_main]

#[allow(dead_code)]
#[path = "../../crates/live/src/linux/probes/notes.rs"]
mod notes;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(notes::sites(std::io::Cursor::new(bytes))));
