use crate::Sandbox;

#[test]
fn all_steps_agree_with_count() {
    let sandbox = Sandbox::new();
    for (input, same) in [
        ("--grids 9000", "<(gridscan generate --count 9000)"),
        ("data/grids.txt", "data/grids.txt"),
        ("--square black data/cases.jsonl", "--square black data/cases.jsonl"),
    ] {
        let report = sandbox.json(&format!("gridscan bench -q --json {input}"));
        let counts = sandbox.json(&format!("gridscan count --json {same}"));
        let steps = report["steps"].as_array().unwrap();
        assert_eq!(
            steps.iter().map(|step| &step["name"]).collect::<Vec<_>>(),
            ["naive", "popcount", "table", "vectors", "threads"]
        );
        assert!(
            report["grids"] == counts["grids"]
                && steps.iter().all(|step| step["true"] == counts["true"])
        );
    }
    assert!(sandbox.ok("gridscan bench --grids 1000").contains("1.0×"));
    sandbox.fails("gridscan bench data/damaged.txt", "damaged.txt:2:5");
}
