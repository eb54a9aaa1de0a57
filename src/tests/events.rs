//! What a scan tells on the way.

use std::sync::{Arc, Mutex};

use crate::crosscheck::chunked;
use crate::scanner::{Event, Scanner};
use crate::source::Input;

#[test]
fn progress_rises_to_the_stored_size_of_each_input() {
    let text = b"BWBBWWBWB\n".repeat(30_000);
    let compressed = zstd::encode_all(&text[..], 1).unwrap();
    let inputs = [("a", &text), ("b", &compressed)];

    let told = Arc::new(Mutex::new(Vec::<(String, Vec<u64>)>::new()));
    let log = told.clone();
    let scanner = chunked(&Scanner::new().threads(2), 50_000).on_event(move |event| {
        let mut log = log.lock().unwrap();
        match event {
            Event::Started { name, .. } => log.push((name.to_owned(), Vec::new())),
            Event::Progress { bytes } => log.last_mut().unwrap().1.push(bytes),
            Event::Finished { name, skipped } => {
                assert_eq!((name, skipped), (&*log.last().unwrap().0, 0))
            }
            other => panic!("{other:?}"),
        }
    });
    scanner.count(inputs.map(|(name, bytes)| Input::bytes(name, bytes))).unwrap();

    let told = told.lock().unwrap();
    assert_eq!(told.len(), inputs.len());
    for ((name, progress), (expected, bytes)) in told.iter().zip(inputs) {
        assert_eq!((name.as_str(), progress.last()), (expected, Some(&(bytes.len() as u64))));
        assert!(progress.is_sorted(), "{progress:?}");
    }
    assert!(told[0].1[0] < text.len() as u64, "nothing was told before the end");
}
