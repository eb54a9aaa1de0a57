//! The values that the records of a batch are grouped by.

/// The name of the group of null or empty values. The string `null` falls into the same group.
pub(crate) const NULL_GROUP: &[u8] = b"null";
/// Up to this many distinct values, a new value is searched for among the known ones, so that equal
/// values share an id. Beyond it the linear search would cost more than it saves.
const MAX_SHARED: usize = 32;

/// Identifies a group's name within one batch. The default id means that the record lacks the
/// field.
#[derive(Clone, Copy, Default)]
pub(crate) struct GroupId(u32);

impl GroupId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The values of each field that records are grouped by.
#[derive(Clone, Default)]
pub(crate) struct Groups(Vec<GroupField>);

impl Groups {
    pub const NONE: &Self = &Self(Vec::new());

    #[inline]
    pub fn field(&self, nth: usize) -> &GroupField {
        const ABSENT: &GroupField = &GroupField {
            ids: Vec::new(),
            names: GroupNames { ends: Vec::new(), text: Vec::new() },
        };
        self.0.get(nth).unwrap_or(ABSENT)
    }

    /// Returns the `nth` field, resized to hold an id for each of `records` records.
    pub(super) fn field_mut(&mut self, nth: usize, records: usize) -> &mut GroupField {
        if self.0.len() <= nth {
            self.0.resize_with(nth + 1, GroupField::default);
        }
        let field = &mut self.0[nth];
        field.ids.resize(records, GroupId::default());
        field
    }

    /// Whether no record has any of the fields.
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|field| field.names.ends.is_empty())
    }

    #[inline]
    pub(super) fn truncate(&mut self, records: usize) {
        for field in &mut self.0 {
            field.ids.truncate(records);
            if records == 0 {
                field.names.ends.clear();
                field.names.text.clear();
            }
        }
    }
}

/// The values of one grouping field in a batch.
///
/// Records with the same id have the same value, so a sink looks each id up only once. The reverse
/// does not hold: equal values may have different ids.
#[derive(Clone, Default)]
pub(crate) struct GroupField {
    /// The id of each record's value. Trailing records that lack the field may have no entry.
    pub ids: Vec<GroupId>,
    pub names: GroupNames,
}

impl GroupField {
    #[inline]
    pub fn id(&self, record: usize) -> GroupId {
        self.ids.get(record).copied().unwrap_or_default()
    }

    /// The value of a record, if it has the field.
    #[inline]
    pub fn get(&self, record: usize) -> Option<&[u8]> {
        self.names.get(self.id(record).index())
    }

    /// The records from `first` on that lack the field.
    pub fn lacking(&self, first: usize) -> impl Iterator<Item = usize> {
        (first..self.ids.len()).filter(|&record| self.ids[record].0 == 0)
    }

    /// Sets the value of the records from `first` on that lack the field.
    pub fn fill(&mut self, first: usize, name: &[u8]) {
        let id = self.names.add(name);
        self.ids[first..].iter_mut().for_each(|own| *own = if own.0 == 0 { id } else { *own });
    }

    /// Sets the value of all these records to `name`.
    #[inline]
    pub fn set(&mut self, records: impl IntoIterator<Item = usize>, name: &[u8]) {
        let id = self.names.add(name);
        records.into_iter().for_each(|record| self.ids[record] = id);
    }
}

/// The text of each value.
#[derive(Clone, Default)]
pub(crate) struct GroupNames {
    ends: Vec<usize>,
    text: Vec<u8>,
}

impl GroupNames {
    /// The number of ids, including the default id.
    pub fn id_count(&self) -> usize {
        self.ends.len() + 1
    }

    /// Returns the name of the id with this index, or `None` for the default id.
    #[inline]
    pub fn get(&self, index: usize) -> Option<&[u8]> {
        let ends = &self.ends[..index];
        let start = ends.iter().nth_back(1).copied().unwrap_or(0);
        Some(&self.text[start..*ends.last()?])
    }

    #[inline]
    pub fn add(&mut self, name: &[u8]) -> GroupId {
        if self.ends.len() <= MAX_SHARED
            && let Some(known) = (1..self.id_count()).find(|&index| self.get(index) == Some(name))
        {
            return GroupId(known as u32);
        }
        self.text.extend_from_slice(name);
        self.ends.push(self.text.len());
        GroupId(self.ends.len() as u32)
    }
}
