use crate::Sandbox;

#[test]
fn rows_and_lines_come_out_as_they_stood() {
    let sandbox = Sandbox::new();
    for (input, kept) in [
        ("Title\n bwb/wbw/bwb \r\nBBBBBBBBB\n# no\n101010101", " bwb/wbw/bwb \r\n101010101\n"),
        (
            "Title\nid;grid\r\n\"a\nb\";BWBWBWBWB\r\n2;BBBBBBBBB\r\n",
            "id;grid\r\n\"a\nb\";BWBWBWBWB\r\n",
        ),
        ("id,grid", "id,grid\n"),
        (
            "{'id': 1, 'grid': 'BWBWBWBWB'}\n{'grid':\n'BWBWBWBWB'}",
            "{'id': 1, 'grid': 'BWBWBWBWB'}\n{'grid':'BWBWBWBWB'}\n",
        ),
        ("['BWBWBWBWB', 'BBBBBBBBB']", "BWBWBWBWB\n"),
        ("BWB\nWBW\nBWB", "BWBWBWBWB\n"),
    ] {
        assert_eq!(sandbox.write("in", input).ok("gridscan filter -q --keep false in"), kept);
    }
}

#[test]
fn both_halves_make_the_whole() {
    let sandbox = Sandbox::new();
    sandbox.ok("gridscan generate --count 60000 --false-share 0.3 | gridscan classify -o all.csv");
    for keep in ["true", "false"] {
        sandbox.ok(&format!(
            "gridscan filter --keep {keep} all.csv | cmp - <(grep -e result -e {keep} all.csv)"
        ));
    }
}

#[test]
fn csv_files_must_share_a_header() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox
            .ok("gridscan filter --keep false data/boards.csv /dev/null data/boards.csv")
            .lines()
            .count(),
        5
    );
    sandbox.write("other.csv", "grid,id\nBWBWBWBWB,1\n");
    sandbox.fails("gridscan filter --keep false data/boards.csv other.csv", "other.csv:");
    sandbox.fails("gridscan filter --keep false data/grids.txt other.csv", "another format");
    assert_eq!(
        sandbox.ok("gridscan filter --keep false --to masks data/boards.csv other.csv"),
        "341\n56\n341\n"
    );
}

#[test]
fn an_extension_converts_only_other_formats() {
    let sandbox = Sandbox::new();
    sandbox.ok(
        "for name in x.csv x.txt; do gridscan filter --allow dropped-fields --keep false data/boards.csv -o $name; done",
    );
    assert!(sandbox.read("x.csv").starts_with(b"id,name,grid\n2,chequers,"));
    assert_eq!(sandbox.read("x.txt"), b"BWBWBWBWB\nWWWBBBWWW\n");
}

#[test]
fn a_long_first_line_keeps_its_fields() {
    let lines = format!(
        "{{\"note\":\"{}\",\"grid\":\"BWBWBWBWB\"}}\n{{\"grid\":\"BWBWBWBWB\"}}\n",
        "x".repeat(1_200_000)
    );
    assert!(Sandbox::new().write("in", &lines).ok("gridscan filter --keep false in") == lines);
}
