//! Any inputs, through any command to any output, are refused or read back.

use fastrand::Rng;
use serde_json::Value;

use super::{random_grids, read, written};
use crate::board::{Grid, Table};
use crate::error::ErrorKind;
use crate::format::{Format, OutputFormat};
use crate::scanner::{Answers, FilterFormat, Grading, Scanner};
use crate::source::Input;

/// A header, and a record in which `G` is the grid and `C` its cells between commas.
const TEXTS: [(&str, &str); 9] = [
    ("", "G\n"),
    ("", "G true\n"),
    ("", "Input: grid = \"G\"\nOutput: true\n"),
    ("id,grid,answer\n", "\"a,b\",G,true\n"),
    ("id\tgrid\tanswer\n", "7\tG\ttrue\n"),
    ("grid\n", "C\n"),
    ("| id | grid | answer |\n|---|---|---|\n", "| 7 | G | true |\n"),
    ("", "{\"id\":7,\"grid\":\"G\",\"answer\":true}\n"),
    ("[", "{\"id\":7,\n\"grid\":\"G\",\"answer\":true},"),
];

fn input_of(kind: usize, grids: &[Grid]) -> Vec<u8> {
    let Some((head, record)) = TEXTS.get(kind) else {
        let formats = OutputFormat::all().filter(|&format| format != OutputFormat::Masks);
        return written(grids, Vec::from_iter(formats).into_iter().cycle().nth(kind).unwrap());
    };
    let record = |grid: &Grid| {
        let cells: Vec<_> = grid.to_string().chars().map(String::from).collect();
        record.replace('G', &cells.concat()).replace('C', &cells.join(","))
    };
    let text = head.to_string() + &String::from_iter(grids.iter().map(record));
    match text.strip_suffix(',') {
        _ if grids.is_empty() => Vec::new(),
        Some(array) => format!("{array}]").into(),
        None => text.into(),
    }
}

/// Has the ordinary reader of a text format take the output.
fn check_syntax(out: &[u8], format: OutputFormat) {
    let table = |separator| {
        let mut reader = csv::ReaderBuilder::new().delimiter(separator).from_reader(out);
        assert!(!reader.headers().unwrap().is_empty() && reader.records().all(|row| row.is_ok()));
    };
    let is_by_line = || {
        out.split(|&byte| byte == b'\n')
            .all(|line| line.is_empty() || serde_json::from_slice::<Value>(line).is_ok())
    };
    match format {
        OutputFormat::Csv => table(b','),
        OutputFormat::Tsv => table(b'\t'),
        OutputFormat::Json if out.starts_with(b"[") => {
            _ = serde_json::from_slice::<Value>(out).unwrap()
        }
        OutputFormat::Json | OutputFormat::Jsonl => assert!(is_by_line()),
        _ => {}
    }
}

#[test]
fn what_is_not_refused_reads_back_in_the_format_that_was_asked_for() {
    let (mut written, mut refused) = (0, 0);
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let kinds = [rng.usize(..20), rng.usize(..20)];
        let kinds = [&kinds[..1], &kinds, &[kinds[0]; 2]][rng.usize(..3)].to_vec();
        let lens: Vec<_> = kinds.iter().map(|_| rng.choice([0, 1, 6, 6]).unwrap()).collect();
        let grids: Vec<_> = lens.iter().map(|&len| random_grids(rng, len)).collect();
        let files: Vec<_> =
            kinds.iter().zip(&grids).map(|(&kind, grids)| input_of(kind, grids)).collect();
        let inputs = files.iter().map(|file| Input::bytes("in", file));
        let format = rng.choice(Vec::from_iter(OutputFormat::all())).unwrap();
        let (scanner, to, mut out) =
            (Scanner::new().threads(1), FilterFormat::OriginalIf(format), Vec::new());
        let (outcome, is_all) = match rng.u8(..4) {
            0 => (scanner.annotate(inputs, "result", Some(format), &mut out), true),
            1 => (scanner.convert(inputs, format, &mut out), true),
            2 => (
                scanner.clone().whole_records(rng.bool()).filter(inputs, false, to, &mut out),
                false,
            ),
            _ => (
                scanner
                    .grade(inputs, Grading::new(Answers::Stored).write_wrong(to, &mut out))
                    .map(drop),
                false,
            ),
        };
        if let Err(error) = outcome {
            assert_eq!(error.kind(), ErrorKind::Invalid, "{seed}: {error}");
            refused += 1;
            continue;
        }
        written += 1;
        check_syntax(&out, format);
        let expected: Vec<_> = grids
            .concat()
            .into_iter()
            .filter(|&grid| is_all || !Table::default().get(grid))
            .collect();
        let reader = match format {
            // Any text may be called `.txt`.
            OutputFormat::Lines => scanner,
            _ => scanner
                .format(format.names()[0].trim_end_matches("-file").parse::<Format>().unwrap()),
        };
        assert_eq!(
            read(&reader, Input::bytes("out", &out)).map_err(|error| error.to_string()),
            Ok(expected),
            "{seed}"
        );
    }
    assert!(written > 700 && refused > 300, "{written}, {refused}");
}
