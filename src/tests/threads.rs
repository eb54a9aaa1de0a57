//! Scans inside and outside a rayon pool, and stopping them.

use std::collections::HashSet;
use std::io::{self, Read};

use rayon::prelude::*;

use crate::board::Grid;
use crate::crosscheck::chunked;
use crate::error::ErrorKind;
use crate::exec::Cancel;
use crate::scanner::Scanner;
use crate::source::Input;

fn pool(threads: usize) -> rayon::ThreadPool {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads);
    builder.thread_name(|_| "caller".to_owned()).build().unwrap()
}

/// A reader that uses the pool itself, and so may be handed the scan's own tasks.
struct Busy<'a>(&'a [u8]);

impl Read for Busy<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        rayon::yield_now();
        self.0.read(buffer)
    }
}

#[test]
fn scans_inside_a_pool_keep_to_its_threads_and_never_deadlock() {
    let text = b"BWBBWWBWB\n".repeat(20_000);
    let scanner = chunked(&Scanner::new().threads(8), 5000);
    let scan = |nth: usize| {
        let inputs =
            [Input::bytes("a", &text), Input::bytes("b", &text), Input::reader("c", Busy(&text))];
        let mut grids = 0;
        let each = |slice: &[Grid]| {
            assert_eq!(std::thread::current().name(), Some("caller"));
            rayon::yield_now();
            grids += slice.par_iter().with_min_len(100).count();
            Ok(())
        };
        scanner.for_each(inputs.into_iter().skip(nth % 3), each).unwrap();
        assert_eq!(grids, 20_000 * (3 - nth % 3));
    };
    for threads in [1, 2, 5] {
        pool(threads).install(|| (0..9).into_par_iter().for_each(scan));
    }
}

#[test]
fn outside_a_pool_the_same_threads_serve_all_inputs() {
    let text = b"BWBBWWBWB\n".repeat(20_000);
    let mut threads = HashSet::new();
    let inputs = (0..20).map(|_| Input::reader("in", &text[..]));
    let each = |_: &[Grid]| {
        threads.insert(std::thread::current().id());
        Ok(())
    };
    chunked(&Scanner::new().threads(3), 5000).for_each(inputs, each).unwrap();
    assert!(threads.len() <= 3, "{threads:?}");
}

#[test]
fn a_cancelled_scan_ends_soon() {
    let text = b"BWBBWWBWB\n".repeat(100_000);
    for inputs in [1, 5] {
        let cancel = Cancel::new();
        let scanner = chunked(&Scanner::new().threads(2).cancel_on(cancel.clone()), 1000);
        let mut calls = 0;
        let outcome = scanner.for_each((0..inputs).map(|_| Input::bytes("in", &text)), |_| {
            calls += 1;
            cancel.cancel();
            Ok(())
        });
        assert_eq!((outcome.unwrap_err().kind(), calls), (ErrorKind::Cancelled, 1));
    }
}

#[test]
fn an_error_of_the_system_is_the_source() {
    let error = Scanner::new().count(Input::path("data/missing")).unwrap_err();
    let source = std::error::Error::source(&error).unwrap().downcast_ref::<io::Error>();
    assert_eq!(source.unwrap().kind(), io::ErrorKind::NotFound);
}
