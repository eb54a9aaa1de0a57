//! Readers and writers that fail, dawdle or never end.

use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use fastrand::Rng;

use super::{random_grids, read, written};
use crate::crosscheck::chunked;
use crate::error::{Error, ErrorKind};
use crate::format::{OutputFormat, VerdictFormat};
use crate::scanner::{FilterFormat, Generator, Scanner};
use crate::source::Input;

/// Moves a few bytes a call, is interrupted at every third, and fails at one.
pub struct Trickle {
    bytes: io::Cursor<Vec<u8>>,
    calls: usize,
    fail_at: Option<usize>,
}

impl Trickle {
    pub fn new(bytes: &[u8], fail_at: Option<usize>) -> Self {
        Self { bytes: io::Cursor::new(bytes.to_vec()), calls: 0, fail_at }
    }

    fn call(&mut self) -> io::Result<usize> {
        self.calls += 1;
        match self.calls {
            call if Some(call) == self.fail_at => Err(io::Error::other("injected")),
            call if call % 3 == 0 => Err(io::ErrorKind::Interrupted.into()),
            call => Ok(1 + call % 7),
        }
    }
}

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.call()?.min(buffer.len());
        self.bytes.read(&mut buffer[..len])
    }
}

impl Write for Trickle {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = self.call()?.min(bytes.len());
        self.bytes.write(&bytes[..len])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.call()
            .or_else(|error| {
                if error.kind() == io::ErrorKind::Interrupted { self.call() } else { Err(error) }
            })
            .map(drop)
    }
}

#[test]
fn a_failure_of_any_read_is_an_error() {
    let grids = random_grids(&mut Rng::with_seed(1), 12);
    let lines = written(&grids, OutputFormat::Lines);
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&lines).unwrap();
    let formats = [
        OutputFormat::Lines,
        OutputFormat::Json,
        OutputFormat::Csv,
        OutputFormat::Npy,
        OutputFormat::G9,
    ];
    let compressed = [gzip.finish().unwrap(), zstd::encode_all(&lines[..], 1).unwrap()];
    for bytes in formats.map(|format| written(&grids, format)).into_iter().chain(compressed) {
        let mut whole = Trickle::new(&bytes, None);
        assert_eq!(read(&Scanner::new(), Input::reader("in", &mut whole)).unwrap(), grids);
        for call in 1..=whole.calls {
            let error =
                read(&Scanner::new(), Input::reader("in", Trickle::new(&bytes, Some(call))))
                    .unwrap_err();
            assert!(
                error.kind() == ErrorKind::Read && error.to_string().contains("injected"),
                "{error}"
            );
        }
    }
}

#[test]
fn a_failure_of_any_read_after_the_threads_start_is_an_error() {
    let head = b"BWBBWWBWB\n".repeat(7000);
    let tail = &head[..200];
    let scanner = chunked(&Scanner::new().threads(3), 3000);
    let mut whole = Trickle::new(tail, None);
    assert_eq!(scanner.count(Input::reader("in", head.chain(&mut whole))).unwrap().grids(), 7020);
    for call in 1..=whole.calls {
        let input = Input::reader("in", head.chain(Trickle::new(tail, Some(call))));
        assert_eq!(scanner.count(input).unwrap_err().kind(), ErrorKind::Read);
    }
}

#[test]
fn a_failure_of_any_write_is_an_error() {
    let lines = written(&random_grids(&mut Rng::with_seed(2), 8), OutputFormat::Csv);
    let (scanner, input) = (chunked(&Scanner::new().threads(2), 30), || Input::bytes("in", &lines));
    type Job<'a> = &'a dyn Fn(&mut Trickle) -> Result<(), Error>;
    let jobs: [Job<'_>; 8] = [
        &|out| scanner.convert(input(), OutputFormat::Json, out),
        &|out| scanner.convert(input(), OutputFormat::G9, out),
        &|out| scanner.convert(input(), OutputFormat::Npy, out),
        &|out| scanner.classify(input(), VerdictFormat::Lines, out),
        &|out| scanner.classify(input(), VerdictFormat::Csv, out),
        &|out| scanner.classify(input(), VerdictFormat::Npy, out),
        &|out| scanner.filter(input(), false, FilterFormat::Original, out),
        &|out| Generator::random(5, 0).write(OutputFormat::Blocks, out),
    ];
    for job in jobs {
        let mut whole = Trickle::new(&[], None);
        job(&mut whole).unwrap();
        for call in 1..=whole.calls {
            let mut out = Trickle::new(&[], Some(call));
            match job(&mut out) {
                Err(error) => assert_eq!(error.kind(), ErrorKind::Write),
                // How many calls there are depends on which guesses were made.
                Ok(()) => assert!(out.calls < call && out.bytes == whole.bytes),
            }
            assert!(whole.bytes.get_ref().starts_with(out.bytes.get_ref()));
        }
    }
}

/// Repeats a text for ever, and counts the bytes.
struct Endless<'a>(&'a [u8], &'a AtomicUsize);

impl Read for Endless<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.1.load(SeqCst) % self.0.len();
        (&self.0[start..]).read(buffer).inspect(|&len| _ = self.1.fetch_add(len, SeqCst))
    }
}

#[test]
fn a_slow_consumer_holds_the_reading_back() {
    let (text, bytes_read, mut grids) = (b"BWBBWWBWB\n".repeat(1000), AtomicUsize::new(0), 0);
    let scanner = chunked(&Scanner::new().threads(4), 10_000);
    let stopped = scanner.for_each(Input::reader("in", Endless(&text, &bytes_read)), |slice| {
        std::thread::sleep(std::time::Duration::from_millis(1));
        grids += slice.len();
        assert!(bytes_read.load(SeqCst) - 10 * grids <= 70_000, "read too far ahead");
        if grids < 50_000 { Ok(()) } else { Err(io::Error::other("enough")) }
    });
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Write);
}

#[test]
#[should_panic(expected = "from the callback")]
fn a_panic_in_a_callback_does_not_hang_the_other_threads() {
    let (text, bytes_read) = (b"BWBBWWBWB\n".repeat(1000), AtomicUsize::new(0));
    let _ = Scanner::new().threads(4).for_each(
        Input::reader("in", Endless(&text, &bytes_read)),
        |_| {
            assert!(bytes_read.load(SeqCst) < 2_000_000, "from the callback");
            Ok(())
        },
    );
}
