//! Random tables of many types, and their files as the Arrow and Parquet crates write and read them.

use std::io::Cursor;
use std::sync::Arc;

use arrow_array::builder::{Int32Builder, MapBuilder, StringBuilder};
use arrow_array::types::{Int8Type, Int32Type};
use arrow_array::*;
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_ipc::CompressionType;
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use arrow_schema::{Field, FieldRef, UnionFields};
use bytes::Bytes;
use fastrand::Rng;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use parquet::basic::{Compression, Encoding};
use parquet::file::properties::{WriterProperties, WriterVersion};

use crate::batch::Container;
use crate::board::Grid;

fn field(name: &str, array: &ArrayRef) -> FieldRef {
    Arc::new(Field::new(name, array.data_type().clone(), true))
}

fn some<T>(rng: &mut Rng, rows: usize, value: impl Fn(&mut Rng) -> T) -> Vec<Option<T>> {
    let nulls = rng.choice([0, 2]).unwrap();
    (0..rows).map(|_| (rng.u8(..10) >= nulls).then(|| value(rng))).collect()
}

fn nulls(rng: &mut Rng, rows: usize) -> Option<NullBuffer> {
    Some(some(rng, rows, |_| ()).iter().map(Option::is_some).collect())
}

fn word(rng: &mut Rng) -> String {
    rng.alphabetic().to_string().repeat(rng.choice([0, 1, 5, 13, 90]).unwrap())
}

fn lists(
    items: ArrayRef,
    lens: impl IntoIterator<Item = usize>,
    nulls: Option<NullBuffer>,
) -> ArrayRef {
    Arc::new(ListArray::new(field("item", &items), OffsetBuffer::from_lengths(lens), items, nulls))
}

/// A column of any type that the container can hold, nested up to this depth.
pub fn any_column(rng: &mut Rng, rows: usize, container: Container, depth: u8) -> ArrayRef {
    let inner = |rng: &mut Rng, rows| any_column(rng, rows, container, depth - 1);
    let kinds = if container == Container::Parquet { 12 } else { 16 };
    match rng.u8(..if depth == 0 { 8 } else { kinds }) {
        0 => Arc::new(BooleanArray::from(some(rng, rows, Rng::bool))),
        1 => Arc::new(Int32Array::from(some(rng, rows, |rng| rng.i32(..) >> rng.u8(..32)))),
        2 => Arc::new(UInt64Array::from(some(rng, rows, |rng| rng.u64(..) >> rng.u8(..64)))),
        3 => Arc::new(Float64Array::from(some(rng, rows, |rng| {
            f64::from(rng.i8(..)) / rng.choice([10.0, 7.0]).unwrap()
        }))),
        4 => Arc::new(Float32Array::from(some(rng, rows, |rng| {
            f32::from(rng.i8(..)) / rng.choice([10.0, 7.0]).unwrap()
        }))),
        5 => Arc::new(Decimal128Array::from(some(rng, rows, |rng| rng.i64(..).into()))),
        6 => Arc::new(LargeStringArray::from(some(rng, rows, word))),
        7 => Arc::new(StringViewArray::from(some(rng, rows, word))),
        8 => {
            let lens = some(rng, rows, |rng| rng.usize(..4));
            let items = inner(rng, lens.iter().flatten().sum());
            lists(
                items,
                lens.iter().map(|len| len.unwrap_or(0)),
                Some(lens.iter().map(Option::is_some).collect()),
            )
        }
        9 => {
            let columns = vec![inner(rng, rows), inner(rng, rows)];
            let fields = [field("a", &columns[0]), field("b", &columns[1])];
            Arc::new(StructArray::new(fields.into(), columns, nulls(rng, rows)))
        }
        10 => {
            let mut map = MapBuilder::new(None, StringBuilder::new(), Int32Builder::new());
            for _ in 0..rows {
                for _ in 0..rng.u8(..3) {
                    map.keys().append_value(word(rng));
                    map.values().append_option(rng.bool().then_some(7));
                }
                map.append(true).unwrap();
            }
            Arc::new(map.finish())
        }
        11 => {
            let words = some(rng, rows, |rng| rng.choice(["low", "a rather high one"]).unwrap());
            Arc::new(DictionaryArray::<Int8Type>::from_iter(words))
        }
        12 => {
            let items = inner(rng, 2 * rows);
            Arc::new(FixedSizeListArray::new(field("item", &items), 2, items, nulls(rng, rows)))
        }
        13 => {
            let items = inner(rng, 20);
            let [starts, lens] =
                [17, 4].map(|limit| (0..rows).map(|_| rng.i32(0..limit)).collect());
            Arc::new(ListViewArray::new(
                field("item", &items),
                starts,
                lens,
                items,
                nulls(rng, rows),
            ))
        }
        14 => {
            let ends = Int32Array::from_iter_values(
                (1..=rows as i32).filter(|&end| end == rows as i32 || rng.u8(..4) == 0),
            );
            Arc::new(
                RunArray::<Int32Type>::try_new(&ends, &any_column(rng, ends.len(), container, 0))
                    .unwrap(),
            )
        }
        _ => {
            let children: Vec<_> = (0..2).map(|_| any_column(rng, rows, container, 0)).collect();
            let fields = UnionFields::from_iter([
                (3, field("a", &children[0])),
                (1, field("b", &children[1])),
            ]);
            let types = (0..rows).map(|_| rng.choice([1, 3]).unwrap()).collect();
            let offsets = rng.bool().then(|| (0..rows as i32).collect());
            Arc::new(UnionArray::try_new(fields, types, offsets, children).unwrap())
        }
    }
}

/// One, three or nine columns of any type that hold these grids.
pub fn grid_columns(rng: &mut Rng, grids: &[Option<Grid>]) -> Vec<ArrayRef> {
    let texts: Vec<_> = grids.iter().map(|grid| grid.map(|grid| grid.to_string())).collect();
    let part = |len: usize, nth: usize| {
        texts.iter().map(move |text| text.as_ref().map(|text| &text[nth * len..][..len]))
    };
    let cells =
        grids.iter().flatten().flat_map(|grid| (0..9).map(move |bit| grid.mask() >> bit & 1));
    let in_lists = |items: ArrayRef, len| {
        let lens = grids.iter().map(|grid| if grid.is_some() { len } else { 0 });
        vec![lists(items, lens, Some(grids.iter().map(Option::is_some).collect()))]
    };
    let sound = texts.iter().flatten();
    match rng.u8(..10) {
        0 => vec![Arc::new(StringArray::from_iter(part(9, 0)))],
        1 => vec![Arc::new(StringViewArray::from_iter(part(9, 0)))],
        2 => vec![Arc::new(DictionaryArray::<Int32Type>::from_iter(part(9, 0)))],
        3 => {
            let padded = texts.iter().map(|text| Some(text.clone()? + &" ".repeat(rng.usize(..9))));
            vec![Arc::new(StringViewArray::from_iter(padded))]
        }
        4 => (0..3).map(|row| Arc::new(StringArray::from_iter(part(3, row))) as _).collect(),
        5 => (0..9).map(|cell| Arc::new(StringArray::from_iter(part(1, cell))) as _).collect(),
        6 => (0..9)
            .map(|cell| {
                Arc::new(Int64Array::from_iter(
                    part(1, cell).map(|cell| Some((cell? == "B").into())),
                )) as _
            })
            .collect(),
        7 => in_lists(
            Arc::new(StringArray::from_iter_values(
                sound.flat_map(|text| [0, 3, 6].map(|at| &text[at..at + 3])).collect::<Vec<_>>(),
            )),
            3,
        ),
        8 => in_lists(Arc::new(Float32Array::from_iter_values(cells.map(f32::from))), 9),
        _ => {
            let cells: BooleanArray = cells.map(|cell| Some(cell == 1)).collect();
            in_lists(lists(Arc::new(cells), vec![3; 3 * sound.count()], None), 3)
        }
    }
}

pub fn file_of(rng: &mut Rng, table: &RecordBatch, container: Container) -> Vec<u8> {
    let (rows, at_once) = (table.num_rows(), rng.choice([7, 600, 100_000]).unwrap());
    if container == Container::Parquet {
        let mut writer = ArrowWriter::try_new(
            Vec::new(),
            table.schema(),
            Some(any_properties(rng, table, at_once)),
        )
        .unwrap();
        writer.write(table).unwrap();
        return writer.into_inner().unwrap();
    }
    let codec =
        rng.choice([None, Some(CompressionType::LZ4_FRAME), Some(CompressionType::ZSTD)]).unwrap();
    let options = IpcWriteOptions::default().try_with_compression(codec).unwrap();
    let batches =
        (0..rows).step_by(at_once).map(|first| table.slice(first, at_once.min(rows - first)));
    if container == Container::ArrowFile {
        let mut writer =
            FileWriter::try_new_with_options(Vec::new(), &table.schema(), options).unwrap();
        batches.for_each(|batch| writer.write(&batch).unwrap());
        return writer.into_inner().unwrap();
    }
    let mut writer =
        StreamWriter::try_new_with_options(Vec::new(), &table.schema(), options).unwrap();
    batches.for_each(|batch| writer.write(&batch).unwrap());
    writer.into_inner().unwrap()
}

fn any_properties(rng: &mut Rng, table: &RecordBatch, group_rows: usize) -> WriterProperties {
    use parquet::basic::Type::{BOOLEAN, BYTE_ARRAY, DOUBLE, FLOAT, INT32, INT64};
    let codecs = [
        Compression::UNCOMPRESSED,
        Compression::SNAPPY,
        Compression::GZIP(Default::default()),
        Compression::BROTLI(Default::default()),
        Compression::LZ4,
        Compression::LZ4_RAW,
        Compression::ZSTD(Default::default()),
    ];
    let mut properties = WriterProperties::builder()
        .set_max_row_group_row_count(Some(group_rows.max(200)))
        .set_compression(rng.choice(codecs).unwrap())
        .set_writer_version(
            rng.choice([WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0]).unwrap(),
        )
        .set_dictionary_enabled(rng.bool())
        .set_dictionary_page_size_limit(rng.choice([100, 1 << 20]).unwrap())
        .set_data_page_size_limit(rng.choice([100, 1 << 20]).unwrap())
        .set_write_batch_size(50);
    let schema = parquet::arrow::ArrowSchemaConverter::new().convert(&table.schema()).unwrap();
    for leaf in schema.columns() {
        let others = match leaf.physical_type() {
            BOOLEAN => [Encoding::RLE; 2],
            INT32 | INT64 => [Encoding::DELTA_BINARY_PACKED, Encoding::BYTE_STREAM_SPLIT],
            FLOAT | DOUBLE => [Encoding::ALP, Encoding::BYTE_STREAM_SPLIT],
            BYTE_ARRAY => [Encoding::DELTA_BYTE_ARRAY, Encoding::DELTA_LENGTH_BYTE_ARRAY],
            _ => [Encoding::DELTA_BYTE_ARRAY, Encoding::BYTE_STREAM_SPLIT],
        };
        let encoding = rng.choice([Encoding::PLAIN, others[0], others[1]]).unwrap();
        properties = properties.set_column_encoding(leaf.path().clone(), encoding);
    }
    properties.build()
}

/// Each row of a file, as the crates read it.
pub fn rows_in(file: &[u8]) -> Vec<RecordBatch> {
    let batches: Result<Vec<_>, _> = match file {
        [b'P', ..] => ParquetRecordBatchReader::try_new(Bytes::copy_from_slice(file), 1 << 20)
            .unwrap()
            .collect(),
        [b'A', ..] => FileReader::try_new(Cursor::new(file), None).unwrap().collect(),
        _ => StreamReader::try_new(file, None).unwrap().collect(),
    };
    batches
        .unwrap()
        .into_iter()
        .flat_map(|batch| (0..batch.num_rows()).map(move |row| batch.slice(row, 1)))
        .collect()
}
