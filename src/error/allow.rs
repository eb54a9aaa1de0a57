//! The refusals that a user can lift.

use std::fmt;
use std::str::FromStr;

use super::{Error, quoted};

/// A refusal that [`Scanner::allow`](crate::scanner::Scanner::allow) can lift. It displays as, and
/// is parsed from, its name on the command line, such as `table-files`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Allow {
    /// Read the files of a Delta, Iceberg or Hudi table or of a Spark stream, including any that its
    /// log has removed, and the caches of a Hugging Face dataset.
    TableFiles,
    /// Read an empty file that has a binary format's extension as zero records.
    EmptyFiles,
    /// Write into a folder that holds files which no input accounts for.
    StaleOutputs,
    /// Write records without fields, answers, arrays or partitions that the output has no place for.
    DroppedFields,
    /// Read a file of a folder although it is a link to another, or is named as a copy of one.
    Copies,
}

impl Allow {
    /// Every refusal that can be lifted.
    #[doc(hidden)]
    pub const ALL: [Self; 5] =
        [Self::TableFiles, Self::EmptyFiles, Self::StaleOutputs, Self::DroppedFields, Self::Copies];

    /// The name that it displays as.
    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        match self {
            Self::TableFiles => "table-files",
            Self::EmptyFiles => "empty-files",
            Self::StaleOutputs => "stale-outputs",
            Self::DroppedFields => "dropped-fields",
            Self::Copies => "copies",
        }
    }
}

impl fmt::Display for Allow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Allow {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|allow| allow.name() == name).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::invalid(format!("found {}, expected one of {names}", quoted(name.as_bytes())))
        })
    }
}
