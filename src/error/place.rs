//! Places in an input.

use std::fmt;
use std::sync::Arc;

use super::printable;

/// A place in an input. It displays as `FILE:LINE:COLUMN` in text, and with a byte offset, a
/// grid number or a row, all from 0, in a binary format. Control characters in the name are escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    name: Arc<str>,
    position: Position,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Position {
    Whole,
    Text { line: u64, column: u64 },
    Byte(u64),
    Grid(u64),
    Row(u64),
}

impl Place {
    pub(crate) fn new(name: Arc<str>, position: Position) -> Self {
        Self { name, position }
    }

    pub(crate) fn whole(name: &str) -> Self {
        Self::new(name.into(), Position::Whole)
    }

    pub(crate) fn without_column(&self) -> String {
        match self.position {
            Position::Text { line, .. } => format!("{}:{line}", Self::whole(&self.name)),
            _ => self.to_string(),
        }
    }

    /// The name of the input.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The line and the column, both from 1, if this is a place in text.
    pub fn line_and_column(&self) -> Option<(u64, u64)> {
        match self.position {
            Position::Text { line, column } => Some((line, column)),
            _ => None,
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(self.name.as_bytes()))?;
        match self.position {
            Position::Whole => Ok(()),
            Position::Text { line, column } => write!(f, ":{line}:{column}"),
            Position::Byte(offset) => write!(f, ": byte {offset}"),
            Position::Grid(index) => write!(f, ": grid {index}"),
            Position::Row(index) => write!(f, ": row {index}"),
        }
    }
}
