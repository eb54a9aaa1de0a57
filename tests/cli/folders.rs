//! Folders as inputs, and as outputs.

use crate::Sandbox;

#[test]
fn a_folder_is_its_files_in_order_and_a_loop_ends() {
    let sandbox = Sandbox::new();
    sandbox.ok("cd data/lake; echo x > _SUCCESS; mkdir .hidden; echo x > .hidden/a; ln -s .. day=1/up; ln -s ../grids.txt link; mkfifo pipe");
    let rows = sandbox.ok("gridscan count -q --skip-invalid --per-file data/lake | cut -d' ' -f1");
    assert_eq!(
        rows,
        "file\ndata/lake/day=1/a.csv\ndata/lake/day=2/b.jsonl\ndata/lake/link\ntotal\n"
    );
    sandbox.fails(
        "ln -s nowhere data/lake/broken; gridscan count data/lake",
        "data/lake/broken: No such file",
    );
}

#[test]
fn each_output_has_the_format_and_compression_of_its_input() {
    let sandbox = Sandbox::new();
    sandbox.ok("mkdir in; for name in a.blocks b.json.gz c.npy d.g9.zst e.csv; do gridscan generate --all -o in/$name; done");
    sandbox.ok("gridscan filter --keep false in --out-dir out");
    sandbox.ok("for name in $(ls in); do gridscan filter --keep false in/$name --to $(echo $name | cut -d. -f2) -o $name; cmp $name out/$name; done");
    assert_eq!(
        sandbox.ok("gridscan annotate in data/boards.csv --out-dir new; ls new"),
        "a.blocks\nb.csv.gz\nboards.csv\nc.csv\nd.csv.zst\ne.csv\n"
    );
    assert_eq!(sandbox.json("gridscan verify --json new")["agree"], 5 * 512 + 5);
}

#[test]
fn clashes_are_refused_before_anything_is_written() {
    let sandbox = Sandbox::new();
    sandbox.fails("cp data/boards.csv .; gridscan annotate data/grids.txt boards.csv data/boards.csv --out-dir out", "out/boards.csv: two outputs");
    sandbox.fails("gridscan annotate data/lake --out-dir data/lake", "also an input");
    sandbox.fails("gridscan annotate --out-dir out", "without a file name");
    assert!(!sandbox.path("out").exists());
    // The files before a bad one are whole, and it and the rest are absent.
    sandbox.fails(
        "gridscan annotate data/grids.txt data/damaged.txt data/blocks.txt --out-dir out",
        ":2:5",
    );
    assert_eq!(sandbox.ok("ls -A out"), "grids.txt\n");
}

#[test]
fn globs_choose_among_the_files_of_a_folder_but_not_among_those_that_are_named() {
    let sandbox = Sandbox::new();
    sandbox.ok("mkdir -p in/{train,test/old}; echo Boards > in/notes.md; for name in train/a test/a test/old/b; do echo BBBBBBBBB > in/$name.txt; done");
    sandbox.fails("gridscan count in", "leave it out with --exclude");
    for (words, grids) in [
        ("--exclude '*.md'", 3),
        ("--include '*.txt' --exclude old", 2),
        ("--include 'test/*.txt'", 1),
        ("--include a.txt --include b.txt --exclude 'train/*'", 2),
        ("--include b.txt in/train/a.txt", 2),
    ] {
        assert_eq!(
            sandbox.json(&format!("gridscan count --json in {words}"))["grids"],
            grids,
            "{words}"
        );
    }
    sandbox.fails("gridscan count in --include '*.csv'", "check --include");
}

#[test]
fn a_partition_is_a_group_unless_a_record_has_that_field() {
    let sandbox = Sandbox::new();
    sandbox.ok(r#"mkdir -p in/_day={a%2Fb,__HIVE_DEFAULT_PARTITION__}; echo BBBBBBBBB | tee in/_day=a%2Fb/x in/_day=__HIVE_DEFAULT_PARTITION__/x
        printf '{"grid":"BBBBBBBBB","_day":"own"}\n{"grid":"BBBBBBBBB"}\n' > in/_day=a%2Fb/y"#);
    let table = sandbox.ok("gridscan count in --by _day -o r.csv; cat r.csv");
    assert_eq!(table, "_day,grids,true,false\na/b,2,2,0\nown,1,1,0\n,1,1,0\n");
    sandbox.fails("gridscan filter --keep true in --exclude y", "found another `_day`");
    sandbox.ok("gridscan annotate --strict in --out-dir out; gridscan filter --keep true --strict in/_day=a%2Fb/x");
}
