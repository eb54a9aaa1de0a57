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
    ] {
        assert_eq!(verdicts(&sandbox, text, ""), "t", "{text}");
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
