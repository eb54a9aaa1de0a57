//! Parquet and Arrow through every command. `tests/libraries_check.py` has other writers' files.
#![cfg(feature = "columns")]

use crate::Sandbox;

#[test]
fn grids_come_back_from_each_format_also_through_a_pipe() {
    let sandbox = Sandbox::new();
    sandbox.ok("gridscan generate --count 70000 --false-share 0.5 -o grids.txt");
    for name in ["x.parquet", "x.feather", "x.arrows", "x.parquet.gz"] {
        sandbox.ok(&format!(
            "gridscan convert grids.txt -o {name}
            gridscan convert --to lines {name} | cmp - grids.txt
            cat {name} | gridscan convert --to lines | cmp - grids.txt
            gridscan filter --keep false {name} | gridscan convert --to lines |
                cmp - <(gridscan filter --keep false grids.txt)"
        ));
        let report = sandbox.json(&format!("gridscan annotate {name} | gridscan verify --json"));
        assert_eq!((&report["agree"], &report["answer_field"]), (&70000.into(), &"result".into()));
    }
}

#[test]
fn a_null_is_a_bad_record_with_its_row() {
    let sandbox = Sandbox::new();
    sandbox.ok("gridscan classify -q --skip-invalid data/damaged.txt -o x.parquet");
    sandbox.fails("gridscan count x.parquet", "x.parquet: row 1: found a null");
    let reject = sandbox.json("gridscan count -q --rejects - x.parquet -o /dev/null");
    assert!(reject["index"] == 1 && reject["line"].is_null(), "{reject}");
    let groups =
        &sandbox.json("gridscan count -q --skip-invalid --json --by index x.parquet")["groups"];
    assert_eq!(groups.as_object().unwrap().keys().collect::<Vec<_>>(), ["0", "1", "2"]);
    sandbox.fails("gridscan annotate x.parquet", "choose another with --name");
}

#[test]
fn files_share_an_output_only_if_they_share_their_columns() {
    let sandbox = Sandbox::new();
    sandbox.ok("mkdir lake; gridscan generate --all -o lake/a.parquet; cp lake/{a,b}.parquet");
    assert_eq!(sandbox.json("gridscan annotate lake | gridscan verify --json")["agree"], 1024);
    sandbox.ok("gridscan generate --all -o lake/c.arrow");
    sandbox.fails("gridscan annotate lake -o all", "--out-dir");
    let graded = sandbox.json("gridscan annotate lake --out-dir out; gridscan verify --json out");
    assert_eq!(graded["agree"], 1536);
    assert!(sandbox.read("out/c.arrow").starts_with(b"ARROW1"));
}

#[test]
fn a_damaged_file_is_an_error_and_no_panic() {
    let sandbox = Sandbox::new();
    for name in ["x.parquet", "x.arrow", "x.arrows"] {
        sandbox.ok(&format!("gridscan generate --all -o {name}; head -c -9 {name} > cut"));
        sandbox.fails("gridscan count cut", "cut: the file is damaged, or uses something");
    }
}
