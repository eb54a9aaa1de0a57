//! Dumps as programs print and write them.

use crate::Sandbox;

/// A true grid and a false one.
const CELLS: [u8; 18] = [1, 0, 1, 1, 0, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1, 0, 1];

#[test]
fn raw_values_are_read_as_an_array_is() {
    let sandbox = Sandbox::new();
    for (options, bytes) in [
        ("bool", CELLS.to_vec()),
        ("int32", CELLS.map(|cell| i32::from(cell).to_le_bytes()).concat()),
        ("'>f8'", CELLS.map(|cell| f64::from(cell).to_be_bytes()).concat()),
        ("uint16 --masks", [333, 341].map(u16::to_le_bytes).concat()),
        ("'>u2' --masks", [333, 341].map(u16::to_be_bytes).concat()),
        ("S1", b"BWBBWWBWBBWBWBWBWB".to_vec()),
        ("S4", b"BWB\0BWW\0BWB\0BWB\0WBW\0BWB\0".to_vec()),
        ("S10", b"BWBBWWBWB\0BWBWBWBWB\0".to_vec()),
    ] {
        let classify = format!("gridscan classify in --raw {options}");
        assert_eq!(sandbox.write("in", &bytes).ok(&classify), "true\nfalse\n", "{options}");
        sandbox.write("in", &bytes[..bytes.len() - 1]);
        let cut = format!("{classify} --skip-invalid");
        assert_eq!(sandbox.fails(&cut, "found the end of the file inside a grid"), "true\n");
    }
    sandbox
        .write("a.bin", CELLS)
        .ok("gridscan annotate --raw uint8 a.bin --out-dir out; test -f out/a.csv");
    sandbox.fails("gridscan count --raw long a.bin", "expected a type of NumPy");
}

#[test]
fn a_raw_type_that_is_too_narrow_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("in", CELLS.map(|cell| i64::from(cell).to_le_bytes()).concat().repeat(50));
    assert_eq!(sandbox.json("gridscan count --json --raw int64 in")["grids"], 100);
    for narrow in ["uint8", "int16", "int32"] {
        sandbox.fails(&format!("gridscan count --raw {narrow} in"), "expected a wider type");
    }
}

#[test]
fn a_heading_may_come_with_each_grid_and_needs_no_note() {
    let sandbox = Sandbox::new();
    for text in [
        "Case #9:\nT\nCase #10:\nF",
        "Grid  9 of 10\nT\nGrid 10 of 10\nF",
        "3 3\nBWB\nBWW\nBWB\n\n3 3\nBWB\nWBW\nBWB\n",
        "T\n---\nF",
        "T\n***\nF\n***\n",
        "=====\nT\n=====\nF\n=====\n",
    ] {
        let verdicts = sandbox.write_grids("in", text).ok("gridscan classify --strict in");
        assert_eq!(verdicts, "true\nfalse\n", "{text}");
    }
}

#[test]
fn a_heading_has_exactly_one_grid() {
    let sandbox = Sandbox::new();
    for (text, place) in [
        ("Grid 1:\nT\nGrid 2:\nGrid 3:\nF", "in:4:1: found `Grid 3:` with no grid"),
        ("Grid 1:\nT\nGrid 2:\nF\nT", "in:5:1: found `BWBBWWBWB`, expected a line like `Grid 1:`"),
        ("Grid 1:\nT\nGrid 2:\nF\nGrid 3:\n", "expected a grid below the last heading"),
        ("T\n---\nF\n---\n---\nT", "in:5:1:"),
        ("3 3\nT\n3 3\nF\n3 3\nF\n3 4\nT", "in:7:1:"),
    ] {
        sandbox.write_grids("in", text).fails("gridscan count --skip-invalid in", place);
    }
    sandbox.write_grids("in", "Grid 1:\nT\nGrid 2:\nBWX\nGrid 3:\nF");
    assert_eq!(sandbox.ok("gridscan classify -q --skip-invalid in"), "true\ninvalid\nfalse\n");
}

#[test]
fn headings_between_whole_grids_in_brackets_must_be_comments() {
    let sandbox = Sandbox::new();
    sandbox.write("in", "Board 1:\n[[1,0,1],[1,0,0],[1,0,1]]\n".repeat(2));
    sandbox.fails("gridscan count in", "or # before other text");
    assert_eq!(sandbox.ok("sed 's/^Board/# &/' in | gridscan classify"), "true\ntrue\n");
}

#[test]
fn headings_that_differ_are_ids() {
    let sandbox = Sandbox::new();
    sandbox.write_grids("ids", "Grid 1:\nT\nGrid 2:\nF").write_grids("same", "Grid:\nT\nGrid:\nF");
    for command in ["annotate", "filter --keep false"] {
        sandbox.fails(&format!("gridscan {command} ids"), "--allow dropped-fields");
        sandbox.ok(&format!("gridscan {command} --strict same"));
    }
}

#[test]
fn a_line_of_a_log_has_exactly_one_grid() {
    let sandbox = Sandbox::new();
    for (line, verdict) in [
        ("W 12:00:01 job=100000001 BWBBWWBWB", "true"),
        ("B W B W B W B W B is what Bob wants", "false"),
        ("# 7 [BWBWBWBWB]", "false"),
        ("array([[1., 0., 1.], [0., 1., 0.], [1., 0., 1.]])", "false"),
        ("101010101", "invalid"),
        ("xBWBBWWBWB", "invalid"),
        ("BWBBWWBWB BWBWBWBWB", "invalid"),
        ("BWBBWWBW, not BWBWBWBWB", "invalid"),
        ("BWB BWW BWB BBB", "invalid"),
        ("BWB/BWW/BWB/B", "invalid"),
        ("[[1,0,1],[0,1,0],[1,0,1],[1,1,1]]", "invalid"),
    ] {
        sandbox.write("in", format!("{line}\n").repeat(500));
        let verdicts = sandbox.ok("gridscan classify -q --format log --skip-invalid in");
        assert_eq!(verdicts, format!("{verdict}\n").repeat(500), "{line}");
    }
    sandbox.write_grids("in", "1: got T\n2: got F!\n");
    assert_eq!(sandbox.ok("gridscan filter --keep false --format log in"), "2: got BWBWBWBWB!\n");
    sandbox.fails("gridscan annotate --format log in", "--allow dropped-fields");
}

#[test]
fn an_error_stays_short_however_wide_the_text() {
    let sandbox = Sandbox::new();
    sandbox.write("in", "BWBBWWBWB ".repeat(1000));
    for options in ["", "--field x", "--format log"] {
        let run = sandbox.run(&format!("gridscan count {options} in"));
        assert!(run.code == Some(2) && run.stderr.len() < 500, "{run:?}");
    }
}
