#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| jitlens_fuzz::read_and_view(b"FLR\0", bytes));
