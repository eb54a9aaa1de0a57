//! Each limit, on endless input and under a memory cap.

#![cfg(target_os = "linux")]

use crate::{Sandbox, is_emulated};

/// An emulator needs memory of its own.
fn cap() -> &'static str {
    if is_emulated() { "true" } else { "ulimit -d 131072" }
}

#[test]
fn endless_records_are_refused() {
    let sandbox = Sandbox::new();
    for (start, repeated, message) in [
        ("", "B", "16 MiB"),
        ("", " ", "16 MiB"),
        ("#", "x", "16 MiB"),
        ("BWBBWWBWB\\n", "B", "2:1: found a line of more than 16 MiB"),
        ("BWB\\n", "B", "16 MiB"),
        ("Input: [BWB,BWW,BWB]\\n", "x", "16 MiB"),
        ("id,grid\\n1,BWBBWWBWB\\n\"", "\\n", "16 MiB"),
        ("id,grid\\n", ",", "16 MiB"),
        ("{\"note\":\"", "x", "a string of more than 16 MiB"),
        ("", "[", "128 levels"),
        ("{\"a\":", "[", "128 levels"),
        ("\\223NUMPY\\2\\0", "x", "1 MiB"),
    ] {
        let script = format!(
            "{{ printf '{start}'; tr '\\0' '{repeated}' < /dev/zero; }} 2>/dev/null | ({}; gridscan count -j 2)",
            cap()
        );
        sandbox.fails(&script, message);
    }
}

#[test]
fn what_is_just_within_a_limit_is_read() {
    let sandbox = Sandbox::new();
    let padded = |len: usize| format!("BWBBWWBWB\n{}BWBBWWBWB\n", " ".repeat(len - 9));
    assert_eq!(sandbox.write("x", padded(16 << 20)).json("gridscan count --json x")["grids"], 2);
    sandbox.write("x", padded((16 << 20) + 1)).fails("gridscan count x", "16 MiB");

    let wide = |columns: usize| format!("grid{0}\nBWBBWWBWB{0}", ",x".repeat(columns - 1));
    assert_eq!(sandbox.write("x", wide(16_384)).json("gridscan count --json x")["grids"], 1);
    sandbox.write("x", wide(16_385)).fails("gridscan count x", "16384 columns");

    let nested = |depth: usize| {
        format!("{}{{'grid':'BWBBWWBWB'}}{}", "{'a':".repeat(depth - 1), "}".repeat(depth - 1))
    };
    assert_eq!(sandbox.write("x", nested(128)).json("gridscan count --json x")["grids"], 1);
    sandbox.write("x", nested(129)).fails("gridscan count x", "128 levels");
}

#[test]
fn a_json_line_may_be_longer_than_memory() {
    let bytes = if is_emulated() { 24_000_000 } else { 180_000_000 };
    let line = format!(
        "printf '{{\"grid\":['; yes '\"BWBBWWBWB\",' | tr -d '\\n' | head -c {bytes}; printf ']}}'"
    );
    let counts = Sandbox::new()
        .json(&format!("{{ {line}; }} 2>/dev/null | ({}; gridscan count --json -j 2)", cap()));
    assert_eq!(counts["grids"], bytes / 12);
}

#[test]
fn groups_and_rejects_stay_within_memory() {
    let sandbox = Sandbox::new();
    let rows = |count: u32| {
        format!(
            "{{ echo id,grid; seq -f '%.0f,BWBBWWBWB' {count}; }} 2>/dev/null | ({}; gridscan count -j 2",
            cap()
        )
    };
    assert_eq!(sandbox.ok(&format!("{} --by id) | wc -l", rows(1_000_000))), "1000002\n");
    sandbox.fails(&format!("{} --by id)", rows(9_000_000)), "1,000,000 groups");
    let bad = format!(
        "{{ echo BWBBWWBWB; yes x | head -n 1000000; }} > x; {}; gridscan count -q -j 2 --rejects >(wc -l) x -o /dev/null; wait $!",
        cap()
    );
    assert_eq!(sandbox.ok(&bad), "1000000\n");
}

#[test]
fn the_other_limits_are_named() {
    let sandbox = Sandbox::new();
    let object = r#"printf '{"grid":"BWBBWWBWB"}\n{'; yes '"a":0,' | head -n 2000000; echo '"grid":"BWBBWWBWB"}'"#;
    let groups = "echo id,grid; seq -f '%01000.0f,BWBBWWBWB' 99999";
    for (input, command, message) in [
        ("echo BWBBWWBWB | gzip | gzip | gzip | gzip | gzip", "count", "4 layers of compression"),
        ("yes Some prose", "count", "20 title lines, or a case after at most 1 MiB of prose"),
        ("yes Some prose", "count --format cases", "before the first record of more than 16 MiB"),
        (object, "annotate -o out", "8 MiB of a record before its grid"),
        (groups, "count --by id", "32 MiB of names of groups"),
    ] {
        sandbox.fails(
            &format!("{{ {input}; }} 2>/dev/null | ({}; gridscan {command} -j 2)", cap()),
            message,
        );
    }
    assert_eq!(
        sandbox.ok("echo BWBBWWBWB | gzip | gzip | gzip | gzip | gridscan classify"),
        "true\n"
    );
}

#[test]
#[cfg(feature = "columns")]
fn an_arrow_batch_may_be_larger_than_memory() {
    use std::sync::Arc;

    use arrow_array::{ArrayRef, RecordBatch, StringArray};

    const ROWS: usize = 2000;
    let column = |text: &str| Arc::new(StringArray::new_repeated(text, ROWS)) as ArrayRef;
    let columns = [("grid", column("BWBWBWBWB")), ("note", column(&"x".repeat(80_000)))];
    let (batch, sandbox) = (RecordBatch::try_from_iter(columns).unwrap(), Sandbox::new());
    let file = std::fs::File::create(sandbox.path("in")).unwrap();
    let mut writer = arrow_ipc::writer::FileWriter::try_new(file, &batch.schema()).unwrap();
    writer.write(&batch).and_then(|()| writer.finish()).unwrap();
    let filter = format!("{}; gridscan filter --keep false -j 2 --no-mmap in -o out", cap());
    assert_eq!(
        sandbox.json(&format!("{filter}; gridscan count --json --no-mmap out"))["false"],
        ROWS
    );
}

#[test]
fn a_dotted_name_that_needs_too_long_a_search_is_given_as_a_path() {
    let cases = format!(r#"{{"grid":"BWBWBWBWB","note":"{}"}},"#, "x".repeat(1000)).repeat(17_000);
    let sandbox = Sandbox::new();
    sandbox.write("in", format!(r#"{{"results":{{"model":"m","cases":[{cases}]}}}}"#));
    sandbox.fails("gridscan count --by results.model in", "name it `.results.model`");
    let report = sandbox.json("gridscan count --json --by .results.model in");
    assert_eq!(report["groups"]["m"]["grids"], 17_000);
}
