use gridscan::Simd;

use crate::Sandbox;

const COMMANDS: [&str; 12] = [
    "annotate",
    "count",
    "classify",
    "explain",
    "filter",
    "stats",
    "verify",
    "convert",
    "generate",
    "bench",
    "completions",
    "man",
];

#[test]
fn every_command_has_an_example_a_manual_section_and_a_completion() {
    let sandbox = Sandbox::new();
    let (page, completions) =
        (sandbox.ok("gridscan man"), sandbox.ok("gridscan completions bash | tee c; bash -n c"));
    for command in COMMANDS {
        let help = sandbox.ok(&format!("gridscan {command} --help"));
        assert!(
            help.split_once("Example").unwrap().1.contains(&format!("gridscan {command} ")),
            "{help}"
        );
        assert!(
            page.contains(&format!(".SS \"gridscan {command}\""))
                && completions.contains(&format!("gridscan,{command})"))
        );
    }
}

#[test]
fn the_version_names_the_instructions_in_use() {
    let sandbox = Sandbox::new();
    assert!(sandbox.ok("gridscan --version").ends_with(&format!("({})\n", Simd::best())));
    assert!(sandbox.ok("GRIDSCAN_SIMD=scalar gridscan --version").ends_with("(scalar)\n"));
    sandbox.fails("GRIDSCAN_SIMD=mmx gridscan count", "GRIDSCAN_SIMD");
}
