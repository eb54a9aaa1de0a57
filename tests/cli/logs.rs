//! JSON as evaluation tools log it: repeated grids, paths from the top, and rival answers.

use serde_json::json;

use crate::Sandbox;

/// A sandbox whose file `in` has this text, with a true grid for `T` and a false one for `F`.
fn with(text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in", text.replace('T', "\"WWBWWBBBW\"").replace('F', "\"WBWBWBWBW\""));
    sandbox
}

#[test]
fn a_record_that_repeats_its_grid_is_refused_with_every_path() {
    for (text, paths) in [
        (
            r#"{"a":{"b":{"grid":T}},"c":{"grid":T},"d e":[{"grid":T}]}"#,
            r#"`.a.b.grid` and `.c.grid` and `."d e"[].grid`"#,
        ),
        (
            r#"{"events":[{"grid":T},{"grid":T}],"meta":{"grid":T}}"#,
            "`.events[].grid` and `.meta.grid`",
        ),
        (r#"{"all":[{"a":{"grid":T},"b":{"grid":T}}]}"#, "`.all[].a.grid` and `.all[].b.grid`"),
        (r#"[{"a":{"grid":T},"grid":T}]"#, "`.[].a.grid` and `.[].grid`"),
        (
            "{\"a\":{\"grid\":T},\"b\":{\"grid\":T}}\n{\"a\":{\"grid\":F},\"b\":{\"grid\":F}}",
            "`.a.grid` and `.b.grid`",
        ),
        ("{\"grid\":T}\n{\"a\":{\"grid\":F},\"b\":{\"grid\":F}}", "`.a.grid` and `.b.grid`"),
    ] {
        with(text).fails("gridscan count --skip-invalid in", paths);
    }
}

#[test]
fn splits_ids_and_a_records_own_key_need_no_path() {
    for text in [
        r#"{"train":[{"grid":T}],"test":{"hard":[{"grid":F}]}}"#,
        r#"{"x":{"in":{"grid":T}},"y":{"in":{"grid":F}}}"#,
        r#"[{"grid":T,"steps":[{"grid":F}]},{"grid":F,"was":{"grid":F}}]"#,
    ] {
        assert_eq!(with(text).ok("gridscan classify --strict in"), "true\nfalse\n", "{text}");
    }
}

#[test]
fn a_path_from_the_top_finds_just_its_values() {
    for (text, path) in [
        ("{\"grid\":F,\"v\":{\"grid\":T}}\n{\"v\":{\"v\":{\"grid\":T},\"grid\":F}}", ".v.grid"),
        (r#"[{"grid":T,"x":[{"grid":T}]},{"x":{"grid":T},"grid":F}]"#, ".[].grid"),
        (r#"{"config":{"s":[{"g":F}]},"s":[{"g":T},{"g":F}]}"#, ".s[].g"),
        (r#"{"one":{"grid":T},"two":{"grid":F}}"#, ".[].grid"),
        (r#"{"runs":[{"s":[{"g":T}]},{"s":[{"g":F}]}]}"#, ".runs[].s[].g"),
        ("{\"a\":[F,[0,T]]}\n{\"a\":[T,[0,F]]}", ".a[1][1]"),
        (r#"{"a.b":[T,F],"a":{"b":F}}"#, r#"."a.b"[]"#),
        ("id,board\n1,T\n2,F", ".board"),
    ] {
        assert_eq!(
            with(text).ok(&format!("gridscan classify --field '{path}' in")),
            "true\nfalse\n",
            "{path}"
        );
    }
    assert_eq!(with("[]").json("gridscan count --json --field '.[].grid' in")["grids"], 0);
    with(r#"{"v":{"grid":T}}"#).fails("gridscan count --field .grid in", "without a grid");
    with(r#"{"grid":T}"#).fails("gridscan count --field '.a[-1]' in", "found the path `.a[-1]`");
}

#[test]
fn every_item_of_the_path_is_a_record() {
    let sandbox = with(r#"{"s":[{"m":{"g":T}},null,{"m":{}},{"m":{"g":F}}]}"#);
    sandbox.fails("gridscan count --field '.s[].m.g' in", "without a grid");
    let verdicts = sandbox.ok("gridscan classify -q --skip-invalid --field '.s[].m.g' in");
    assert_eq!(verdicts, "true\ninvalid\ninvalid\nfalse\n");
}

#[test]
fn answers_groups_and_wrong_records_follow_their_paths() {
    let sandbox = with(
        r#"{"run":{"model":"m"},"s":[
        {"id":1,"meta":{"grid":T,"r":[["no"]]},"r":[["yes"]],"ev":[{"meta":{"grid":T}}]},
        {"id":2,"r":[["yes"]],"meta":{"grid":F}}]}"#,
    );
    let words = "--field '.s[].meta.grid' --expected '.s[].r[0][0]' --by .run.model --by '.s[].id'";
    let report =
        sandbox.json(&format!("gridscan verify --json {words} --wrong w.jsonl in || true"));
    let groups = &report["groups"]["m"]["groups"];
    assert_eq!((&groups["1"]["agree"], &groups["2"]["disagree"]), (&json!(1), &json!(1)));
    assert_eq!(report["answer_field"], ".s[].r[0][0]");
    let wrong = json!({"id": 2, "r": [["yes"]], "meta": {"grid": "WBWBWBWBW"}});
    let mut grouped = wrong.clone();
    grouped[".run.model"] = json!("m");
    assert_eq!(sandbox.json("cat w.jsonl"), grouped);
    assert_eq!(
        sandbox.json("gridscan filter --keep false --field '.s[].meta.grid' in"),
        json!([wrong])
    );
}

#[test]
fn candidates_in_the_objects_around_a_grid_are_rivals_within_its_record() {
    for text in [
        r#"{"task":{"grid":F,"answer":false},"output":"yes"}"#,
        r#"[{"output":{"text":"yes"},"task":{"in":{"grid":F},"answer":false}}]"#,
    ] {
        let sandbox = with(text);
        sandbox.fails("gridscan verify in", "`task.answer` and `output`");
        assert_eq!(sandbox.json("gridscan verify --json --expected answer in")["agree"], 1);
    }
    for (text, field) in [
        (r#"{"label":"suite","cases":[{"grid":F,"answer":false}]}"#, "answer"),
        (r#"{"result":{"grid":F,"answer":false},"meta":{"label":"x"}}"#, "result.answer"),
        (r#"{"a":{"grid":F,"answer":false},"b":{"grid":F,"answer":false},"label":"x"}"#, "answer"),
    ] {
        assert_eq!(with(text).json("gridscan verify --json in")["answer_field"], field);
    }
}

#[test]
fn one_side_with_row_numbers_must_count_from_zero() {
    for (grids, answers, is_paired) in [
        ("[T,F]", r#"{"0":true,"1":false}"#, true),
        (r#"{"0":T,"1":F}"#, "[true,false]", true),
        ("[T,F]", r#"{"1":false,"0":true}"#, false),
        (r#"{"1":F,"0":T}"#, "[true,false]", false),
    ] {
        let run =
            with(&format!(r#"{{"grid":{grids},"answer":{answers}}}"#)).run("gridscan verify in");
        assert_eq!(run.code, Some(if is_paired { 0 } else { 2 }), "{run:?}");
    }
}
