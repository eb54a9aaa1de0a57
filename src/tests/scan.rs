//! The structural scan: on random records it equals the parser, and on usual ones it is taken.

use fastrand::Rng;

use super::paths::paths_of;
use super::random_grids;
use crate::batch::Needs;
use crate::board::Grid;
use crate::crosscheck::{self, ALL_NEEDS, assert_same, chunked};
use crate::scanner::Scanner;
use crate::simd::Simd;
use crate::source::Input;

/// One of the usual forms, or one time in `rarity` one of the others.
fn pick<'a>(rng: &mut Rng, rarity: u32, usual: &[&'a str], others: &[&'a str]) -> &'a str {
    let forms = if rng.u32(..rarity) == 0 { others } else { usual };
    forms[rng.usize(..forms.len())]
}

/// Puts the cells in place of each `@`, or as booleans of each `!`, and the mask in place of `$`.
fn filled(form: &str, grid: Grid) -> String {
    let mut cells = grid.letters().into_iter().cycle().map(char::from);
    let form = form.replace('$', &grid.mask().to_string());
    let fill = |mark| match mark {
        '@' => cells.next().unwrap().to_string(),
        '!' => (cells.next() == Some('B')).to_string(),
        other => other.to_string(),
    };
    form.chars().map(fill).collect()
}

const GRID_VALUES: [&str; 9] = [
    "[[!,!,!],[!,!,!],[!,!,!]]",
    "('@@@', '@@@', '@@@')",
    "[ !, !, !, !, !, !, !, !, ! ]",
    r#""@@@@@@@@@""#,
    r#"[["@", "@", "@"], ["@", "@", "@"], ["@", "@", "@"]]"#,
    r#"["@@@","@@@","@@@"]"#,
    "[@,@,@,@,@,@,@,@,@]",
    r#""@@@\/@@@\/@@@""#,
    "$",
];

const ODD_VALUES: [&str; 33] = [
    "[1,,2]",
    "[,1]",
    "[1, \"a\",]",
    "[1 ,\t, 2]",
    "[1,\n2]",
    "[1, 2)",
    "[\"a\"b, 'c']",
    "'it\\'s \"'",
    "[f(1), 2 (3)]",
    "",
    "null",
    "[]",
    "{}",
    "[[]]",
    "1 2",
    "1,",
    "\"a\"b",
    "a\"b\"",
    "\"a\nb\"",
    "\"a\\",
    "'x'",
    "f(1)",
    "a=1",
    "[1}",
    "{1}",
    "[\"a\": 1]",
    "1 # note\n",
    "[true]",
    r#"["@@@@@@@@@"]"#,
    "[\"@@@\",\n\"@@@\",\"@@@\"]",
    r#"{"grid": "@@@@@@@@@"}"#,
    r#"[{"grid": "@@@@@@@@@"}]"#,
    r#"{"answer": true, "answer": 1, "id": 3}"#,
];

/// An object with its members in any order. `grid` and `answer` are members, with `%` for the value.
fn object(rng: &mut Rng, rarity: u32, [grid, answer, value]: [&str; 3]) -> String {
    let others = [
        r#""note": "say \"hi\",\n{é} \\""#,
        r#""tags": [1, "a", [], {"k": [2.5e-3]}]"#,
        r#""a key that is longer than a head":{"x": {}, "y": null}"#,
        r#""a key that is longer than the other": -1"#,
        r#"'python': {'said': "it's", 'pair': (1, None), 'old': [{'id': 1, 'label': 2}]}"#,
    ];
    let odd = [
        r#""grid": %"#,
        r#""GRID": "@@@@@@@@@""#,
        r#""gr\u0069d": %"#,
        r#""expected": 1"#,
        r#""label": %"#,
        r#""meta": {"answer": %}"#,
        r#""meta": {"id": 1, "label": 0, "id": %}"#,
        r#""answer": %"#,
        r#""id": %"#,
        r#""x": %"#,
        r#""in": %"#,
        r#""in.grid": "@@@@@@@@@""#,
        r#""in.answer": no"#,
        r#""result": 0"#,
        "x: 1",
        "\"x\" : 1",
        "",
    ];
    let answers = ["true", "false", "\"Yes\"", "0", "\"  false  \""];
    let mut members = vec![
        pick(rng, rarity, &[grid], &others).replace('%', pick(rng, rarity, &[value], &GRID_VALUES)),
        pick(rng, rarity, &[answer], &others)
            .replace('%', pick(rng, rarity, &answers, &ODD_VALUES)),
        pick(rng, rarity, &[r#""id": $"#, r#""id": "a\tb""#, r#""id": null"#], &others).to_owned(),
    ];
    members.extend(others.into_iter().filter(|_| rng.u8(..4) == 0).map(str::to_owned));
    if rng.u32(..rarity) < 3 {
        members.push(pick(rng, 1, &[], &odd).replace('%', pick(rng, 1, &[], &ODD_VALUES)));
    }
    rng.shuffle(&mut members);
    format!("{{{}}}", members.join(pick(rng, rarity, &[", "], &[",", " ", ",,", ",\n", "\t, "])))
}

/// Objects on lines or in a document, and a scanner for them.
fn objects(rng: &mut Rng, rarity: u32, count: usize) -> (Scanner, String) {
    let mut scanner = Scanner::new();
    let value = GRID_VALUES[rng.usize(..GRID_VALUES.len())];
    let is_nested = rng.u8(..4) == 0;
    let nested = [r#""in": {"n": 1, "grid": %}"#, r#""in": {"grid": %, "n": [1, 2] }"#];
    let grid = if is_nested { nested[rng.usize(..2)] } else { r#""grid": %"# };
    if is_nested && rng.bool() {
        scanner = scanner.field("in.grid");
    }
    let mut answer = r#""answer": %"#;
    if rng.u8(..4) == 0 {
        answer = r#""out": {"answer": %, "n": [1]}"#;
        scanner.options.choice.answer = Some("out.answer".to_owned());
    }
    let has_rivals = rng.u8(..4) == 0;
    scanner.options.choice.added = rng.bool().then(|| "result".to_owned());
    let layouts = [
        ["", "\n", "\n"],
        ["", "\r\n", ""],
        ["", "\r", "\r"],
        ["", " \n\n", ""],
        ["", ",\n", ""],
        ["[", ",", "]"],
        ["{\"all\": [\n", ",\n  ", "]}"],
        ["{\"first\": ", ", \"key $\": ", "}"],
    ];
    let [head, between, tail] = layouts[rng.usize(..layouts.len())];
    let mut text = head.to_owned();
    let mut form = String::new();
    let changes_in = [1, 30][rng.usize(..2)];
    for (index, one) in random_grids(rng, count).into_iter().enumerate() {
        if index > 0 {
            let odd = [
                "\n\n",
                " \n",
                ",\n",
                "\r",
                "",
                "\ntrue\n",
                ",,",
                ", \"Grid\": ",
                ", id: ",
                ", 'label' : ",
            ];
            text += &filled(pick(rng, rarity, &[between], &odd), one);
        }
        if index == 0 || rng.u32(..changes_in) == 0 {
            form = object(rng, if index < 12 { u32::MAX } else { rarity }, [grid, answer, value]);
            if has_rivals && (index == 0 || rng.bool()) {
                form.insert_str(1, r#""label": "x", "#);
            }
        }
        text += &filled(&form, one);
    }
    (scanner.masks(value == "$"), text + tail)
}

/// Grids without objects, in an array or by row number, and a scanner for them.
fn bare_grids(rng: &mut Rng, rarity: u32, count: usize) -> (Scanner, String) {
    let value = GRID_VALUES[rng.usize(..GRID_VALUES.len())];
    let layouts =
        [["[", ", ", "]"], ["{\"grid\": [", ",\n", "]}"], ["{\"grid\":{\"0\":", ",\"$\":", "}}"]];
    let [head, between, tail] = layouts[rng.usize(..layouts.len())];
    let mut text = head.to_owned();
    for (index, one) in random_grids(rng, count).into_iter().enumerate() {
        let rarity = if index < 12 { u32::MAX } else { rarity };
        let before = pick(rng, rarity, &[between], &[" ", ",,", "], [", ",\"x\":", ", true, "]);
        text += &filled(if index > 0 { before } else { "" }, one);
        text += &filled(pick(rng, rarity, &[value], &ODD_VALUES), one);
    }
    (Scanner::new().masks(value == "$"), text + tail)
}

/// A table, and a scanner for it.
fn table(rng: &mut Rng, rarity: u32, count: usize) -> (Scanner, String) {
    // What stands before a row, between its fields, and after it.
    let dialects = [
        ["", ",", ""],
        ["", ";", ""],
        ["", "\t", ""],
        ["", "|", ""],
        ["| ", " | ", " |"],
        [" ", "  ", " "],
    ];
    let [before, between, after] = dialects[rng.usize(..dialects.len())];
    let layouts = [
        ["id^grid^answer", "@@@@@@@@@"],
        ["id^grid^answer", "\"@,@,@,@,@,@,@,@,@\""],
        ["id^grid^b^c^answer", "@@@^ @@@^@@@ "],
        ["id^grid^b^c^d^e^f^g^h^i^answer", "!^!^!^!^!^!^!^!^!"],
        ["id^grid^answer", "$"],
        ["# id^grid^answer", "@@@@@@@@@"],
    ];
    // A drawn table has no header in a comment.
    let is_drawn = between.contains(['|', ' ']);
    let [header, grid] = layouts[rng.usize(..layouts.len() - usize::from(is_drawn))];
    let line_ends: [&[&str]; 5] =
        [&["\n"], &["\r\n"], &["\r"], &["\n", "\r\n", "\r\r\n"], &["\n", "\n \n", "^\n"]];
    let line_ends = line_ends[rng.usize(..line_ends.len())];
    let odd = [
        "",
        " ",
        "\"",
        "a\"b",
        " \"a\"",
        "\"a\" ",
        "\"a\"b",
        "\"a\nb\"",
        "a^b",
        "a\rb",
        "# a",
        "\u{A0}# a",
        "\"\"",
        "a\\",
        "a\\|b",
        "\t",
        "null",
        "```",
        "@@@@@@@@@",
    ];
    let mut text = format!("{before}{header}{after}{}", line_ends[0]);
    for (index, one) in random_grids(rng, count).into_iter().enumerate() {
        let rarity = if index < 3 { u32::MAX } else { rarity };
        let id = pick(rng, rarity, &["$", "5\"", " x ", " \"a^\"\"b\"\"\" "], &odd);
        let answer = pick(rng, rarity, &["true", "False", "\"1\"", "   no     "], &odd);
        let ends =
            ["\n", "\r\n", "\r", "\r\r\n", "\n\n", "^\n", "^x\n", "\n^^\n", "\nid^grid^answer\n"];
        let end =
            pick(rng, rarity, &line_ends[..if index < 20 { 1 } else { line_ends.len() }], &ends);
        let [before, after] =
            [before, after].map(|usual| pick(rng, rarity, &[usual], &["", " ", "|", "x|"]));
        let grid = pick(rng, rarity, &[grid], &odd);
        text += &filled(&format!("{before}{id}^{grid}^{answer}{after}{end}"), one);
    }
    (Scanner::new().masks(grid == "$"), text.replace('^', between))
}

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
            Needs { tell_dropped: rng.u8(..8) == 0, ..ALL_NEEDS[rng.usize(..ALL_NEEDS.len())] };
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
        // The parser takes the start of an object of records in one step.
        let first_step = if text.starts_with("{\"first") { 1000 } else { 0 };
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
                paths.scanned + first_step > RECORDS * 95 / 100,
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

/// Each of these records looks to the scan like those around it.
#[test]
fn a_record_that_the_parser_treats_apart_is_left_to_it() {
    let listed = "{\"id\": $, \"grid\": [\"@@@\", \"@@@\", \"@@@\"]}\n";
    let cases = [
        // The first field that is dropped gets a note.
        ("{\"grid\": \"@@@@@@@@@\"}\n", "{\"id\": $, \"grid\": \"@@@@@@@@@\"}\n", true),
        // A line break inside a grid moves the places of all later records.
        (listed, &listed.replacen("@\", ", "@\",\n", 1), false),
        // Without a header, this is a comment and then a bad row.
        ("a$,@@@@@@@@@,b\n", "# a,@@@@@@@@@,\"b\nc\"\n", false),
    ];
    for (usual, apart, tell_dropped) in cases {
        let grids = random_grids(&mut Rng::with_seed(5), 9000).into_iter().enumerate();
        let form = |index: usize| if index % 3000 == 2900 { apart } else { usual };
        let text: String = grids.map(|(index, grid)| filled(form(index), grid)).collect();
        for needs in [Needs::MASKS, Needs::SPANS] {
            let scanner = chunked(&Scanner::new().skip_invalid(true), 20_000);
            let outcome =
                assert_same(&scanner, Needs { tell_dropped, ..needs }, text.as_bytes(), false);
            assert!(outcome.records.len() > 2900, "{:?} on {apart}", outcome.error);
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
        let needs = Needs { tell_dropped: rng.bool(), ..rng.choice(ALL_NEEDS).unwrap() };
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
