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
