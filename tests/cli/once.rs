//! Whatever stands where a record would is a record or a bad record, and is counted once.

use crate::Sandbox;

/// The verdicts on a text with `--skip-invalid`, each by its first letter.
fn verdicts(sandbox: &Sandbox, text: &str, options: &str) -> String {
    sandbox.write_grids("in", text);
    let words = sandbox.ok(&format!("gridscan classify -q --skip-invalid {options} in"));
    words.lines().map(|word| &word[..1]).collect()
}

#[test]
fn a_failed_entry_is_a_bad_record_in_its_place() {
    let sandbox = Sandbox::new();
    for (text, expected) in [
        ("{'data':[null,{'error':1},{'grid':'T'},None,{'grid':'F'}]}", "iitif"),
        ("{'data':['timeout',{'grid':'T'},7,{'grid':'F'},[1],[]]}", "itifi"),
        ("[null,{'grid':'T'},null]", "iti"),
        ("null\n{'grid':'T'}\n[{'grid':'F'},null]", "itfi"),
        ("{'v':2,'a':null,'b':{'grid':'T'},'c':{},'meta':{},'_x':null,'d':{'grid':'F'}}", "itif"),
    ] {
        assert_eq!(verdicts(&sandbox, text, ""), expected, "{text}");
        sandbox.fails("gridscan count in", "in:");
    }
}

#[test]
fn other_fields_are_no_failed_entries() {
    let sandbox = Sandbox::new();
    for text in [
        "{'a':{'grid':'T'},'usage':{},'error':null}",
        "{'pairs':[['id',{'grid':'T'}]],'tags':[null,{}]}",
        "{'case':(1,{'grid':'T'},None)}",
        "{'a':[,1,,2],'grid':'T','b':[1,,2]}",
    ] {
        assert_eq!(verdicts(&sandbox, text, ""), "t", "{text}");
    }
}

#[test]
fn a_hole_among_records_is_an_error() {
    let sandbox = Sandbox::new();
    for text in ["{'a':[{'grid':'T'},,{'grid':'F'}]}", "{'a':[,{'grid':'T'},{'grid':'F'}]}"] {
        sandbox.write_grids("in", text).fails("gridscan count in", "in:1:");
        sandbox.fails("gridscan count --field '.a[].grid' in", "in:1:");
    }
}

#[test]
fn a_path_finds_no_record_in_an_empty_list() {
    let sandbox = Sandbox::new();
    for (text, path, expected) in [
        ("{'a':[]}\n{'a':{}}\n{'a':[{'grid':'T'}]}", ".a[].grid", "t"),
        ("{'a':[]}\n{'a':{}}\n{'a':['T']}", ".a[]", "t"),
        ("{'a':[{'b':[]},null,{},{'b':null},{'b':[{'grid':'F'}]}]}", ".a[].b[].grid", "iiif"),
    ] {
        assert_eq!(verdicts(&sandbox, text, &format!("--field '{path}'")), expected, "{text}");
    }
}

#[test]
fn a_group_comes_from_the_nearest_object_even_if_it_comes_last() {
    let sandbox = Sandbox::new();
    sandbox.write_grids("in", "{'m':'outer','runs':[{'tries':[{'grid':'T'}],'m':'inner'}]}");
    assert_eq!(sandbox.json("gridscan count --json --by m in")["groups"]["inner"]["true"], 1);
}

#[test]
fn keys_that_differ_only_in_case_are_not_both_taken() {
    let sandbox = Sandbox::new();
    sandbox.write_grids("in", "{'a':{'grid':'T'},'A':{'grid':'F'}}");
    for field in [".a.grid", "a.grid"] {
        sandbox.fails(&format!("gridscan count --field {field} in"), "`A` twice");
    }
    sandbox.write_grids("in", "{'grid':'T','out':{'Text':'no','text':'yes'}}");
    sandbox.ok("gridscan verify --expected .out.text in");
    for name in [".out.TEXT", "out.text"] {
        sandbox.fails(&format!("gridscan verify --expected {name} in"), "`text` twice");
    }
}

#[test]
fn the_right_answer_is_not_graded_in_place_of_the_models() {
    let sandbox = Sandbox::new();
    for (text, rival) in [
        ("grid,label,y_pred\nF,0,1", "y_pred"),
        ("{'grid':'F','label':0,'modelAnswer':1}", "modelAnswer"),
        ("{'doc':{'grid':'F','answer':0},'filtered_resps':'yes'}", "filtered_resps"),
        ("{'task':{'grid':'F','guess':1},'label':0}", "task.guess"),
        ("{'grid':'F','label':0,'runs':[{},{'output':'yes'}]}", "runs.1.output"),
    ] {
        sandbox.write_grids("in", text);
        sandbox.fails("gridscan verify in", &format!("and `{rival}`, expected one"));
        let run = sandbox.run(&format!("gridscan verify --expected {rival} in"));
        assert_eq!(run.code, Some(1), "{run:?}");
    }
    for text in [
        "grid,label,response_ms\nF,0,1",
        "{'grid':'F','label':0,'usage':{'output':1},'tags':[{'label':'easy'}]}",
        "{'response':{'grid':'F','label':0}}",
        "{'result':true,'cases':[{'grid':'F','label':0}]}",
    ] {
        sandbox.write_grids("in", text);
        let run = sandbox.run("gridscan verify --strict in -o grades.csv");
        assert!(run.code == Some(0) && run.stderr.contains("label`"), "{run:?}");
        sandbox.ok("gridscan verify -q in -o grades.csv");
    }
}

#[test]
fn a_spreadsheets_error_is_no_comment() {
    let sandbox = Sandbox::new();
    let text = "#VALUE!\nT\n#DIV/0!\n#NAME?\n#TODO: more\n# REF!\n#¡VALOR!\nF";
    assert_eq!(verdicts(&sandbox, text, ""), "itiiif");
    assert_eq!(verdicts(&sandbox, "T,1\n#REF!,#REF!\nF,2", ""), "tif");
    sandbox.write_grids("in", "T\nF").write("said", "#REF!\nno");
    assert_eq!(sandbox.json("gridscan verify --json in --answers said --missing skip")["agree"], 1);
}

#[test]
fn a_header_may_start_with_a_number_sign() {
    let sandbox = Sandbox::new();
    for separator in [",", "\t", ";"] {
        sandbox.write_grids("in", &"#,board\n7,T\n# checked\n".replace(',', separator));
        let expected = "#,board,result\n7,BWBBWWBWB,true\n".replace(',', separator);
        assert_eq!(sandbox.ok("gridscan annotate -q in"), expected);
        assert_eq!(sandbox.json("gridscan count -q --json --by '#' in")["groups"]["7"]["true"], 1);
    }
}

#[test]
fn a_line_that_may_stand_for_a_failure_shifts_no_result() {
    let sandbox = Sandbox::new();
    assert_eq!(verdicts(&sandbox, "Run\nid,grid\n1,T\nRun\nid,grid\n2,F", ""), "tf");
    for text in ["Failed\nT\nFailed\nF\nF", "Failed\nid,grid\n1,T\nFailed\n2,F\n3,F"] {
        sandbox.write_grids("in", text);
        sandbox.fails("gridscan classify --skip-invalid in", "the title `Failed` again");
        assert_eq!(sandbox.json("gridscan count -q --json in")["grids"], 3);
        assert_eq!(sandbox.ok("grep -v Failed in | gridscan classify"), "true\nfalse\nfalse\n");
    }
    let verify = "gridscan verify --json in --answers said --missing skip";
    sandbox.write_grids("in", "T\nF\nT\nF").write("said", "Starting\nyes\nno");
    sandbox.fails(verify, "said:1:1: found too few answers, and `Starting`");
    for said in ["yes\nno", "null\nno\nyes", "yes\nno\nSegmentation fault"] {
        assert_eq!(sandbox.write("said", said).json(verify)["agree"], 2);
    }
}

#[test]
fn a_quote_between_tabs_may_be_text() {
    let sandbox = Sandbox::new();
    sandbox.write_grids("in", &format!("remark\tgrid\n{}", "\"Yes\" it is\tT\n".repeat(50)));
    let counts = sandbox.json("gridscan count --json --by remark in");
    assert_eq!(counts["groups"]["\"Yes\" it is"]["true"], 50);
}

#[test]
fn a_file_without_the_column_is_the_group_null() {
    let sandbox = Sandbox::new();
    sandbox.write_grids("a", "day,grid\n1,T").write_grids("b", "id,grid\n1,F");
    assert_eq!(sandbox.json("gridscan count --json --by day a b")["groups"]["null"]["false"], 1);
    sandbox.write_grids("c", "1,F").fails("gridscan count --by day a c", "no column named `day`");
}
