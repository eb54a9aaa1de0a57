use crate::Sandbox;

const JSON: &str = r#"{"grid":"BWBBWWBWB","mask":333,"result":true,"changes":1,"window":[0,1],"color":"W","flips":[[0,2]],"windows":[{"at":[0,0],"black":2,"white":2},{"at":[0,1],"black":1,"white":3},{"at":[1,0],"black":2,"white":2},{"at":[1,1],"black":1,"white":3}]}
"#;

#[test]
fn takes_any_one_line_spelling_or_standard_input() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.ok("gridscan explain --json bwb/bww/bwb '[[1,0,1],[1,0,0],[1,0,1]]'"),
        JSON.repeat(2)
    );
    assert_eq!(sandbox.ok("gridscan explain --json --cells '#.' '#.# #.. #.#'"), JSON);
    assert_eq!(sandbox.ok("head -n 3 data/blocks.txt | gridscan explain --json"), JSON);
}

#[test]
fn says_why_a_grid_is_false() {
    let out = Sandbox::new().ok("gridscan explain --square black --max-changes 2 WWW/WWW/WWB");
    assert!(
        out.contains("is false")
            && out.contains("black square at (1,1), which needs 3 changes, and the limit is 2"),
        "{out}"
    );
}

#[test]
fn a_bad_argument_is_named_before_anything_is_shown() {
    assert_eq!(
        Sandbox::new().fails("gridscan explain BWBBWWBWB BWB", "argument 2: found 3 cells"),
        ""
    );
}

#[test]
fn a_grid_that_the_shell_has_split_is_to_be_quoted() {
    let sandbox = Sandbox::new();
    sandbox.fails("gridscan explain BWB BWW BWB", "put it in quotes: 'BWB BWW BWB'");
    sandbox.fails("gridscan explain BBBBBBBBB 1 0 1 1 0 0 1 0 1", "quotes: '1 0 1 1 0 0 1 0 1'");
    sandbox.fails("gridscan explain BWB BWX BWB", "argument 1: found 3 cells");
    assert_eq!(sandbox.ok("gridscan explain --json 'BWB BWW BWB'"), JSON);
}
