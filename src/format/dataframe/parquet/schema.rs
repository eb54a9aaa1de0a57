//! The schema: a tree of fields, whose leaves are the columns that are stored.

use std::io;

use bytes::Bytes;

use super::thrift::Struct;
use super::types::{LeafType, LogicalType, Physical, element};
use crate::format::dataframe::fault::damaged;
use crate::format::dataframe::table::{FieldShape, MAX_DEPTH, SchemaField};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Repetition {
    Required = 0,
    Optional = 1,
    Repeated = 2,
}

#[derive(Clone)]
pub(super) struct Leaf {
    pub kind: LeafType,
    /// The names from its column down to itself.
    pub path: Vec<Bytes>,
    /// The definition level of a value that is there.
    pub defined: u8,
    /// For each list that it is in, the outermost first, the definition level of an item. A list
    /// that is empty has one less.
    pub lists: Vec<u8>,
    /// Its dictionary holds categories, which have a meaning even where no row has them.
    pub is_categorical: bool,
}

/// The element of the schema for a new column, and its leaf.
pub(super) fn new_column(name: &str, physical: Physical, repetition: Repetition) -> (Struct, Leaf) {
    let mut stored = Struct::default()
        .with_i32(element::TYPE, physical as i32)
        .with_i32(element::REPETITION, repetition as i32)
        .with_binary(element::NAME, name.as_bytes());
    if physical == Physical::ByteArray {
        let string = Struct::default().with_child(1, &Struct::default());
        stored =
            stored.with_i32(element::CONVERTED_TYPE, 0).with_child(element::LOGICAL_TYPE, &string);
    }
    let leaf = Leaf {
        kind: LeafType::of(&stored).expect("it has a type"),
        path: vec![Bytes::copy_from_slice(name.as_bytes())],
        defined: (repetition == Repetition::Optional).into(),
        lists: Vec::new(),
        is_categorical: false,
    };
    (stored, leaf)
}

/// The columns and the leaves of a schema that lists each element before its children.
pub(super) fn read(elements: &[Struct]) -> io::Result<(Vec<SchemaField>, Vec<Leaf>)> {
    let mut tree =
        Tree { elements: elements.iter(), leaves: Vec::new(), path: Vec::new(), lists: Vec::new() };
    let columns = tree
        .elements
        .next()
        .and_then(|root| tree.children(root, 0))
        .filter(|_| tree.elements.len() == 0);
    let columns = columns.ok_or_else(|| damaged("its schema is no sound tree"))?;
    Ok((columns.into_iter().map(Node::into_field).collect(), tree.leaves))
}

struct Node {
    name: String,
    repetition: Repetition,
    annotation: LogicalType,
    type_name: String,
    leaf: Option<usize>,
    children: Vec<Node>,
}

/// A walk through the elements, with the names and the lists above the next.
struct Tree<'a> {
    elements: std::slice::Iter<'a, Struct>,
    leaves: Vec<Leaf>,
    path: Vec<Bytes>,
    lists: Vec<u8>,
}

impl Tree<'_> {
    fn children(&mut self, parent: &Struct, defined: u8) -> Option<Vec<Node>> {
        (0..parent.int::<u32>(element::CHILDREN).unwrap_or(0)).map(|_| self.node(defined)).collect()
    }

    fn node(&mut self, above: u8) -> Option<Node> {
        let stored = self.elements.next().filter(|_| self.path.len() < MAX_DEPTH)?;
        let name = stored.binary(element::NAME)?;
        let (repetition, prefix) = match stored.int::<u8>(element::REPETITION)? {
            0 => (Repetition::Required, "required "),
            1 => (Repetition::Optional, ""),
            2 => (Repetition::Repeated, "repeated "),
            _ => return None,
        };
        let defined = above + u8::from(repetition != Repetition::Required);
        let lists_above = self.lists.len();
        self.lists.extend((repetition == Repetition::Repeated).then_some(defined));
        self.path.push(name.clone());
        let children = self.children(stored, defined)?;
        let annotation = LogicalType::of(stored);
        let leaf = (children.is_empty() && stored.has(element::TYPE)).then_some(self.leaves.len());
        let type_name = if leaf.is_some() {
            let (kind, path, lists) =
                (LeafType::of(stored)?, self.path.clone(), self.lists.clone());
            self.leaves.push(Leaf { kind, path, defined, lists, is_categorical: false });
            kind.name()
        } else {
            let inner: Vec<_> = children
                .iter()
                .map(|child| format!("{}: {}", child.name, child.type_name))
                .collect();
            format!("{}<{}>", annotation.name().as_deref().unwrap_or("struct"), inner.join(", "))
        };
        self.path.pop();
        self.lists.truncate(lists_above);
        let name = String::from_utf8_lossy(&name).into_owned();
        Some(Node {
            name,
            repetition,
            annotation,
            type_name: format!("{prefix}{type_name}"),
            leaf,
            children,
        })
    }
}

impl Node {
    /// A field that is repeated is a list of itself.
    fn into_field(self) -> SchemaField {
        if self.repetition != Repetition::Repeated {
            return self.into_item();
        }
        let (name, type_name) = (self.name.clone(), self.type_name.clone());
        SchemaField {
            name,
            type_name,
            shape: FieldShape::List(Box::new(self.into_item())),
            is_transposed: false,
        }
    }

    fn into_item(self) -> SchemaField {
        let Self { name, type_name, annotation, leaf, mut children, .. } = self;
        let is_list = matches!(&children[..], [only] if only.repetition == Repetition::Repeated);
        let shape = match (leaf, annotation) {
            (Some(leaf), _) => FieldShape::Leaf(leaf),
            (_, LogicalType::Map) => FieldShape::Other,
            (_, LogicalType::List) if is_list => {
                FieldShape::List(Box::new(children.remove(0).into_item_of(&name)))
            }
            _ => FieldShape::Struct(children.into_iter().map(Self::into_field).collect()),
        };
        SchemaField { name, type_name, shape, is_transposed: false }
    }

    /// Today the repeated field of a list has the item as its one child. In older files it is the item.
    fn into_item_of(mut self, list: &str) -> SchemaField {
        let is_legacy = self.name == "array" || self.name == format!("{list}_tuple");
        match &self.children[..] {
            [only] if !is_legacy && only.repetition != Repetition::Repeated => {
                self.children.remove(0).into_field()
            }
            _ => self.into_item(),
        }
    }
}
