use crate::Sandbox;

#[test]
fn a_seed_gives_the_same_grids_for_ever() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.ok("gridscan generate --count 4 --seed 7 --to masks"),
        "369\n332\n281\n309\n"
    );
    assert_ne!(
        sandbox.ok("gridscan generate --count 4 --seed 8"),
        sandbox.ok("gridscan generate --count 4 --seed 7")
    );
    sandbox.ok(
        "cmp <(gridscan generate --count 200000 -j 1) <(gridscan generate --count 200000 -j 4)",
    );
}

#[test]
fn all_grids_come_in_mask_order() {
    let expected: String = (0..512).map(|mask| format!("{mask}\n")).collect();
    assert_eq!(Sandbox::new().ok("gridscan generate --all --to masks"), expected);
}

#[test]
fn the_false_share_is_met() {
    let sandbox = Sandbox::new();
    for (share, falses, distinct) in
        [("0", 0..=0, 498), ("0.25", 9700..=10_300, 512), ("1", 40_000..=40_000, 14)]
    {
        let stats = sandbox.json(&format!(
            "gridscan generate --count 40000 --false-share {share} | gridscan stats --json"
        ));
        assert!(
            falses.contains(&stats["false"].as_u64().unwrap()) && stats["distinct"] == distinct,
            "{stats}"
        );
    }
    sandbox.fails("gridscan generate --count 1 --false-share nan", "0 to 1");
    sandbox.fails(
        "gridscan generate --count 1 --false-share 0.5 --max-changes 2",
        "every grid is true",
    );
    sandbox.fails("gridscan generate", "--count");
}
