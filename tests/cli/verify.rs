use crate::Sandbox;

#[test]
fn a_wrong_answer_is_status_1() {
    let run = Sandbox::new().run("gridscan verify --json data/cases.jsonl");
    assert_eq!(run.code, Some(1));
    assert!(
        run.stdout
            .starts_with(r#"{"grids":5,"agree":4,"disagree":1,"distinct":5,"distinct_false":2,"#),
        "{run:?}"
    );
}

#[test]
fn warns_when_no_grid_is_false() {
    assert!(Sandbox::new().ok("gridscan verify data/nested.json").contains("always answers true"));
}

#[test]
fn a_named_key_or_column_is_the_only_one() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a", "grid,expected,Mine\nBWBWBWBWB,1,0")
        .write("b", "{'grid':'BWBWBWBWB','expected':1,'mine':0}");
    assert_eq!(sandbox.json("gridscan verify --json --expected mine a b")["agree"], 2);
    sandbox.fails("gridscan verify --expected other a", "`other`");
    sandbox.fails("gridscan verify --expected other b", "b:1:1: found a grid without an answer");
}

#[test]
fn answers_may_come_from_a_file() {
    let sandbox = Sandbox::new();
    for answers in
        ["\u{FEFF}True\r\n\r\n# note\r\n no \r\n1\r\nYES\r\n0", "[true, false,\n \"true\", 1, 0]\n"]
    {
        assert_eq!(
            sandbox.write("a", answers).json("gridscan verify --json data/grids.txt --answers a")["agree"],
            5
        );
    }
    sandbox.ok(
        "gridscan classify data/grids.txt -o a.npy; gridscan verify data/grids.txt --answers a.npy",
    );
    sandbox.fails(
        "gridscan verify data/blocks.txt --answers a.npy",
        "a.npy: grid 2: found an answer without",
    );
    for (answers, message) in [
        ("1\n0\n1\n1", "grids.txt:5:1: found a grid without an answer"),
        ("1\n0\n1\n1\n0\n1", "a:6:1: found an answer without a grid"),
        ("1\n0\nperhaps", "a:3:1: found `perhaps`"),
        ("[1,0,1,1,0", "a:1:11: found the end"),
        ("[1,0,,1,1,0]", "a:1:6: found `,`"),
    ] {
        sandbox.write("a", answers).fails("gridscan verify data/grids.txt --answers a", message);
    }
    sandbox.fails("gridscan verify --answers -", "both");
    sandbox.fails("gridscan verify data/grids.g9", "grid 0: found a grid without an answer");
}

#[test]
fn wrong_answers_deep_in_a_file_have_their_places() {
    let sandbox = Sandbox::new();
    sandbox.ok(
        "gridscan generate --count 90000 --false-share 0 -o x.txt; gridscan convert x.txt -o x.g9",
    );
    sandbox.ok("gridscan classify x.txt | sed '77777s/true/false/' | gzip > answers");
    for (file, place) in [("x.txt", "x.txt:77777:1: "), ("x.g9", "x.g9: grid 77776: ")] {
        let run = sandbox.run(&format!("gridscan verify {file} --answers answers"));
        assert!(
            run.code == Some(1)
                && run.stdout.starts_with(place)
                && run.stdout.contains("1 disagree"),
            "{run:?}"
        );
    }
}

#[test]
fn an_invalid_record_uses_up_its_answer() {
    let script = "gridscan classify -q --skip-invalid data/damaged.txt | gridscan verify -q --json --skip-invalid data/damaged.txt --answers -";
    assert_eq!(Sandbox::new().json(script)["agree"], 2);
}

#[test]
fn a_closed_pipe_keeps_status_1() {
    let script = "yes BWBBWWBWB 2>/dev/null | gridscan verify --answers <(yes no 2>/dev/null) | head -n 1 >/dev/null; echo ${PIPESTATUS[1]}";
    assert_eq!(Sandbox::new().ok(script), "1\n");
}

#[test]
fn the_report_lists_the_first_hundred_wrong_answers() {
    let sandbox = Sandbox::new();
    sandbox.write("a", format!("grid,answer\n{}", "BBBBBBBBB,yes\nBWBWBWBWB,yes\n".repeat(150)));
    let report = sandbox.json("gridscan verify --json a || test $? = 1");
    let entry = |nth| serde_json::json!({"place": format!("a:{}:1", 3 + 2 * nth), "grid": "BWBWBWBWB", "stored": true});
    assert_eq!(report["first_wrong"], (0..100).map(entry).collect::<serde_json::Value>());
    assert_eq!(report["disagree"], 150);
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_gets_the_hardest_grids_in_place_of_each_mismatch() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "m,grid,answer\n\u{1b}[31m,BWBWBWBWB,yes\n模型,BWBWBWBWB,no\n");
    let shown = sandbox.on_terminal("NO_COLOR=1 gridscan verify --by m a");
    assert!(
        shown.contains("   W  B  W\n   B  W  B\n   1 of 2\n") && !shown.contains("a:2:1"),
        "{shown}"
    );
    assert!(
        shown.contains("\n\\u{1b}[31m      1  ") && shown.contains("\n模型            1  "),
        "{shown}"
    );
}

#[test]
fn groups_nest_and_a_model_that_always_says_true_is_half_right() {
    let sandbox = Sandbox::new();
    let line = |model: &str, grid: &str, reply: &str| {
        format!(r#"{{"model":"{model}","t":0.5,"grid":"{grid}","choices":[{{"text":"{reply}"}}]}}"#)
            + "\n"
    };
    let [yes, no] = ["BBBBBBBBB", "BWBWBWBWB"];
    let lines = [
        line("eager", yes, "True."),
        line("eager", yes, "yes"),
        line("eager", yes, " true\\n"),
        line("eager", no, "true"),
        line("sound", no, "False."),
    ];
    sandbox.write("log.jsonl", lines.concat());
    let verify = "gridscan verify log.jsonl --expected choices.0.text --by model --by t";
    let table = sandbox.ok(&format!("{verify} -o r.csv || cat r.csv"));
    assert_eq!(
        table,
        "model,t,grids,agree,disagree,missing,accuracy,accuracy_true,accuracy_false,balanced_accuracy\n\
         eager,0.5,4,3,1,0,0.75,1.0,0.0,0.5\nsound,0.5,1,1,0,0,1.0,,1.0,\n"
    );
    let report = sandbox.json(&format!("{verify} --json || true"));
    assert_eq!(report["groups"]["eager"]["groups"]["0.5"]["balanced_accuracy"], 0.5);
    assert_eq!(report["balanced_accuracy"], 0.75);
}
