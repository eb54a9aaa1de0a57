//! Parquet as Impala, Hive and older Spark write it, which no Arrow writer does.

use std::sync::Arc;

use arrow_array::{ArrayRef, StringArray};
use bytes::Bytes;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType, Int96, Int96Type};
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder, WriterVersion};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use super::table_of;
use crate::scanner::{FilterFormat, Scanner};
use crate::source::Input;

/// A true and a false grid as lists of rows, each with a decimal in a byte array and an INT96.
fn file_with(list: &str) -> Vec<u8> {
    let schema = format!(
        "message m {{ {list} required binary price (DECIMAL(9, 2)); required int96 until; }}"
    );
    let schema = Arc::new(parse_message_type(&schema).unwrap());
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    let defined = writer.schema_descr().column(0).max_def_level();
    let mut group = writer.next_row_group().unwrap();

    let mut column = group.next_column().unwrap().unwrap();
    let rows = ["BWB", "BWW", "BWB", "BWB", "WBW", "BWB"].map(ByteArray::from);
    column
        .typed::<ByteArrayType>()
        .write_batch(&rows, Some(&[defined; 6]), Some(&[0, 1, 1, 0, 1, 1]))
        .unwrap();
    column.close().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column
        .typed::<ByteArrayType>()
        .write_batch(&[vec![1, 0].into(), vec![0x83].into()], None, None)
        .unwrap();
    column.close().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    let last_day = Int96::from(vec![0, 0, 5_373_484]);
    column.typed::<Int96Type>().write_batch(&[last_day; 2], None, None).unwrap();
    column.close().unwrap();

    group.close().unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn older_lists_decimals_and_timestamps_are_read_and_filtered_as_they_are() {
    for list in [
        "repeated binary grid (UTF8);",
        "optional group grid (LIST) { repeated binary array (UTF8); }",
        "optional group grid (LIST) { repeated group bag { optional binary array_element (UTF8); } }",
    ] {
        let file = file_with(list);
        let scanner = Scanner::new().group_by("price").then_by("until").then_by("grid.1");
        let tally = scanner.tally(Input::bytes("in", &file), None).unwrap();
        let groups: Vec<_> = tally
            .nested_groups(3)
            .map(|(names, counts)| (names.join(" "), counts.trues()))
            .collect();
        let expected = [("-1.25 9999-12-31 00:00:00 WBW", 0), ("2.56 9999-12-31 00:00:00 BWW", 1)];
        assert_eq!(groups, expected.map(|(names, trues)| (names.to_owned(), trues)), "{list}");

        let mut out = Vec::new();
        scanner.filter(Input::bytes("in", &file), false, FilterFormat::Original, &mut out).unwrap();
        let [before, after] =
            [file, out].map(|file| SerializedFileReader::new(Bytes::from(file)).unwrap());
        assert_eq!(
            before.metadata().file_metadata().schema(),
            after.metadata().file_metadata().schema()
        );
        let rows = |reader: SerializedFileReader<Bytes>| {
            Vec::from_iter(reader.get_row_iter(None).unwrap().map(Result::unwrap))
        };
        assert_eq!(rows(after), rows(before)[1..]);
    }
}

/// A file of one false grid, as the program `created_by` might have written it.
fn written_by(created_by: &str, properties: WriterPropertiesBuilder) -> Vec<u8> {
    let table = table_of([("grid", Arc::new(StringArray::from(vec!["BWBWBWBWB"])) as ArrayRef)]);
    let properties = properties.set_created_by(created_by.to_owned()).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), table.schema(), Some(properties)).unwrap();
    writer.write(&table).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn files_that_the_crate_is_known_to_misread_are_refused_by_their_writer() {
    // So short a page gains nothing from compression, and is marked as not compressed.
    let v2 = WriterProperties::builder()
        .set_writer_version(WriterVersion::PARQUET_2_0)
        .set_compression(Compression::SNAPPY);
    for (properties, old, new, name) in [
        (
            WriterProperties::builder(),
            "parquet-mr version 1.2.8",
            "parquet-mr version 1.10.0",
            "parquet-mr before 1.2.9",
        ),
        (
            v2,
            "parquet-cpp version 1.5.1-SNAPSHOT",
            "parquet-cpp-arrow version 18.0.0",
            "pyarrow before 3.0",
        ),
    ] {
        let count = |writer| {
            Scanner::new().count(Input::bytes("in", &written_by(writer, properties.clone())))
        };
        assert!(count(old).unwrap_err().reason().contains(name), "{old}");
        assert_eq!(count(new).unwrap().falses(), 1, "{new}");
    }
}

#[test]
fn a_column_of_an_unknown_logical_type_is_counted_beside_but_not_written_back() {
    let schema =
        "message m { required binary grid (UTF8); required fixed_len_byte_array(16) odd (UUID); }";
    let schema = Arc::new(parse_message_type(schema).unwrap());
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Default::default())
        .unwrap()
        .into_inner()
        .unwrap();
    // In Thrift's compact form the type UUID, which is member 14, becomes the unused member 9.
    let after_name = memchr::memmem::find(&file, b"odd\x6C\xEC").unwrap() + 4;
    file[after_name] = 0x9C;
    assert_eq!(Scanner::new().count(Input::bytes("in", &file)).unwrap().grids(), 0);
    let error = Scanner::new().annotate(Input::bytes("in", &file), "result", None, Vec::new());
    assert!(error.unwrap_err().reason().contains("`odd` with a logical type that is newer"));
}
