use std::io::Read;

use crate::{Sandbox, project};

const EXTENSIONS: [&str; 8] = ["txt", "blocks", "json", "jsonl", "csv", "masks", "npy", "g9"];

#[test]
fn every_writer_round_trips_through_files_and_pipes() {
    let sandbox = Sandbox::new();
    for count in [0, 40_000] {
        sandbox.ok(&format!("gridscan generate --count {count} -o start.txt"));
        for (extension, compression) in
            EXTENSIONS.into_iter().zip([".gz", ".zst"].into_iter().cycle())
        {
            let format = if extension == "masks" { "--format masks" } else { "" };
            for name in [format!("x.{extension}"), format!("x.{extension}{compression}")] {
                sandbox.ok(&format!("gridscan convert start.txt -o {name}; gridscan convert {format} --to lines {name} | cmp - start.txt"));
            }
            sandbox.ok(&format!(
                "cat start.txt | gridscan convert -j 3 --to {extension} | cmp - x.{extension}"
            ));
            sandbox.ok(&format!(
                "gridscan generate --count {count} --to {extension} | cmp - x.{extension}"
            ));
            sandbox.ok(&format!(
                "cat x.{extension} | gridscan convert {format} --to lines | cmp - start.txt"
            ));
        }
    }
}

#[test]
fn compressed_output_is_one_stream_and_the_same_on_any_threads() {
    let sandbox = Sandbox::new();
    sandbox.ok("gridscan generate --count 120000 -o x.jsonl");
    for extension in ["gz", "zst"] {
        sandbox.ok(&format!("for j in 1 2; do gridscan convert -j $j x.jsonl -o $j.jsonl.{extension}; done; cmp {{1,2}}.jsonl.{extension}"));
    }
    let mut first_member = Vec::new();
    flate2::read::GzDecoder::new(&sandbox.read("2.jsonl.gz")[..])
        .read_to_end(&mut first_member)
        .unwrap();
    assert!(first_member == sandbox.read("x.jsonl"));
}

#[test]
fn the_version_1_fixture_opens_whole_and_is_still_what_is_written() {
    let (sandbox, fixture) = (Sandbox::new(), project("tests/fixtures/version-1.g9"));
    let (fixture, generate) =
        (fixture.display(), "gridscan generate --count 16500 --seed 1 --false-share 0.5");
    sandbox.ok(&format!("gridscan convert --to lines '{fixture}' | cmp - <({generate}); {generate} --to g9 | cmp - '{fixture}'"));
}

#[test]
fn a_million_grids_take_at_most_1_13_bytes_each() {
    let sandbox = Sandbox::new();
    sandbox.ok("gridscan generate --count 1000000 -o x.g9");
    assert!(sandbox.read("x.g9").len() <= 1_130_000);
}

#[test]
fn needs_a_format() {
    Sandbox::new().fails("gridscan convert data/grids.txt -o x.dat", "--to");
}
