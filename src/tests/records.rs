//! Records come back byte for byte, and are grouped and graded as a plain program would.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::random_grids;
use crate::board::can_make_square;
use crate::crosscheck::chunked;
use crate::scanner::{Answers, FilterFormat, Grading, Scanner};
use crate::sink::Missing;
use crate::source::Input;

/// A text in which `@` is the next grid, and `«»` enclose what `annotate` adds. In that, `?` is the
/// verdict of the next grid that has had none. The second part is repeated.
#[rustfmt::skip]
const ANNOTATED: &[[&str; 3]] = &[
    ["id,grid«,ok»\r\n", "\"a\"\"\n,b\" , @ «,?»\r\n7,@«,?»,,\r\n", "8,@«,?»"],
    ["grid«,ok»\n", "@«,?»\n", ""],
    ["", "é\t@\t«\t?»\n", ""],
    ["| id | grid «|ok»|\n|--|--«|---»|\n", "| 1 | @ «|?»|\n", ""],
    ["id grid« ok»\n", "1   @« ?»  \n", ""],
    ["", "{\"id\": 1.50, \"grid\": \"@\", \"m\": {\"ok\": [1]}«,\"ok\":?» }\r\n\n", ""],
    ["", "{\"n\":1,\"a\":{\"grid\":\"@\"«,\"ok\":?»},\"z\":\"}\"}\n{\n \"grid\":\n \"@\"«,\"ok\":?»\n}\n", ""],
    ["{\"ok\": 1, \"cases\": [\n", "  {\"grid\": \"@\", \"n\": null«,\"ok\":?»},\n", "  {\"grid\": \"@\"«,\"ok\":?»}], \"end\": 0}"],
    ["", "{\"grid\":[\"@\",\"@\"],\"n\":2«,\"ok\":[?,?]»}\n", ""],
    ["", "{\"grid\":{\"0\":\"@\",\"5\":\"@\"}«,\"ok\":{\"0\":?,\"5\":?}»}\n", ""],
];

#[test]
fn annotating_changes_no_byte_of_a_record() {
    let mut rng = Rng::with_seed(1);
    for [head, record, tail] in ANNOTATED {
        let form = [head, &record.repeat(3000)[..], tail].concat();
        let grids = random_grids(&mut rng, form.matches('@').count());
        let (mut spelled, mut judged) = (grids.iter(), grids.iter());
        let fill = |mark| match mark {
            '@' => spelled.next().unwrap().to_string(),
            '?' => can_make_square(&judged.next().unwrap().rows()).to_string(),
            other => other.to_string(),
        };
        let marked: String = form.chars().map(fill).collect();
        let input: String = marked.split(['«', '»']).step_by(2).collect();
        for (threads, chunk) in [(1, 1 << 20), (1, 61), (3, 997), (2, 20_000)] {
            let scanner = chunked(&Scanner::new().threads(threads), chunk);
            let mut out = Vec::new();
            let source = if rng.bool() {
                Input::bytes("in", input.as_bytes())
            } else {
                Input::reader("in", input.as_bytes())
            };
            scanner.annotate(source, "ok", None, &mut out).unwrap();
            assert!(
                out == marked.replace(['«', '»'], "").as_bytes(),
                "{record} in {chunk}s: {:.200}",
                String::from_utf8_lossy(&out)
            );
        }
    }
}

#[test]
fn rows_of_any_width_are_annotated() {
    let (mut input, mut expected) = ("id,grid\n".to_owned(), "id,grid,r\n".to_owned());
    for (id_len, commas) in (0..80).flat_map(|id_len| (0..24).map(move |commas| (id_len, commas))) {
        let (id, tail) = ("x".repeat(id_len), ",".repeat(commas));
        input += &format!("{id},G{tail}\n");
        expected += &format!("{id},G,true{tail}\n");
    }
    assert_eq!(annotated(&Scanner::new(), "r", &[&input]).unwrap(), expected);
}

fn annotated(scanner: &Scanner, name: &str, texts: &[&str]) -> Result<String, String> {
    let texts: Vec<_> = texts.iter().map(|text| text.replace('G', "BBBBBBBBB")).collect();
    let mut out = Vec::new();
    let inputs = texts.iter().map(|text| Input::bytes("in", text.as_bytes()));
    scanner.annotate(inputs, name, None, &mut out).map_err(|error| error.to_string())?;
    Ok(String::from_utf8(out).unwrap().replace("BBBBBBBBB", "G"))
}

#[test]
fn bad_records_get_a_null_or_are_left_out() {
    for (input, output) in [
        ("id,grid\n1,x\n2\n3,G\n", "id,grid,r\n1,x,\n3,G,true\n"),
        (
            "{'grid':'G'}\n{'grid':[1]}\n{'a':1}\n{}\n{'grid\n",
            "{'grid':'G',\"r\":true}\n{'grid':[1],\"r\":null}\n{'a':1,\"r\":null}\n{\"r\":null}\n",
        ),
        (
            "[{'grid':null},\n{'grid':['G','Gx']}]",
            "[{'grid':null,\"r\":null},\n{'grid':['G','Gx'],\"r\":[true,null]}]",
        ),
        ("G\nx\n", "grid,r\nG,true\n,\n"),
    ] {
        assert_eq!(
            annotated(&Scanner::new().skip_invalid(true), "r", &[input]).as_deref(),
            Ok(output)
        );
    }
}

#[test]
fn names_are_quoted_and_inputs_must_be_alike() {
    let annotate = |texts| annotated(&Scanner::new(), "a,\"b", texts);
    assert_eq!(annotate(&["grid\nG", "", "grid\nG"]).unwrap(), "grid,\"a,\"\"b\"\nG,true\nG,true");
    assert_eq!(annotate(&["{'grid':'G'}"]).unwrap(), "{'grid':'G',\"a,\\\"b\":true}");
    assert!(annotate(&["grid\nG", "{'grid':'G'}"]).unwrap_err().contains("another format"));
    assert!(annotate(&["{'grid':'G'}\n'G'"]).unwrap_err().starts_with("in:2:1: found a bare grid"));
}

#[test]
fn paths_lead_into_objects_unless_a_key_has_that_very_name() {
    let scanner = Scanner::new().field("in.board").group_by("m.name");
    let text = "{'board':1,'in':{'board':'BBBBBBBBB'},'m':{'name':'x'},'p':{'a':true}}
                {'in':{'board':7},'in.board':'BWBWBWBWB','m':{'name':'x'},'m.name':'y','p':{'a':1},'p.a':0}";
    let totals = scanner
        .grade(Input::bytes("in", text.as_bytes()), Grading::new(Answers::Named("p.a".to_owned())))
        .unwrap();
    assert_eq!(
        totals.groups().map(|(name, score)| (name, score.agree())).collect::<Vec<_>>(),
        [("x", 1), ("y", 1)]
    );
}

#[test]
fn groups_come_from_the_nearest_object_that_has_one() {
    for text in [
        "{'m':'a','cases':[{'grid':'G'},{'in':{'grid':'G'},'m':7},{'grid':'G','m':null}]}",
        "{'cases':[{'grid':'G'},{'grid':'G','m':7}],'m':'\\u0061'}\n{'grid':'G'}",
        "{'m':{'0':'a','1':7,'2':null},'grid':{'0':'G','1':'G','2':'G'}}",
        "m,grid\n a ,G\n7,G\n,G",
    ] {
        let text = text.replace('G', "BBBBBBBBB");
        let tally =
            Scanner::new().group_by("m").tally(Input::bytes("in", text.as_bytes()), None).unwrap();
        let groups: Vec<_> = tally.groups().map(|(name, counts)| (name, counts.grids())).collect();
        assert_eq!(groups, [("7", 1), ("a", 1), ("null", 1)], "{text}");
    }
}

#[test]
fn groups_may_be_many_and_differ_only_at_their_end() {
    let forms = [("m,grid\n", "$,G\n"), ("", "{\"m\":\"$\",\"grid\":\"G\"}\n")];
    let stems = ["", "", "a model with a long name ", "a model with a long name "];
    for ((head, form), stem) in forms.repeat(2).into_iter().zip(stems) {
        let names: Vec<_> = (100..400).map(|number| format!("{stem}{number}")).collect();
        let form = form.replace('G', "BBBBBBBBB");
        let records: String = names.iter().map(|name| form.replace('$', name)).collect();
        let text = format!("{head}{}", records.repeat(20));
        let tally =
            Scanner::new().group_by("m").tally(Input::bytes("in", text.as_bytes()), None).unwrap();
        let groups = tally.groups().map(|(name, counts)| (name, counts.grids()));
        assert!(groups.eq(names.iter().map(|name| (name.as_str(), 20))), "{stem} in {form}");
    }
}

#[test]
fn grading_equals_a_plain_loop() {
    let forms = [
        ("model,grid,answer\n", "$,@,?\n", ""),
        ("", "{\"answer\":?,\"grid\":\"@\",\"model\":\"$\"}\n", "null"),
    ];
    for (seed, (head, form, null)) in (0..).zip(forms.repeat(3)) {
        let mut rng = Rng::with_seed(seed);
        let (mut text, mut answers, mut wrong) = (head.to_owned(), String::new(), head.to_owned());
        let mut groups = BTreeMap::<String, [u64; 3]>::new();
        for grid in random_grids(&mut rng, 5000) {
            let (model, answer) =
                (format!("m{}", rng.u8(..9)), rng.choice([Some(true), Some(false), None]).unwrap());
            let word = answer.map_or(null.to_owned(), |answer| answer.to_string());
            let record =
                form.replace('$', &model).replace('@', &grid.to_string()).replace('?', &word);
            let outcome =
                answer.map_or(2, |answer| usize::from(answer != can_make_square(&grid.rows())));
            groups.entry(model).or_default()[outcome] += 1;
            text += &record;
            answers += &format!("{}\n", if answer.is_some() { &word } else { "unsure" });
            wrong += if outcome > 0 { &record } else { "" };
        }
        for answers in
            [Answers::Stored, Answers::Separate(Input::bytes("answers", answers.as_bytes()))]
        {
            let scanner =
                chunked(&Scanner::new().group_by("model").threads(3), rng.usize(100..30_000));
            let mut written = Vec::new();
            let grading = Grading::new(answers)
                .missing(Missing::Wrong)
                .write_wrong(FilterFormat::Original, &mut written);
            let totals = scanner.grade(Input::bytes("in", text.as_bytes()), grading).unwrap();
            let found = totals.groups().map(|(name, score)| {
                (name.to_owned(), [score.agree(), score.disagree(), score.missing()])
            });
            assert_eq!(found.collect::<BTreeMap<_, _>>(), groups);
            assert_eq!(
                totals.wrong_grids().iter().map(|(_, times)| times).sum::<u64>(),
                totals.score().wrong()
            );
            assert!(written == wrong.as_bytes());
        }
    }
}
