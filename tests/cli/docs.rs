//! Runs each `console` block of the README and the docs, and compares what it prints.

use crate::{Sandbox, project};

#[test]
fn the_examples_print_what_the_docs_show() {
    let pages = std::fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let mut examples = 0;
    for page in pages.chain([project("README.md")]) {
        let (sandbox, text) = (Sandbox::new(), std::fs::read_to_string(&page).unwrap());
        for block in text.split("```console").skip(1) {
            for example in block.split_once("\n```").unwrap().0.split("\n$ ").skip(1) {
                let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
                let printed = sandbox.run(&format!("exec 2>&1; {command}")).stdout;
                assert_eq!(printed.trim_end(), shown.trim_end(), "{}: {command}", page.display());
                examples += 1;
            }
        }
    }
    assert!(examples > 20, "only {examples} examples were found");
}
