//! A record that is written keeps its context: its partitions, its groups and its line.

use crate::Sandbox;

/// A sandbox with this text in `in/day=1` and in `in/day=2`, under this name.
fn two_days(name: &str, text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_grids(&format!("in/day=1/{name}"), text);
    sandbox.write_grids(&format!("in/day=2/{name}"), text);
    sandbox
}

#[test]
fn an_output_keeps_the_partitions_of_its_argument() {
    let sandbox = two_days("a.csv", "id,grid\n1,T\n");
    for arguments in [
        "in/day=1 --out-dir out",
        "in/day=2 --out-dir out",
        "in/day=2/a.csv --out-dir out",
        "in/day=2 --out-dir out/day=2",
        "in --out-dir out",
    ] {
        sandbox.ok(&format!("gridscan annotate {arguments}"));
    }
    assert_eq!(sandbox.ok("find out -type f | sort"), "out/day=1/a.csv\nout/day=2/a.csv\n");
    sandbox.fails("gridscan annotate in --out-dir out/day=2", "found another `day`");
}

#[test]
fn stale_outputs_are_looked_for_where_the_argument_maps_to() {
    let sandbox = two_days("a.csv", "id,grid\n1,T\n");
    sandbox.write("out/day=1/old.csv", "");
    sandbox.ok("gridscan annotate in/day=2 --out-dir out");
    sandbox.fails("gridscan annotate in/day=1 --out-dir out", "old.csv: found a file that no");
    sandbox.write("out/a.csv", "");
    sandbox.fails("gridscan annotate in/day=2 --out-dir out", "out/a.csv: found a file that no");
}

#[test]
fn an_array_of_one_object_is_a_document_like_any_other() {
    let sandbox = two_days("a.json", r#"[{"grid":"T"}]"#);
    sandbox.fails("gridscan annotate in -o all.jsonl", "cannot be annotated as jsonl");
}

#[test]
fn rejects_may_go_into_a_new_folder_of_outputs() {
    let sandbox = two_days("a.csv", "id,grid\n1,T\n2,BWX\n");
    sandbox.ok("gridscan annotate -q in --out-dir out --rejects ./out/bad/all.jsonl");
    assert_eq!(sandbox.ok("grep -c 2,BWX out/bad/all.jsonl"), "2\n");
}

#[test]
fn partitions_that_differ_become_fields() {
    for (text, annotated, filtered) in [
        (
            "id,grid\n1,F\n",
            "id,grid,day,result\n1,F,1,false\n1,F,2,false\n",
            "id,grid,day\n1,F,1\n1,F,2\n",
        ),
        ("grid\nF\n", "grid,day,result\nF,1,false\nF,2,false\n", "grid,day\nF,1\nF,2\n"),
        ("Day;grid\n7;F\n", "Day;grid;result\n7;F;false\n7;F;false\n", "Day;grid\n7;F\n7;F\n"),
        (
            "{\"in\":{\"grid\":\"F\"} }\n",
            "{\"in\":{\"grid\":\"F\",\"day\":\"1\",\"result\":false} }\n\
             {\"in\":{\"grid\":\"F\",\"day\":\"2\",\"result\":false} }\n",
            "{\"in\":{\"grid\":\"F\"},\"day\":\"1\"}\n{\"in\":{\"grid\":\"F\"},\"day\":\"2\"}\n",
        ),
        (
            "{\"grid\":\"F\",\"day\":7}\n",
            "{\"grid\":\"F\",\"day\":7,\"result\":false}\n{\"grid\":\"F\",\"day\":7,\"result\":false}\n",
            "{\"grid\":\"F\",\"day\":7}\n{\"grid\":\"F\",\"day\":7}\n",
        ),
    ] {
        let sandbox = two_days("a", text);
        let written = |command| sandbox.ok(command).replace("BWBWBWBWB", "F");
        assert_eq!(written("gridscan annotate in"), annotated);
        assert_eq!(written("gridscan filter --keep false in"), filtered);
        assert!(!written("gridscan annotate --allow dropped-fields in").contains('2'));
    }
}

#[test]
fn bare_grids_gain_partitions_only_as_a_table() {
    let sandbox = two_days("a", "T\n");
    sandbox.write_grids("in/b", "T\n");
    let table = sandbox.ok("gridscan annotate in").replace("BWBBWWBWB", "T");
    assert_eq!(table, "grid,day,result\nT,,true\nT,1,true\nT,2,true\n");
    sandbox.fails("gridscan filter --keep true in", "found another `day`");
    sandbox.fails("gridscan annotate --name day in", "--name");
}

#[test]
fn the_value_of_a_partition_stays_text() {
    for (text, value, expected) in [
        ("id,grid\n1,T", "%22a%2C%0Ab", "\"\"\"a,\nb\""),
        ("id,grid\n1,T", "=1+1", ",'=1+1,"),
        ("id,grid\n1,T", "-1", ",-1,"),
        ("id,grid\n1,T", "", ",\"\","),
        ("id,grid\n1,T", "%FF", ",ff,"),
        ("|id|grid|\n|---|---|\n|1|T|", "%3Cb%3E%7C", "|&#60;b>&#124;|"),
        ("{\"grid\":\"T\"}", "%22%5C%0A", r#""day":"\"\\\n""#),
    ] {
        let sandbox = two_days("a", text);
        sandbox.write_grids(&format!("in/day={value}/a"), text);
        let written = sandbox.ok("gridscan annotate in");
        assert!(written.contains(expected), "{written}");
    }
}

#[test]
fn parquet_and_arrow_rows_gain_their_partitions() {
    let sandbox = Sandbox::new();
    for format in ["parquet", "arrow", "arrows"] {
        for (folder, rows) in [("day=a", 10_000), ("day=b", 4096), ("other", 9000)] {
            let file = format!("{format}/{folder}/a.{format}");
            sandbox.ok(&format!(
                "mkdir -p {format}/{folder}; yes BWBWBWBWB | head -n {rows} > in || true"
            ));
            sandbox.ok(&format!("gridscan convert in -o {file}"));
        }
        for command in ["annotate", "filter --keep false"] {
            sandbox.ok(&format!("gridscan {command} {format} -o out.{format}"));
            let table =
                sandbox.ok(&format!("gridscan count --by day out.{format} -o r.csv; cat r.csv"));
            assert_eq!(
                table,
                "day,grids,true,false\na,10000,0,10000\nb,4096,0,4096\n,9000,0,9000\n"
            );
        }
    }
}

#[test]
fn a_wrong_record_gains_the_group_that_it_takes_from_outside() {
    let sandbox = Sandbox::new();
    let log =
        r#"{"run":{"model":"m"},"all":[{"grid":"F","said":true,"n":1},{"grid":"F","said":true}]}"#;
    sandbox.write_grids("seed=3/a.json", log).write("said", "yes\nyes\n");
    for answers in ["--expected said", "--answers said"] {
        let by = "--by .run.model --by seed --by n --by .run.model";
        let verify =
            format!("gridscan verify seed=3 --field '.all[].grid' {answers} {by} --wrong w");
        assert_eq!(sandbox.run(&verify).code, Some(1));
        assert_eq!(
            sandbox.ok("cut -d, -f3- w"),
            "\"n\":1,\"seed\":\"3\",\".run.model\":\"m\"}\n\"seed\":\"3\",\".run.model\":\"m\"}\n"
        );
    }
}

#[test]
fn items_are_not_taken_out_of_their_context() {
    let sandbox = Sandbox::new();
    let filter = "gridscan filter --keep false --records";
    for (name, text) in [
        ("a", "{'m':1,'in':{'all':[{'grid':'F'},{'grid':'F'}]}}\n{'in':{'all':[{'grid':'T'}]}}"),
        (
            "a",
            "{'all':[{'grid':'T'},{'grid':'T'}]}\n{'in':{'all':[{'grid':'F'},{'grid':'F'}],'m':1}}",
        ),
        ("a", "[{'m':1,'all':[{'grid':'F'}]},{'all':[{'grid':'F'}]}]"),
        ("a", "{'all':[['id',{'grid':'F'}],['id',{'grid':'F'}]]}"),
        ("a.jsonl", "{'m':1,'all':[{'grid':'F'},{'grid':'F'}]}"),
    ] {
        sandbox.write_grids(name, text);
        sandbox.fails(&format!("{filter} {name}"), "--allow dropped-fields");
        assert_eq!(
            sandbox.ok(&format!("{filter} {name} --allow dropped-fields")).lines().count(),
            2
        );
    }
    sandbox.write_grids("a", "{'m':1,'in':{'n':2,'all':[{'grid':'F'},{'grid':'F'}]},'said':true}");
    assert_eq!(sandbox.ok(&format!("{filter} a")).lines().count(), 2);
    sandbox.fails("gridscan verify a --expected said --wrong w", "--allow dropped-fields");

    sandbox.write_grids(
        "a",
        &"{'m':1,'all':[{'grid':'F','said':true},{'grid':'T','said':true}]}\n".repeat(2),
    );
    assert_eq!(sandbox.run("gridscan verify a --expected said --by m --wrong w").code, Some(1));
    assert_eq!(sandbox.ok("cut -d, -f3 w"), "\"m\":1}\n\"m\":1}\n");
}

#[test]
fn each_object_is_one_value_on_its_line() {
    let sandbox = Sandbox::new();
    for (text, expected) in [
        (r#"[{"grid":"F"}]"#, r#"{"grid":"F"}"#),
        (r##"{"grid":"F","x":"#"}, // why"##, r##"{"grid":"F","x":"#"}"##),
        ("[\n{\"grid\":\"F\", #checked\n\"x\":NaN}]", r#"{"grid":"F","x":NaN}"#),
        (r#"{"m":1,"all":[{"grid":"F"}]}"#, r#"{"m":1,"all":[{"grid":"F"}]}"#),
    ] {
        sandbox.write_grids("a", text);
        let line = sandbox.ok("gridscan filter --keep false a -o b.jsonl; cat b.jsonl");
        assert_eq!(line.replace("BWBWBWBWB", "F"), format!("{expected}\n"));
    }
}

#[test]
fn a_name_that_promises_json_gets_json() {
    let sandbox = Sandbox::new();
    let sound = "{\"grid\":\"F\",\"x\":\"it's: so\"}\n".repeat(3000);
    for odd in ["{'grid':'F'}", "{\"grid\":\"F\",x:1}", "{\"grid\":\"F\",\"x\":'y'}"] {
        let text = format!("{sound}{odd}\n{sound}");
        sandbox.write_grids("a.txt", &text).write_grids("a.jsonl", &text);
        for command in ["annotate", "filter --keep false"] {
            sandbox.fails(&format!("gridscan {command} a.txt -o b.jsonl"), "a.txt:3001:");
            sandbox.ok(&format!("gridscan {command} a.txt -o b.log"));
            sandbox.ok(&format!("gridscan {command} a.jsonl -o b.jsonl"));
        }
    }
}

#[test]
fn one_output_has_one_kind_of_record() {
    let sandbox = Sandbox::new();
    for text in ["{'grid':'F'}\n'F'\n", "'F'\n{'grid':'F'}\n"] {
        sandbox.write_grids("a", text).fails("gridscan filter --keep false a", "a:2:1: found both");
    }
    sandbox.write_grids("a", "{'pair':[['F','F']]}");
    sandbox.fails("gridscan annotate --field .pair[0] a", "several grids in one object");
}

#[test]
fn the_bad_records_come_out_in_their_format() {
    let sandbox = Sandbox::new();
    for (text, expected) in [
        ("T\nBWX\nF\nBW", "BWX\nBW\n"),
        ("id,grid\n1,T\n2,BWX\n3\n4,F\n", "id,grid\n2,BWX\n3\n"),
        ("{\"grid\":\"T\"}\n{\"id\":2}\n{\"gri\n{\"grid\":\"F\"}\n", "{\"id\":2}\n{\"gri\n"),
        ("[\n{\"grid\":\"T\"},null,{\"grid\":\n7}]", "[\nnull,\n{\"grid\":7}\n]\n"),
        ("[\"T\",\"F\",\"BWX\",\"T\"]", "[\n\"BWX\"\n]\n"),
    ] {
        sandbox.write_grids("a", text);
        assert_eq!(sandbox.ok("gridscan filter -q --keep invalid a"), expected, "{text}");
    }
    let sandbox = two_days("a", "id,grid\n1,T\n2,BWX\n");
    assert_eq!(
        sandbox.ok("gridscan filter -q --keep invalid in"),
        "id,grid,day\n2,BWX,1\n2,BWX,2\n"
    );
}
