#![no_main]

use gridscan::{Scanner, crosscheck::fuzz};

const TYPES: [&str; 8] = ["uint8", ">i2", "float32", "bool", "S1", "S4", "S10", "U1"];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [choice, rest @ ..] = data else { return };
    let values = TYPES[usize::from(*choice) % TYPES.len()].parse().unwrap();
    fuzz(Scanner::new().raw(values).masks(choice & 8 != 0), rest)
});
