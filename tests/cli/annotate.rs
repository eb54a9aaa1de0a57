use serde_json::{Value, json};

use crate::Sandbox;

#[test]
fn an_extension_must_fit_the_records() {
    let sandbox = Sandbox::new();
    sandbox.ok("gridscan annotate data/blocks.txt -o x.tsv");
    assert_eq!(sandbox.read("x.tsv"), b"grid\tresult\nBWBBWWBWB\ttrue\nBWBWBWBWB\tfalse\n");
    sandbox.fails("gridscan annotate data/boards.csv -o x.jsonl", "keep their format");
}

#[test]
fn every_reject_is_written_with_its_place() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a", "BWBBWWBWB\n\u{1b}\"bad\n".repeat(20_000))
        .write("b", "[{'grid':'BBBBBBBBB'},\n{'id':7,\n'grid':'B'}]");
    assert_eq!(sandbox.json("gridscan count -q --json --rejects bad.jsonl a b")["invalid"], 20_001);
    let rejects: Vec<Value> = sandbox
        .ok("cat bad.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    for (nth, reject) in rejects[..20_000].iter().enumerate() {
        assert_eq!(
            [&reject["line"], &reject["index"], &reject["record"]],
            [&json!(2 * nth + 2), &json!(2 * nth + 1), &json!("\u{1b}\"bad")]
        );
    }
    let reason = "found 1 cell, expected 9 cells: grids are 3×3";
    assert_eq!(
        rejects[20_000..],
        [
            json!({"file": "b", "line": 3, "index": 1, "reason": reason, "record": "{'id':7,\n'grid':'B'}"})
        ]
    );
}

#[test]
fn every_output_is_whole_or_absent_and_a_file_of_its_own() {
    let sandbox = Sandbox::new();
    sandbox.fails("gridscan verify data/cases.jsonl missing --rejects r --wrong w -o o", "missing");
    assert_eq!(sandbox.ok("ls -A"), "bin\ndata\n");
    sandbox.fails("gridscan annotate data/boards.csv --rejects x -o ./x", "two outputs");
    sandbox.fails("gridscan verify data/cases.jsonl --wrong data/cases.jsonl", "also an input");
}

#[test]
fn objects_come_out_whole_with_records() {
    let out = Sandbox::new()
        .write("a", "[{'id': 1, // why\n  'in': {'grid': 'BWBWBWBWB'},\n  'url': '//x'}]")
        .ok("gridscan filter --keep false --records a");
    assert_eq!(out, "{'id': 1,'in': {'grid': 'BWBWBWBWB'},'url': '//x'}\n");
}
