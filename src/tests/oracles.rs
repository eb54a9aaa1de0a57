//! CSV and JSON against the `csv` and `serde_json` crates.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{random_grids, read, written};
use crate::board::Grid;
use crate::crosscheck::chunked;
use crate::format::OutputFormat;
use crate::scanner::Scanner;
use crate::source::Input;

/// Text that is hard on a parser, with decoy grids in it.
fn noise(rng: &mut Rng) -> String {
    let pieces = [
        "\"",
        "'",
        ",",
        ";",
        "\t",
        "\n",
        "\r\n",
        "\\",
        "#",
        "[",
        "}",
        " ",
        "é🙂",
        "grid",
        "BBBBBBBBB",
        "7",
    ];
    (0..rng.usize(..6)).map(|_| rng.choice(pieces).unwrap()).collect()
}

fn any_value(rng: &mut Rng, depth: usize) -> Value {
    match rng.usize(..if depth == 0 { 4 } else { 6 }) {
        0 => json!(noise(rng)),
        1 => json!(rng.f64() * -1e21),
        2 => json!(rng.choice([None, Some(true), Some(false)]).unwrap()),
        3 => json!(["BBB", "BBB", "BBB"]),
        4 => (0..rng.usize(..4)).map(|_| any_value(rng, depth - 1)).collect(),
        _ => (0..rng.usize(..4)).map(|_| (noise(rng) + "k", any_value(rng, depth - 1))).collect(),
    }
}

fn from_json(value: &Value) -> Grid {
    Grid::from_rows(&serde_json::from_value::<Vec<Vec<char>>>(value.clone()).unwrap()).unwrap()
}

#[test]
fn what_the_csv_crate_writes_reads_back() {
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let (grids, separator) = (random_grids(&mut rng, 60), rng.choice(*b",;\t").unwrap());
        let style = rng.choice([csv::QuoteStyle::Always, csv::QuoteStyle::Necessary]).unwrap();
        let ending = rng.choice([csv::Terminator::CRLF, csv::Terminator::Any(b'\n')]).unwrap();
        let mut writer = csv::WriterBuilder::new()
            .delimiter(separator)
            .quote_style(style)
            .terminator(ending)
            .from_writer(Vec::new());
        writer.write_record(["before", "grid", "after"]).unwrap();
        for grid in &grids {
            // Lines that both have enough tabs could be two rows with a stray quote, which is refused.
            let left_out = if rng.bool() { &['\t'][..] } else { &['\r', '\n'] };
            let mut field =
                || noise(&mut rng).replace(if separator == b'\t' { left_out } else { &[] }, "");
            writer.write_record([field(), grid.to_string(), field()]).unwrap();
        }
        let text = writer.into_inner().unwrap();
        let scanner = chunked(&Scanner::new().threads(2), rng.usize(1..900));
        assert_eq!(read(&scanner, Input::bytes("in", &text)).unwrap(), grids, "seed {seed}");
    }
}

#[test]
fn what_serde_json_writes_reads_back() {
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let grids = random_grids(&mut rng, 40);
        let record = |grid: &Grid| {
            let rows = grid.rows().map(|row| row.map(|cell| cell.to_string()));
            json!({ "a": any_value(&mut rng, 3), "grid": rows, "z": any_value(&mut rng, 3) })
        };
        let records: Vec<_> = grids.iter().map(record).collect();
        let text = match seed % 3 {
            0 => records.iter().map(|record| format!("{record}\n")).collect(),
            1 => format!("{:#}", json!(records)),
            _ => json!({ "about": any_value(&mut rng, 3), "records": records }).to_string(),
        };
        let scanner = chunked(&Scanner::new().threads(2), rng.usize(1..2000));
        assert_eq!(
            read(&scanner, Input::bytes("in", text.as_bytes())).unwrap(),
            grids,
            "seed {seed}"
        );
    }
}

#[test]
fn both_crates_read_what_is_written() {
    for grids in [vec![], Grid::all().collect()] {
        let array: Vec<Value> =
            serde_json::from_slice(&written(&grids, OutputFormat::Json)).unwrap();
        assert_eq!(array.iter().map(from_json).collect::<Vec<_>>(), grids);

        let lines = written(&grids, OutputFormat::Jsonl);
        let values = serde_json::Deserializer::from_slice(&lines).into_iter();
        assert_eq!(values.map(|value| from_json(&value.unwrap())).collect::<Vec<_>>(), grids);

        let table = written(&grids, OutputFormat::Csv);
        let mut reader = csv::Reader::from_reader(&table[..]);
        assert_eq!(reader.headers().unwrap(), vec!["grid"]);
        assert_eq!(
            reader.records().map(|row| row.unwrap()[0].parse().unwrap()).collect::<Vec<Grid>>(),
            grids
        );
    }
}
