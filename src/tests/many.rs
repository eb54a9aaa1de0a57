//! Many inputs at once give what they would give one after the other.

use fastrand::Rng;

use super::paths::paths_of;
use super::random_grids;
use super::spellings::{SPELLINGS, UNDETECTED};
use crate::crosscheck::{ALL_NEEDS, Outcome, run};
use crate::format::OutputFormat;
use crate::scanner::Scanner;
use crate::source::Input;

#[test]
fn results_events_and_the_first_error_keep_the_order_of_the_inputs() {
    let mut errors = 0;
    for seed in 0..24 {
        let mut rng = Rng::with_seed(seed);
        let mut file = || {
            let spelling = rng.choice(&SPELLINGS[..SPELLINGS.len() - UNDETECTED]).unwrap();
            let count = rng.choice([1, 20, 300, 3000]).unwrap();
            let mut text = spelling.write(&random_grids(&mut rng, count), &mut rng);
            if rng.u8(..8) == 0 {
                let at = rng.usize(..text.len());
                text[at] = b'?';
            }
            if rng.bool() { zstd::encode_all(&text[..], 1).unwrap() } else { text }
        };
        let files: Vec<_> = (0..12).map(|_| file()).collect();
        let inputs = || {
            files.iter().enumerate().map(|(name, bytes)| match name {
                7 => Input::reader("7", &bytes[..]),
                _ => Input::bytes(name.to_string(), bytes),
            })
        };
        let scanner = Scanner::new().threads(rng.usize(1..5)).skip_invalid(rng.bool());
        let needs = ALL_NEEDS[rng.usize(..2)];

        let mut expected = Outcome { records: Vec::new(), notes: Vec::new(), error: None };
        for input in inputs() {
            let alone = run(&scanner, needs, input);
            expected.records.extend(alone.records);
            expected.notes.extend(alone.notes);
            expected.error = alone.error;
            if expected.error.is_some() {
                errors += 1;
                break;
            }
        }
        assert!(run(&scanner, needs, inputs()) == expected, "seed {seed}");
    }
    assert!(errors > 3, "only {errors} runs had an error");
}

#[test]
fn templates_are_kept_between_inputs_of_one_layout() {
    let text = b"BWB/BWW/BWB\n".repeat(500);
    let paths = paths_of(&Scanner::new().threads(1), |scanner| {
        scanner.count((0..100).map(|_| Input::bytes("in", &text))).unwrap();
    });
    // Learning anew would leave the parser at least ten records of each.
    assert!(paths.parser < 500, "{paths:?}");
}

#[test]
fn an_input_whose_results_outgrow_their_room_is_finished_in_its_turn() {
    let grids = 400_000;
    let file = zstd::encode_all(&b"BWBBWWBWB\n".repeat(grids)[..], 1).unwrap();
    let mut out = Vec::new();
    let inputs = (0..3).map(|_| Input::bytes("in", &file));
    Scanner::new().threads(3).convert(inputs, OutputFormat::Jsonl, &mut out).unwrap();
    assert!(out == OutputFormat::Jsonl.phrases()[333].repeat(3 * grids));
}
