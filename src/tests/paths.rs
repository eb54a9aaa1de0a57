//! The fast paths are taken. Equal results would also come from ones that never run.

use std::sync::{Arc, Mutex};

use fastrand::Rng;

use super::random_grids;
use super::spellings::SPELLINGS;
use crate::batch::Paths;
use crate::crosscheck::chunked;
use crate::scanner::Scanner;
use crate::simd::Simd;
use crate::source::Input;

/// The paths that the records of `scan` take.
pub fn paths_of(scanner: &Scanner, scan: impl FnOnce(&Scanner)) -> Paths {
    let paths = Arc::new(Mutex::new(Paths::default()));
    let mut scanner = scanner.clone();
    scanner.tuning.paths = Some(paths.clone());
    scan(&scanner);
    *paths.lock().unwrap()
}

/// The most records in a hundred that a spelling leaves to the parser.
fn parser_percent(spelling: &str) -> u64 {
    match spelling {
        // Their records have no one layout.
        "masks" | "comments" | "mixed blocks" | "no header" | "cases" | "mixed objects"
        | "source" => 100,
        // Some of their layouts cannot be templates.
        "mixed lines" | "lists" | "mixed quotes" => 75,
        _ => 5,
    }
}

/// The most records in a hundred that are decoded twice.
fn twice_percent(spelling: &str) -> u64 {
    match spelling {
        // They hold decoys, which look like records to a thread that starts among them.
        "quoted breaks" | "nested" | "strings" | "mixed objects" => 70,
        _ => 0,
    }
}

#[test]
fn each_spelling_takes_its_fast_path_from_guessed_starts() {
    const RECORDS: u64 = 40_000;
    let mut rng = Rng::with_seed(1);
    let levels: Vec<_> = Simd::available().collect();
    let mut amiss = String::new();
    for (spelling, &simd) in SPELLINGS.iter().zip(levels.iter().cycle()) {
        let text = spelling.write(&random_grids(&mut rng, RECORDS as usize), &mut rng);
        let scanner = chunked(&spelling.scanner().threads(1).simd(simd), text.len() / 20);
        let paths = paths_of(&scanner, |scanner| {
            scanner.count(Input::bytes("in", &text)).unwrap();
        });
        let is_fast = paths.parser * 100 <= RECORDS * parser_percent(spelling.name);
        // The first chunk of the twenty is serial, and so are the seams.
        let twice = twice_percent(spelling.name);
        let is_parallel =
            paths.serial * 100 <= RECORDS * (7 + twice) && paths.twice * 100 <= RECORDS * twice;
        if paths.templates + paths.bulk + paths.parser != RECORDS || !is_fast || !is_parallel {
            amiss += &format!("{} with {simd}: {paths:?}\n", spelling.name);
        }
    }
    assert!(amiss.is_empty(), "{amiss}");
}

#[test]
fn a_wrong_guess_is_decoded_twice() {
    // Inside the quotes, these lines look like rows.
    let row = |lines| format!("BWBWBWBWB,\"{}\n\"\n", "\nBBBBBBBBB,x".repeat(lines));
    let text = format!("grid,note\n{}", (20..120).map(row).collect::<String>());
    let paths = paths_of(&chunked(&Scanner::new().threads(1), 2000), |scanner| {
        assert_eq!(scanner.count(Input::bytes("in", text.as_bytes())).unwrap().grids(), 100);
    });
    assert!(paths.twice > 0 && paths.templates + paths.bulk + paths.parser == 100, "{paths:?}");
}
