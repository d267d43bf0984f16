#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| jitlens_fuzz::read_and_view(b"     10    1       3       A::b (1 bytes)\n", bytes));
