#![no_main]

use gridscan::{Format, Scanner, crosscheck::fuzz};

libfuzzer_sys::fuzz_target!(|data: &[u8]| fuzz(Scanner::new().format(Format::Log), data));
