//! Pipes that stay open. A run that waits for them fails by a generous timeout.

#![cfg(target_os = "linux")]

use crate::Sandbox;

#[test]
fn each_record_is_answered_before_the_next_is_sent() {
    let sandbox = Sandbox::new();
    for (command, header, record, last_line) in [
        ("classify", "", "BWBWBWBWB", "false"),
        (
            "classify --to jsonl",
            "",
            "[BWB,WBW,BWB]",
            r#"{"index":2,"grid":"BWBWBWBWB","result":false}"#,
        ),
        ("convert --masks --to lines", "", "0", "WWWWWWWWW"),
        ("annotate", "", r#"{"grid":"BWBWBWBWB"}"#, r#"{"grid":"BWBWBWBWB","result":false}"#),
        ("classify", "id,grid\n", "7,BWBWBWBWB", "false"),
        ("filter --keep false", "", "BWB/WBW/BWB", "BWB/WBW/BWB"),
        ("verify", "grid,answer\n", "BWBWBWBWB,true", "<stdin>:4:1: BWBWBWBWB is false"),
    ] {
        let script = format!(
            "coproc gridscan {command}; printf '{header}' >&${{COPROC[1]}}
             for _ in 1 2 3; do echo '{record}' >&${{COPROC[1]}}; read -r -t 30 line <&${{COPROC[0]}}; done
             echo \"$line\""
        );
        assert!(sandbox.ok(&script).starts_with(last_line), "{command}");
    }
}

#[test]
fn an_error_does_not_wait_for_the_pipe() {
    let sandbox = Sandbox::new();
    for (grids, compress) in [(1, "cat"), (10_000, "cat"), (300_000, "cat"), (10_000, "gzip")] {
        let script = format!(
            "{{ gridscan generate --count {grids}; echo BWBBXWBWB; }} | {compress} > bad
             rm -f pipe; mkfifo pipe; exec 3<> pipe; cat bad >&3 & timeout 60 gridscan count -j 3 pipe"
        );
        sandbox.fails(&script, &format!("pipe:{}:5:", grids + 1));
    }
}

#[test]
fn a_named_pipe_is_read_when_its_writer_comes_late() {
    let script = "mkfifo pipe; (sleep 0.4; echo BWBWBWBWB > pipe) & gridscan classify pipe";
    assert_eq!(Sandbox::new().ok(script), "false\n");
}

#[test]
fn a_bad_line_comes_before_the_cut_in_its_stream() {
    let script = "{ printf 'BWBBWWBWB\\nBWBBXWBWB\\n'; gridscan generate --count 2000; } | gzip | head -c -20 > cut
                  gridscan count cut";
    Sandbox::new().fails(script, "cut:2:5:");
}
