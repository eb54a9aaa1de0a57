//! Random JSON and tables. One part in `rarity` takes an odd form, which may be an error.

use fastrand::Rng;

use super::random_grids;
use crate::board::Grid;
use crate::scanner::Scanner;

/// One of the usual forms, or one time in `rarity` one of the others.
fn pick<'a>(rng: &mut Rng, rarity: u32, usual: &[&'a str], others: &[&'a str]) -> &'a str {
    let forms = if rng.u32(..rarity) == 0 { others } else { usual };
    forms[rng.usize(..forms.len())]
}

/// Puts the cells in place of each `@`, or as booleans of each `!`, and the mask in place of `$`.
pub(super) fn filled(form: &str, grid: Grid) -> String {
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
        r#""turns": [{"by": "a", "n": [$]}, {"by": $, "n": []}, {"by": "b", "n": {}}]"#,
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
        r#""out": %"#,
        r#""turns": [{"by": "a", "n": [1]}, {"by": %, "n": %}]"#,
        r#""meta": {"grid": %}"#,
        r#""meta": [{"grid": %}]"#,
        r#""output": {"0": %}"#,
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
pub(super) fn objects(rng: &mut Rng, rarity: u32, count: usize) -> (Scanner, String) {
    let mut scanner = Scanner::new();
    let value = GRID_VALUES[rng.usize(..GRID_VALUES.len())];
    let is_nested = rng.u8(..4) == 0;
    let nested = [r#""in": {"n": 1, "grid": %}"#, r#""in": {"grid": %, "n": [1, 2] }"#];
    let grid = if is_nested { nested[rng.usize(..2)] } else { r#""grid": %"# };
    if is_nested && rng.bool() {
        scanner = scanner.field("in.grid");
    }
    let mut answer = r#""answer": %"#;
    let named_answers = [
        (r#""out": {"answer": %, "n": [1]}"#, "out.answer", ".out.answer"),
        (r#""out": [[%, 2], {"answer": 0}]"#, "out.0.0", ".out[0][0]"),
        (r#""out": [7, {"text": %}, {"text": []}]"#, "out.1.text", ".out[1].text"),
    ];
    let named_answer = named_answers.get(rng.usize(..8));
    if let Some(&(member, name, _)) = named_answer {
        answer = member;
        scanner.options.choice.answer = Some(name.to_owned());
    }
    // A rival does not matter if the answer is named.
    let has_rivals = rng.u8(..4) == 0;
    if has_rivals {
        scanner.options.choice.answer.get_or_insert_with(|| "answer".to_owned());
    }
    scanner.options.choice.added = rng.bool().then(|| "result".to_owned());
    let layouts = [
        ["", "\n", "\n", ""],
        ["", "\r\n", "", ""],
        ["", "\r", "\r", ""],
        ["", " \n\n", "", ""],
        ["", ",\n", "", ""],
        ["[", ",", "]", ".[]"],
        ["{\"all\": [\n", ",\n  ", "]}", ".all[]"],
        ["{\"first\": ", ", \"key $\": ", "}", ".[]"],
    ];
    let [head, between, tail, record] = layouts[rng.usize(..layouts.len())];
    // With a path from the top, a record may repeat the grid's key.
    let is_from_top = rng.u8(..3) == 0;
    if is_from_top {
        scanner = scanner.field(format!("{record}{}.grid", if is_nested { ".in" } else { "" }));
        if let Some((.., path)) = named_answer {
            scanner.options.choice.answer = Some(format!("{record}{path}"));
        }
    }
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
            if is_from_top && rng.bool() {
                form.insert_str(1, r#""log": [{"in": {"grid": [1, 2]}, "answer": 0}], "#);
            }
            if has_rivals && (index == 0 || rng.bool()) {
                form.insert_str(1, r#""label": "x", "#);
            }
        }
        text += &filled(&form, one);
    }
    (scanner.masks(value == "$"), text + tail)
}

/// Grids without objects, in an array or by row number, and a scanner for them.
pub(super) fn bare_grids(rng: &mut Rng, rarity: u32, count: usize) -> (Scanner, String) {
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
pub(super) fn table(rng: &mut Rng, rarity: u32, count: usize) -> (Scanner, String) {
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
