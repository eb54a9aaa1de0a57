//! Files that are damaged, joined, or odd but sound.

use std::io;

use fastrand::Rng;

use super::tables::{any_column, file_of, grid_columns, rows_in};
use super::{CONTAINERS, table_of};
use crate::format::OutputFormat;
use crate::scanner::{Answers, FilterFormat, Grading, Scanner};
use crate::source::Input;
use crate::tests::{random_grids, read, written};

const FORMATS: [OutputFormat; 3] =
    [OutputFormat::Parquet, OutputFormat::Arrow, OutputFormat::ArrowStream];

/// What version 0.2 wrote, with code of its own, for a true grid, a bad record and a false grid.
const RELEASED: [&[u8]; 3] = [
    include_bytes!("../../../tests/fixtures/verdicts-0.2.parquet"),
    include_bytes!("../../../tests/fixtures/verdicts-0.2.arrow"),
    include_bytes!("../../../tests/fixtures/verdicts-0.2.arrows"),
];

#[test]
fn files_that_a_release_wrote_are_read_whole() {
    let scanner = Scanner::new().skip_invalid(true);
    for file in RELEASED {
        let graded =
            scanner.grade(Input::bytes("in", file), Grading::new(Answers::Stored)).unwrap();
        assert_eq!((graded.agree(), graded.score().invalid()), (2, 1));
        let mut out = Vec::new();
        scanner.annotate(Input::bytes("in", file), "again", None, &mut out).unwrap();
        let before = rows_in(&out).into_iter().map(|row| row.project(&[0, 1, 2]).unwrap());
        assert!(before.eq(rows_in(file)));
    }
}

#[test]
fn no_cut_and_no_changed_byte_causes_a_short_count() {
    let mut rng = Rng::with_seed(2);
    let grids = random_grids(&mut rng, 12);
    let scanner = Scanner::new().threads(1);
    for format in FORMATS {
        let file = written(&grids, format);
        // A stream may end after any message, without its marker.
        let ends = [(written(&[], format).len() - 8, 0), (file.len() - 8, grids.len())];
        for at in 1..file.len() {
            let sound = ends.iter().find(|end| end.0 == at && format == OutputFormat::ArrowStream);
            let cut = read(&scanner, Input::bytes("in", &file[..at]));
            assert_eq!(
                cut.ok().map(|found| found.len()),
                sound.map(|end| end.1),
                "{format} cut at {at}"
            );
            let mut damaged = file.clone();
            damaged[at] ^= rng.choice([1, 0x40, 0x80, 0xFF]).unwrap();
            if let Ok(found) = read(&scanner, Input::bytes("in", &damaged)) {
                assert_eq!(found.len(), grids.len(), "{format} changed at {at}");
            }
        }
    }
}

#[test]
fn no_damage_to_any_type_causes_a_panic() {
    let (mut files, mut refused) = (0, 0);
    for seed in crate::tests::seeds(60) {
        let rng = &mut Rng::with_seed(seed);
        let container = rng.choice(CONTAINERS).unwrap();
        let grids: Vec<_> = random_grids(rng, 20).into_iter().map(Some).collect();
        let grid = std::iter::repeat_with(|| grid_columns(rng, &grids))
            .find(|columns| columns.len() == 1)
            .unwrap();
        let table =
            table_of([("grid", grid[0].clone()), ("other", any_column(rng, 20, container, 2))]);
        let file = file_of(rng, &table, container);
        files += 1;
        let scanner = Scanner::new().threads(1).skip_invalid(true).group_by("other");
        for _ in 0..100 {
            let mut damaged = file.clone();
            for _ in 0..rng.u8(1..3) {
                damaged[rng.usize(4..file.len())] =
                    rng.choice([0, 1, 2, 0x7F, 0x80, 0xFF, rng.clone().u8(..)]).unwrap();
            }
            let inputs = || [Input::bytes("in", &damaged), Input::bytes("in", &file)];
            let outcomes = [
                scanner.tally(inputs(), None).map(drop),
                scanner.annotate(inputs(), "result", None, io::sink()),
                scanner.filter(inputs(), false, FilterFormat::Original, io::sink()),
            ];
            for error in outcomes.into_iter().filter_map(Result::err) {
                assert!(error.place().is_some_and(|place| place.name() == "in"), "{seed}: {error}");
                refused += 1;
            }
        }
    }
    assert!(refused > 30 * files);
}

fn reason(file: &[u8]) -> String {
    read(&Scanner::new(), Input::bytes("in", file)).unwrap_err().reason().to_owned()
}

#[test]
fn files_that_are_joined_are_refused() {
    let mut rng = Rng::with_seed(3);
    for format in FORMATS {
        for lens in [[5, 5], [3, 900], [900, 3], [0, 7], [7, 0]] {
            let both = lens.map(|len| written(&random_grids(&mut rng, len), format)).concat();
            assert!(
                reason(&both).contains("files joined into one"),
                "{format} {lens:?}: {}",
                reason(&both)
            );
        }
    }
}

#[test]
fn a_failed_checksum_and_encryption_are_named() {
    let file = RELEASED[0];
    let mut changed = file.to_vec();
    changed[memchr::memmem::find(file, b"BWB").unwrap()] ^= 1;
    assert!(reason(&changed).contains("checksum"), "{}", reason(&changed));
    let encrypted = [b"PARE", &file[4..file.len() - 4], b"PARE"].concat();
    assert!(reason(&encrypted).contains("encrypted"));
}

#[test]
fn a_footer_without_its_rows_and_one_out_of_line_are_read() {
    let grids = random_grids(&mut Rng::with_seed(5), 3);
    let mut parquet = written(&grids, OutputFormat::Parquet);
    // The count of rows, and the start of the list of row groups.
    let at = memchr::memmem::find(&parquet, b"\x16\x06\x19\x1C").unwrap();
    parquet[at + 1] = 0;
    assert_eq!(read(&Scanner::new(), Input::bytes("in", &parquet)).unwrap(), grids);

    let file = written(&grids, OutputFormat::Arrow);
    let word = |at: usize| u32::from_le_bytes(*file[at..].first_chunk().unwrap());
    let (end, len) = (file.len() - 10, word(file.len() - 10));
    let start = end - len as usize;
    let [root, len] = [word(start) + 4, len + 4].map(u32::to_le_bytes);
    let shifted = [&file[..start], &root, &file[start..end], &len, b"ARROW1"].concat();
    assert_eq!(read(&Scanner::new(), Input::bytes("in", &shifted)).unwrap(), grids);
}
