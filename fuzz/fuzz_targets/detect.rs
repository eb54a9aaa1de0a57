#![no_main]

use gridscan::{Scanner, crosscheck::fuzz};

libfuzzer_sys::fuzz_target!(|data: &[u8]| fuzz(Scanner::new(), data));
