#![no_main]

use std::io::sink;

use gridscan::{FilterFormat, Input, Scanner};

libfuzzer_sys::fuzz_target!(
    init: {
        // gridscan turns a panic in the `parquet` and `arrow-*` crates into an error, but would
        // also do so with its own. Those are the ones to find.
        std::panic::set_hook(Box::new(|panic| {
            if panic.location().is_some_and(|place| !place.file().contains("/registry/") && !place.file().contains("/library/")) {
                eprintln!("{panic}");
                std::process::abort();
            }
        }));
    },
    |data: &[u8]| {
        if !data.starts_with(b"PAR1") && !data.starts_with(b"ARROW1") && !data.starts_with(b"\xFF\xFF\xFF\xFF") {
            return;
        }
        let scanner = Scanner::new().threads(1).skip_invalid(true);
        let input = || Input::bytes("in", data);
        let Ok(counts) = scanner.count(input()) else { return };
        let _ = scanner.annotate([input(), input()], "verdict", None, sink());
        let mut kept = Vec::new();
        if scanner.filter(input(), false, FilterFormat::Original, &mut kept).is_ok() {
            let again = scanner.count(Input::bytes("kept", &kept)).expect("the output is sound");
            assert_eq!((again.trues(), again.falses()), (0, counts.falses()));
        }
    }
);
