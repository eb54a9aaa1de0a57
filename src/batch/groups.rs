//! The value that each record of a batch is grouped by.

/// The number of a value in its batch. The default stands for a null.
#[derive(Clone, Copy, Default)]
pub(crate) struct GroupId(u32);

impl GroupId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Records may share a value, which spares a sink looking it up for each. Equal values need not.
#[derive(Default)]
pub(crate) struct Groups {
    /// One for each record.
    pub ids: Vec<GroupId>,
    /// Where each value ends in `text`.
    ends: Vec<usize>,
    text: Vec<u8>,
}

impl Groups {
    pub const NONE: &Self = &Self { ids: Vec::new(), ends: Vec::new(), text: Vec::new() };

    /// The value of a record.
    pub fn get(&self, index: usize) -> Option<&[u8]> {
        self.value(self.id(index).index())
    }

    /// A format without groups has only nulls.
    #[inline]
    pub fn id(&self, index: usize) -> GroupId {
        self.ids.get(index).copied().unwrap_or_default()
    }

    /// How many ids there are, with that of a null.
    pub fn id_count(&self) -> usize {
        self.ends.len() + 1
    }

    /// The value whose id has this index.
    pub fn value(&self, index: usize) -> Option<&[u8]> {
        let ends = &self.ends[..index];
        let start = ends.iter().nth_back(1).copied().unwrap_or(0);
        Some(&self.text[start..*ends.last()?])
    }

    #[inline]
    pub fn add(&mut self, value: &[u8]) -> GroupId {
        self.text.extend_from_slice(value);
        self.ends.push(self.text.len());
        GroupId(self.ends.len() as u32)
    }

    /// Gives these records one value.
    #[inline]
    pub fn set(&mut self, indices: impl IntoIterator<Item = usize>, value: &[u8]) {
        let id = self.add(value);
        indices.into_iter().for_each(|index| self.ids[index] = id);
    }

    /// New records have no value.
    #[inline]
    pub(super) fn resize(&mut self, len: usize) {
        self.ids.resize(len, GroupId::default());
        if len == 0 {
            self.ends.clear();
            self.text.clear();
        }
    }
}
