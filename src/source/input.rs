//! What a caller hands over to be read.

use std::fmt;
use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Selection;
use super::layers::Compression;
use crate::error::Note;

/// Something to read grids from, with a name for errors.
///
/// The methods of [`Scanner`](crate::Scanner) take one input, or any sequence of them.
pub struct Input<'a> {
    pub(super) name: String,
    pub(super) origin: Origin<'a>,
    /// For a file that was found in a folder, its path relative to that folder.
    pub(super) inside: Option<PathBuf>,
    /// Whether such a file is a symbolic link.
    pub(super) is_link: bool,
    /// The globs that choose among a folder's files, or that have chosen this file.
    pub(super) selection: Arc<Selection>,
    /// For the first file of a folder, the note on the files that were left out.
    pub(crate) folder_note: Option<Note>,
    /// The input's own output file, when each input has one.
    pub(crate) output: Option<PathBuf>,
}

pub(super) enum Origin<'a> {
    Path(PathBuf),
    Stdin,
    Bytes(&'a [u8]),
    BoxedRead(Box<dyn Read + Send + 'a>),
    Typed(Typed<'a>),
}

/// Typed values in memory, which need no detection.
pub(crate) enum Typed<'a> {
    Array {
        bytes: &'a [u8],
        dtype: String,
        shape: Vec<usize>,
        strides: Vec<isize>,
    },
    #[cfg(feature = "columns")]
    Table(TableData),
}

/// Where the rows of a Parquet or Arrow table are.
#[derive(Clone, Debug)]
pub(crate) enum TableData {
    #[cfg(feature = "columns")]
    Stored(super::stored::Stored),
    #[cfg(feature = "columns")]
    Batches(arrow_schema::SchemaRef, Vec<arrow_array::RecordBatch>),
}

impl<'a> Input<'a> {
    fn new(name: String, origin: Origin<'a>) -> Self {
        Self {
            name,
            origin,
            inside: None,
            is_link: false,
            selection: Arc::default(),
            folder_note: None,
            output: None,
        }
    }

    /// A file or [a folder](Self::files). It is opened only when the scan is about to read it. A
    /// regular file is mapped into memory, so it must not change meanwhile; see
    /// [`Scanner::mmap`](crate::scanner::Scanner::mmap).
    pub fn path(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        Self::new(path.display().to_string(), Origin::Path(path.to_owned()))
    }

    /// Standard input, named `<stdin>`. If it is a regular file, it is mapped too. What
    /// [`io::stdin`] has already buffered is not seen; use [`Input::reader`] then.
    pub fn stdin() -> Self {
        Self::new("<stdin>".to_owned(), Origin::Stdin)
    }

    /// Bytes in memory.
    pub fn bytes(name: impl Into<String>, bytes: &'a [u8]) -> Self {
        Self::new(name.into(), Origin::Bytes(bytes))
    }

    /// Any reader. It needs no buffering.
    pub fn reader(name: impl Into<String>, reader: impl Read + Send + 'a) -> Self {
        Self::new(name.into(), Origin::BoxedRead(Box::new(reader)))
    }

    /// An array in memory, described as NumPy describes it, and read as its `.npy` file would be.
    /// `dtype` is such as `<u2`, and a stride is in bytes. `bytes` starts at the element with the
    /// lowest address. An array that does not fit its description is an error when it is read.
    ///
    /// ```
    /// use gridscan::{Input, Scanner};
    ///
    /// // Every second mask, backwards.
    /// let bytes = [341_u16, 999, 333].map(u16::to_le_bytes).concat();
    /// let masks = Input::array("masks", &bytes, "<u2", &[2], &[-4]);
    /// assert_eq!(Scanner::new().count(masks)?.falses(), 1);
    /// # Ok::<(), gridscan::Error>(())
    /// ```
    pub fn array(
        name: impl Into<String>,
        bytes: &'a [u8],
        dtype: &str,
        shape: &[usize],
        strides: &[isize],
    ) -> Self {
        let array = Typed::Array {
            bytes,
            dtype: dtype.to_owned(),
            shape: shape.to_vec(),
            strides: strides.to_vec(),
        };
        Self::new(name.into(), Origin::Typed(array))
    }

    /// Arrow record batches, read as an Arrow file of them would be, without a copy. The types are
    /// those of version 60 of the Arrow crates.
    #[cfg(feature = "columns")]
    pub fn batches(
        name: impl Into<String>,
        schema: arrow_schema::SchemaRef,
        batches: Vec<arrow_array::RecordBatch>,
    ) -> Self {
        Self::new(name.into(), Origin::Typed(Typed::Table(TableData::Batches(schema, batches))))
    }

    /// The path, if the input was made by [`Self::path`].
    pub fn as_path(&self) -> Option<&Path> {
        match &self.origin {
            Origin::Path(path) => Some(path),
            _ => None,
        }
    }

    /// Whether this is standard input.
    #[doc(hidden)]
    pub fn is_stdin(&self) -> bool {
        matches!(self.origin, Origin::Stdin)
    }
}

impl Input<'_> {
    /// The input's size, if it is a regular file or bytes in memory, which can be read without
    /// waiting for a writer.
    pub(crate) fn stored_len(&self) -> Option<u64> {
        match &self.origin {
            Origin::Path(path) => {
                path.metadata().ok().filter(Metadata::is_file).map(|file| file.len())
            }
            Origin::Bytes(bytes) => Some(bytes.len() as u64),
            Origin::Stdin | Origin::BoxedRead(_) | Origin::Typed(_) => None,
        }
    }

    /// Whether the input is compressed. Call it only if there is a [size](Self::stored_len), since
    /// it reads the first bytes.
    pub(crate) fn is_compressed(&self) -> bool {
        let mut start = [0; 4];
        let head = match &self.origin {
            Origin::Path(path)
                if File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() =>
            {
                &start[..]
            }
            Origin::Bytes(bytes) => bytes,
            _ => &[],
        };
        Compression::of(head).is_some()
    }
}

/// A sequence of this one input.
impl IntoIterator for Input<'_> {
    type Item = Self;
    type IntoIter = std::iter::Once<Self>;

    fn into_iter(self) -> Self::IntoIter {
        std::iter::once(self)
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Input").field(&self.name).finish()
    }
}

pub(crate) fn stdin_as_file() -> io::Result<File> {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned();
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned();
    handle.map(File::from)
}
