//! From an input to bytes: opening, looking ahead, decompressing, and cutting into chunks.

mod chunks;
mod copies;
mod cursor;
mod folder;
mod input;
mod kinds;
mod layers;
mod listing;
mod live;
mod managed;
mod names;
mod outputs;
mod partition;
mod saved_dataset;
mod selection;
#[cfg(feature = "columns")]
mod stored;
mod view;

use std::fs::File;
use std::io::{self, BufRead, Read, Seek, Write};
use std::sync::Arc;

pub(crate) use chunks::{Chunk, Chunks, map};
use chunks::{Direct, Supply};
pub(crate) use copies::Copies;
pub(crate) use cursor::{Addressing, Cursor, Extent, Locator};
pub use input::Input;
use input::Origin;
pub(crate) use input::{TableData, Typed, stdin_as_file};
use kinds::extension;
pub use kinds::{Format, OutputFormat, VerdictFormat};
use layers::{BoxedRead, Metered};
pub(crate) use layers::{Compression, Meter};
#[cfg(test)]
pub(crate) use live::quiet;
use live::{PutOff, is_quiet};
pub(crate) use managed::ManagedFiles;
pub(crate) use outputs::check_for_stale_outputs;
pub(crate) use partition::Partition;
pub use selection::Selection;
#[cfg(feature = "columns")]
pub(crate) use stored::{Stored, StoredReader, StoredWriter};
pub(crate) use view::{MAX_RECORD_LEN, MAX_STEP_LEN, View};

use crate::error::{Error, Place, Result, printable};
use crate::exec::Cancel;

/// How much is read at a time when looking ahead. A smaller file is never mapped.
const HEAD: usize = 64 << 10;
/// The most layers of nested compression that are undone.
const MAX_LAYERS: usize = 4;

pub(crate) const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

/// An open input, with a buffer for looking ahead.
pub(crate) struct Source<'a> {
    name: String,
    reader: BoxedRead<'a>,
    /// The bytes that have been read ahead. `buffer[start..]` is unconsumed, and begins at input
    /// offset `origin`.
    buffer: Vec<u8>,
    start: usize,
    origin: u64,
    ended: bool,
    /// A read error that occurred after the buffered bytes. It is reported only when more bytes are
    /// needed, since an error in the buffer comes first.
    put_off: Option<io::Error>,
    /// Random access to the same bytes as `reader`, unless they are decompressed or transcoded.
    direct: Option<Direct<'a>>,
    meter: Meter,
    size_check: SizeCheck,
    /// The outermost layer of compression.
    pub compression: Option<Compression>,
    /// Typed values in memory. Such a source has no bytes until [`Self::replace`] supplies them.
    pub typed: Option<Typed<'a>>,
}

/// A regular file and the size that it had when it was opened.
#[derive(Clone, Default)]
pub(crate) struct SizeCheck(Option<(Arc<File>, u64)>);

impl SizeCheck {
    /// Fails if the file has shrunk. Reading it would otherwise have given a short count, or a page
    /// of zeros.
    pub fn verify(&self, name: &str) -> Result<()> {
        match &self.0 {
            Some((file, len)) if file.metadata().is_ok_and(|now| now.len() < *len) => {
                Err(Error::read(name, io::Error::other("the file shrank while it was being read")))
            }
            _ => Ok(()),
        }
    }
}

impl<'a> Source<'a> {
    pub fn open(Input { name, origin, .. }: Input<'a>, cancel: &Cancel) -> Result<Self> {
        let mut source = Self {
            name,
            reader: Box::new(io::empty()),
            buffer: Vec::new(),
            start: 0,
            origin: 0,
            ended: false,
            put_off: None,
            direct: None,
            meter: Meter::default(),
            size_check: SizeCheck::default(),
            compression: None,
            typed: None,
        };
        let stored: io::Result<BoxedRead<'a>> = match origin {
            Origin::Path(path) => open_file(&path).and_then(|file| source.adopt(file)),
            Origin::Stdin => stdin_as_file().and_then(|file| source.adopt(file)),
            Origin::BoxedRead(reader) => Ok(reader),
            Origin::Typed(typed) => return Ok(Self { typed: Some(typed), ..source }),
            Origin::Bytes(bytes) => {
                source.direct = Some(Direct::Bytes(bytes));
                Ok(Box::new(bytes))
            }
        };
        let stored = stored.map_err(|error| source.failed(error))?;
        source.reader = Box::new(Metered { stored, meter: source.meter(), cancel: cancel.clone() });
        for layers in 0.. {
            let Some(compression) = Compression::of(source.peek_head(4)?) else { break };
            if layers == MAX_LAYERS {
                let message = format!(
                    "found more than {MAX_LAYERS} layers of compression, which is the limit"
                );
                return Err(Error::invalid(message).at(Place::whole(&source.name)));
            }
            source.wrap(|stored| compression.decoder(stored))?;
            source.compression.get_or_insert(compression);
        }
        Ok(source)
    }

    fn adopt(&mut self, mut file: File) -> io::Result<BoxedRead<'a>> {
        // A Windows console has no metadata.
        let Ok(metadata) = file.metadata() else { return Ok(Box::new(file)) };
        let from_start = metadata.is_file() && file.stream_position().is_ok_and(|at| at == 0);
        let file = Arc::new(file);
        #[cfg(unix)]
        if !metadata.is_file() {
            return Ok(Box::new(live::Pipe::new(file)));
        }
        if metadata.is_file() {
            self.size_check = SizeCheck(Some((file.clone(), metadata.len())));
        }
        if from_start && metadata.len() > HEAD as u64 {
            self.direct = Some(Direct::File(file.clone(), metadata.len()));
        }
        Ok(Box::new(file))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn meter(&self) -> Meter {
        self.meter.clone()
    }

    pub fn size_check(&self) -> SizeCheck {
        self.size_check.clone()
    }

    fn failed(&self, error: io::Error) -> Error {
        Error::read(&self.name, error)
    }

    /// Returns the unconsumed bytes: at least `len` of them, unless the input ends sooner.
    pub fn peek(&mut self, len: usize) -> Result<View<'_>> {
        self.peek_for(len, len)
    }

    /// Like [`Self::peek`], but reads on to `wanted` bytes if they come without a wait or an error.
    pub fn peek_for(&mut self, len: usize, wanted: usize) -> Result<View<'_>> {
        while self.buffer.len() - self.start < len && !self.ended {
            if let Some(error) = self.put_off.take().filter(|error| !is_quiet(error)) {
                return Err(self.failed(error));
            }
            self.buffer.drain(..std::mem::take(&mut self.start));
            let missing = wanted.max(HEAD) - self.buffer.len();
            self.buffer.reserve_exact(missing);
            match self.reader.by_ref().take(missing as u64).read_to_end(&mut self.buffer) {
                Ok(read) => self.ended = read < missing,
                Err(error) => self.put_off = Some(error),
            }
        }
        Ok(View { bytes: &self.buffer[self.start..], origin: self.origin, last: self.ended })
    }

    /// Peeks far enough to find a magic number in the first `len` bytes. No magic number starts
    /// with a line of text, so one such line is enough, and a typed line is not held up.
    pub fn peek_head(&mut self, len: usize) -> Result<&[u8]> {
        let mut needed = 1;
        loop {
            let view = self.peek(needed)?;
            let has_line =
                || view.bytes.utf8_chunks().next().is_some_and(|text| text.valid().contains('\n'));
            if view.last || view.bytes.len() >= len || has_line() {
                return Ok(&self.buffer[self.start..]);
            }
            needed = view.bytes.len() + 1;
        }
    }

    /// Consumes `len` bytes that were peeked at, and advances the cursor over them.
    pub fn consume(&mut self, len: usize, cursor: &mut Cursor) {
        cursor.pass(&self.buffer, self.start..self.start + len);
        self.start += len;
        self.origin += len as u64;
    }

    /// Prepares the source as UTF-8 text: transcodes UTF-16, and skips a byte-order mark. Returns
    /// whether there was a mark.
    pub fn expect_text(&mut self) -> Result<bool> {
        let head = self.peek_head(layers::FOREIGN_HEAD_LEN)?;
        if let Some((kind, advice)) = layers::foreign_kind(head) {
            let message = format!("found {kind}, which is not read; {advice}");
            return Err(Error::invalid(message).for_lack_of_grids().at(Place::whole(&self.name)));
        }
        let is_utf16 = layers::is_utf16(head);
        if is_utf16 {
            self.wrap(|stored| Ok(layers::from_utf16(stored)))?;
        }
        let has_mark = self.peek_head(BYTE_ORDER_MARK.len())?.starts_with(BYTE_ORDER_MARK);
        if has_mark {
            self.start += BYTE_ORDER_MARK.len();
            self.origin += BYTE_ORDER_MARK.len() as u64;
        }
        Ok(has_mark || is_utf16)
    }

    /// Takes all the unconsumed bytes as a reader, and leaves the source empty.
    fn take_rest(&mut self) -> BoxedRead<'a> {
        let mut ahead = io::Cursor::new(std::mem::take(&mut self.buffer));
        ahead.set_position(std::mem::take(&mut self.start) as u64);
        let reader = std::mem::replace(&mut self.reader, Box::new(io::empty()));
        // Reading a terminal again after its end would wait for more input.
        if self.ended {
            Box::new(ahead)
        } else {
            Box::new(ahead.chain(PutOff(self.put_off.take())).chain(reader))
        }
    }

    fn wrap(
        &mut self,
        layer: impl FnOnce(BoxedRead<'a>) -> io::Result<BoxedRead<'a>>,
    ) -> Result<()> {
        let reader = layer(self.take_rest()).map_err(|error| self.failed(error))?;
        self.reader = reader;
        self.direct = None;
        self.ended = false;
        Ok(())
    }

    /// Replaces the rest of the source with other bytes, such as those of an archive's member.
    pub fn replace(&mut self, reader: impl Read + Send + 'a) -> Result<()> {
        self.wrap(|_| Ok(Box::new(reader)))
    }

    /// Replaces the rest of the source with a slice, which all threads can read in place.
    pub fn replace_with_slice(&mut self, bytes: &'a [u8]) -> Result<()> {
        self.replace(bytes)?;
        self.direct = Some(Direct::Bytes(bytes));
        Ok(())
    }

    /// Replaces the rest of the source with the reader that `reorder` returns. `reorder` gets a
    /// file, and the offset and length of the bytes in it. The file is the input itself, or a
    /// temporary copy of at most `limit` bytes.
    pub fn reorder<R: Read + Send + 'a>(
        &mut self,
        limit: u64,
        reorder: impl FnOnce(Arc<File>, u64, u64) -> Result<R>,
    ) -> Result<()> {
        let reader = if let Some(Direct::File(file, len)) = self.direct.clone() {
            reorder(file, self.origin, len.saturating_sub(self.origin))?
        } else {
            let (file, len) =
                spool(self.take_rest().take(limit)).map_err(|error| self.failed(error))?;
            reorder(Arc::new(file), 0, len)?
        };
        self.replace(reader)
    }

    /// Returns the rest of the input as chunks. A file that cannot be mapped is read instead.
    pub fn into_chunks(mut self, mmap: bool) -> Chunks<'a> {
        let direct = self.direct.take().filter(|direct| match direct {
            Direct::Bytes(_) => true,
            Direct::File(file, len) => {
                mmap && !self.ended && self.origin < *len && chunks::map(file, 0..1).is_ok()
            }
        });
        if let Some(Direct::File(file, _)) = &direct {
            // Standard input may be shared with a later reader, which expects it to be consumed.
            let _ = (&**file).seek(io::SeekFrom::End(0));
        }
        let supply = direct.map_or_else(|| Supply::Stream(self.take_rest()), Supply::Direct);
        Chunks { supply, offset: self.origin, meter: self.meter, ended: false }
    }
}

/// Opens a file. A named pipe is opened without waiting for its writer, since that wait could not
/// be cancelled.
fn open_file(path: &std::path::Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(target_os = "linux")]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        rustix::fs::OFlags::NONBLOCK.bits().cast_signed(),
    );
    match options.read(true).open(path) {
        // Another process holds a lease on the file, and has now been asked to release it.
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => File::open(path),
        opened => opened,
    }
}

/// Copies a stream to a temporary file, and returns that file with its length.
fn spool(stream: impl Read) -> io::Result<(File, u64)> {
    let mut stream = io::BufReader::with_capacity(1 << 20, stream);
    let mut file = tempfile::tempfile().map_err(in_temporary_file)?;
    loop {
        let bytes = match stream.fill_buf() {
            Err(error) if is_quiet(&error) => continue,
            bytes => bytes?,
        };
        if bytes.is_empty() {
            return file.stream_position().map(|len| (file, len));
        }
        file.write_all(bytes).map_err(in_temporary_file)?;
        let len = bytes.len();
        stream.consume(len);
    }
}

/// Rewords an error to name the folder for temporary files, and not the user's file.
pub(crate) fn in_temporary_file(error: io::Error) -> io::Error {
    let folder = printable(std::env::temp_dir().display().to_string().as_bytes());
    io::Error::new(
        error.kind(),
        format!("a temporary file in {folder} is needed, and TMPDIR says where those go: {error}"),
    )
}
