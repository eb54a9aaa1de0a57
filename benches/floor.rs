//! The floor of any scan: map a file and touch each cache line once, on all cores.
//!
//! `floor FILE [THREADS]` does that and exits, so that it is timed as `gridscan` is.

use std::fs::File;
use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering};

const WINDOW: u64 = 8 << 20;
const CACHE_LINE: usize = 64;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1).filter(|argument| !argument.starts_with('-'));
    // `cargo bench` runs it without a file.
    let Some(path) = arguments.next() else { return Ok(()) };
    let threads = arguments.next().map_or(Ok(0), |threads| threads.parse())?;
    let file = File::open(path)?;
    let (len, next) = (file.metadata()?.len(), AtomicU64::new(0));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build()?;
    let touch_windows = || {
        while let Some(left @ 1..) =
            Some(next.fetch_add(WINDOW, Ordering::Relaxed)).and_then(|start| len.checked_sub(start))
        {
            let mut options = memmap2::MmapOptions::new();
            options.offset(len - left).len(left.min(WINDOW) as usize);
            // SAFETY: the comparison makes its own inputs, and does not change them.
            #[expect(unsafe_code)]
            let window = unsafe { options.map(&file) }?;
            black_box(window.chunks(CACHE_LINE).fold(0, |sum, line| sum ^ line[0]));
        }
        std::io::Result::Ok(())
    };
    Ok(pool.broadcast(|_| touch_windows()).into_iter().collect::<Result<_, _>>()?)
}
