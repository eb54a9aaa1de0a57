//! What to try next, in terms that each front end words for itself.

use std::fmt;

use super::Allow;

/// Something that a user can set. The command line has an option for each, and other front ends
/// have names of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Setting {
    /// The key or column of the grid.
    Field,
    /// The characters for black and white.
    Cells,
    /// The input format, set to `masks`.
    MasksFormat,
    /// The input format, set to `log`.
    LogFormat,
    /// The type of values without a header.
    Raw,
    /// Passing over bad records.
    SkipInvalid,
    /// The key or column of the answers.
    Expected,
    /// A separate input of answers.
    Answers,
    /// What a missing answer counts as.
    Missing,
    /// The output format.
    Output,
    /// The output format, set to `csv`.
    CsvOutput,
    /// Treating the grid's field as a mask.
    Masks,
    /// Treating notes as errors.
    Strict,
    /// Treating a table's first row as a record.
    NoHeader,
    /// The field to group by.
    By,
    /// The name of the field that is added.
    Name,
    /// A folder with an output for each input.
    OutDir,
    /// The file that lists the bad records.
    Rejects,
    /// A glob for the files of a folder to read.
    Include,
    /// A glob for the files of a folder to leave out.
    Exclude,
    /// Lifting this refusal.
    Allow(Allow),
}

/// Writes the option of the command line, such as `--field`.
impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Field => "--field",
            Self::Cells => "--cells",
            Self::MasksFormat => "--format masks",
            Self::LogFormat => "--format log",
            Self::Raw => "--raw",
            Self::SkipInvalid => "--skip-invalid",
            Self::Expected => "--expected",
            Self::Answers => "--answers",
            Self::Missing => "--missing",
            Self::Output => "--to",
            Self::CsvOutput => "--to csv",
            Self::Masks => "--masks",
            Self::Strict => "--strict",
            Self::NoHeader => "--no-header",
            Self::By => "--by",
            Self::Name => "--name",
            Self::OutDir => "--out-dir",
            Self::Rejects => "--rejects",
            Self::Include => "--include",
            Self::Exclude => "--exclude",
            Self::Allow(refusal) => return write!(f, "--allow {refusal}"),
        })
    }
}

/// Advice that comes with an [`Error`](super::Error). It displays with the options of the command
/// line, and [`Hint::worded`] puts other names in their place.
///
/// ```
/// use gridscan::{Input, Scanner, Setting};
///
/// let error = Scanner::new().count(Input::bytes("dump", b"xoxxooxox")).unwrap_err();
/// let hint = error.hint().unwrap();
/// assert_eq!(hint.settings(), [Setting::Cells]);
/// assert_eq!(hint.worded(|_| "the Cells menu"), "name other characters with the Cells menu");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hint {
    /// The advice, with a `{}` in the place of each setting.
    advice: &'static str,
    settings: &'static [Setting],
}

impl Hint {
    /// The settings that the advice mentions.
    pub fn settings(&self) -> &[Setting] {
        self.settings
    }

    /// Formats the advice, and calls `name` for the name of each setting.
    pub fn worded<N: fmt::Display>(&self, name: impl Fn(Setting) -> N) -> String {
        let mut text = String::new();
        for (index, words) in self.advice.split("{}").enumerate() {
            text += words;
            if let Some(&setting) = self.settings.get(index) {
                text += &name(setting).to_string();
            }
        }
        text
    }
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(|setting| setting))
    }
}

impl Hint {
    /// Whether following the hint would change how the input's valid records are read.
    pub(crate) fn rereads_input(self) -> bool {
        [
            Self::NAME_CELLS,
            Self::READ_AS_MASKS,
            Self::FIELD_OF_MASKS,
            Self::NAME_OTHER_KEY,
            Self::NAME_INNER_KEY,
            Self::NAME_OTHER_VARIABLE,
        ]
        .contains(&self)
    }
}

/// Defines each hint as a constant of [`Hint`].
macro_rules! hints {
    ($($name:ident = $advice:literal $(, $setting:ident $(($value:ident))?)*;)*) => {
        impl Hint {
            $(pub(crate) const $name: Self = Self { advice: $advice, settings: &[$(Setting::$setting $((Allow::$value))?),*] };)*
        }
    };
}

hints! {
    CHOOSE_COLUMN = "choose with {}", Field;
    CHOOSE_COLUMN_BY_NUMBER = "choose by number with {}", Field;
    NAME_COLUMN = "in a table, name the grid's column with {}", Field;
    NAME_OTHER_COLUMN = "name another with {}", Field;
    NAME_OTHER_KEY = "name another key with {}", Field;
    CHOOSE_PATH = "choose one of the paths with {}", Field;
    AS_PATH = "{} takes one such as '.cases[].grid'", Field;
    SKIP_FAILED = "to count it as a bad record, use {}", SkipInvalid;
    NAME_INNER_KEY = "name the key inside it with {}", Field;
    NAME_OTHER_VARIABLE = "choose another name with {}", Field;
    NAME_CELLS = "name other characters with {}", Cells;
    READ_AS_MASKS = "to read numbers as grids, use {}", MasksFormat;
    FIELD_OF_MASKS = "to read numbers as grids, use {}", Masks;
    READ_AS_LOG = "to take the one grid in each line, use {}", LogFormat;
    READ_RAW = "for values without a header, name their type with {}, such as uint8", Raw;
    READ_CHARACTERS = "for cells without line ends, give {} the type S1", Raw;
    ALLOW_NOTES = "without {} that is only a note", Strict;
    WRITE_APART = "{} writes a file for each input", OutDir;
    RUN_APART = "give the files that differ a run of their own";
    CHECK_INCLUDE = "check {}", Include;
    CHECK_EXCLUDE = "check {}", Exclude;
    CHECK_GLOBS = "check {} and {}", Include, Exclude;
    LEAVE_OUT = "if it holds no records, leave it out with {}", Exclude;
    CHECK_BY = "check {}", By;
    CHOOSE_NAME = "choose another with {}", Name;
    CHOOSE_ANSWER_BY_NUMBER = "choose by number with {}", Expected;
    ANSWERS_APART = "to take the answers from a file, use {}; {} says what a missing one counts as", Answers, Missing;
    COUNT_MISSING = "{} says what a missing or unreadable answer counts as", Missing;
    CHOOSE_ANSWER = "choose the one to grade with {}", Expected;
    KEEP_NULL = "delete the line, or make it a bad record with {}", SkipInvalid;
    CHECK_EXPECTED = "check {}", Expected;
    CHECK_EXPECTED_OR_COUNT = "check {}; {} says what a missing answer counts as", Expected, Missing;
    FIND_ANSWERS_OR_COUNT = "name the answers' key or column with {}, or their file with {}; {} says what a missing one counts as",
        Expected, Answers, Missing;
    FIND_ANSWERS = "name the answers' key or column with {}, or their file with {}", Expected, Answers;
    MARK_INVALID = "drop {}, or use {}", SkipInvalid, CsvOutput;
    LIST_REJECTS = "keep the input's format if it is text, Parquet or Arrow, or list them with {}", Rejects;
    KEEP_ONLY_GRIDS = "{} keeps only the grids", Output;
    LEAVE_ONE_OUT = "leave one out with {}", Exclude;
    SAVE_AGAIN = "save the dataset again, or go without that part with {}", Exclude;
    CHOOSE_UNDERSCORE = "leave it out with {} '_*', or read it too with {} '*' and {} '_*'", Exclude, Include, Include;
    ALLOW_COPIES = "{} reads both", Allow(Copies);
    ALLOW_TABLE_FILES = "{} reads the files anyway, and may count too many rows", Allow(TableFiles);
    ALLOW_EMPTY_FILES = "{} reads it as zero records", Allow(EmptyFiles);
    ALLOW_STALE_OUTPUTS = "{} leaves the file in place", Allow(StaleOutputs);
    ALLOW_DROPPED_FIELDS = "{} accepts the loss", Allow(DroppedFields);
    KEEP_FORMAT_OR_DROP = "write to a file in the input's format, or pass {}", Allow(DroppedFields);
}
