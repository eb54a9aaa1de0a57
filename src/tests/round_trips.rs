//! What is written reads back.
//!
//! The test draws files of any layout in partitions, a command, and a name for the output. The run
//! is refused, or gridscan and the extension's strict reader find the chosen records with all their
//! fields.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{random_grids, read, seeds};
use crate::board::{Grid, Table};
use crate::error::Error;
use crate::format::OutputFormat;
use crate::scanner::{Answers, FilterFormat, Grading, Scanner};
use crate::sink::OutputFile;
use crate::source::Input;

const NOTES: [&str; 7] = ["x", "a,b", "it's", "\"so\"", "# no // comment", "{[:", "é;|\t"];
/// The folder of a partition, and its value.
const DAYS: [(&str, &str); 4] =
    [("day=1", "1"), ("day=a%2C%22b", "a,\"b"), ("day=x y", "x y"), ("all", "")];
const OUTPUTS: [&str; 8] =
    ["o", "o.txt", "o.csv", "o.tsv", "o.json", "o.jsonl", "o.ndjson", "o.g9"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Bare,
    Table(u8),
    Lines,
    /// Lines with comments, and some in an array of their own.
    UntidyLines,
    Dicts,
    Array,
    /// An array under a key, with comments inside its objects.
    Document,
    /// Lines that each have a model, and a list of records.
    Tries,
}

const SHAPES: [(Shape, &str); 10] = [
    (Shape::Bare, "txt"),
    (Shape::Table(b','), "csv"),
    (Shape::Table(b'\t'), "tsv"),
    (Shape::Lines, "jsonl"),
    (Shape::Lines, "txt"),
    (Shape::UntidyLines, "jsonl"),
    (Shape::Dicts, "txt"),
    (Shape::Array, "json"),
    (Shape::Document, "json"),
    (Shape::Tries, "jsonl"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Command {
    Annotate,
    Filter(bool),
    Wrong,
}

/// The text of each field.
type Fields = BTreeMap<String, String>;

struct Record {
    grid: Grid,
    said: bool,
    /// All that belongs to the record, wherever in the file it stands.
    fields: Fields,
}

impl Record {
    fn drawn(rng: &mut Rng, shape: Shape) -> Self {
        let (grid, said) = (random_grids(rng, 1)[0], rng.bool());
        let mut fields = Fields::from([("grid".to_owned(), grid.to_string())]);
        if shape != Shape::Bare {
            fields.insert("note".to_owned(), NOTES[rng.usize(..NOTES.len())].to_owned());
            fields.insert("said".to_owned(), said.to_string());
        }
        Self { grid, said, fields }
    }

    fn members(&self) -> Vec<String> {
        self.fields.iter().map(|(key, value)| format!("{}: {}", json!(key), json!(value))).collect()
    }

    fn object(&self) -> String {
        format!("{{{}}}", self.members().join(", "))
    }
}

fn text_of(rng: &mut Rng, shape: Shape, records: &mut [Record]) -> String {
    let each = |spell: &mut dyn FnMut(&Record) -> String| Vec::from_iter(records.iter().map(spell));
    match shape {
        Shape::Bare => each(&mut |record| record.grid.to_string()).join("\n"),
        Shape::Table(separator) => {
            let mut table = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
            table.write_record(records[0].fields.keys()).unwrap();
            records.iter().for_each(|record| table.write_record(record.fields.values()).unwrap());
            String::from_utf8(table.into_inner().unwrap()).unwrap()
        }
        Shape::Lines => each(&mut Record::object).join(["\n", "\r\n"][rng.usize(..2)]),
        Shape::UntidyLines => {
            let forms = ["@", "[@]", "@ # why", "@,", "  @ // so"];
            each(&mut |record| forms[rng.usize(..forms.len())].replace('@', &record.object()))
                .join("\n")
        }
        Shape::Dicts => {
            each(&mut |record| record.object().replace("\"grid\"", "'grid'")).join("\n")
        }
        Shape::Array => {
            format!("[{}]", each(&mut Record::object).join([",", ",\n"][rng.usize(..2)]))
        }
        Shape::Document => {
            let comma = [",\n", ", #checked\n", ", // it's so\n"][rng.usize(..3)];
            let objects = each(&mut |record| format!("{{\n{}\n}}", record.members().join(comma)));
            format!("{{\"v\": 2, \"all\": [\n{}\n]}}", objects.join(",\n"))
        }
        Shape::Tries => {
            let lines = records.chunks_mut(2).map(|tries| {
                let objects = Vec::from_iter(tries.iter().map(Record::object)).join(", ");
                tries.iter_mut().for_each(|it| _ = it.fields.insert("model".into(), "m".into()));
                format!("{{\"model\": \"m\", \"tries\": [{objects}]}}\n")
            });
            lines.collect()
        }
    }
}

/// Collects each object with a grid, along with the scalars of the objects around it.
fn records_in(value: &Value, around: &Fields, found: &mut Vec<Fields>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| records_in(item, around, found)),
        Value::Object(members) => {
            let mut fields = around.clone();
            fields.extend(members.iter().filter_map(|(key, value)| match value {
                Value::String(text) => Some((key.clone(), text.clone())),
                Value::Null => Some((key.clone(), String::new())),
                Value::Bool(_) => Some((key.clone(), value.to_string())),
                _ => None,
            }));
            members.values().for_each(|inner| records_in(inner, &fields, found));
            found.extend(members.contains_key("grid").then_some(fields));
        }
        _ => {}
    }
}

/// The records that a strict reader of this format finds, or `None` if it cannot open the text.
fn strictly_read(text: &str, format: OutputFormat) -> Option<Vec<Fields>> {
    let mut found = Vec::new();
    if let OutputFormat::Csv | OutputFormat::Tsv = format {
        let separator = if format == OutputFormat::Csv { b',' } else { b'\t' };
        let mut table = csv::ReaderBuilder::new().delimiter(separator).from_reader(text.as_bytes());
        let names = table.headers().ok()?.clone();
        for row in table.records() {
            let row = row.ok()?;
            found.push(names.iter().zip(&row).map(|(name, it)| (name.into(), it.into())).collect());
        }
        return Some(found);
    }
    let is_lines =
        format == OutputFormat::Jsonl || text.lines().all(|line| line.parse::<Value>().is_ok());
    for value in if is_lines { text.lines().collect() } else { vec![text] } {
        let value: Value = value.parse().ok()?;
        if format == OutputFormat::Jsonl && value[0].is_object() {
            return None;
        }
        records_in(&value, &Fields::new(), &mut found);
    }
    Some(found)
}

fn run(command: Command, folder: &Path, output: &Path) -> Result<(), Error> {
    let (scanner, input) = (Scanner::new().threads(1), Input::path(folder));
    let format = OutputFormat::for_path(output);
    let to = format.map_or(FilterFormat::Original, FilterFormat::OriginalIf);
    let mut file = OutputFile::create(output, 1).unwrap();
    match command {
        Command::Annotate => scanner.annotate(input, "result", format, &mut file)?,
        Command::Filter(keep) => scanner.filter(input, keep, to, &mut file)?,
        Command::Wrong => {
            let grading = Grading::new(Answers::Named("said".into())).write_wrong(to, &mut file);
            scanner.grade(input, grading).map(drop)?
        }
    }
    file.finish().unwrap();
    Ok(())
}

/// Returns whether the run went through.
fn check(seed: u64) -> bool {
    let (rng, root) = (&mut Rng::with_seed(seed), tempfile::tempdir().unwrap());
    let (folder, usual) = (root.path().join("in"), SHAPES[rng.usize(..SHAPES.len())]);
    let mut days = rng.choose_multiple(DAYS, 1 + seed as usize % 3);
    days.sort_unstable();
    let (mut records, mut shapes, mut is_strict) = (Vec::new(), Vec::new(), true);
    for (name, day) in &days {
        let (shape, extension) =
            if rng.u8(..8) == 0 { SHAPES[rng.usize(..SHAPES.len())] } else { usual };
        let count = [1, 2, 5, 300][rng.usize(..4)];
        let mut own = Vec::from_iter((0..count).map(|_| Record::drawn(rng, shape)));
        let text = text_of(rng, shape, &mut own);
        fs::create_dir_all(folder.join(name)).unwrap();
        fs::write(folder.join(name).join("a").with_extension(extension), &text).unwrap();
        if days.len() > 1 {
            own.iter_mut()
                .for_each(|record| _ = record.fields.insert("day".into(), day.to_string()));
        }
        is_strict &= !matches!(shape, Shape::UntidyLines | Shape::Document);
        records.append(&mut own);
        shapes.push((shape, extension));
    }
    let command = [Command::Annotate, Command::Filter(rng.bool()), Command::Wrong][rng.usize(..3)];
    let own_name = format!("o.{}", usual.1);
    let name = if rng.bool() { &own_name } else { OUTPUTS[rng.usize(..OUTPUTS.len())] };
    let (output, case) =
        (root.path().join(name), format!("seed {seed}: {command:?} {shapes:?} {name}"));
    if let Err(error) = run(command, &folder, &output) {
        let is_ordinary = shapes.iter().all(|&shape| shape == usual)
            && matches!(
                usual,
                (Shape::Table(_) | Shape::Lines | Shape::UntidyLines, "csv" | "tsv" | "jsonl")
            );
        assert!(!(output.exists() || is_ordinary && name == own_name), "{case}: {error}");
        return false;
    }

    let verdict = |record: &Record| Table::default().get(record.grid);
    records.retain(|record| match command {
        Command::Annotate => true,
        Command::Filter(keep) => verdict(record) == keep,
        Command::Wrong => verdict(record) != record.said,
    });
    let grids = Vec::from_iter(records.iter().map(|record| record.grid));
    let read_back = read(&Scanner::new().threads(1), Input::path(&output));
    assert_eq!(read_back.unwrap_or_else(|error| panic!("{case}: {error}")), grids, "{case}");
    if command == Command::Annotate {
        records
            .iter_mut()
            .for_each(|it| _ = it.fields.insert("result".into(), verdict(it).to_string()));
    }
    let has_fields = records.iter().any(|record| record.fields.len() > 1);
    match OutputFormat::for_path(&output) {
        Some(OutputFormat::G9) => assert!(!has_fields, "{case}"),
        None | Some(OutputFormat::Lines) => {}
        // Annotating keeps comments, so the output is only as strict as the input.
        Some(_) if !has_fields || !is_strict && command == Command::Annotate => {}
        Some(format) => {
            let found = strictly_read(&fs::read_to_string(&output).unwrap(), format);
            let expected = Vec::from_iter(records.into_iter().map(|record| record.fields));
            assert_eq!(found, Some(expected), "{case}");
        }
    }
    true
}

#[test]
fn what_is_written_reads_back() {
    let outcomes = Vec::from_iter(seeds(1500).map(check));
    let written = outcomes.iter().filter(|&&is_written| is_written).count();
    assert!(outcomes.len() == 1 || 3 * written > outcomes.len(), "{written} were written");
}
