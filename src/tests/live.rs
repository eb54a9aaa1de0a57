//! Inputs that go quiet: what is complete is answered, and nothing depends on when that happens.

use std::io::{self, Read, Write};

use fastrand::Rng;

use super::random_grids;
use super::spellings::SPELLINGS;
use crate::crosscheck::{self, ALL_NEEDS, chunked};
use crate::scanner::Scanner;
use crate::source::{self, Input};

/// Goes quiet after every few bytes.
struct Halting<'a> {
    bytes: &'a [u8],
    rng: Rng,
    max_len: usize,
    is_quiet: bool,
}

impl Read for Halting<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.is_quiet = !self.is_quiet;
        if self.is_quiet {
            return Err(source::quiet());
        }
        let len = self.rng.usize(1..=self.max_len).min(buffer.len());
        self.bytes.read(&mut buffer[..len])
    }
}

#[test]
fn results_notes_and_errors_do_not_depend_on_when_the_input_is_quiet() {
    let mut rng = Rng::with_seed(1);
    for (spelling, round) in
        SPELLINGS.iter().flat_map(|spelling| (0..12).map(move |round| (spelling, round)))
    {
        let mut text = spelling.write(&random_grids(&mut rng, 1 + round), &mut rng);
        if round % 3 == 2 {
            let at = rng.usize(..text.len());
            text[at] = rng.choice(*b"X\r\n,#\"[").unwrap();
        }
        let stored = match round {
            1 => zstd::encode_all(&text[..], 1).unwrap(),
            4 => {
                let mut gzip =
                    flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
                gzip.write_all(&text).unwrap();
                gzip.finish().unwrap()
            }
            7 => format!("\u{FEFF}{}", String::from_utf8_lossy(&text))
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect(),
            _ => text,
        };
        let scanner =
            chunked(&spelling.scanner().threads(1 + round % 2).skip_invalid(rng.bool()), 64);
        let needs = rng.choice(ALL_NEEDS).unwrap();
        let halting = Halting {
            bytes: &stored,
            rng: rng.fork(),
            max_len: [3, 40][round % 2],
            is_quiet: false,
        };
        assert_eq!(
            crosscheck::run(&scanner, needs, Input::reader("in", halting)),
            crosscheck::run(&scanner, needs, Input::bytes("in", &stored)),
            "{}",
            stored.escape_ascii()
        );
    }
}

#[test]
fn a_damaged_first_line_is_not_taken_for_a_document_while_the_next_is_on_its_way() {
    let bytes = b"{\"id\":1,\n \"answer\":true}\n{\"grid\":\"BWBWBWBWB\"}\n";
    let halting = Halting { bytes, rng: Rng::with_seed(1), max_len: 1, is_quiet: false };
    let counts = Scanner::new().skip_invalid(true).count(Input::reader("in", halting)).unwrap();
    assert_eq!(counts.falses(), 1);
}
