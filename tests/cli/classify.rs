use gridscan::{Simd, can_make_square};

use crate::Sandbox;

#[test]
fn equals_the_naive_scanner_on_any_threads_and_instructions() {
    let sandbox = Sandbox::new();
    sandbox.ok("gridscan generate --count 150003 --false-share 0.5 -o dump.txt");
    let verdict = |line: &[u8]| format!("{}\n", can_make_square(line[..9].as_chunks::<3>().0));
    let expected: String = sandbox.read("dump.txt").chunks(10).map(verdict).collect();
    for simd in Simd::available() {
        for how in ["-j 1", "-j 5", "--no-mmap"] {
            assert!(
                sandbox.ok(&format!("GRIDSCAN_SIMD={simd} gridscan classify {how} dump.txt"))
                    == expected,
                "{simd} {how}"
            );
        }
    }
}

#[test]
fn indices_run_on_over_files_and_invalid_records() {
    let sandbox = Sandbox::new();
    let out = sandbox.ok("gridscan classify -q --skip-invalid --to jsonl data/grids.txt data/damaged.txt | tail -n 2");
    assert_eq!(
        out,
        "{\"index\":6,\"grid\":null,\"result\":\"invalid\"}\n{\"index\":7,\"grid\":\"BWBWBWBWB\",\"result\":false}\n"
    );
    assert_eq!(
        sandbox.ok("gridscan classify -q --skip-invalid data/damaged.txt"),
        "true\ninvalid\nfalse\n"
    );
}

#[test]
fn the_extension_picks_the_format() {
    let sandbox = Sandbox::new();
    sandbox
        .ok("gridscan classify data/grids.txt -o v.npy; gridscan classify data/grids.txt -o v.csv");
    assert!(sandbox.read("v.csv").starts_with(b"index,grid,result\n0,BWBBWWBWB,true\n"));
    let array = sandbox.read("v.npy");
    assert!(
        array.ends_with(&[b'\n', 1, 0, 1, 1, 0])
            && String::from_utf8_lossy(&array).contains("(5,)")
    );
    sandbox.fails("gridscan classify data/grids.txt -o v.g9", "--to");
    sandbox.fails("gridscan classify data/grids.txt --to npy --skip-invalid", "--skip-invalid");
}

#[test]
fn after_an_error_only_earlier_verdicts_are_out() {
    assert_eq!(
        Sandbox::new().fails("gridscan classify data/damaged.txt", "damaged.txt:2:5"),
        "true\n"
    );
    assert_eq!(
        Sandbox::new().fails("gridscan classify --to csv data/damaged.txt", "damaged.txt:2:5"),
        "index,grid,result\n0,BWBBWWBWB,true\n"
    );
}
