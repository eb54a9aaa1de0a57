//! Runs that could give a wrong result or lose data: each is refused, and its hint leads on.

use gridscan::Format;

use crate::Sandbox;

const TRUE: &str = "WWBWWBBBW";
const FALSE: &str = "WBWBWBWBW";

fn table(rows: &[&str]) -> String {
    let rows = rows.iter().enumerate().map(|(id, grid)| format!("{id},{grid}\n"));
    format!("id,grid\n{}", String::from_iter(rows))
}

#[test]
fn the_files_of_a_table_are_read_only_one_at_a_time_or_on_request() {
    for (log, kind) in [
        ("_delta_log/0.json", "Delta"),
        (".hoodie/x", "Hudi"),
        ("metadata/v1.metadata.json", "Iceberg"),
        ("_spark_metadata/0", "Spark"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(&format!("lake/t/{log}"), "{}");
        sandbox.write("lake/t/p/q/a.csv", table(&[TRUE])).write("lake/t/p/b.csv", table(&[FALSE]));
        for inputs in ["lake", "lake/t", "lake/t/p/q", "lake/t/p/q/a.csv lake/t/p/b.csv"] {
            sandbox.fails(&format!("gridscan count -q --skip-invalid {inputs}"), kind);
            sandbox
                .fails(&format!("gridscan annotate {inputs} --out-dir out"), "--allow table-files");
        }
        assert!(!sandbox.path("out").exists());
        assert_eq!(sandbox.json("gridscan count --json lake/t/p/b.csv")["false"], 1);
        assert_eq!(
            sandbox.json("gridscan count --json --strict --allow table-files lake")["grids"],
            2
        );
    }
}

#[test]
fn the_cache_of_a_saved_dataset_is_not_counted() {
    let sandbox = Sandbox::new();
    sandbox.write("ds/dataset_info.json", "{}").write("ds/data-0.arrow", table(&[TRUE]));
    sandbox.write("ds/cache-1f.arrow", table(&[TRUE]));
    for inputs in ["ds", "ds/*.arrow", "ds/data-0.arrow ds/cache-1f.arrow"] {
        sandbox.fails(&format!("gridscan count {inputs}"), "name only the dataset's own files");
    }
    assert_eq!(sandbox.json("gridscan count --json ds/data-*")["grids"], 1);
    sandbox.write("ds/state.json", r#"{"_data_files": [{"filename": "data-0.arrow"}]}"#);
    assert_eq!(sandbox.json("gridscan count --json --strict ds")["grids"], 1);
    sandbox.write("ds/dataset_dict.json", r#"{"splits": []}"#);
    sandbox.fails("gridscan count ds", "name the splits or the files");
}

#[test]
fn a_readme_is_left_out_unless_it_is_asked_for() {
    let sandbox = Sandbox::new();
    sandbox.write("in/x/a.txt", FALSE).write("in/x/Readme.txt", TRUE).write("in/license", "MIT");
    let run = sandbox.run("gridscan classify in --include x --include 'li*e.md'");
    assert_eq!((run.stdout.as_str(), run.stderr.contains("`x/Readme.txt`")), ("false\n", true));
    sandbox.fails("gridscan count --strict in", "named README or LICENSE");
    assert_eq!(sandbox.ok("gridscan classify in --include '*.txt'"), "true\nfalse\n");
}

#[test]
fn records_with_a_name_like_a_readme_are_counted() {
    let prose = ["README_zh.md", "readme.1st", "License.txt", "LICENSE-MIT", "LICENSE-2.0.txt"];
    let records = ["license_plates.txt", "license-7", "LICENSED.txt", "README_run.CSV.gz"];
    let formats = Format::all()
        .filter(|&format| format != Format::Log)
        .flat_map(Format::names)
        .map(|name| format!("LICENSE.{name}"));
    let records: Vec<_> = formats.chain(records.map(String::from)).collect();
    let sandbox = Sandbox::new();
    for name in prose.into_iter().chain(records.iter().map(String::as_str)) {
        sandbox.write(&format!("in/{name}"), TRUE);
    }
    assert_eq!(sandbox.json("gridscan count -q --json in")["grids"], records.len());
    assert!(sandbox.run("gridscan count in").stderr.contains("5 files named README or LICENSE"));
}

#[test]
fn an_empty_binary_file_is_a_failed_write() {
    for name in ["in/b.npy", "in/b.g9", "in/b.csv.gz"] {
        let sandbox = Sandbox::new();
        sandbox.write("in/a.txt", TRUE).write("in/c.csv", "").write(name, "");
        sandbox.fails("gridscan count -q --skip-invalid in", "failed write");
        assert_eq!(
            sandbox.json("gridscan count --json --strict --allow empty-files in")["grids"],
            1
        );
    }
}

#[test]
fn an_output_of_an_earlier_run_is_refused_before_anything_is_written() {
    let sandbox = Sandbox::new();
    sandbox.write("in/new.csv", table(&[TRUE])).write("out/old.csv", "x").write("out/_SUCCESS", "");
    sandbox.write("out/bad.jsonl", "earlier");
    let command = "gridscan annotate in --out-dir out --rejects out/bad.jsonl";
    sandbox.fails(command, "out/old.csv: ");
    assert!(!sandbox.path("out/new.csv").exists());
    assert_eq!(sandbox.read("out/bad.jsonl"), b"earlier");
    sandbox.ok(&format!("{command} --exclude 'old*'; {command} --allow stale-outputs"));
    sandbox.ok("gridscan annotate in/new.csv --out-dir out");
    sandbox.ok(&format!("rm out/old.csv; {command}"));
}

#[test]
fn nothing_is_dropped_unless_that_is_allowed_or_only_grids_are_asked_for() {
    let lossy = [
        (table(&[FALSE]), "-o out.txt"),
        (format!("{FALSE} no\n"), "-o out.csv"),
        (format!("Input: grid = \"{FALSE}\"\nOutput: false\n"), ""),
        (format!("[\"{FALSE}\"]\n[false]\n"), ""),
        (format!(r#"{{"id": 1, "grid": "{FALSE}"}}"#), "-o out.csv"),
        (format!(r#"{{"a": {{"grid": "{FALSE}"}}, "b": {{"grid": "{TRUE}"}}}}"#), ""),
        (format!(r#"{{"grid": {{"0": "{FALSE}", "1": "{TRUE}"}}, "id": {{"0": 5, "1": 6}}}}"#), ""),
        (
            format!(
                r#"{{"grid": [{}"{FALSE}"], "ids": [1]}}"#,
                format!("\"{TRUE}\",").repeat(9000)
            ),
            "",
        ),
    ];
    for (text, output) in lossy {
        let sandbox = Sandbox::new();
        sandbox.write("in", &text);
        let command = format!("gridscan filter --keep false in {output}");
        sandbox.fails(&format!("{command} -q --skip-invalid"), "--allow dropped-fields");
        sandbox.ok(&format!("{command} --strict --allow dropped-fields"));
        assert_eq!(sandbox.ok("gridscan filter --keep false in --to lines"), format!("{FALSE}\n"));
        sandbox.ok("gridscan convert --strict in -o out.g9");
    }
}

#[test]
fn partitions_stay_apart() {
    let sandbox = Sandbox::new();
    sandbox.write("in/day=1/a.csv", table(&[TRUE])).write("in/day=2/b.csv", table(&[FALSE]));
    sandbox.ok("gridscan annotate in/day=1 -o one.csv; gridscan annotate in --out-dir out");
    assert_eq!(sandbox.json("gridscan count --json --by day out")["groups"]["2"]["false"], 1);
}

#[test]
fn filter_gives_the_objects_of_a_document_back_whole() {
    let sandbox = Sandbox::new();
    let kept = format!(r#"{{"id":2,"task":{{"grid":"{FALSE}"}}}}"#);
    sandbox
        .write("in.json", format!(r#"{{"cases":[{{"task":{{"grid":"{TRUE}"}}}},{kept},{kept}]}}"#));
    sandbox
        .write("one.json", format!("[{kept}]"))
        .write("in.jsonl", format!("{kept}\r\n{kept}\r\n"));
    let filter = |words: &str| sandbox.ok(&format!("gridscan filter --keep false {words}"));
    assert_eq!(filter("in.json"), format!("[\n{kept},\n{kept}\n]\n"));
    assert_eq!(filter("in.jsonl -o out.json; cat out.json"), filter("in.json"));
    assert_eq!(filter("in.json --records"), format!("{kept}\n{kept}\n"));
    assert_eq!(filter("in.json -o out.jsonl; cat out.jsonl"), format!("{kept}\n{kept}\n"));
    assert_eq!(filter("one.json in.jsonl"), format!("[\n{kept},\n{kept},\n{kept}\n]\n"));
    assert_eq!(sandbox.ok("gridscan filter --keep true one.json"), "[]\n");
}

#[test]
fn a_name_that_nothing_has_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", format!("id,board\n1,{TRUE}\n")).write("m.csv", "id,code\n1,5\n");
    sandbox.write("a.jsonl", format!(r#"{{"grid":"{TRUE}","answer":true}}"#));
    sandbox.fails("gridscan count --field grid a.csv", "`id`, `board`");
    sandbox.fails("gridscan count --masks --field mask m.csv", "`id`, `code`");
    assert_eq!(sandbox.fails("gridscan count --by day a.jsonl", "`day`"), "");
    sandbox.fails("gridscan verify --by day a.jsonl --wrong w.jsonl", "`day`");
    sandbox.fails("gridscan verify --expected reply --missing skip a.jsonl", "`reply`");
    assert!(!sandbox.path("w.jsonl").exists());
}

#[test]
fn verify_grades_one_named_field_or_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("two.csv", format!("label,grid,result\nno,{FALSE},yes\n"));
    sandbox.write("two.jsonl", format!(r#"{{"output":1,"grid":"{FALSE}","expected":0}}"#));
    for name in ["two.csv", "two.jsonl"] {
        sandbox.fails(&format!("gridscan verify --skip-invalid {name}"), "grade with --expected");
    }
    assert_eq!(sandbox.run("gridscan verify two.csv --expected result").code, Some(1));
    sandbox
        .write("none.csv", format!("grid,answer\n{TRUE},\n"))
        .write("bad.csv", "grid,answer\nBWX,no\n");
    sandbox.fails("gridscan verify --missing skip none.csv", "without a readable answer");
    sandbox.fails("gridscan verify --skip-invalid bad.csv", "only bad records");
    sandbox.fails("gridscan verify", "no records");
    sandbox.write(
        "deep.json",
        format!(r#"{{"all":[{{"a":{{"b":{{"grid":"{TRUE}","label":1}}}}}}]}}"#),
    );
    assert!(
        sandbox.ok("gridscan verify deep.json").starts_with("Graded the answers in `a.b.label`.\n")
    );
}

#[test]
fn a_record_without_its_output_is_not_graded_by_another_key() {
    let sandbox = Sandbox::new();
    let answered = format!("{{\"grid\":\"{TRUE}\",\"output\":true}}\n").repeat(5000);
    let unanswered = format!("{{\"grid\":\"{FALSE}\",\"expected\":false}}\n");
    sandbox.write("a.jsonl", format!("{answered}{unanswered}{answered}"));
    let message = "a.jsonl:5001:1: found the answer in `expected`, expected it in `output`";
    for options in ["", "-q", "--skip-invalid", "--missing skip"] {
        sandbox.fails(&format!("gridscan verify a.jsonl {options}"), message);
    }
    let report = sandbox.json("gridscan verify --json --expected output --missing skip a.jsonl");
    assert_eq!((&report["agree"], &report["missing"]), (&10000.into(), &1.into()));
    assert_eq!(sandbox.json("gridscan count --json a.jsonl")["grids"], 10001);
}

#[test]
fn an_empty_line_shifts_no_result() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", format!("grid\n{TRUE}\n\n\n{FALSE}\n\n"));
    sandbox.fails("gridscan classify a.csv", "a.csv:3:1: found an empty line, which may be a null");
    sandbox.fails("printf 'yes\\nno\\n' | gridscan verify a.csv --answers -", "may be a null");
    assert_eq!(sandbox.json("gridscan count -q --json a.csv")["grids"], 2);
    assert_eq!(
        sandbox.ok("gridscan classify -q --skip-invalid a.csv"),
        "true\ninvalid\ninvalid\nfalse\n"
    );
    assert_eq!(
        sandbox.ok("gridscan annotate -q --skip-invalid a.csv"),
        format!("grid,result\n{TRUE},true\n,\n,\n{FALSE},false\n")
    );
    sandbox.write("b.txt", format!("{TRUE}\n{TRUE}\n{FALSE}\n"));
    let grade = "| gridscan verify b.txt --answers - --missing skip --json";
    sandbox.fails(&format!("printf 'yes\\n\\nno\\n' {grade}"), "an empty line among them");
    assert_eq!(sandbox.json(&format!("printf 'yes\\n\\nyes\\nno\\n' {grade}"))["agree"], 3);
}

#[test]
fn stray_quotes_swallow_no_rows() {
    for separator in ["\t", "|", " "] {
        let sandbox = Sandbox::new();
        let sound = format!("1,\"two\nlines\",{TRUE}\n2,plain,{TRUE}\n").repeat(200);
        let stray = format!("3,\"big,{FALSE}\n4,12\",{FALSE}\n");
        sandbox.write("sound", format!("id,note,grid\n{sound}").replace(',', separator));
        sandbox
            .write("stray", format!("id,note,grid\n{sound}{stray}{sound}").replace(',', separator));
        assert_eq!(sandbox.json("gridscan count --json --strict sound")["grids"], 400);
        sandbox
            .fails("gridscan count --skip-invalid stray", "stray:602:3: found a quote that joins");
    }
}

#[test]
fn another_header_is_no_bad_record() {
    let sandbox = Sandbox::new();
    let joined = |header: &str| format!("a,grid,b\n1,{TRUE},2\n{header}\n3,{FALSE},4\n");
    for header in ["b,grid,a", "grid,a,b", "a,grid,c"] {
        sandbox.write("in.csv", joined(header));
        sandbox.fails("gridscan count --skip-invalid in.csv", "in.csv:3:1: found a header");
    }
    sandbox.write("in.csv", joined("\"a\",\"Grid\",\"b\""));
    assert_eq!(sandbox.ok("gridscan classify -q in.csv"), "true\nfalse\n");
}

#[test]
fn a_quote_with_a_backslash_costs_at_most_its_own_line() {
    let sandbox = Sandbox::new();
    let with = |reply: &str| format!("grid,reply\n{TRUE},{reply}\n{FALSE},\"no\"\n");
    for reply in [r#""a \"b\" c""#, r#""12\"""#, r#""\"a\", b""#] {
        sandbox.write("in.csv", with(reply));
        sandbox.fails("gridscan count in.csv", "backslash");
        assert_eq!(sandbox.ok("gridscan classify -q --skip-invalid in.csv"), "invalid\nfalse\n");
    }
    for reply in ["\"a \\\"b\\\"\nc\"", "\"a\nb \\\"c\\\"\""] {
        sandbox.write("in.csv", with(reply));
        sandbox.fails("gridscan count --skip-invalid in.csv", "backslash");
    }
    sandbox.write("in.csv", with(r#""C:\""#));
    assert_eq!(sandbox.ok("gridscan classify in.csv"), "true\nfalse\n");
}

#[test]
fn side_files_are_whole_when_the_reader_goes_away() {
    let sandbox = Sandbox::new();
    let wrong = format!("{FALSE},yes\n").repeat(100_000);
    sandbox.write("in.csv", format!("grid,answer\n{wrong}BWX,no\n"));
    let run = sandbox.run(
        "set -o pipefail; gridscan verify -q in.csv --wrong w.csv --rejects r.jsonl | head -n 1",
    );
    assert_eq!(run.code, Some(1));
    assert_eq!(sandbox.read("w.csv"), format!("grid,answer\n{wrong}").as_bytes());
    assert_eq!(sandbox.json("cat r.jsonl")["record"], "BWX,no");
}

#[test]
fn after_an_error_the_rejects_are_those_of_the_whole_outputs() {
    let sandbox = Sandbox::new();
    sandbox
        .write("in/a.csv", table(&[TRUE, "BWX"]))
        .write("in/b.csv", table(&[TRUE, "WWX", "\"open"]));
    sandbox.fails("gridscan annotate in --out-dir out --rejects r.jsonl", "never closed");
    assert_eq!(sandbox.ok("ls out"), "a.csv\n");
    assert_eq!(sandbox.json("cat r.jsonl")["record"], "1,BWX");
}

#[test]
fn bad_records_are_counted_in_their_groups() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", format!("m,grid,answer\na,{TRUE},yes\nb,BWX,no\nc,too,many,fields\n"));
    let report = |command: &str| {
        sandbox.ok(&format!("gridscan {command} -q --skip-invalid in.csv -o r.csv; cat r.csv"))
    };
    assert_eq!(
        report("count --by m"),
        "m,grids,true,false,invalid\na,1,1,0,0\nb,0,0,0,1\n,0,0,0,1\n"
    );
    assert_eq!(report("count --per-file"), "file,grids,true,false,invalid\nin.csv,1,1,0,2\n");
    assert!(
        report("verify --by m")
            .ends_with(",invalid\na,1,1,0,0,1.0,1.0,,,0\nb,0,0,0,0,,,,,1\n,0,0,0,0,,,,,1\n")
    );
}

#[test]
fn marks_are_kept_and_fences_are_not() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", format!("\u{FEFF}{}", table(&[FALSE])));
    assert_eq!(
        sandbox.ok("gridscan filter --keep false a.csv a.csv").matches('\u{FEFF}').count(),
        1
    );
    assert!(sandbox.ok("gridscan annotate a.csv").starts_with("\u{FEFF}id,grid,result\n"));
    let record = format!(r#"{{"note":"```","grid":"{TRUE}"}}"#);
    for text in [format!("{record}\n{record}\n"), format!("[\n{record},\n{record}\n]\n")] {
        sandbox.write("plain", &text).write("fenced", format!("```json\n{text}```\n"));
        assert_eq!(sandbox.ok("gridscan annotate fenced"), sandbox.ok("gridscan annotate plain"));
    }
}

#[test]
fn a_bad_grid_of_any_shape_gets_a_plain_null() {
    for grid in [
        "[]",
        "[[]]",
        "[[],[],[]]",
        "[null]",
        "[\"BWBX\"]",
        "[\"BWBBWWBWX\"]",
        "[[1,0],[0,1]]",
        "[[\"BW\",\"B\"]]",
        "{}",
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("in", format!("{{\"grid\":\"{TRUE}\"}}\n{{\"grid\":{grid}}}\n"));
        let last = sandbox.ok("gridscan annotate -q --skip-invalid in | tail -n 1");
        assert_eq!(last, format!("{{\"grid\":{grid},\"result\":null}}\n"));
    }
}

#[test]
fn the_grid_is_found_below_rows_of_nulls() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", format!("id,board,note\n{}7,{FALSE},\n", "5,,\n".repeat(300)));
    let report = sandbox.json("gridscan count -q --json --skip-invalid in.csv");
    assert_eq!((&report["false"], &report["invalid"]), (&1.into(), &300.into()));
}

#[test]
fn only_a_file_without_grids_is_to_be_excluded() {
    let with_grids = [
        format!("BWBBWWBWX\n{TRUE}\n"),
        format!("a,b\n{TRUE},{FALSE}\n"),
        format!("{{\"id\":1}}\n{{\"grid\":\"{TRUE}\"}}\n"),
    ];
    let without = ["Ask before you delete.\n".to_owned(), "{\"rows\": 2}\n".to_owned()];
    for (texts, has_hint) in [(&with_grids[..], false), (&without, true)] {
        for text in texts {
            let run = Sandbox::new().write("in/a", text).run("gridscan count in");
            assert_eq!(
                (run.code, run.stderr.contains("--exclude")),
                (Some(2), has_hint),
                "{run:?}"
            );
        }
    }
}
