//! An Arrow schema. It is written back as it was stored, so that nothing in it can get lost.

use std::io;

use arrow_ipc::{Endianness, MessageHeader, MetadataVersion};
use bytes::Bytes;
use flatbuffers::{FlatBufferBuilder, WIPOffset};
use hashbrown::HashMap;
use serde_json::Value;

use super::message::{self, CONTINUATION};
use super::types::{self, Storage};
use crate::batch::Change;
use crate::column::{Element, ElementKind, Logical};
use crate::format::dataframe::fault::{damaged, refused};
use crate::format::dataframe::metadata;
use crate::format::dataframe::table::{FieldShape, SchemaField};

const EXTENSION_NAME: &str = "ARROW:extension:name";
const EXTENSION_METADATA: &str = "ARROW:extension:metadata";

pub(in crate::format::dataframe) struct Schema {
    pub(super) roots: Vec<Node>,
    pub fields: Vec<SchemaField>,
    pub(super) version: MetadataVersion,
    metadata: Vec<(String, String)>,
    /// For each dictionary's id, the number of the node of its values.
    dictionaries: HashMap<i64, usize>,
    /// What it was read from, and where each column's field is in that.
    flatbuffer: Bytes,
    field_offsets: Vec<usize>,
}

/// A field as far as its storage goes.
pub(super) struct Node {
    /// Its place among all nodes, each before its children.
    pub number: usize,
    pub storage: Storage,
    pub children: Vec<Node>,
}

impl Node {
    /// Which of these is the node of that number, or has it below.
    pub fn index_towards(nodes: &[Self], number: usize) -> usize {
        nodes.partition_point(|node| node.number <= number).saturating_sub(1)
    }

    fn is_like(&self, other: &Self) -> bool {
        self.storage == other.storage
            && self.children.len() == other.children.len()
            && self.children.iter().zip(&other.children).all(|(own, other)| own.is_like(other))
    }

    /// Calls `visit` with itself and with all below it.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Self)) {
        visit(self);
        self.children.iter().for_each(|child| child.walk(visit));
    }
}

impl Schema {
    /// From a message, with or without what stands before it in a stream.
    pub fn of_message(mut bytes: Bytes) -> io::Result<Self> {
        if bytes.starts_with(&CONTINUATION) {
            bytes = bytes.slice(bytes.len().min(8)..);
        }
        message::verified(&bytes, |bytes| {
            let message = arrow_ipc::root_as_message_with_opts(&message::limits(), bytes)?;
            Ok(Self::new(bytes, message.header_as_schema(), message.version()))
        })
    }

    pub(super) fn new(
        flatbuffer: &Bytes,
        schema: Option<arrow_ipc::Schema<'_>>,
        version: MetadataVersion,
    ) -> io::Result<Self> {
        let schema = schema.ok_or_else(|| damaged("it has no schema"))?;
        if schema.endianness() != Endianness::Little {
            return Err(refused("found Arrow data that is big-endian, expected little-endian"));
        }
        let stored: Vec<_> = schema.fields().into_iter().flatten().collect();
        let mut numbered = 0;
        let read: io::Result<Vec<_>> =
            stored.iter().map(|&field| read_field(field, &mut numbered)).collect();
        let (roots, fields): (Vec<_>, _) = read?.into_iter().unzip();
        let text = |text: Option<&str>| text.unwrap_or_default().to_owned();
        let metadata = schema.custom_metadata().into_iter().flatten();
        Ok(Self {
            dictionaries: index_dictionaries(&roots)?,
            roots,
            fields,
            version,
            metadata: metadata.map(|entry| (text(entry.key()), text(entry.value()))).collect(),
            flatbuffer: flatbuffer.clone(),
            field_offsets: stored.iter().map(|field| field._tab.loc()).collect(),
        })
    }

    pub fn metadata(&self, key: &str) -> Option<&[u8]> {
        self.metadata.iter().find(|entry| entry.0 == key).map(|entry| entry.1.as_bytes())
    }

    /// The node of a dictionary's values.
    pub(super) fn dictionary(&self, id: i64) -> io::Result<&Node> {
        let number = *self
            .dictionaries
            .get(&id)
            .ok_or_else(|| damaged("a dictionary belongs to no field"))?;
        let mut node = &self.roots[Node::index_towards(&self.roots, number)];
        while node.number != number {
            node = &node.children[Node::index_towards(&node.children, number)];
        }
        Ok(node)
    }

    /// For each field that has no children, whether its values are those of a dictionary.
    pub fn categorical_leaves(&self) -> Vec<bool> {
        let mut leaves = Vec::new();
        let mut is_below_keys = false;
        let mut visit = |node: &Node| {
            if node.children.is_empty() {
                leaves.push(is_below_keys);
            }
            is_below_keys = matches!(node.storage, Storage::Keys { .. });
        };
        self.roots.iter().for_each(|root| root.walk(&mut visit));
        leaves
    }

    /// The message that starts a stream of so many `rows` after this change.
    pub fn message(&self, change: &Change, rows: Option<u64>) -> Vec<u8> {
        let mut builder = FlatBufferBuilder::new();
        let schema = self.build(&mut builder, change, rows).as_union_value();
        message::framed(builder, self.version, MessageHeader::Schema, schema, 0)
    }

    pub(super) fn build<'a>(
        &self,
        builder: &mut FlatBufferBuilder<'a>,
        change: &Change,
        rows: Option<u64>,
    ) -> WIPOffset<arrow_ipc::Schema<'a>> {
        // All offsets in a flatbuffer are relative, so the old one is copied whole, as aligned words.
        let words: Vec<u64> = bytemuck::pod_collect_to_vec(&self.flatbuffer);
        let words: Vec<u64> = words.into_iter().map(u64::from_le).collect();
        let from_end = builder.create_vector(&words).value() as usize - size_of::<u32>();
        let old = |offset: &usize| WIPOffset::new((from_end - offset) as u32);
        let mut fields: Vec<_> = self.field_offsets.iter().map(old).collect();
        if let Change::Annotate(name) = change {
            fields.push(verdict_field(builder, name));
        }
        let mut entries = Vec::new();
        for (key, value) in &self.metadata {
            let changed = metadata::changed(key, value.as_bytes(), change, rows);
            let value = Some(builder.create_string(changed.as_ref().unwrap_or(value)));
            let key = Some(builder.create_string(key));
            entries.push(arrow_ipc::KeyValue::create(
                builder,
                &arrow_ipc::KeyValueArgs { key, value },
            ));
        }
        let schema = arrow_ipc::SchemaArgs {
            fields: Some(builder.create_vector(&fields)),
            custom_metadata: (!entries.is_empty()).then(|| builder.create_vector(&entries)),
            ..Default::default()
        };
        arrow_ipc::Schema::create(builder, &schema)
    }
}

/// Fields may share a dictionary, and then store its values alike.
fn index_dictionaries(roots: &[Node]) -> io::Result<HashMap<i64, usize>> {
    let mut values: HashMap<i64, &Node> = HashMap::new();
    let mut are_alike = true;
    for root in roots {
        root.walk(&mut |node| {
            if let Storage::Keys { dictionary, .. } = node.storage {
                are_alike &= values
                    .entry(dictionary)
                    .or_insert(&node.children[0])
                    .is_like(&node.children[0]);
            }
        });
    }
    let numbers = values.into_iter().map(|(id, node)| (id, node.number));
    are_alike
        .then(|| numbers.collect())
        .ok_or_else(|| damaged("fields of two types share a dictionary"))
}

fn verdict_field<'a>(
    builder: &mut FlatBufferBuilder<'a>,
    name: &str,
) -> WIPOffset<arrow_ipc::Field<'a>> {
    let field = arrow_ipc::FieldArgs {
        name: Some(builder.create_string(name)),
        nullable: true,
        type_type: arrow_ipc::Type::Bool,
        type_: Some(arrow_ipc::Bool::create(builder, &arrow_ipc::BoolArgs {}).as_union_value()),
        children: Some(builder.create_vector::<WIPOffset<arrow_ipc::Field<'_>>>(&[])),
        ..Default::default()
    };
    arrow_ipc::Field::create(builder, &field)
}

fn read_field(
    stored: arrow_ipc::Field<'_>,
    numbered: &mut usize,
) -> io::Result<(Node, SchemaField)> {
    let keys_number = *numbered;
    let number = keys_number + usize::from(stored.dictionary().is_some());
    *numbered = number + 1;
    let (mut storage, mut type_name) = types::describe(stored)?;
    let children = stored.children().into_iter().flatten().map(|child| read_field(child, numbered));
    let (children, mut inner): (Vec<_>, Vec<_>) =
        children.collect::<io::Result<Vec<_>>>()?.into_iter().unzip();
    if storage.children().is_some_and(|count| count != children.len()) {
        return Err(damaged("a field has other children than its type"));
    }
    if !inner.is_empty() {
        let named = |field: &SchemaField| match storage {
            Storage::Struct | Storage::Union { .. } => {
                format!("{}: {}", field.name, field.type_name)
            }
            _ => field.type_name.clone(),
        };
        type_name += &format!("<{}>", inner.iter().map(named).collect::<Vec<_>>().join(", "));
    }
    let mut is_transposed = false;
    if let Some(extension) = entry(stored, EXTENSION_NAME) {
        let parameters = entry(stored, EXTENSION_METADATA).unwrap_or_default();
        type_name = format!("{extension}{parameters} in {type_name}");
        is_transposed =
            extension == "arrow.fixed_shape_tensor" && swaps_rows_and_columns(parameters);
        if let ("arrow.uuid", Storage::Fixed(element)) = (extension, &mut storage) {
            element.kind = ElementKind::Logical(Logical::Uuid);
        }
    }
    let shape = match storage {
        Storage::List { is_map: true, .. } | Storage::Union { .. } => FieldShape::Other,
        Storage::Struct => FieldShape::Struct(inner),
        Storage::Runs => inner.remove(1).shape,
        _ => inner.pop().map_or(FieldShape::Leaf(number), |item| FieldShape::List(Box::new(item))),
    };
    let mut node = Node { number, storage, children };
    if let Some(encoding) = stored.dictionary() {
        let usual = || Some((Element::new(ElementKind::Signed, 4), "int32".to_owned()));
        let key = encoding.indexType().map_or_else(usual, types::integer);
        let (key, key_name) = key.ok_or_else(|| damaged("a dictionary has no sound type"))?;
        let order = if encoding.isOrdered() { "ordered " } else { "" };
        type_name = format!("{order}dictionary {}<{key_name}, {type_name}>", encoding.id());
        let storage = Storage::Keys { dictionary: encoding.id(), key };
        node = Node { number: keys_number, storage, children: vec![node] };
    }
    if !stored.nullable() {
        type_name += " not null";
    }
    let name = stored.name().unwrap_or_default().to_owned();
    Ok((node, SchemaField { name, type_name, shape, is_transposed }))
}

fn entry<'a>(field: arrow_ipc::Field<'a>, key: &str) -> Option<&'a str> {
    field.custom_metadata()?.iter().find(|entry| entry.key() == Some(key))?.value()
}

/// Whether a tensor's permutation has its two dimensions of 3 in the other order than its storage.
fn swaps_rows_and_columns(parameters: &str) -> bool {
    let tensor: Value = serde_json::from_str(parameters).unwrap_or_default();
    let order = tensor["permutation"].as_array().into_iter().flatten().filter_map(Value::as_u64);
    !order.filter(|&dimension| tensor["shape"][dimension as usize] == 3).is_sorted()
}
