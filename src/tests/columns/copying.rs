//! What `annotate` and `filter` write of a table, the Arrow and Parquet crates read as they read the input.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int8Type;
use arrow_array::{
    Array, ArrayRef, DictionaryArray, FixedSizeBinaryArray, Float64Array, Int8Array, Int64Array,
    RecordBatch, StringArray,
};
use arrow_ipc::reader::FileReader;
use arrow_ipc::writer::{DictionaryHandling, FileWriter, IpcWriteOptions, StreamWriter};
use arrow_schema::{DataType, Field, Schema};
use bytes::Bytes;
use fastrand::Rng;
use parquet::arrow::ArrowWriter;
use parquet::basic::ColumnOrder;
use parquet::file::metadata::{
    ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataReader, ParquetMetaDataWriter,
};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;

use super::tables::{any_column, file_of, rows_in};
use super::{CONTAINERS, table_of};
use crate::batch::Container;
use crate::board::{Grid, Table};
use crate::format::OutputFormat;
use crate::scanner::{FilterFormat, Scanner};
use crate::source::Input;
use crate::tests::random_grids;

fn filtered(scanner: &Scanner, files: &[&[u8]], to: FilterFormat) -> crate::error::Result<Vec<u8>> {
    let mut out = Vec::new();
    scanner
        .filter(files.iter().map(|file| Input::bytes("in", file)), false, to, &mut out)
        .map(|()| out)
}

#[test]
fn rows_of_any_types_come_back_from_any_file() {
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let container = rng.choice(CONTAINERS).unwrap();
        let rows = rng.choice([1, 30, 30, 700]).unwrap();
        let grids: Vec<_> = random_grids(rng, rows)
            .into_iter()
            .map(|grid| (rng.u8(..30) > 0).then_some(grid))
            .collect();
        let texts = Arc::new(StringArray::from_iter(
            grids.iter().map(|grid| grid.map(|grid| grid.to_string())),
        ));
        let table = table_of([
            ("a", any_column(rng, rows, container, 2)),
            ("grid", texts),
            ("b", any_column(rng, rows, container, 1)),
        ]);
        let file = file_of(rng, &table, container);
        let copies = rng.usize(1..3);
        let before = rows_in(&file);
        let verdicts = grids.iter().map(|grid| grid.map(|grid| Table::default().get(grid)));
        let expected = before.iter().zip(verdicts).cycle().take(copies * rows);
        let to = match container {
            Container::Parquet => OutputFormat::Parquet,
            _ => rng
                .choice([OutputFormat::Arrow, OutputFormat::ArrowFile, OutputFormat::ArrowStream])
                .unwrap(),
        };
        let scanner = Scanner::new().threads(rng.usize(1..4)).skip_invalid(true);

        let kept =
            filtered(&scanner, &vec![&file[..]; copies], FilterFormat::OriginalIf(to)).unwrap();
        let false_rows =
            expected.clone().filter(|(_, verdict)| *verdict == Some(false)).map(|(row, _)| row);
        assert!(rows_in(&kept).iter().eq(false_rows), "{seed}: {:?}", table.schema());

        let mut out = Vec::new();
        scanner
            .annotate((0..copies).map(|_| Input::bytes("in", &file)), "result", Some(to), &mut out)
            .unwrap();
        let split = |mut row: RecordBatch| {
            let verdict = row.remove_column(3).as_boolean().iter().next().unwrap();
            (row, verdict)
        };
        let expected = expected.map(|(row, verdict)| (row.clone(), verdict));
        assert!(rows_in(&out).into_iter().map(split).eq(expected), "{seed}: {:?}", table.schema());
    }
}

#[test]
fn one_large_row_group_or_batch_is_cut_to_the_same_bytes_on_any_threads() {
    const ROWS: i64 = 600_000;
    let grids = StringArray::from_iter_values(
        (0..ROWS).map(|row| if row % 1000 == 7 { "BWBWBWBWB" } else { "BBBBBBBBB" }),
    );
    let table = table_of([
        ("id", Arc::new(Int64Array::from_iter_values(0..ROWS)) as ArrayRef),
        ("grid", Arc::new(grids)),
    ]);
    let mut parquet = ArrowWriter::try_new(Vec::new(), table.schema(), None).unwrap();
    let mut stream = StreamWriter::try_new(Vec::new(), &table.schema()).unwrap();
    parquet.write(&table).unwrap();
    stream.write(&table).unwrap();
    for file in [parquet.into_inner().unwrap(), stream.into_inner().unwrap()] {
        let [alone, shared] = [1, 3].map(|threads| {
            filtered(&Scanner::new().threads(threads), &[&file], FilterFormat::Original).unwrap()
        });
        assert!(alone == shared);
        let ids = rows_in(&alone)
            .into_iter()
            .map(|row| row.column(0).as_any().downcast_ref::<Int64Array>().unwrap().value(0));
        assert!(ids.eq((7..ROWS).step_by(1000)));
    }
}

/// A stream of false grids, each batch of which has the last of these names, and all as its dictionary.
fn stream_of(dictionaries: &[Vec<String>]) -> Vec<u8> {
    let batch = |names: &Vec<String>| {
        let keys = Int8Array::from(vec![Some(names.len() as i8 - 1), None]);
        let models = DictionaryArray::new(keys, Arc::new(StringArray::from(names.clone())));
        table_of([
            ("grid", Arc::new(StringArray::from(vec!["BWBWBWBWB"; 2])) as ArrayRef),
            ("model", Arc::new(models)),
        ])
    };
    let options = IpcWriteOptions::default().with_dictionary_handling(DictionaryHandling::Delta);
    let mut writer =
        StreamWriter::try_new_with_options(Vec::new(), &batch(&dictionaries[0]).schema(), options)
            .unwrap();
    dictionaries.iter().for_each(|names| writer.write(&batch(names)).unwrap());
    writer.into_inner().unwrap()
}

#[test]
fn dictionaries_that_grow_or_are_replaced_are_merged_for_a_file() {
    let names =
        |range: std::ops::Range<usize>| Vec::from_iter(range.map(|number| format!("m{number}")));
    let growing = (1..100).map(|len| names(0..len));
    let dictionaries: Vec<_> =
        growing.chain([names(50..60), names(50..110), names(0..1), names(0..3)]).collect();
    let stream = stream_of(&dictionaries);
    let expected: Vec<_> =
        dictionaries.iter().flat_map(|names| [names.last().cloned(), None]).collect();
    let groups = Scanner::new().group_by("model").tally(Input::bytes("in", &stream), None).unwrap();
    assert_eq!(groups.groups().count(), 101);
    for to in [OutputFormat::ArrowStream, OutputFormat::ArrowFile] {
        let out = filtered(&Scanner::new(), &[&stream], FilterFormat::OriginalIf(to)).unwrap();
        let name = |row: &RecordBatch| {
            let models = row.column(1).as_dictionary::<Int8Type>();
            models.key(0).map(|key| models.values().as_string::<i32>().value(key).to_owned())
        };
        assert_eq!(rows_in(&out).iter().map(name).collect::<Vec<_>>(), expected);
        assert!(out.len() < 2 * stream.len());
    }
    let other = stream_of(&[names(200..300)]);
    let too_many = [&stream, &other].map(|file| Input::bytes("in", file));
    let to = Some(OutputFormat::ArrowFile);
    let error = Scanner::new().annotate(too_many, "result", to, Vec::new()).unwrap_err();
    assert!(error.to_string().starts_with("in: found more categories"), "{error}");
}

#[test]
fn shards_that_differ_are_refused_with_the_column_and_the_difference() {
    let grid = || {
        ("grid", Arc::new(StringArray::from(vec![Grid::from_low_bits(0).to_string()])) as ArrayRef)
    };
    let id = || ("id", Arc::new(Int64Array::from(vec![1])) as ArrayRef);
    for container in CONTAINERS {
        let file = |table| file_of(&mut Rng::with_seed(1), &table, container);
        let first = file(table_of([id(), grid()]));
        for (next, message) in [
            (table_of([grid()]), "no column `id`, which the first file has"),
            (table_of([grid(), id()]), "the column `grid` where the first file has `id`"),
            (table_of([id(), grid(), ("n", id().1)]), "the column `n`, which the first file lacks"),
            (
                table_of([("id", grid().1), grid()]),
                "the column `id` as string, where the first file has int64",
            ),
        ] {
            let error = filtered(&Scanner::new(), &[&first, &file(next)], FilterFormat::Original)
                .unwrap_err();
            assert!(error.reason().contains(message), "{error}");
        }
    }
}

#[test]
fn a_filter_keeps_ordered_categories_whole_and_drops_the_unused_values_of_others() {
    let grids = Arc::new(StringArray::from(vec!["BWBWBWBWB", "BBBBBBBBB", "BWBWBWBWB"]));
    let values = Arc::new(StringArray::from(vec!["low", "PRIVATE", "high"]));
    let levels = Arc::new(DictionaryArray::new(Int8Array::from(vec![2, 1, 0]), values));
    for is_ordered in [true, false] {
        let level =
            Field::new("level", levels.data_type().clone(), true).with_dict_is_ordered(is_ordered);
        let schema = Arc::new(Schema::new(vec![Field::new("grid", DataType::Utf8, true), level]));
        let table = RecordBatch::try_new(schema, vec![grids.clone(), levels.clone()]).unwrap();
        let mut parquet = ArrowWriter::try_new(Vec::new(), table.schema(), None).unwrap();
        let mut arrow = FileWriter::try_new(Vec::new(), &table.schema()).unwrap();
        parquet.write(&table).unwrap();
        arrow.write(&table).unwrap();
        for file in [parquet.into_inner().unwrap(), arrow.into_inner().unwrap()] {
            let out = filtered(&Scanner::new(), &[&file], FilterFormat::Original).unwrap();
            let (before, after) = (rows_in(&file), rows_in(&out));
            assert_eq!(after, [before[0].clone(), before[2].clone()]);
            let dictionary =
                |rows: &[RecordBatch]| rows[0].column(1).as_any_dictionary().values().to_data();
            assert_eq!(dictionary(&after) == dictionary(&before), is_ordered);
            assert_eq!(memchr::memmem::find(&out, b"PRIVATE").is_some(), is_ordered);
        }
    }
}

#[test]
fn a_chunk_is_filtered_whole_if_its_footer_does_not_tell_where_its_dictionary_ends() {
    let grids = random_grids(&mut Rng::with_seed(1), 3000);
    let texts = StringArray::from_iter_values(grids.iter().map(Grid::to_string));
    let names = StringArray::from_iter_values((0..grids.len()).map(|row| format!("name {row}")));
    let table = table_of([("grid", Arc::new(texts) as ArrayRef), ("name", Arc::new(names))]);
    // The grids fit into a dictionary of this size, and the names do not.
    let settings = WriterProperties::builder().set_dictionary_page_size_limit(8000).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), table.schema(), Some(settings)).unwrap();
    writer.write(&table).unwrap();
    let footer = writer.finish().unwrap();
    let silent = |chunk: &ColumnChunkMetaData| {
        chunk.clone().into_builder().clear_page_encoding_stats().build().unwrap()
    };
    let chunks = footer.row_group(0).columns().iter().map(silent).collect();
    let group = footer.row_group(0).clone().into_builder().set_column_metadata(chunks);
    let (start, len) = footer.row_group(0).column(1).byte_range();
    let mut file = writer.inner()[..(start + len) as usize].to_vec();
    let footer = ParquetMetaData::new(footer.file_metadata().clone(), vec![group.build().unwrap()]);
    ParquetMetaDataWriter::new(&mut file, &footer).finish().unwrap();

    let kept = filtered(&Scanner::new(), &[&file], FilterFormat::Original).unwrap();
    let false_rows = (0..grids.len()).filter(|&row| !Table::default().get(grids[row]));
    assert!(rows_in(&kept).into_iter().eq(false_rows.map(|row| table.slice(row, 1))));
}

#[test]
fn a_chunk_with_a_nan_has_no_bounds_and_all_others_are_in_the_order_of_their_type() {
    let table = table_of([
        ("grid", Arc::new(StringArray::from(vec!["BWBWBWBWB"; 2])) as ArrayRef),
        ("plain", Arc::new(Float64Array::from(vec![1.0, 2.0]))),
        ("odd", Arc::new(Float64Array::from(vec![1.0, f64::NAN]))),
    ]);
    let file = file_of(&mut Rng::with_seed(1), &table, Container::Parquet);
    let mut annotated = Vec::new();
    Scanner::new().annotate(Input::bytes("in", &file), "result", None, &mut annotated).unwrap();
    for out in [annotated, filtered(&Scanner::new(), &[&file], FilterFormat::Original).unwrap()] {
        let footer = ParquetMetaDataReader::new().parse_and_finish(&Bytes::from(out)).unwrap();
        let has_bounds = [1, 2].map(|leaf| footer.row_group(0).column(leaf).statistics().is_some());
        assert_eq!(has_bounds, [true, false]);
        assert!(matches!(
            footer.file_metadata().column_order(1),
            ColumnOrder::TYPE_DEFINED_ORDER(_)
        ));
    }
}

#[test]
fn the_metadata_of_an_arrow_footer_is_kept_as_far_as_all_shards_share_it() {
    let table = table_of([("grid", Arc::new(StringArray::from(vec!["BWBWBWBWB"])) as ArrayRef)]);
    let shard = |number: &str| {
        let mut writer = FileWriter::try_new(Vec::new(), &table.schema()).unwrap();
        writer.write_metadata("shard", number);
        writer.write_metadata("run", "7");
        writer.write(&table).unwrap();
        writer.into_inner().unwrap()
    };
    for (second, keys) in [("1", 2), ("2", 1)] {
        let out = filtered(&Scanner::new(), &[&shard("1"), &shard(second)], FilterFormat::Original);
        let reader = FileReader::try_new(std::io::Cursor::new(out.unwrap()), None).unwrap();
        assert_eq!(
            (reader.custom_metadata().len(), &*reader.custom_metadata()["run"]),
            (keys, "7")
        );
    }
}

#[test]
fn a_large_batch_of_any_types_is_read_in_parts() {
    const ROWS: usize = 301;
    // The padding makes the batch long enough to be cut in three.
    const PADDING: usize = 60_000;
    let padding =
        FixedSizeBinaryArray::new(PADDING as i32, vec![0_u8; ROWS * PADDING].into(), None);
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let grids = random_grids(rng, ROWS);
        let table = table_of([
            ("a", any_column(rng, ROWS, Container::ArrowStream, 2)),
            ("grid", Arc::new(StringArray::from_iter_values(grids.iter().map(Grid::to_string)))),
            ("b", any_column(rng, ROWS, Container::Parquet, 2)),
            ("padding", Arc::new(padding.clone())),
        ]);
        let mut writer = StreamWriter::try_new(Vec::new(), &table.schema()).unwrap();
        writer.write(&table).unwrap();
        let kept =
            filtered(&Scanner::new(), &[&writer.into_inner().unwrap()], FilterFormat::Original);
        let false_rows = (0..ROWS).filter(|&row| !Table::default().get(grids[row]));
        let expected = false_rows.map(|row| table.slice(row, 1).project(&[0, 1, 2]).unwrap());
        let found = rows_in(&kept.unwrap()).into_iter().map(|row| row.project(&[0, 1, 2]).unwrap());
        assert!(found.eq(expected), "{seed}: {:?}", table.schema());
    }
}

#[test]
fn parquet_that_nests_past_the_limit_is_refused() {
    let file_of_depth = |depth| {
        let (open, close) = ("optional group a {".repeat(depth), "}".repeat(depth));
        let text =
            format!("message m {{ optional binary grid; {open} optional int32 a; {close} }}");
        let schema = Arc::new(parquet::schema::parser::parse_message_type(&text).unwrap());
        let writer = SerializedFileWriter::new(Vec::new(), schema, Arc::default());
        writer.unwrap().into_inner().unwrap()
    };
    let roomy = std::thread::Builder::new().stack_size(256 << 20);
    let files = roomy.spawn(move || [128, 129, 20_000].map(file_of_depth)).unwrap().join().unwrap();
    let outcomes = files.map(|file| filtered(&Scanner::new(), &[&file], FilterFormat::Original));
    let is_refused =
        outcomes.map(|outcome| outcome.is_err_and(|it| it.to_string().contains("128 levels")));
    assert_eq!(is_refused, [false, true, true]);
}
