//! Inputs that are not ordinary files.

use std::io::Read;
use std::process::Stdio;

use crate::Sandbox;

#[test]
fn pipes_and_substitutions_are_read() {
    let script = "mkfifo fifo; cat data/grids.npy > fifo & gridscan count --json fifo <(cat data/grids.g9) -o out; cat out";
    assert_eq!(Sandbox::new().json(script)["grids"], 10);
}

#[test]
fn standard_input_is_read_from_where_it_stands() {
    let sandbox = Sandbox::new();
    sandbox.ok("gridscan generate --count 20000 -o x.txt");
    assert_eq!(sandbox.json("{ read -r first; gridscan count --json; } < x.txt")["grids"], 19_999);
    assert_eq!(sandbox.json("gridscan count --json - - < x.txt")["grids"], 20_000);
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_reports_size_0_is_read() {
    // The file holds the shell's name, which the shell can set.
    let script = "printf BWBBWWBWB > /proc/$$/comm; gridscan classify /proc/$$/comm; true";
    assert_eq!(Sandbox::new().ok(script), "true\n");
}

#[test]
fn what_cannot_be_read_is_named() {
    let sandbox = Sandbox::new();
    sandbox.fails("gridscan count data/grids.txt missing", "gridscan: missing: No such file");
    sandbox.fails(
        "mkdir empty; gridscan count empty",
        "gridscan: empty: found a folder without files",
    );
    sandbox.write("book.xlsx", b"PK\x03\x04").fails("gridscan count book.xlsx", "zip archive");
}

#[test]
#[cfg(target_os = "linux")]
fn names_need_not_be_utf8() {
    let script = "cp data/grids.txt $'\\xff'; gridscan convert $'\\xff' -o $'\\xfe.g9'; gridscan count --json $'\\xfe.g9'";
    assert_eq!(Sandbox::new().json(script)["grids"], 5);
}

#[test]
fn a_file_may_end_on_a_page_edge() {
    let sandbox = Sandbox::new();
    for (record, size) in
        [("BWBBWWBWB\n", 81_920), ("BWBBWWBWB\n", 5 << 18), ("BWB/BWW/BWB    \n", 1 << 20)]
    {
        let text = record.repeat(size / record.len());
        for text in [text.clone(), format!(" {}", text.trim_end_matches('\n'))] {
            assert_eq!(
                sandbox.write("x", text).json("gridscan count --json x")["grids"],
                size / record.len()
            );
        }
    }
}

#[test]
fn a_file_that_shrinks_is_an_error() {
    let sandbox = Sandbox::new();
    for (how, new_size) in [("", 0), ("", 9_999_990), ("--no-mmap", 5_000_000)] {
        sandbox.write("x", "BWBBWWBWB\n".repeat(1_000_000));
        let mut command = sandbox.command(&format!("exec gridscan classify -j 2 {how} x"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // The scan has begun, and cannot get far until its output is read.
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        std::fs::File::options()
            .write(true)
            .open(sandbox.path("x"))
            .unwrap()
            .set_len(new_size)
            .unwrap();
        let output = child.wait_with_output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && message.starts_with("gridscan: x: the file shrank"),
            "{message}"
        );
    }
}

#[test]
fn any_number_of_files_needs_few_descriptors() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("many")).unwrap();
    for name in 0..20_000 {
        sandbox.write(&format!("many/{name}"), "BWBBWWBWB\n");
    }
    assert_eq!(sandbox.json("ulimit -n 16; gridscan count --json -j 64 many/*")["grids"], 20_000);
}

#[test]
#[cfg(target_os = "linux")]
fn rayon_num_threads_is_honoured_unless_the_option_is_given() {
    let sandbox = Sandbox::new();
    sandbox.ok("gridscan generate --count 500000 -o x.txt; mkfifo fifo");
    // The threads are counted while the scan waits for the end of its input.
    let threads = |how: &str| -> usize {
        let script = format!(
            "{how} fifo > /dev/null & exec 3> fifo; cat x.txt >&3; ls /proc/$!/task | wc -l; exec 3>&-; wait"
        );
        sandbox.ok(&script).trim().parse().unwrap()
    };
    let alone = threads("RAYON_NUM_THREADS=1 gridscan count");
    assert_eq!(threads("RAYON_NUM_THREADS=5 gridscan count"), alone + 4);
    assert_eq!(threads("RAYON_NUM_THREADS=5 gridscan count -j 2"), alone + 1);
}
