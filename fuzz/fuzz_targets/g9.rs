#![no_main]

use gridscan::{Format, Scanner, crosscheck::fuzz};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let scanner = Scanner::new().format(Format::G9);
    fuzz(scanner.clone(), data);
    // No fuzzer guesses a checksum, so also try the pieces of the data as blocks with sound ones.
    let Some((settings, blocks)) = data.split_at_checked(3) else { return };
    let mut file = [settings, b"\x89G9\r\n\x1a\n\0\x01\0\0\0"].concat();
    for block in blocks.split(|&byte| byte == 0xFD) {
        file.extend(block);
        file.extend(crc32fast::hash(block).to_le_bytes());
    }
    fuzz(scanner, &file);
});
