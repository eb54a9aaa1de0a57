//! Ordinary files, as people save and type them.

use super::read;
use crate::batch::Needs;
use crate::crosscheck::run;
use crate::format::Format;
use crate::scanner::Scanner;
use crate::source::Input;

/// Each text holds `BWB/BWW/BWB` this many times.
#[rustfmt::skip]
const ORDINARY: &[(&str, usize)] = &[
    ("", 0),
    ("\n  \n# nothing\n// here\n;;\n", 0),
    ("[]", 0),
    ("id,GRID\n", 0),
    ("|BWB|BWW|BWB|", 1),
    ("B, W, B; B, W, W; B, W, B", 1),
    ("B,W,B,B,W,W,B,W,B,\n", 1),
    ("\u{A0}BWB BWW BWB\u{A0}\n\u{FEFF}BWBBWWBWB", 2),
    ("2\nBWBBWWBWB\nBWBBWWBWB", 2),
    ("100\nBWB\nBWW\nBWB", 1),
    ("[INFO] run 12, 2021-01-01\n=========\n(generated)\nBWBBWWBWB", 1),
    ("Bob's \"best\" boards\nboard\nBWBBWWBWB", 1),
    ("a,b,c\nB,W,B\nB,W,W\nB,W,B", 1),
    ("Grids\nBWB\nBWW\nBWB", 1),
    ("Grid\nBWB\nBWW\nBWB", 1),
    ("Boards\n[[\"B\",\"W\",\"B\"],[\"B\",\"W\",\"W\"],[\"B\",\"W\",\"B\"]]", 1),
    ("[BWB BWW BWB]\n[[B W B] [B W W] [B W B]]", 2),
    ("((1, 0, 1), (1, 0, 0), (1, 0, 1)), (1,0,1,1,0,0,1,0,1,);", 2),
    ("[[[1 0 1]\n  [1 0 0]\n  [1 0 1]]\n\n [[1 0 1]\n  [1 0 0]\n  [1 0 1]]]", 2),
    ("array([['B', 'W', 'B'],\n       ['B', 'W', 'W'],\n       ['B', 'W', 'B']], dtype='<U1')", 1),
    ("char[][] grid = {{'B','W','B'},{'B','W','W'},{'B','W','B'}};", 1),
    ("grids: List[str] = ['BWBBWWBWB', 'BWBBWWBWB', 'BWBBWWBWB']", 3),
    ("[[1,0,1,1,0,0,1,0,1],[1,0,1,1,0,0,1,0,1],[1,0,1,1,0,0,1,0,1]]", 3),
    ("\"BWBBWWBWB\"\n\"\\u0042WB\\nBWW\\nBWB\"", 2),
    ("{grid: [101100101, 101100101], when: date(2024, 4, 27), set: {1, 2}}", 2),
    ("{\"gr\\u0069d\": \"BWBBWWBWB\", \"next\": {\"grid\": 7}}", 1),
    ("{\"a\": {\"grid\": \"BWBBWWBWB\"}, \"meta\": {}, \"c\": {\"grid\": \"BWBBWWBWB\"}}", 2),
    ("[[[\"BWB\",\"BWW\",\"BWB\"], true], [[\"BWB\",\"BWW\",\"BWB\"], False]]", 2),
    ("3127. Make a Square\n\nB W B\nB W W\nB W B\n\n**Input:** `grid = [BWB,BWW,BWB]`\n**Output:** true", 1),
    ("$ input: [BWB,BWW,BWB], output: true\n3. Example 2: Input:\n```\ngrid =\n[BWB,BWW,BWB]\n```", 2),
    ("Grid\n[\n'BWBBWWBWB'\n]", 1),
    ("Input\ngrid =\n[\"BWB\",\"BWW\",\"BWB\"]", 1),
    ("grid\n\"B,W,B,B,W,W,B,W,B\"\nB,W,B,B,W,W,B,W,B", 2),
    ("\"B\",\"W\",\"B\",\"B\",\"W\",\"W\",\"B\",\"W\",\"B\"", 1),
    ("0,BWBBWWBWB\n1,BWBBWWBWB", 2),
    ("BWBBWWBWB,true\nBWBBWWBWB,false", 2),
    ("0,B,W,B,B,W,W,B,W,B\n1,B,W,B,B,W,W,B,W,B", 2),
    (",0,1,2,3,4,5,6,7,8\n0,1,0,1,1,0,0,1,0,1\n1,1,0,1,1,0,0,1,0,1", 2),
    ("0,1,2,3,4,5,6,7,8\n1,0,1,1,0,0,1,0,1", 1),
    ("b1,b2,b3,b4,b5,b6,b7,b8,b9,label\n1,0,1,1,0,0,1,0,1,1", 1),
    ("00,01,02,10,11,12,20,21,22\nB,W,B,B,W,W,B,W,B", 1),
    (",0\n0,BWBBWWBWB\n1,BWBBWWBWB", 2),
    ("sep=;\nMy boards;;\n;;\nId;Board;Note\n1;BWBBWWBWB;5\" wide\n;;\n2; \"BWB\nBWW\nBWB\" ;", 2),
    ("```csv\nid,grid\n1,BWBBWWBWB\n```", 1),
    ("```json\n[\n'BWBBWWBWB'\n]\n```", 1),
    ("Boards;;\nx;y;BWBBWWBWB", 1),
    ("Input: grid = [BWB,BWW,BWB]", 1),
    ("Take grid = [BBB,BBB,BBB] first.\nInput: grid = [BWB,BWW,BWB]", 1),
    ("A;B\n1,5;BWBBWWBWB\n2,5;BWBBWWBWB", 2),
    ("id,board\n1000,BWBBWWBWB\n1001,BWBBWWBWB", 2),
    ("id,grid,copy\n#1,BWBBWWBWB,BBBBBBBBB", 1),
    ("true false true true false false true false true\nTrue,False,True,True,False,False,True,False,True", 2),
    ("1.0 0.0 1.0\n1. 0. 0.\n1e0 -0.0 1", 1),
    ("[[ True False  True]\n [ True False False]\n [ True False  True]]", 1),
    ("array([[1., 0., 1.],\n [1., 0., 0.],\n [1., 0., 1.]], dtype=float32)", 1),
    ("a,b,c,d,e,f,g,h,i\n1,0.0,1,1,0,0,1,0,1\n1,0.0,1,1,0,0,1,0,1", 2),
    ("['BWBBWWBWB', 'BWBBWWBWB']\n[true, false]\n[true,false,true,true,false,false,true,false,true]", 3),
    ("['BWBBWWBWB', 'BWBBWWBWB']\n[1,0,1,1,0,0,1,0,1]", 3),
    ("+----+-----------+\n| id | grid      |\n+----+-----------+\n| \\| | BWBBWWBWB |\n+----+-----------+\n1 row in set", 1),
    ("   grid\n-----------\n BWBBWWBWB\n(1 row)\n", 1),
    ("        grid  note\n0  BWBBWWBWB \"a b\"\n1  BWBBWWBWB     c\n\n[2 rows x 2 columns]", 2),
    ("My grid list\nBWB BWW BWB\nBWB BWW BWB", 2),
    ("id,grid\n1,BWBBWWBWB\n\u{FEFF}id,grid\n2,BWBBWWBWB", 2),
    ("board\nBWBBWWBWB\nboard\nBWBBWWBWB", 2),
    ("# before,grid\n# by night\nBBBBBBBBB,BWBBWWBWB", 1),
    ("# 1,BBBBBBBBB\nid,grid\n2,BWBBWWBWB", 1),
    ("Title,\nMore,\nid,board\n1,BWBBWWBWB", 1),
    ("Example: grid = [BWB,BWW,BWB]\nInput: nothing much\nExample 2: [BWB,BWW,BWB]", 2),
    ("### Input\n```\n[BWB,BWW,BWB]\n```\nIt has a square.\n### Output\ntrue", 1),
    ("示例 1：\n输入1: grid = [BWB,BWW,BWB]\n输出：true。", 1),
    ("<p>Input: [BWB,BWW,BWB]<br>Output: true<br>Input: [BWB,BWW,BWB]<br>Output: true</p>", 2),
    ("/*\n * Input: grid = [[B,W,B],\n *  [B,W,W],\n *  [B,W,B]]\n */", 1),
    ("# Input: [BWB,BWW,BWB]\n# Output: true\nclass Solution:\n    def f(self, grid):", 1),
    ("grid = [BWB,BWW,BWB]\nAnd another one:\ngrid = [BWB,BWW,BWB]", 2),
    ("Input: BWB/BWW/BWB\nOutput: true", 1),
    ("\"id\",\"grid\"\n1,\"grid = [BWB,BWW,BWB]\"", 1),
    ("name\tboard\nx\t[[\"B\",\"W\",\"B\"],[\"B\",\"W\",\"W\"],[\"B\",\"W\",\"B\"]]", 1),
];

fn assert_holds(scanner: &Scanner, text: &[u8], count: usize) {
    let found = read(scanner, Input::bytes("in", text)).map_err(|error| error.to_string());
    assert_eq!(
        found,
        Ok(vec!["BWBBWWBWB".parse().unwrap(); count]),
        "{}",
        String::from_utf8_lossy(text)
    );
}

#[test]
fn ordinary_files_need_no_flags() {
    for (text, count) in ORDINARY {
        for line_end in ["\n", "\r\n", "\r", "\r\r\n"] {
            assert_holds(&Scanner::new(), text.replace('\n', line_end).as_bytes(), *count);
        }
    }
    assert_holds(&Scanner::new(), b"caf\xE9,grid\n\xFF\xFE,BWBBWWBWB", 1);
    assert_holds(
        &Scanner::new(),
        ("# a comment\n".repeat(20_000) + &"title\n".repeat(20) + "BWBBWWBWB").as_bytes(),
        1,
    );
    assert_holds(
        &Scanner::new(),
        ("Some prose.\n".repeat(20_000) + "Input: [BWB,BWW,BWB]").as_bytes(),
        1,
    );
}

#[test]
fn flags_choose() {
    let cells = |cells: &str| Scanner::new().cells(cells.parse().unwrap());
    assert_holds(&cells("#."), b"// art\n#.#\n#..\n#.#", 1);
    assert_holds(&cells("#."), b"[[#,.,#],[#,.,.],[#,.,#]]", 1);
    assert_holds(&cells("/-"), b"/-//--/-/", 1);
    assert_holds(&cells("01"), b"id,board\n5,010011010", 1);
    assert_holds(&cells("⬛⬜"), "⬛⬜⬛ ⬛⬜⬜ ⬛⬜⬛".as_bytes(), 1);
    assert_holds(&Scanner::new().field("After"), b"before,after\nBBBBBBBBB,BWBBWWBWB", 1);
    assert_holds(&Scanner::new().field("2"), b"BBBBBBBBB,BWBBWWBWB", 1);
    assert_holds(&Scanner::new().field("d"), b"a,b,c,d,e,f\nBBB,BBB,BBB,BWB,BWW,BWB", 1);
    assert_holds(&Scanner::new().field("ÜBUNG"), "{'grid': 1, 'übung': 'BWBBWWBWB'}".as_bytes(), 1);
    assert_holds(
        &Scanner::new().format(Format::Masks),
        b"mask\n333\n 0x14D \n0o515\n0b101001101",
        4,
    );
    assert_holds(&Scanner::new().format(Format::Csv), b"BWBBWWBWB\nBWBBWWBWB", 2);
}

#[test]
fn bad_lines_are_passed_over_and_keep_their_index() {
    let good = "BWBBWWBWB";
    for (head, good, bad) in [
        ("", good.to_owned(), "BWBBWXBWB"),
        ("", format!("['{good}']"), "[['B','W'"),
        ("", format!("{{\"grid\":\"{good}\"}}"), "{\"id\":1,\"x"),
        ("", format!("{{\"grid\":\"{good}\"}}"), "{\"id\":1}"),
        ("id,grid\n", format!("1,{good}"), "2"),
        ("id,grid\n", format!("1,{good}"), "\"2\"x,BWBBWWBWB"),
        ("", format!("1,{good}"), "2,BWBBWXBWB"),
    ] {
        let text = format!("{head}{bad}\n{good}\n{bad}\n{good}\n");
        let outcome = run(
            &Scanner::new().skip_invalid(true),
            Needs::MASKS,
            Input::bytes("in", text.as_bytes()),
        );
        let masks: Vec<_> = outcome.records.iter().map(|record| record.mask).collect();
        assert_eq!(
            (masks, outcome.error),
            (vec![None, Some(333), None, Some(333)], None),
            "{text}"
        );
        assert!(outcome.notes.last().unwrap().contains("skipped: 2"), "{:?}", outcome.notes);
    }
}

#[test]
fn answers_are_found_wherever_they_may_be() {
    for text in [
        "{'expected': 'Yes', 'grid': 'BWBBWWBWB'}\n{'grid': 'BWBWBWBWB', 'expected': 0}",
        "{'answer': true, 'cases': [{'grid': 'BWBBWWBWB'}, {'in': {'grid': 'BWBWBWBWB'}, 'answer': 'no'}]}",
        "{'result': [{'grid': 'BWBBWWBWB'}], 'answer': TRUE}\n{'grid': 'BWBWBWBWB'} false",
        "{'expected': [true, false], 'grid': ['BWBBWWBWB', 'BWBWBWBWB']}",
        "[BWB,BWW,BWB]\n\nTrue\n[BWB,WBW,BWB] false",
        "[[BWB,BWW,BWB], true,\n [BWB,WBW,BWB], false]",
        "Example: grid = [BWB,BWW,BWB]\nInput: A grid of three rows.\nOutput: Return true if it can.\nExample: Output: true\nInput: [BWB,WBW,BWB]\nOutput: false",
        "Input: [BWB,BWW,BWB]\nSo:\nOutput:\n`true`\nInput: [BWB,WBW,BWB] Output: false.",
        "BWBBWWBWB yes\nBWB WBW BWB\tF",
        "1,0,1,1,0,0,1,0,1,true\n1,0,1,0,1,0,1,0,1,false",
        "[['BWBBWWBWB',\n'BWBWBWBWB'],\n[True, False]]",
        "{'expected': {'0': 1.0, '1': 0.0}, 'grid': {'0': 'BWBBWWBWB', '1': 'BWBWBWBWB'}}",
        "{'label': ['nightly'], 'cases': [{'grid': 'BWBBWWBWB', 'label': 't'}, {'grid': 'BWBWBWBWB', 'label': 'f'}]}",
        "note;grid;Result\nx;BWBBWWBWB; YES\ny;BWBWBWBWB;\"0\"",
    ] {
        let outcome = run(&Scanner::new(), Needs::ANSWERS, Input::bytes("in", text.as_bytes()));
        let answers: Vec<_> = outcome.records.iter().map(|record| record.answer).collect();
        assert_eq!((answers, outcome.error), (vec![Some(true), Some(false)], None), "{text}");
    }
}
