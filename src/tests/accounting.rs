//! Every line is a record, a header, plain filler, or the subject of a note or an error.

use fastrand::Rng;

use super::random_grids;
use crate::batch::Needs;
use crate::crosscheck::{assert_same, chunked};
use crate::scanner::Scanner;

/// The text with `G` for a grid, and the only note that it gets, if any.
#[rustfmt::skip]
const NOTED: &[(&str, &str)] = &[
    ("id,grid,answer\n1,G,true\n\n", ""),
    ("# by night\nG true\n\n// more\nG true", ""),
    ("# id,grid,answer\n1,G,1\n#2,G,1", ""),
    ("+--+--+\n| grid | answer |\n+--+--+\n| G | 1 |\n+--+--+", ""),
    ("Input: grid = [BWB,BWW,BWB]\nOutput: true\nSee grid[1][1].", ""),
    ("One\n\nTwo\nG true", "in:1: note: passed over 2 title lines: the first is `One`"),
    ("grid,answer\nG,1\ngrid,answer\nG,1\n\u{FEFF}grid,answer", "in:3: note: passed over 2 repeated headers"),
    ("grid|answer\nG|t\n(1 row)", "in:3: note: passed over 1 footer: `(1 row)`"),
    ("# G\nG true\n// G", "in:1: note: passed over 2 grids in comments or prose"),
    ("[\n'G', true, # 'G'\n]", "in:2: note: passed over 1 grid"),
    ("Input: [BWB,BWW,BWB]\nOutput: true\ngrid = [\nBWB,\nBWW,BWB]", "in:3: note: passed over 1 grid"),
    ("grid,answer\nG,1\n,\nG,1\n,", "in:3: note: passed over 1 empty row"),
    ("grid\tanswer\tnote\nG\t1\t\"two\nlines\"", ""),
    ("answer,board\n1,G", "in:1: note: took this line for the header, and `board` for the grid"),
    ("7,G,true", "in:1: note: took column 2 for the grid"),
];

#[test]
fn each_kind_of_note_has_its_place_and_is_an_error_when_strict() {
    for (text, note) in NOTED {
        let text = text.replace('G', "BWBBWWBWB");
        let read = |strict| {
            assert_same(
                &chunked(&Scanner::new().strict(strict), 7),
                Needs::ANSWERS,
                text.as_bytes(),
                false,
            )
        };
        let (lenient, strict) = (read(false), read(true));
        let notes: Vec<_> = lenient.notes.iter().filter(|told| told.contains("note:")).collect();
        assert_eq!(
            (&lenient.error, notes.len()),
            (&None, usize::from(!note.is_empty())),
            "{text}: {notes:?}"
        );
        assert!(notes.iter().all(|told| told.starts_with(note)), "{text}: {notes:?}");
        let line = note.split_once(" note").map(|(line, _)| line);
        assert_eq!(strict.error.as_ref().map(|error| &error[..5]), line, "{text}: {strict:?}");
    }
}

/// The header, and a record with `$` for an id and `@` for the grid.
const CLEAN: &[(&str, &str)] = &[
    ("", "@"),
    ("", "@ true"),
    ("grid", "@"),
    ("board", "@"),
    ("id,grid", "$,@"),
    ("name;board;note", "n$;@;x"),
    ("", "n$,@"),
    ("", "@,n$"),
    ("grid\tnote", "@\tx$"),
    ("| id | grid |\n|--|--|", "| $ | @ |"),
    ("", "n$|@"),
    ("id grid", "$ @"),
    ("", "{\"id\":\"$\",\"grid\":\"@\"}"),
    ("", "Input: \"@\"\nOutput: true"),
];

#[test]
fn no_record_vanishes_in_silence() {
    let mut outcomes = [0; 3];
    for seed in 0..6000 {
        let mut rng = Rng::with_seed(seed);
        let (header, form) = rng.choice(CLEAN).unwrap();
        let count = rng.usize(2..9);
        let grids = random_grids(&mut rng, count);
        let record = |id: usize, grid: &str| form.replace('$', &id.to_string()).replace('@', grid);
        let mut rows: Vec<_> =
            (2..).zip(&grids).map(|(id, grid)| record(id, &grid.to_string())).collect();
        let mut expected: Vec<_> = grids.iter().map(|grid| Some(grid.mask())).collect();
        let (mut above, mut between) = (Vec::new(), Vec::new());
        let (mut signed, mut quoted) = (Vec::new(), Vec::new());
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..count);
            match rng.u8(..5) {
                // A comment that is also damaged holds no grid any more, and is plain filler.
                0..=2 if signed.contains(&at) => {}
                0 if expected[at].is_some() && !quoted.contains(&at) => {
                    rows[at].insert_str(0, rng.choice(["#", "# ", "//"]).unwrap());
                    signed.push(at);
                }
                1 => {
                    rows[at] = record(
                        at + 2,
                        rng.choice(["\"\"", "null", "NA", "N/A", "#N/A", "NaN", "None"]).unwrap(),
                    );
                    expected[at] = None;
                }
                // Between commas, two quotes are a field as RFC 4180 has it.
                2 if expected[at].is_some()
                    && (quoted.is_empty() || form.contains(['\t', '|'])) =>
                {
                    let offset = rng.usize(..=rows[at].len());
                    rows[at].insert(offset, '"');
                    quoted.push(at);
                }
                3 => above.push("Boards of the day".to_owned()),
                _ => between.push(at),
            }
        }
        between.sort_unstable();
        between.iter().rev().for_each(|&at| rows.insert(at, header.to_string()));
        let text = [above, vec![header.to_string()], rows].concat().join("\n");

        let scanner =
            chunked(&Scanner::new().threads(1).skip_invalid(rng.bool()), rng.usize(1..200));
        let outcome = assert_same(&scanner, Needs::MASKS, text.as_bytes(), rng.bool());
        let found: Vec<_> = outcome.records.iter().map(|record| record.mask).collect();
        // These say nothing of a record that is gone.
        let tells_of_loss = |told: &String| {
            !["took column", "Boards of the day", "repeated header"]
                .iter()
                .any(|other| told.contains(other))
                || told.contains("lines:")
        };
        let is_told = outcome.notes.iter().any(tells_of_loss);
        assert!(
            found == expected || outcome.error.is_some() || is_told,
            "seed {seed}:\n{text}\n{outcome:?}"
        );
        outcomes[if outcome.error.is_some() { 0 } else { 1 + usize::from(found == expected) }] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 500), "{outcomes:?}");
}
