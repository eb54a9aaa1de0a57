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
            ["naive", "popcount", "table", "scalar", "vectors", "threads"]
        );
        assert!(
            report["grids"] == counts["grids"]
                && steps.iter().all(|step| step["true"] == counts["true"])
        );
    }
    let parquet = "gridscan generate --all -o x.parquet; gridscan bench x.parquet";
    assert!(!cfg!(feature = "columns") || sandbox.ok(parquet).contains("no string parsed twice"));
    assert!(
        sandbox.json("gridscan bench --json data/grids.txt")["floor_seconds"].as_f64() > Some(0.0)
    );
    let text = sandbox.ok("gridscan bench --grids 1000");
    assert!(text.contains("The floor is "), "{text}");
    assert!(text.lines().any(|row| row.starts_with("naive") && row.contains(" 1.0×")), "{text}");
    sandbox.fails("gridscan bench data/damaged.txt", "damaged.txt:2:5");
}

#[test]
fn a_file_is_timed_as_it_is_and_the_report_says_what_it_was() {
    let sandbox = Sandbox::new();
    let bytes = sandbox.read("data/boards.csv").len();
    for (script, name) in [
        ("gridscan bench -j3 --json data/boards.csv", "data/boards.csv"),
        ("cat data/boards.csv | gridscan bench -j3 --json -", "<stdin>"),
    ] {
        let report = sandbox.json(script);
        assert_eq!(
            report["input"],
            serde_json::json!({ "name": name, "format": "csv", "bytes": bytes })
        );
        let machine = &report["machine"];
        let version = format!(
            "{} ({})",
            machine["version"].as_str().unwrap(),
            machine["simd"].as_str().unwrap()
        );
        assert!(sandbox.ok("gridscan --version").contains(&version) && machine["threads"] == 3);
        for step in report["steps"].as_array().unwrap() {
            assert!(
                ["seconds", "median", "slowest"].map(|key| step[key].as_f64().unwrap()).is_sorted()
            );
        }
    }
    let text = sandbox.ok("gridscan bench data/boards.csv");
    assert!(
        text.contains(&format!("data/boards.csv: csv, {bytes} bytes"))
            && text.contains("what `count` does")
    );
    sandbox.fails("gridscan bench - < data/damaged.txt", "<stdin>:2:5");
    sandbox.fails("TMPDIR=/no/such gridscan bench --grids 5", "TMPDIR");
    let skipping = sandbox.json("gridscan bench -q --json --rejects bad data/damaged.txt");
    assert_eq!(
        skipping["grids"],
        sandbox.json("gridscan count -q --json --skip-invalid data/damaged.txt")["grids"]
    );
    assert_eq!(sandbox.ok("wc -l < bad").trim(), "1");
}

#[test]
fn a_compressed_file_has_no_floor_and_a_short_run_gets_a_warning() {
    let sandbox = Sandbox::new();
    let text = sandbox.ok("gridscan generate --count 5 -o a.txt.gz; gridscan bench a.txt.gz");
    assert!(text.contains("no floor: the input is compressed"), "{text}");
    let report = sandbox.json("gridscan bench --json a.txt.gz");
    assert!(report["floor_seconds"].is_null() && report["no_floor"].is_string(), "{report}");
    let is_short = report["steps"]
        .as_array()
        .unwrap()
        .iter()
        .any(|step| step["seconds"].as_f64() < Some(0.005));
    assert_eq!(report["too_short"], is_short);
}
