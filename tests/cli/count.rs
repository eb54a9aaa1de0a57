use serde_json::json;

use crate::Sandbox;

#[test]
fn counts_files_and_standard_input_as_one_sequence() {
    let out =
        Sandbox::new().ok("gridscan count --json data/grids.txt - data/grids.g9 < data/boards.csv");
    assert_eq!(out, "{\"grids\":15,\"true\":9,\"false\":6}\n");
}

#[test]
fn other_rules_give_other_totals() {
    let sandbox = Sandbox::new();
    for (rule, trues) in [
        ("", 498),
        ("--max-changes 0", 190),
        ("--max-changes 0 --square white", 95),
        ("--max-changes 4 --square black", 512),
    ] {
        assert_eq!(
            sandbox.json(&format!("gridscan generate --all | gridscan count --json {rule}"))["true"],
            trues
        );
    }
    sandbox.fails("gridscan count --max-changes 5", "0..=4");
}

#[test]
fn the_first_error_is_the_same_however_the_file_is_read() {
    let sandbox = Sandbox::new();
    let good = "BWBBWWBWB\r\n".repeat(150_000);
    sandbox.write("dump", format!("{good}BWBB?WBWB\r\n{good}oops\r\n"));
    for how in ["-j 1 dump", "-j 7 dump", "--no-mmap dump"] {
        let message = "gridscan: dump:150001:5: found `?`, expected a cell: B, W, 1 or 0\n  | BWBB?WBWB\n  |     ^\n";
        assert_eq!(sandbox.fails(&format!("gridscan count {how}"), message), "");
    }
    sandbox.fails("cat dump | gridscan count", "<stdin>:150001:5: ");
}

#[test]
fn notes_go_to_standard_error_unless_quiet() {
    let sandbox = Sandbox::new();
    sandbox.write("dump", format!("A title\n{}", "BWBBWWBWB\nbad\n".repeat(9)));
    let run = sandbox.run("gridscan count --json --skip-invalid dump");
    assert!(
        run.stderr.contains("1 title line") && run.stderr.contains("skipped 9 invalid records"),
        "{run:?}"
    );
    assert_eq!(run.stderr.matches("| bad").count(), 5);
    assert_eq!(
        sandbox.json("gridscan count -q --json --skip-invalid dump"),
        json!({"grids": 9, "true": 9, "false": 0, "invalid": 9})
    );
}

#[test]
fn colour_is_used_only_when_wanted() {
    let sandbox = Sandbox::new();
    assert!(sandbox.ok("gridscan count --color always data/grids.txt").contains('\x1b'));
    assert!(!sandbox.ok("gridscan count data/grids.txt").contains('\x1b'));
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_gets_colour_unless_no_color_is_set() {
    let sandbox = Sandbox::new();
    for (setting, coloured) in
        [("", true), ("NO_COLOR=", true), ("NO_COLOR=1", false), ("TERM=dumb", false)]
    {
        let shown = sandbox.on_terminal(&format!("{setting} gridscan count data/grids.txt"));
        assert_eq!(shown.contains('\x1b'), coloured, "{setting}: {shown}");
        assert!(shown.contains("60.0%"), "{shown}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_long_run_shows_its_speed_since_the_start() {
    let sandbox = Sandbox::new();
    let until_shown = "for _ in {1..600}; do grep -qs B/s shown && break; sleep 0.1; done";
    sandbox.write(
        "slow",
        format!("{{ yes BWBBWWBWB | head -n 9000; {until_shown}; }} | gridscan count"),
    );
    let shown = sandbox.ok("TERM=xterm script -qfec 'bash slow' shown");
    // The bar comes after half a second, so 90 kB cannot be a MiB a second.
    assert!(shown.contains("B/s") && shown.contains("9,000"), "{shown}");
    assert!(!["MiB/s", "GiB/s", "TiB/s"].iter().any(|unit| shown.contains(unit)), "{shown}");
}
