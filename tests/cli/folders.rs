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
        sandbox.ok("rm in/b.*; gridscan annotate in data/boards.csv --out-dir new; ls new"),
        "a.blocks\nboards.csv\nc.csv\nd.csv.zst\ne.csv\n"
    );
    assert_eq!(sandbox.json("gridscan verify --json new")["agree"], 4 * 512 + 5);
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
