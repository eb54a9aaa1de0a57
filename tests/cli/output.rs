//! Where results go, and what is left when that fails.

use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use crate::{Sandbox, is_emulated};

/// A sandbox with the file `out/old`.
fn with_old_file() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok("mkdir out; echo precious > out/old");
    sandbox
}

#[track_caller]
fn assert_untouched(sandbox: &Sandbox) {
    assert_eq!(sandbox.ok("ls -A out; cat out/old"), "old\nprecious\n");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new();
    for command in ["generate --count 99999999999", "classify", "explain", "filter --keep true"] {
        let script = format!(
            "yes BWBBWWBWB 2>/dev/null | gridscan {command} | head -c 1 >/dev/null; echo ${{PIPESTATUS[1]}}"
        );
        assert_eq!(sandbox.ok(&script), "0\n");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_even_at_the_last_flush() {
    let sandbox = Sandbox::new();
    sandbox.ok("ln -s /dev/full full.zst");
    for command in [
        "count data/grids.txt",
        "classify data/grids.txt",
        "verify data/cases.jsonl",
        "generate --count 999999",
        "man",
        "completions zsh",
    ] {
        for to in ["> /dev/full", "-o /dev/full", "-o full.zst"] {
            sandbox.fails(&format!("gridscan {command} {to}"), "No space left");
        }
    }
}

#[test]
fn an_error_leaves_the_old_file() {
    let sandbox = with_old_file();
    sandbox.fails("gridscan classify data/damaged.txt -o out/old", ":2:5");
    sandbox.fails("gridscan classify data/damaged.txt -o out/new.gz", ":2:5");
    // The emulator itself dies of the signal that this limit raises.
    if !is_emulated() {
        sandbox.fails("ulimit -f 1; gridscan generate --all -o out/old", "File too large");
    }
    sandbox.fails("gridscan count -o out/missing/new", "out/missing/new: No such file");
    assert_untouched(&sandbox);
}

#[test]
fn a_signal_leaves_the_old_file() {
    let sandbox = with_old_file();
    for (name, number) in [("INT", 2), ("TERM", 15), ("HUP", 1), ("QUIT", 3), ("KILL", 9)] {
        if name == "KILL" && !cfg!(target_os = "linux") {
            continue;
        }
        // The tests may have been started with the signal ignored, which is inherited.
        let reset = if cfg!(target_os = "linux") { "env --default-signal" } else { "" };
        let mut command =
            sandbox.command(&format!("ulimit -c 0; exec {reset} gridscan classify -o out/old"));
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        // This is more than a pipe holds, so the run is under way when it returns.
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(&b"BWBBWWBWB\n".repeat(200_000)).unwrap();

        sandbox.ok(&format!("kill -{name} {}", child.id()));
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_untouched(&sandbox);
    }
}

#[test]
fn an_input_is_never_the_output() {
    let sandbox = with_old_file();
    sandbox.ok("ln -s out/old soft; ln out/old hard");
    for how in [
        "out/old -o out/old",
        "out/old -o soft",
        "soft -o hard",
        "-o out/old < hard",
        "out/old >> hard",
    ] {
        sandbox.fails(&format!("gridscan classify {how}"), "also an input");
    }
    sandbox.fails("gridscan verify data/grids.txt --answers soft -o out/old", "also an input");
    assert_untouched(&sandbox);
}

#[test]
fn links_modes_and_pipes_survive() {
    let sandbox = with_old_file();
    sandbox.ok("chmod 640 out/old; ln -s old out/link; gridscan generate --all -o out/link; test -L out/link");
    assert!(
        sandbox.read("out/old").len() == 5120
            && sandbox.ok("ls -l out/old").starts_with("-rw-r-----")
    );
    assert_eq!(
        sandbox.ok("exec 3<> gone; rm gone; gridscan generate --all -o /dev/fd/3; grep -c . <&3"),
        "512\n"
    );
    // Only root can give a file away.
    sandbox.ok("if chown 12:34 out/old 2>/dev/null; then gridscan count -o out/old; ls -ln out/old | grep -q ' 12  *34 '; fi");
    assert_eq!(
        sandbox.ok("mkfifo fifo; gridscan generate --all -o fifo & grep -c . fifo; test -p fifo"),
        "512\n"
    );
    assert_eq!(
        sandbox
            .ok("echo first > log; gridscan generate --all -o /dev/stdout >> log; grep -c . log"),
        "513\n"
    );
}

#[test]
fn all_that_goes_to_standard_output_shares_its_offset() {
    let sandbox = Sandbox::new();
    sandbox.write("in", "grid,answer\nBWBWBWBWB,true\nx,true\n");
    let verify = "gridscan verify -q in --wrong - --rejects -";
    let piped = sandbox.ok(&format!("{verify} | cat"));
    assert!(piped.contains("BWBWBWBWB,true\n") && piped.contains("\"record\""), "{piped}");
    assert_eq!(sandbox.ok(&format!("{verify} > out || cat out")), piped);
    let around =
        "{ echo a; gridscan generate --count 1 -o /dev/stdout; echo z; } > out; wc -c < out";
    assert_eq!(sandbox.ok(around).trim(), "14");
    sandbox.fails("gridscan count in --rejects - -o report >> in", "also an input");
}

#[test]
fn an_extension_means_what_it_says() {
    let sandbox = Sandbox::new();
    sandbox
        .ok("gridscan classify data/blocks.txt -o v.tsv; gridscan stats data/blocks.txt -o s.json");
    assert!(sandbox.read("v.tsv").starts_with(b"index\tgrid\tresult\n0\tBWBBWWBWB\ttrue\n"));
    assert_eq!(sandbox.json("cat s.json")["grids"], 2);
    for (command, name) in [
        ("generate --all", "g.xlsx"),
        ("generate --all", "g.txt.xz"),
        ("count", "n.npy.gz"),
        ("stats", "n.parquet"),
    ] {
        sandbox.fails(&format!("gridscan {command} -o {name}"), "cannot write a .");
        assert!(!sandbox.path(name).exists());
    }
}

#[test]
fn an_output_drops_no_answer_and_quotes_a_field_with_its_separator() {
    let sandbox = Sandbox::new();
    for text in [
        "BWBBWWBWB\nBWBBWWBWB true\n",
        "Input: BWBBWWBWB\nOutput: true\n",
        "[\"BWB\",\"BWW\",\"BWB\"] true\n",
    ] {
        sandbox.write("in", text).fails("gridscan annotate in", "the output would drop");
    }
    sandbox.fails("gridscan verify data/cases.jsonl --wrong w.npy", "the output would drop");
    sandbox.write("in", "grid\nB,W,B,W,B,W,B,W,B\r\n");
    assert_eq!(
        sandbox.ok("gridscan filter --keep false in -o x.csv; cat x.csv"),
        "grid\n\"B,W,B,W,B,W,B,W,B\"\r\n"
    );
    assert_eq!(sandbox.ok("gridscan annotate in"), "grid,result\n\"B,W,B,W,B,W,B,W,B\",false\r\n");
}

#[test]
fn an_output_beside_the_results_is_whole_or_an_error() {
    let sandbox = Sandbox::new();
    sandbox.ok("{ echo BWBBWWBWB; yes BWBX | head -n 20000; } > bad.txt");
    sandbox.fails("gridscan count -q bad.txt --rejects >(head -c 1 > /dev/null)", "pipe");
    sandbox.fails("gridscan annotate bad.txt --out-dir . --rejects x.csv", "also an input");
    sandbox.fails(
        "mkdir out; gridscan annotate bad.txt --out-dir out --rejects out/bad.txt",
        "two outputs",
    );
    let table = sandbox
        .ok("gridscan count -q data/damaged.txt -o /dev/null --rejects r.tsv; cut -f 2,5 r.tsv");
    assert_eq!(table, "line\trecord\n2\tBWBBXWBWB\n");
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_is_replaced_keeps_its_access_list() {
    const NAME: &str = "system.posix_acl_access";
    let entry = |tag: u16, id: u32| [&tag.to_le_bytes()[..], &[6, 0], &id.to_le_bytes()].concat();
    let entries =
        [(1, !0), (2, 12_345), (4, !0), (16, !0), (32, !0)].map(|(tag, id)| entry(tag, id));
    let list = [&[2, 0, 0, 0][..], &entries.concat()].concat();
    let sandbox = Sandbox::new();
    let path = sandbox.write("out.txt", "old").path("out.txt");
    if rustix::fs::setxattr(&path, NAME, &list, rustix::fs::XattrFlags::empty()).is_err() {
        return eprintln!("this file system has no access lists");
    }
    sandbox.ok("gridscan generate --all -o out.txt");
    let mut after = [0; 100];
    let len = rustix::fs::getxattr(&path, NAME, &mut after[..]).unwrap();
    assert_eq!(after[..len], list);
}
