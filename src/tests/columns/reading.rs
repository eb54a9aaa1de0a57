//! Parquet and Arrow files: many row groups on many threads, and damage.

use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::{ArrayRef, BooleanArray, Int64Array, ListArray, RecordBatch, StringArray};
use fastrand::Rng;
use parquet::arrow::ArrowWriter;
use parquet::file::properties::WriterProperties;

use super::{random_grids, read, written};
use crate::batch::Needs;
use crate::board::Grid;
use crate::crosscheck;
use crate::format::OutputFormat;
use crate::scanner::Scanner;
use crate::source::Input;

/// Its dictionaries overflow, so that each column goes on without one.
fn parquet_of(grids: &[Option<Grid>], rows_per_group: usize) -> Vec<u8> {
    let ids: ArrayRef = Arc::new(Int64Array::from_iter_values(0..grids.len() as i64));
    let texts = grids.iter().map(|grid| grid.map(|grid| grid.to_string()));
    let texts: ArrayRef = Arc::new(StringArray::from_iter(texts));
    let batch = RecordBatch::try_from_iter([("id", ids), ("grid", texts)]).unwrap();
    let properties = WriterProperties::builder()
        .set_max_row_group_row_count(Some(rows_per_group))
        .set_dictionary_page_size_limit(500)
        .set_write_batch_size(50);
    let mut writer =
        ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn rows_and_the_first_error_come_in_order_on_any_threads() {
    let mut rng = Rng::with_seed(1);
    let mut grids: Vec<_> = random_grids(&mut rng, 20_000).into_iter().map(Some).collect();
    grids[12_345] = None;
    grids[17_000] = None;
    let masks: Vec<_> = grids.iter().map(|grid| grid.map(Grid::mask)).collect();
    for (rows_per_group, threads) in [(700, 1), (700, 4), (20_000, 2)] {
        let file = parquet_of(&grids, rows_per_group);
        let scanner = Scanner::new().threads(threads);
        let stopped = crosscheck::run(&scanner, Needs::MASKS, Input::bytes("in", &file));
        assert!(stopped.error.unwrap().starts_with("in: row 12345: found a null"));
        assert_eq!(stopped.records.len(), 12_345);
        let all =
            crosscheck::run(&scanner.skip_invalid(true), Needs::MASKS, Input::bytes("in", &file));
        assert!(all.records.iter().map(|record| record.mask).eq(masks.iter().copied()));
    }
}

#[test]
fn no_cut_and_no_changed_byte_causes_a_panic_or_a_short_count() {
    let mut rng = Rng::with_seed(2);
    let grids = random_grids(&mut rng, 12);
    let scanner = Scanner::new().threads(1);
    for format in [OutputFormat::Parquet, OutputFormat::Arrow, OutputFormat::ArrowStream] {
        let file = written(&grids, format);
        assert_eq!(read(&scanner, Input::bytes("in", &file)).unwrap(), grids);
        for at in 1..file.len() {
            assert!(
                read(&scanner, Input::bytes("in", &file[..at])).is_err(),
                "{format} cut at {at}"
            );
            let mut damaged = file.clone();
            damaged[at] ^= rng.choice([1, 0x40, 0x80, 0xFF]).unwrap();
            if let Ok(found) = read(&scanner, Input::bytes("in", &damaged)) {
                assert_eq!(found.len(), grids.len(), "{format} changed at {at}");
            }
        }
    }
}

#[test]
fn batches_in_memory_are_cut_for_the_threads_and_may_have_a_large_dictionary() {
    let grids = random_grids(&mut Rng::with_seed(3), 3000);
    let values = StringArray::from_iter_values(grids.iter().map(Grid::to_string));
    let keys = arrow_array::Int32Array::from_iter_values((0..300_000).map(|row| row * 7 % 3000));
    let expected: Vec<_> = keys.values().iter().map(|&key| grids[key as usize]).collect();
    let column: ArrayRef = Arc::new(arrow_array::DictionaryArray::new(keys, Arc::new(values)));
    let batch = RecordBatch::try_from_iter([("grid", column)]).unwrap();
    let input = Input::batches("in", batch.schema(), vec![batch.clone()]);
    assert!(read(&Scanner::new().threads(3), input).unwrap() == expected);

    let other = Input::batches("in", Arc::new(arrow_schema::Schema::empty()), vec![batch]);
    assert_eq!(
        read(&Scanner::new(), other).unwrap_err().reason(),
        "found other columns in batch 0, expected those of the schema"
    );
}

fn input_of<const N: usize>(columns: [(&str, ArrayRef); N]) -> Input<'static> {
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    Input::batches("in", batch.schema(), vec![batch])
}

#[test]
fn a_null_among_boolean_answers_is_no_answer() {
    let answers = vec![Some(true), None, Some(false)];
    let input = || {
        let grids = Arc::new(StringArray::from(vec!["BWBBWWBWB"; 3]));
        input_of([("grid", grids), ("answer", Arc::new(BooleanArray::from(answers.clone())))])
    };
    let error = crosscheck::run(&Scanner::new(), Needs::ANSWERS, input()).error.unwrap();
    assert!(error.starts_with("in: row 1: "), "{error}");
    let optional = Needs { answers_optional: true, ..Needs::ANSWERS };
    let records = crosscheck::run(&Scanner::new(), optional, input()).records;
    assert_eq!(records.iter().map(|record| record.answer).collect::<Vec<_>>(), answers);
}

#[test]
fn cells_that_are_numbers_may_have_zero_for_black() {
    let cells = [[1, 0, 1, 1, 0, 0, 1, 0, 1].map(Some)].map(Some);
    let column = Arc::new(ListArray::from_iter_primitive::<Int8Type, _, _>(cells));
    let scanner = Scanner::new().cells("01".parse().unwrap());
    let grids = read(&scanner, input_of([("grid", column)])).unwrap();
    assert_eq!(grids, ["WBW/WBB/WBW".parse().unwrap()]);
}
