//! The values that the records of a batch are grouped by.

/// What a null or an empty field is called. A string of these letters is the same group.
pub(crate) const NULL_GROUP: &[u8] = b"null";
/// While a field has no more values than this, equal ones share their id.
const MAX_SHARED: usize = 32;

/// The number of a value in its batch. The default is that of a record without the field.
#[derive(Clone, Copy, Default)]
pub(crate) struct GroupId(u32);

impl GroupId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The values of each field that records are grouped by.
#[derive(Default)]
pub(crate) struct Groups(Vec<GroupField>);

impl Groups {
    pub const NONE: &Self = &Self(Vec::new());

    pub fn field(&self, nth: usize) -> &GroupField {
        const ABSENT: &GroupField = &GroupField {
            ids: Vec::new(),
            names: GroupNames { ends: Vec::new(), text: Vec::new() },
        };
        self.0.get(nth).unwrap_or(ABSENT)
    }

    /// With an id for each of so many records.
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

/// Records may share a value, which spares a sink looking it up for each. Equal values need not.
#[derive(Default)]
pub(crate) struct GroupField {
    /// One for each record, but those at the end may be left out if they lack the field.
    pub ids: Vec<GroupId>,
    pub names: GroupNames,
}

impl GroupField {
    #[inline]
    pub fn id(&self, record: usize) -> GroupId {
        self.ids.get(record).copied().unwrap_or_default()
    }

    /// The value of a record, if it has the field.
    pub fn get(&self, record: usize) -> Option<&[u8]> {
        self.names.get(self.id(record).index())
    }

    /// Gives these records one value.
    #[inline]
    pub fn set(&mut self, records: impl IntoIterator<Item = usize>, name: &[u8]) {
        let id = self.names.add(name);
        records.into_iter().for_each(|record| self.ids[record] = id);
    }
}

/// The text of each value.
#[derive(Default)]
pub(crate) struct GroupNames {
    ends: Vec<usize>,
    text: Vec<u8>,
}

impl GroupNames {
    /// How many ids there are, with the default one.
    pub fn id_count(&self) -> usize {
        self.ends.len() + 1
    }

    /// The name whose id has this index.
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
