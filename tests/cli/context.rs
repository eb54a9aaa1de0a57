//! A record that is written keeps its context: its partitions, its groups and its line.

use crate::Sandbox;

/// A sandbox with this text in `in/day=1` and in `in/day=2`, under this name.
fn two_days(name: &str, text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_grids(&format!("in/day=1/{name}"), text);
    sandbox.write_grids(&format!("in/day=2/{name}"), text);
    sandbox
}

#[test]
fn an_output_keeps_the_partitions_of_its_argument() {
    let sandbox = two_days("a.csv", "id,grid\n1,T\n");
    for arguments in [
        "in/day=1 --out-dir out",
        "in/day=2 --out-dir out",
        "in/day=2/a.csv --out-dir out",
        "in/day=2 --out-dir out/day=2",
        "in --out-dir out",
    ] {
        sandbox.ok(&format!("gridscan annotate {arguments}"));
    }
    assert_eq!(sandbox.ok("find out -type f | sort"), "out/day=1/a.csv\nout/day=2/a.csv\n");
    sandbox.fails("gridscan annotate in --out-dir out/day=2", "found another `day`");
}

#[test]
fn stale_outputs_are_looked_for_where_the_argument_maps_to() {
    let sandbox = two_days("a.csv", "id,grid\n1,T\n");
    sandbox.write("out/day=1/old.csv", "");
    sandbox.ok("gridscan annotate in/day=2 --out-dir out");
    sandbox.fails("gridscan annotate in/day=1 --out-dir out", "old.csv: found a file that no");
    sandbox.write("out/a.csv", "");
    sandbox.fails("gridscan annotate in/day=2 --out-dir out", "out/a.csv: found a file that no");
}

#[test]
fn rejects_may_go_into_a_new_folder_of_outputs() {
    let sandbox = two_days("a.csv", "id,grid\n1,T\n2,BWX\n");
    sandbox.ok("gridscan annotate -q in --out-dir out --rejects ./out/bad/all.jsonl");
    assert_eq!(sandbox.ok("grep -c 2,BWX out/bad/all.jsonl"), "2\n");
}
