//! What each kind of finding does to a run. The command line, the library and Python share it.

use super::{Allow, Error, Hint};

/// Something that a reader has met, other than a valid or a bad record.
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
    /// A README or a licence that was left out of a folder.
    Readme,
    /// A file of a Delta, Iceberg or Hudi table, or a cache of a Hugging Face dataset.
    TableFile,
    /// An empty file with the extension of a binary format.
    EmptyFile,
    /// A file in the folder of outputs that no input accounts for.
    StaleOutput,
    /// Fields, answers, arrays or partitions that the output would lack.
    DroppedFields,
    /// A file of a folder that is a link to another, or is named as a copy of one.
    Copy,
}

impl FindingKind {
    /// The policy table. Returns `None` for a harmless kind, which gets a note. Any other kind is
    /// refused, and the result is the [`Allow`] that lifts the refusal.
    fn refused_without(self) -> Option<Allow> {
        match self {
            Self::Title
            | Self::RepeatedHeader
            | Self::Footer
            | Self::HiddenGrid
            | Self::EmptyRow
            | Self::Inferred
            | Self::Readme => None,
            Self::TableFile => Some(Allow::TableFiles),
            Self::EmptyFile => Some(Allow::EmptyFiles),
            Self::StaleOutput => Some(Allow::StaleOutputs),
            Self::DroppedFields => Some(Allow::DroppedFields),
            Self::Copy => Some(Allow::Copies),
        }
    }
}

/// The hint on how to lift a refusal.
fn hint_for(allow: Allow) -> Hint {
    match allow {
        Allow::TableFiles => Hint::ALLOW_TABLE_FILES,
        Allow::EmptyFiles => Hint::ALLOW_EMPTY_FILES,
        Allow::StaleOutputs => Hint::ALLOW_STALE_OUTPUTS,
        Allow::DroppedFields => Hint::ALLOW_DROPPED_FIELDS,
        Allow::Copies => Hint::ALLOW_COPIES,
    }
}

/// What a finding does to the run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Treatment {
    /// The user has allowed this kind, so the run goes on silently.
    Pass,
    Note,
    /// The run ends, with this hint on how to lift the refusal.
    Refuse(Hint),
}

/// What the user tolerates in a run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Policy {
    /// Whether bad records are skipped.
    pub skip_invalid: bool,
    /// Whether every note is an error.
    pub strict: bool,
    /// Whether each refusal is lifted, indexed by [`Allow`].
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
            Some(allow) => Treatment::Refuse(hint_for(allow)),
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
