//! What each kind of finding does to a run. The command line, the library and Python share it.

use std::fmt;
use std::str::FromStr;

use super::{Error, Hint, quoted};

/// Something other than a sound or a bad record that reading has come across.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FindingKind {
    /// Lines above the first record or the header.
    Title,
    /// A header or a title that comes again, as in joined files.
    RepeatedHeader,
    /// A line such as `(12 rows)`.
    Footer,
    /// A comment or a line of prose that holds a grid.
    HiddenGrid,
    /// An empty line or row between the rows of a table.
    EmptyRow,
    /// A header or a grid column that was chosen by its content.
    Inferred,
    /// A record whose only candidate for the answer has another name than that of the first record.
    OtherAnswer,
    /// A `README*` or `LICENSE*` that was left out of a folder.
    Readme,
    /// A file of a Delta, Iceberg or Hudi table, or a cache of a Hugging Face dataset.
    TableFile,
    /// An empty file with the extension of a binary format.
    EmptyFile,
    /// A file in the folder of outputs that no input accounts for.
    StaleOutput,
    /// Fields, answers, arrays or partitions that the output would lack.
    DroppedFields,
}

impl FindingKind {
    /// The one table: `None` for a harmless kind, which gets a note, and otherwise the [`Allow`]
    /// that lifts its refusal.
    fn refused_without(self) -> Option<Allow> {
        match self {
            Self::Title
            | Self::RepeatedHeader
            | Self::Footer
            | Self::HiddenGrid
            | Self::EmptyRow
            | Self::Inferred
            | Self::OtherAnswer
            | Self::Readme => None,
            Self::TableFile => Some(Allow::TableFiles),
            Self::EmptyFile => Some(Allow::EmptyFiles),
            Self::StaleOutput => Some(Allow::StaleOutputs),
            Self::DroppedFields => Some(Allow::DroppedFields),
        }
    }
}

/// A refusal that [`Scanner::allow`](crate::scanner::Scanner::allow) can lift. It displays as, and
/// is parsed from, its name on the command line, such as `table-files`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Allow {
    /// Read the files of a Delta, Iceberg or Hudi table, including any that its log has removed, and
    /// the caches of a saved Hugging Face dataset.
    TableFiles,
    /// Read an empty file that has a binary format's extension as zero records.
    EmptyFiles,
    /// Write into a folder that holds files which no input accounts for.
    StaleOutputs,
    /// Write records without fields, answers, arrays or partitions that the output has no place for.
    DroppedFields,
}

impl Allow {
    /// Every refusal that can be lifted.
    pub const ALL: [Self; 4] =
        [Self::TableFiles, Self::EmptyFiles, Self::StaleOutputs, Self::DroppedFields];

    /// The name that it displays as.
    pub fn name(self) -> &'static str {
        match self {
            Self::TableFiles => "table-files",
            Self::EmptyFiles => "empty-files",
            Self::StaleOutputs => "stale-outputs",
            Self::DroppedFields => "dropped-fields",
        }
    }

    fn hint(self) -> Hint {
        match self {
            Self::TableFiles => Hint::ALLOW_TABLE_FILES,
            Self::EmptyFiles => Hint::ALLOW_EMPTY_FILES,
            Self::StaleOutputs => Hint::ALLOW_STALE_OUTPUTS,
            Self::DroppedFields => Hint::ALLOW_DROPPED_FIELDS,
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

/// What a finding does to the run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Treatment {
    /// The user has allowed it, so nothing is said.
    Pass,
    Note,
    /// The run ends, with this hint on how to lift the refusal.
    Refuse(Hint),
}

/// What the user tolerates in a run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Policy {
    /// Bad records are passed over.
    pub skip_invalid: bool,
    /// Every note is an error.
    pub strict: bool,
    /// Indexed by [`Allow`].
    allowed: [bool; Allow::ALL.len()],
}

impl Policy {
    pub fn allow(&mut self, refusal: Allow) {
        self.allowed[refusal as usize] = true;
    }

    pub fn treatment(self, kind: FindingKind) -> Treatment {
        match kind.refused_without() {
            None if self.strict => Treatment::Refuse(Hint::ALLOW_NOTES),
            None => Treatment::Note,
            Some(allow) if self.allowed[allow as usize] => Treatment::Pass,
            Some(allow) => Treatment::Refuse(allow.hint()),
        }
    }

    pub fn refuses(self, kind: FindingKind) -> bool {
        matches!(self.treatment(kind), Treatment::Refuse(_))
    }

    /// Fails with `error`, and the hint that lifts it, if findings of this kind are refused.
    pub fn check(self, kind: FindingKind, error: impl FnOnce() -> Error) -> Result<(), Error> {
        match self.treatment(kind) {
            Treatment::Refuse(hint) => Err(error().also_hinting(hint)),
            Treatment::Pass | Treatment::Note => Ok(()),
        }
    }
}
