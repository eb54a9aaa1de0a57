//! The structural scan: on random records it equals the parser, and on usual ones it is taken.

use fastrand::Rng;

use super::paths::paths_of;
use super::random_grids;
use super::random_records::{bare_grids, filled, objects, table};
use crate::batch::Needs;
use crate::crosscheck::{self, ALL_NEEDS, assert_same, chunked};
use crate::scanner::Scanner;
use crate::simd::Simd;
use crate::source::Input;

#[test]
fn random_records_are_read_as_the_parser_reads_them() {
    let mut rng = Rng::with_seed(1);
    let levels: Vec<_> = Simd::available().collect();
    let (mut errors, mut scanned) = (0, 0);
    for round in 0..2500 {
        let rarity = [60, 400][rng.usize(..2)];
        let (scanner, text) =
            [objects, objects, table, table, bare_grids][round % 5](&mut rng, rarity, 80);
        let scanner = scanner.skip_invalid(rng.bool()).simd(levels[rng.usize(..levels.len())]);
        let scanner =
            chunked(&scanner.threads(1 + round % 50 / 48), rng.usize(500..2 * text.len()));
        let needs =
            Needs { finds_dropped: rng.u8(..8) == 0, ..ALL_NEEDS[rng.usize(..ALL_NEEDS.len())] };
        let paths = paths_of(&scanner, |scanner| {
            errors +=
                usize::from(assert_same(scanner, needs, text.as_bytes(), false).error.is_some());
        });
        scanned += paths.scanned;
    }
    assert!(
        (300..2100).contains(&errors) && scanned > 10_000,
        "{errors} errors, {scanned} scanned"
    );
}

#[test]
fn usual_records_are_scanned_whatever_is_needed_of_them() {
    const RECORDS: u64 = 1500;
    let mut rng = Rng::with_seed(2);
    let levels: Vec<_> = Simd::available().collect();
    for round in 0..100 {
        let (scanner, text) = [objects, table][round % 2](&mut rng, u32::MAX, RECORDS as usize);
        let scanner = scanner.simd(levels[round % levels.len()]).threads(1 + round % 3);
        for needs in ALL_NEEDS {
            let paths = paths_of(&chunked(&scanner, text.len() / 3), |scanner| {
                assert_eq!(
                    assert_same(scanner, needs, text.as_bytes(), false).error,
                    None,
                    "{}",
                    &text[..300]
                );
            });
            assert!(
                paths.scanned + searched_for_rivals(needs) > RECORDS * 95 / 100,
                "{paths:?} with {needs:?} on {}",
                &text[..300]
            );
        }
    }
}

#[test]
fn a_bad_record_in_a_thousand_leaves_the_others_on_the_fast_path() {
    let forms = [
        (
            "id,grid,answer\n",
            "$,@@@@@@@@@,true\n",
            ["$,@@@@@@@@,true\n", "$\n", "$,\"@@@\"@@@@@@,no\n"],
        ),
        (
            "",
            "{\"id\": $, \"grid\": \"@@@@@@@@@\", \"answer\": true}\n",
            ["{\"grid\": null, \"answer\": true}\n", "{\"id\": \"cut\n", "{}\n"],
        ),
    ];
    for (head, sound, bad) in forms {
        let grids = random_grids(&mut Rng::with_seed(3), 30_000).into_iter().enumerate();
        let form = |index: usize| if index % 1000 == 500 { bad[index % 3] } else { sound };
        let text: String = grids.map(|(index, grid)| filled(form(index), grid)).collect();
        let text = format!("{head}{text}");
        let needs = Needs { groups: true, ..Needs::ANSWERS };
        let paths = paths_of(&Scanner::new().skip_invalid(true), |scanner| {
            let outcome = crosscheck::run(scanner, needs, Input::bytes("in", text.as_bytes()));
            assert_eq!((outcome.error, outcome.records.len()), (None, 30_000));
        });
        assert!(paths.parser < 200, "{paths:?} on {sound}");
    }
}

#[test]
fn lines_that_come_again_are_scanned() {
    for (form, masks, needs) in [
        ("$\n", true, Needs::MASKS),
        ("@@@ @@@ @@@ yes\r\n\r\n", false, Needs::ANSWERS),
        ("Input: grid = [!,!,!,!,!,!,!,!,!]\rOutput: true\r\r", false, Needs::ANSWERS),
        ("[[!,!,!],[!,!,!],[!,!,!]]\n", false, Needs::SPANS),
    ] {
        let grids = random_grids(&mut Rng::with_seed(4), 5000);
        let text: String = grids.into_iter().map(|grid| filled(form, grid)).collect();
        let paths = paths_of(&Scanner::new().masks(masks), |scanner| {
            assert_eq!(assert_same(scanner, needs, text.as_bytes(), false).records.len(), 5000);
        });
        assert!(paths.scanned > 4900, "{paths:?} on {form}");
    }
}

#[test]
fn records_are_scanned_whatever_kinds_of_value_they_have() {
    for (form, field, needs) in [
        ("{\"grid\":[!,!,!,!,!,!,!,!,!]}\n", "grid", Needs::SPANS),
        (
            "{'grid': ('@@@', '@@@', '@@@'), 'answer': True, 'n': \"it's $\"}\n",
            "grid",
            Needs::ANSWERS,
        ),
        (
            "{\"a\": [[1], $, \"x\", {}], \"grid\": \"@@@@@@@@@\", \"answer\": 1}\n",
            "grid",
            Needs::ANSWERS,
        ),
        (
            "{\"key $\" : $, \"a\" : [\"x\", [\"y\", \"@@@@@@@@@\"], $]}\r\n\r\n",
            ".a[1][1]",
            Needs::SPANS,
        ),
    ] {
        let grids = random_grids(&mut Rng::with_seed(7), 3000);
        let text: String = grids.into_iter().map(|grid| filled(form, grid)).collect();
        let paths = paths_of(&Scanner::new().field(field), |scanner| {
            assert_eq!(assert_same(scanner, needs, text.as_bytes(), false).records.len(), 3000);
        });
        assert!(paths.scanned + searched_for_rivals(needs) > 2900, "{paths:?} on {form}");
    }
}

/// How many records of JSON are left to the parser, since the answer's field is not named.
fn searched_for_rivals(needs: Needs) -> u64 {
    if needs.answers { 100 } else { 0 }
}

/// Each of these records looks to the scan like those around it.
#[test]
fn a_record_that_the_parser_treats_apart_is_left_to_it() {
    let listed = "{\"id\": $, \"grid\": [\"@@@\", \"@@@\", \"@@@\"]}\n";
    let by_row = "{\"id\": $, \"grid\": {\"0\": \"@@@@@@@@@\"}}\n";
    let cases = [
        // The first field that is dropped is refused.
        ("{\"grid\": \"@@@@@@@@@\"}\n", "{\"id\": $, \"grid\": \"@@@@@@@@@\"}\n", true),
        // A line break inside a grid moves the places of all later records.
        (listed, &listed.replacen("@\", ", "@\",\n", 1), false),
        // A second row number is a second record.
        (by_row, &by_row.replace("}}", ", \"1\": \"@@@@@@@@@\"}}"), false),
        // An object without a marked value is a bad record.
        (listed, &format!("{{}}\n{listed}"), false),
        (listed, &listed.replace("]}", "], \"a\"}"), false),
        // Without a header, this is a comment and then a bad row.
        ("a$,@@@@@@@@@,b\n", "# a,@@@@@@@@@,\"b\nc\"\n", false),
    ];
    for (usual, apart, finds_dropped) in cases {
        let grids = random_grids(&mut Rng::with_seed(5), 9000).into_iter().enumerate();
        let form = |index: usize| if index % 3000 == 2900 { apart } else { usual };
        let text: String = grids.map(|(index, grid)| filled(form(index), grid)).collect();
        for needs in [Needs::MASKS, Needs::SPANS] {
            let scanner = chunked(&Scanner::new().skip_invalid(true), 20_000);
            let outcome =
                assert_same(&scanner, Needs { finds_dropped, ..needs }, text.as_bytes(), false);
            assert!(outcome.records.len() >= 2900, "{:?} on {apart}", outcome.error);
        }
    }
}

/// A value that is longer than a window, and than a step's budget, in each place of a record.
#[test]
fn a_long_value_and_the_edge_of_a_view_may_be_anywhere() {
    let mut rng = Rng::with_seed(6);
    for round in 0..120 {
        let (scanner, mut text) = [objects, objects, table][round % 3](&mut rng, 400, 150);
        let at = text.floor_char_boundary(rng.usize(text.len() / 2..text.len()));
        let at = at + text[at..].find(['"', ' ', ',']).map_or(0, |mark| mark + 1);
        text.insert_str(at, &["x", " ", "1,"][rng.usize(..3)].repeat(rng.usize(60_000..70_000)));
        let chunk = at + rng.choice([0, 66_000]).unwrap() + rng.usize(..200) - 100;
        let scanner = chunked(&scanner.threads(1).skip_invalid(rng.bool()), chunk);
        let needs = Needs { finds_dropped: rng.bool(), ..rng.choice(ALL_NEEDS).unwrap() };
        assert_same(&scanner, needs, text.as_bytes(), rng.bool());
    }
}

#[test]
fn a_long_string_before_a_grid_in_an_array_is_passed_over() {
    let record = |len| format!("{{\"note\": \"{}\", \"grid\": \"BWBWBWBWB\"}}", "x".repeat(len));
    let records: Vec<_> =
        (0..600).map(|nth| record(if nth == 300 { 100_000 } else { nth % 7 })).collect();
    let text = format!("[{}]", records.join(","));
    let outcome =
        assert_same(&chunked(&Scanner::new(), 1 << 20), Needs::SPANS, text.as_bytes(), false);
    assert_eq!((outcome.records.len(), outcome.error), (600, None));
}

#[test]
fn an_error_after_a_list_of_records_reads_the_same_at_any_chunk_size() {
    let text = b"{\"all\": [\n{\"grid\": \"BBBBBBBBB\"},\n{\"grid\": \"BWBWBWBWB\"}\n]}?\n\n";
    for chunk in 1..text.len() {
        let outcome = assert_same(&chunked(&Scanner::new(), chunk), Needs::MASKS, text, true);
        assert!(outcome.error.is_some_and(|error| error.starts_with("in:4:3")));
    }
}
