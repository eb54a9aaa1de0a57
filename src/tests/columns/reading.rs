//! The grids, answers and groups in columns of any type.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::{
    ArrayRef, BooleanArray, FixedSizeListArray, Int64Array, ListArray, RecordBatch, StringArray,
    StructArray,
};
use arrow_schema::{Field, Schema};
use fastrand::Rng;
use parquet::arrow::ArrowWriter;
use parquet::file::properties::WriterProperties;

use super::tables::{any_column, file_of, grid_columns};
use super::{CONTAINERS, table_of};
use crate::batch::Needs;
use crate::board::Grid;
use crate::crosscheck;
use crate::scanner::{Answers, Grading, Scanner};
use crate::simd::Simd;
use crate::source::Input;
use crate::tests::paths::paths_of;
use crate::tests::{random_grids, read};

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
fn typed_loops_give_what_the_rules_do_and_take_nearly_all_values() {
    for seed in 0..90 {
        let rng = &mut Rng::with_seed(seed);
        let container = rng.choice(CONTAINERS).unwrap();
        let (rows, nulls) =
            (rng.choice([40, 1500, 1500, 30_000]).unwrap(), rng.choice([0, 0, 5]).unwrap());
        let few = random_grids(rng, 30);
        let grids: Vec<_> = (0..rows)
            .map(|row| rng.choice(&few).copied().filter(|_| row == 0 || rng.u8(..100) >= nulls))
            .collect();
        let group = std::iter::repeat_with(|| any_column(rng, rows, container, 1))
            .find(|column| !column.data_type().is_nested())
            .unwrap();
        let answers = Arc::new(BooleanArray::from_iter((0..rows).map(|_| Some(rng.bool()))));
        let columns = ["grid", "b", "c", "d", "e", "f", "g", "h", "i"]
            .into_iter()
            .zip(grid_columns(rng, &grids));
        let table = table_of(columns.chain([("answer", answers as ArrayRef), ("group", group)]));
        let file = (rows < 30_000).then(|| file_of(rng, &table, container));
        let input = || match &file {
            Some(file) => Input::bytes("in", file),
            None => Input::batches(
                "in",
                table.schema(),
                vec![table.slice(0, 3), table.slice(3, rows - 3)],
            ),
        };
        let mut scanner = Scanner::new()
            .skip_invalid(true)
            .simd(rng.choice(Simd::available().collect::<Vec<_>>()).unwrap());
        scanner.options.choice.groups = vec!["group".to_owned()];
        scanner.options.choice.has_answers = true;
        let needs = Needs { groups: true, ..Needs::ANSWERS };
        let plain = crosscheck::run(&scanner.clone().fast_paths(false), needs, input());
        assert!(
            plain
                .records
                .iter()
                .map(|record| record.mask)
                .eq(grids.iter().map(|grid| grid.map(Grid::mask))),
            "{seed}: {:?}",
            plain.error
        );
        let paths = paths_of(&scanner, |scanner| {
            assert!(crosscheck::run(scanner, needs, input()) == plain, "{seed}")
        });
        assert!(rows < 30_000 || paths.parser < paths.scanned / 20, "{seed}: {paths:?}");
    }
}

fn with_metadata(column: ArrayRef, entries: &[(&str, &str)]) -> Field {
    let entries = entries.iter().map(|&(key, value)| (key.to_owned(), value.to_owned()));
    Field::new("grid", column.data_type().clone(), true).with_metadata(HashMap::from_iter(entries))
}

#[test]
fn a_tensor_has_its_cells_in_their_logical_order() {
    let cells = [Some([1, 1, 1, 0, 0, 1, 0, 0, 0].map(Some))];
    let column: ArrayRef =
        Arc::new(FixedSizeListArray::from_iter_primitive::<Int8Type, _, _>(cells, 9));
    for (permutation, grid) in [("[0,1]", "BBB/WWB/WWW"), ("[1,0]", "BWW/BWW/BBW")] {
        let parameters = format!(r#"{{"shape":[3,3],"permutation":{permutation}}}"#);
        let entries = [
            ("ARROW:extension:name", "arrow.fixed_shape_tensor"),
            ("ARROW:extension:metadata", &parameters),
        ];
        let schema = Arc::new(Schema::new(vec![with_metadata(column.clone(), &entries)]));
        let table = RecordBatch::try_new(schema, vec![column.clone()]).unwrap();
        for container in CONTAINERS {
            let file = file_of(&mut Rng::with_seed(1), &table, container);
            assert_eq!(
                read(&Scanner::new(), Input::bytes("in", &file)).unwrap(),
                [grid.parse().unwrap()]
            );
        }
    }
}

#[test]
fn a_class_label_is_read_by_its_names_if_all_are_answers() {
    let table = table_of([
        ("grid", Arc::new(StringArray::from(vec!["BBBBBBBBB"])) as ArrayRef),
        ("label", Arc::new(Int64Array::from(vec![0]))),
    ]);
    for (names, answer) in [(r#"["true","false"]"#, true), (r#"["square","none"]"#, false)] {
        let features = format!(
            r#"{{"info":{{"features":{{"label":{{"names":{names},"_type":"ClassLabel"}}}}}}}}"#
        );
        let schema = Schema::clone(&table.schema())
            .with_metadata(HashMap::from([("huggingface".to_owned(), features)]));
        let table = table.clone().with_schema(Arc::new(schema)).unwrap();
        for container in CONTAINERS {
            let file = file_of(&mut Rng::with_seed(1), &table, container);
            let graded =
                Scanner::new().grade(Input::bytes("in", &file), Grading::new(Answers::Stored));
            assert_eq!(graded.unwrap().agree(), u64::from(answer));
        }
    }
}

#[test]
fn a_number_in_a_path_is_an_index_into_a_list() {
    let texts: ArrayRef = Arc::new(StringArray::from(vec!["a", "b", "c"]));
    let choices = StructArray::try_from(vec![("text", texts)]).unwrap();
    let item = Arc::new(Field::new("item", arrow_array::Array::data_type(&choices).clone(), true));
    let lists = ListArray::new(
        item,
        arrow_buffer::OffsetBuffer::from_lengths([1, 0, 2]),
        Arc::new(choices),
        None,
    );
    let table = table_of([
        ("grid", Arc::new(StringArray::from(vec!["BBBBBBBBB"; 3])) as ArrayRef),
        ("choices", Arc::new(lists)),
    ]);
    for container in CONTAINERS {
        let file = file_of(&mut Rng::with_seed(1), &table, container);
        let scanner = Scanner::new().group_by("choices.0.text").then_by("choices.1.text");
        let tally = scanner.tally(Input::bytes("in", &file), None).unwrap();
        let names: Vec<_> = tally.nested_groups(2).map(|(names, _)| names).collect();
        assert_eq!(names, [["a", "null"], ["b", "c"], ["null", "null"]]);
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
