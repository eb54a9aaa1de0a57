//! Bad and ambiguous text gets an error with its place and its cause.

use crate::batch::Needs;
use crate::crosscheck::{assert_same, chunked};
use crate::format::Format;
use crate::scanner::Scanner;

/// The text, the line and the column, and a part of the message. `G` stands for a sound grid.
#[rustfmt::skip]
const BAD: &[(&str, &str, &str)] = &[
    ("G\r\nBWBBWXBWB", "2:6", "found `X`"),
    ("G\rG\r\r\n\té\u{1b}", "3:2", "| \\té\\u{1b}"),
    ("G\nBWBBWWBW\n", "2:9", "8 cells"),
    ("G\nBWBBWWBWBB", "2:10", "3×3"),
    ("G\nBW/BBWW/BWB", "2:4", "3×3"),
    ("G\nB W/B B W W/B W B", "2:5", "3×3"),
    ("G\nB,W,,B,B,W,W,B,W,B", "2:5", "found `,`"),
    ("G\n111000", "2:7", "zeros"),
    ("G\nthe end", "2:1", "found `t`"),
    ("BWBBWXBWB\nG", "1:6", "found `X`"),
    ("BWBBWWB\nG", "1:8", "7 cells"),
    ("111000\n101100101", "1:7", "zeros"),
    ("first: G\nG", "1:1", "found `f`"),
    ("xoxxooxox", "1:1", "--cells"),
    ("Big White Bears Wander By Water, But Why?", "1:1", "no grid"),
    ("333\n341", "1:1", "--format masks"),
    ("100\n341", "2:1", "--format masks"),
    ("1\n0\n7", "1:2", "--format masks"),
    ("BBBB\nBBBB\nBBBB\nBBBB", "1:5", "3×3"),
    ("BWB\nBWW\n\nBWB", "3:1", "empty line"),
    ("BWB\nBWW\nBWB\nBWB", "4:1", "1 row"),
    ("BXB\nBWW\nBWB", "1:2", "found `X`"),
    ("B\0W\0B\0", "1:1", "byte-order mark"),
    ("[[B,W,B],[B,W,W]]", "1:17", "2 rows"),
    ("[[B,W,B,B],[B,W,W,B]]", "1:9", "3×3"),
    ("[[B,W,B],[B,W],[B,W,B]]", "1:14", "2 cells"),
    ("[['G'],\n[['B','W','B'],['B','X','W'],['B','W','B']]]", "2:22", "found `X`"),
    ("[BWB,BWW,BWB]\n[BWB,BWW\n[BWB,BWW,BWB]", "2:9", "end of the text"),
    ("[BWB,BWW,BWB]\n[]", "2:1", "empty array"),
    ("['G',\n'G'\n\n", "2:12", "expected `]`"),
    ("['G',,'G']", "1:14", "found `,`"),
    ("['G', null]", "1:15", "found `null`"),
    ("[101100101, 0]", "1:14", "zeros"),
    ("[BWB,BWW,BWB]\ntrue\nfalse", "3:1", "without a grid"),
    ("before = [BWB,BWW,BWB]", "1:1", "--field"),
    ("\"id\":0,\"grid\":\"G\"}\n{\"grid\":\"G\"}", "1:2", "found `i`"),
    ("{'board': 'G'}", "1:1", "--field"),
    ("{'grid': {'rows': 'G'}}", "1:10", "--field"),
    ("{'grid': 'G', 'grid': 'G'}", "1:23", "ambiguous"),
    ("{'a': {'grid': 'G'}, 'grid': 'G'}", "1:30", "in one place"),
    ("{'cases': [{'grid': 'G'},\n{'id': 2}]}", "2:1", "without a grid"),
    ("{'cases': [{'id': 1},\n{'grid': 'G'}]}", "1:12", "without a grid"),
    ("{'grid': 'BWB\\/BXW\\/BWB'}", "1:17", "found `X`"),
    ("{'grid': 'G}", "1:10", "closing quote"),
    ("Input: [BWB,BWW,BWB]\nInput: nothing\nOutput: no", "3:1", "`Input:`"),
    ("grid\nG\n\"\"\nG", "3:2", "found nothing"),
    ("id,grid\n\"\",\"\"\n1,G", "2:5", "found nothing"),
    ("NA\nG", "1:1", "found `N`"),
    ("G\n#N/A\nG", "2:1", "found `#`"),
    ("ann,\nbob,G", "1:5", "found nothing"),
    ("a,b\nc,None\nd,NaN\ne,\nf,G", "2:3", "found `N`"),
    ("a,G\n#b,BWBBWXBWB", "2:9", "found `X`"),
    ("# G\n# G", "1:1", "only in comments"),
    ("#..#\n#.#.", "1:1", "--cells"),
    ("[1,0,1,1,0,0,1,0,true]", "1:18", "among other cells"),
    ("a,b,c,d,e,f,g,h,label\n1,0,1,1,0,0,1,0,1", "1:1", "`label`"),
    ("{'n':'5'','grid':'G'}", "1:9", "quote"),
    ("Input: [BWB,BWW,BWB]\nOutput: true\nInptu: [BWB,BWW,BWB]\nOutput: true", "4:1", "`Input:`"),
    ("a,b\nG,G", "1:1", "--field"),
    ("a,b\nG,G\nG,BWBBWXBWB", "1:1", "--field"),
    ("grid,Grid\nG,G", "1:1", "two columns"),
    ("id,name", "1:1", "no grid"),
    ("id,grid\n\"a\nb\",G\n2,111000", "4:9", "zeros"),
    ("id,grid\n1,G\n2,", "3:3", "found nothing"),
    ("id,grid\n1,G\n# a comment", "3:12", "1 field"),
    ("id,grid\n1,G,G", "2:13", "3 fields"),
    ("id,grid\n\"1,G\n2,G", "2:1", "never closed"),
    ("id,grid\n1,\"[\"\"BWB\"\",\"\"BXW\"\",\"\"BWB\"\"]\"", "2:16", "found `X`"),
    ("0,BWBBWXBWB\n1,G\n2,G", "1:8", "found `X`"),
    ("id,board\n5,101100101\n6,111000\n7,1\n8,101", "3:9", "zeros"),
    ("x,a,b,c,d,e,f,g,h,i,j\n5,1,0,1,1,0,0,1,0,1,1", "2:1", "--field"),
    ("['G', 'G', 'oops']", "1:29", "| …, 'oops']"),
    ("0,oops\n1,G\n2,G", "1:3", "found `o`"),
    ("x,B,W,B,B,X,W,B,W,B\ny,B,W,B,B,W,W,B,W,B", "1:11", "found `X`"),
    ("G\nid,grid\n1,G", "2:1", "found `i`"),
    ("see G\nid,grid\n1,G", "1:1", "found `s`"),
];

#[rustfmt::skip]
const BAD_ANSWERS: &[(&str, &str, &str)] = &[
    ("G", "1:1", "without an answer"),
    ("grid\nG", "2:1", "without an answer"),
    ("grid,expected\nG,maybe", "2:11", "found `maybe`"),
    ("{'grid':'G','expected':true}\n{'grid':'G'}", "2:1", "without an answer"),
    ("{'grid':'G','expected':null}", "1:32", "found `null`"),
    ("{'grid':['G','G'],'expected':[true]}", "1:46", "1 answer"),
    ("['G','G']\n[true]", "2:1", "1 answer"),
    ("{'grid':{'0':'G','1':'G'},'answer':{'1':true,'0':true}}", "1:53", "order"),
    ("grid,label,label\nG,1,1", "1:1", "two columns"),
    ("['G','G',true]", "1:2", "without an answer"),
    ("Input: [BWB,BWW,BWB]\nInput: [BWB,BWW,BWB]\nOutput: true", "1:8", "without an answer"),
];

/// Returns what is amiss, so that a run shows all of it.
fn check(
    scanner: &Scanner,
    needs: Needs,
    (text, place, cause): (&str, &str, &str),
) -> Option<String> {
    let text = text.replace("Grid", "\0rid").replace('G', "BWBBWWBWB").replace("\0rid", "Grid");
    let errors = [1, 7, 1000]
        .map(|chunk| assert_same(&chunked(scanner, chunk), needs, text.as_bytes(), false).error);
    let error = errors[0].clone().unwrap_or_default();
    (!error.starts_with(&format!("in:{place}: ")) || !error.contains(cause))
        .then(|| format!("{text:?}: {error}\n"))
}

#[test]
fn bad_text_names_its_place_and_cause() {
    let amiss: String =
        BAD.iter().filter_map(|&case| check(&Scanner::new(), Needs::MASKS, case)).collect();
    assert!(amiss.is_empty(), "{amiss}");
}

#[test]
fn bad_answers_name_their_place_and_cause() {
    let amiss: String = BAD_ANSWERS
        .iter()
        .filter_map(|&case| check(&Scanner::new(), Needs::ANSWERS, case))
        .collect();
    assert!(amiss.is_empty(), "{amiss}");
}

#[test]
fn flags_are_not_overridden() {
    let (masks, titles) = (Scanner::new().format(Format::Masks), "title\n".repeat(21) + "G");
    for (scanner, case) in [
        (&masks, ("1\n512", "2:1", "511")),
        (&masks, ("007", "1:1", "leading zeros")),
        (&masks, ("-1\n1", "1:1", "511")),
        (&Scanner::new().format(Format::Json), ("G", "1:1", "expected a grid")),
        (&Scanner::new().field("bord"), ("id,board\n1,G", "1:1", "`bord`")),
        (&Scanner::new().cells("xo".parse().unwrap()), ("xoxxooxox\nG", "2:1", "`x` or `o`")),
        (&Scanner::new().skip_invalid(true), ("BWB\nBXW\nBWB", "2:2", "found `X`")),
        (&Scanner::new(), (&titles, "1:1", "20 title lines")),
    ] {
        assert_eq!(check(scanner, Needs::MASKS, case), None);
    }
}
