//! The values of a column that Arrow's readers take for categories.
//!
//! Their order is that of the dictionary, and then that in which any others first appear. Neither
//! that order nor the unused ones may depend on which rows are kept.

use std::io;
use std::sync::Arc;

use hashbrown::HashMap;

use super::plain::Plain;
use super::rows::{LeafReader, LeafValues};
use crate::format::dataframe::fault::unsound_page;
use crate::source::reserve;

pub(super) struct Categories {
    pub entries: Arc<Plain>,
    keys: HashMap<Vec<u8>, u32>,
}

impl Categories {
    /// Those of the next so many rows.
    pub fn read(mut reader: LeafReader, mut rows: usize) -> io::Result<Self> {
        reader.rows_at_hand()?;
        let stored = reader.entries()?;
        let (mut bytes, mut count) =
            stored.as_ref().map_or((Vec::new(), 0), |all| (all.bytes.to_vec(), all.count));
        let mut keys = HashMap::new();
        while rows > 0 {
            let now = reader.rows_at_hand()?.clamp(1, rows);
            rows -= now;
            let LeafValues::Plain(plain) = reader.read(now)?.values else { continue };
            if let Some(stored) = stored.as_ref().filter(|_| keys.is_empty()) {
                keys.extend((0..stored.count).map(|key| (stored.value(key).to_vec(), key as u32)));
            }
            for index in 0..plain.count {
                if !keys.contains_key(plain.value(index)) {
                    keys.insert(plain.value(index).to_vec(), count as u32);
                    reserve(&mut bytes, plain.stored(index).len())?;
                    bytes.extend_from_slice(&plain.bytes[plain.stored(index)]);
                    count += 1;
                }
            }
        }
        let entries = Plain::take(&mut bytes.into(), reader.leaf.kind.size, count)
            .ok_or_else(unsound_page)?;
        Ok(Self { entries: Arc::new(entries), keys })
    }

    /// Some of those rows' values, as keys.
    pub fn keyed(&self, values: LeafValues) -> io::Result<LeafValues> {
        let LeafValues::Plain(plain) = values else { return Ok(values) };
        let keys = (0..plain.count).map(|index| self.keys.get(plain.value(index)).copied());
        Ok(LeafValues::Keys(
            self.entries.clone(),
            keys.collect::<Option<_>>().ok_or_else(unsound_page)?,
        ))
    }
}
