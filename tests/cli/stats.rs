use serde_json::json;

use crate::Sandbox;

#[test]
fn all_grids_give_the_known_distribution() {
    let stats = Sandbox::new().json("gridscan generate --all | gridscan stats --json");
    let expected = json!({"grids": 512, "true": 498, "false": 14, "changes": [190, 308, 14, 0, 0], "distinct": 512, "histogram": vec![1; 512]});
    assert_eq!(stats, expected);
}

#[test]
fn the_histogram_counts_each_mask() {
    let sandbox = Sandbox::new();
    let mut expected = vec![0; 512];
    for mask in sandbox.ok("gridscan generate --count 100003 --to masks").lines() {
        expected[mask.parse::<usize>().unwrap()] += 1;
    }
    assert_eq!(
        sandbox.json("gridscan generate --count 100003 | gridscan stats --json")["histogram"],
        json!(expected)
    );
}

#[test]
fn prints_only_totals_for_no_grids_and_nothing_after_an_error() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.ok("gridscan stats").lines().count(), 3);
    assert_eq!(sandbox.fails("gridscan stats data/damaged.txt", ":2:5"), "");
}
