//! Ways to write a sequence of grids, written here without the help of the crate's writers.

use fastrand::Rng;

use crate::board::{Grid, Table};
use crate::format::Format;
use crate::scanner::Scanner;

pub struct Spelling {
    pub name: &'static str,
    head: &'static str,
    /// The forms of a record, chosen at random. `@` is the next cell, `%` the next cell as a digit
    /// and `^` in lower case, `!` as a boolean; `$` is a number, `~` some words and `?` the verdict.
    records: &'static [&'static str],
    between: &'static str,
    tail: &'static str,
}

const fn plain(
    name: &'static str,
    head: &'static str,
    records: &'static [&'static str],
) -> Spelling {
    Spelling { name, head, records, between: "", tail: "" }
}

const fn wrapped(
    name: &'static str,
    head: &'static str,
    records: &'static [&'static str],
    between: &'static str,
    tail: &'static str,
) -> Spelling {
    Spelling { name, head, records, between, tail }
}

#[rustfmt::skip]
pub const SPELLINGS: &[Spelling] = &[
    plain("lines", "", &["@@@@@@@@@\n"]),
    plain("crlf", "\u{FEFF}", &["@@@@@@@@@\r\n"]),
    plain("cr", "", &["@@@@@@@@@\r"]),
    plain("cr cr lf", "", &["%%%/%%%/%%%\r\r\n"]),
    plain("cells and rows", "A title\n\n", &["^ ^ ^ | ^ ^ ^ | ^ ^ ^\n"]),
    plain("comments", "", &["# grid $: ~\n@@@@@@@@@\n\n"]),
    plain("mixed lines", "", &["@@@@@@@@@\n", "^^^^^^^^^\r", "\n%%%%%%%%%\r\n", " @,@,@,@,@,@,@,@,@ \n", "@@@\t@@@\t@@@\n"]),
    wrapped("unended", "", &["@@@@@@@@@"], "\n", ""),
    plain("blocks", "", &["@@@\n@@@\n@@@\n\n"]),
    plain("blocks without gaps", "", &["@@@\n@@@\n@@@\n"]),
    plain("mixed blocks", "", &["@ @ @\r\n@@@\r\n% % %\r\n", "@@@\n// ~\n@@@\n@,@,@\n,,\n"]),
    plain("jsonl", "", &["[[\"@\",\"@\",\"@\"],[\"@\",\"@\",\"@\"],[\"@\",\"@\",\"@\"]]\n"]),
    plain("bare answers", "", &["[['@', '@', '@'], ['@', '@', '@'], ['@', '@', '@']]\n?\n\n"]),
    plain("numpy", "", &["[[% % %]\n [% % %]\n [% % %]]\n"]),
    plain("source", "", &["grid = [\n    '@@@',\n    '@@@',\n    '@@@',\n]  # ~\n", "char grid[3][3] = {{@, @, @}, {@, @, @}, {@, @, @}};\n"]),
    wrapped("one line", "[", &["[[%,%,%],[%,%,%],[%,%,%]]"], ",", "]"),
    wrapped("strings", "[", &["\"@@@@@@@@@\"", "\"@@@\\/@@@\\/@@@\"", "[@,@,@,@,@,@,@,@,@]"], ", ", "]\n"),
    wrapped("indented", "[\r\n", &["  [\r\n    \"@@@\",\r\n    \"@@@\",\r\n    \"@@@\"\r\n  ]"], ",\r\n", "\r\n]"),
    plain("objects", "", &["{\"id\":$,\"note\":\"~\",\"grid\":[\"@@@\",\"@@@\",\"@@@\"],\"expected\":?}\n"]),
    plain("mixed objects", "", &[
        "{\"output\":?,\"tags\":[\"~\\\"~\",$],\"Grid\":\"@@@@@@@@@\"}\n",
        "{'grid': '^^^^^^^^^', 'old': {'grid': 'BBBBBBBBB'}, 'output': '?'}\r\n",
        "{\"args\":{\"grid\":\"[[%,%,%],[%,%,%],[%,%,%]]\"},\n \"Output\":?}\n",
    ]),
    plain("lists", "", &["{\"seen\":[$, ~],\"grid\":\"@@@@@@@@@\"}\n", "{\"seen\":[$,$.$, -$],\"grid\":\"@@@@@@@@@\"}\n", "{\"seen\":[],\"grid\":\"@@@@@@@@@\"}\n"]),
    wrapped("nested", "{\"meta\":[{\"n\":1}],\"cases\":[\n", &[" {\"other\":[\"BBB\",\"BBB\",\"BBB\"],\"in\":{\"grid\":\"@@@@@@@@@\"},\"answer\":?}"], ",\n", "],\"é\":null}"),
    plain("cases", "Problem text, with [brackets].\n", &[
        "Example $:\n\nInput: grid = [[\"@\",\"@\",\"@\"],[\"@\",\"@\",\"@\"],[\"@\",\"@\",\"@\"]]\nOutput: ?\nNote: ~\n",
        "› INPUT:\n[[%,%,%],\n [%,%,%],\n [%,%,%]]\n› OUTPUT:\n?\n",
    ]),
    plain("regular cases", "", &["Input: [@@@ @@@ @@@]\nOutput: true\n"]),
    plain("csv", "id,score,grid,expected\n", &["$,$.$,@@@@@@@@@,?\n"]),
    plain("quoted breaks", "id;Grid;note\r\n", &["$;@@@@@@@@@;\"~\n0;BBBBBBBBB;\n0;BBBBBBBBB;~\"\r\n"]),
    plain("tabs and breaks", "id\tnote\tgrid\tanswer\n", &["$\t\"~\n\"\"~\"\t@@@@@@@@@\t?\n", "$\t~\t@@@@@@@@@\t?\r\n"]),
    plain("bars and breaks", "| id | grid | note |\n", &["| $ | @@@@@@@@@ | \"~\r~\" |\n", "| $ | @@@@@@@@@ | \"~\" |\n"]),
    plain("mixed quotes", "note,grid\n", &["~,@@@@@@@@@\n", "\"~,\"\"~\"\"\",\"@,@,@,@,@,@,@,@,@\"\n", "#$, \"[\"\"@@@\"\",\"\"@@@\"\",\"\"@@@\"\"]\" \n", ",^^^^^^^^^,,\n"]),
    plain("nine columns", ",a,b,c,d,e,f,g,h,i\n", &["$,@,@,@,@,@,@,@,@,@\n"]),
    plain("no header", "", &["n$\t@@@\t@@@\t@@@\t~\n", "# ~\nn$\t@@@\t@@@\t@@@\t\n"]),
    plain("answer words", "", &["@@@@@@@@@ ?\n"]),
    plain("decimals", "", &["%.0e+00 %.0e+00 %.0e+00 %.0e+00 %.0e+00 %.0e+00 %.0e+00 %.0e+00 %.0e+00\n"]),
    plain("decimal columns", "id,a,b,c,d,e,f,g,h,i\n", &["$,%.0,%.0,%.0,%.0,%.0,%.0,%.0,%.0,%.0\n"]),
    plain("booleans", "", &["{\"id\":$,\"grid\":[[!,!,!],[!,!,!],[!,!,!]],\"answer\":?}\n"]),
    plain("pipes", "", &["$|@@@@@@@@@|?\n"]),
    plain("markdown", "| id | grid | answer |\n|---:|:--|--|\n", &["| $ | @@@@@@@@@ | ? |\n"]),
    wrapped("psql", " id |   grid\n----+------\n", &["  $ | @@@@@@@@@\n"], "", "(7 rows)\n\n"),
    plain("spaces", "id   grid   answer\n", &["$ @@@@@@@@@  ?\n", "$     @@@@@@@@@  ?\n"]),
    plain("signed ids", "", &["#$,@@@@@@@@@\n"]),
    wrapped("pandas", "{\"id\":{\"0\":0},\"grid\":{", &["\"$\":\"@@@@@@@@@\""], ",", "}}"),
    plain("commented cases", "", &["// Input: grid = [[@,@,@],\n//   [@,@,@],[@,@,@]]\n// Output: ?\n"]),
    plain("html", "<ul>\n", &["<li><b>输入：</b>[&quot;@@@&quot;,&quot;@@@&quot;,&quot;@@@&quot;]</li>\n<li>输出：?</li>\n"]),
    plain("write-up", "Input: three rows.\n", &["Take this:\ngrid = [\n  '@@@',\n  '@@@',\n  '@@@',\n]\n"]),
    plain("boolean columns", "id\ta\tb\tc\td\te\tf\tg\th\ti\tanswer\r", &["$\t!\t!\t!\t!\t!\t!\t!\t!\t!\t?\r"]),
    plain("spare fields", "id,grid,answer\n", &["$,@@@@@@@@@,?,\n", "$,@@@@@@@@@,?\r\n\r\n"]),
    plain("python", "", &["{'id': $, 'said': '~', 'grid': ('@@@', '@@@', '@@@'), 'answer': ?}\n", "{'id': $, 'said': \"it's\", 'grid': ('@@@', '@@@', '@@@'), 'answer': ?},\n\n"]),
    plain("inner objects", "", &["{\"id\":$,\"in\":{\"answer\":?,\"grid\":\"@@@@@@@@@\"},\"p\":[$.$,$]}\r"]),
    plain("answers elsewhere", "", &["{\"id\":$,\"grid\":\"@@@@@@@@@\",\"meta\":{\"label\":$},\"expected\":?}\n"]),
    wrapped("keyed", "{", &["\"k$\": {\"grid\": \"@@@@@@@@@\", \"answer\": ?, \"note\": \"~~~~\"}"], ", ", "}"),
    wrapped("bare booleans", "[", &["[!,!,!,!,!,!,!,!,!]"], ",", "]"),
    plain("rows in brackets", "", &["['@', '@', '@']\n['@', '@', '@']\n['@', '@', '@']\n\n"]),
    plain("rows in mixed brackets", "", &["[% % %]\n(%, %, %),\n{!,!,!}\r\n\n", "[@@@]\n@@@\n[\"@\",\"@\",\"@\"]\n\n"]),
    plain("three rows on a line", "", &["[%, %, %] [%, %, %] [%, %, %]\n"]),
    plain("lists in columns", "id,a,b,c\n", &["$,\"[%, %, %]\",\"[%, %, %]\",\"[%, %, %]\"\n"]),
    plain("numbered blocks", "", &["Case #$:\n@@@\n@@@\n@@@\n", "\nCase #$: \r\n@ @ @\r\n@ @ @\r\n@ @ @\r\n"]),
    plain("numbered lines", "A title\n", &["Board $ of $\n@@@@@@@@@\n"]),
    plain("sizes", "", &["3 3\n% % %\n% % %\n% % %\n"]),
    wrapped("ruled", "", &["@@@@@@@@@\n"], "---\n", "---\n"),
    plain("log", "", &["[12:00:$] WARN ~: job=100000001 grid=@@@@@@@@@ (b)\n", "#$ B: ^^^/^^^/^^^.\r\n", "$ [[[%, %, %], [%, %, %], [%, %, %]]]\r", "\nBoard[id=$, rows=['@@@', '@@@', '@@@']]\n"]),
    plain("raw", "", &["@@@@@@@@@"]),
    plain("masks", "", &[]),
];

/// How many spellings at the end are never detected.
pub const UNDETECTED: usize = 3;

impl Spelling {
    pub fn scanner(&self) -> Scanner {
        match self.name {
            "log" => Scanner::new().format(Format::Log),
            "raw" => Scanner::new().raw("S1".parse().unwrap()),
            "masks" => Scanner::new().format(Format::Masks),
            _ => Scanner::new(),
        }
    }

    pub fn has_answers(&self) -> bool {
        self.records.iter().any(|form| form.contains('?') || form.contains("Output"))
    }

    /// Whether records differ only in their cells, each of which is a byte.
    pub fn is_regular(&self) -> bool {
        matches!(self.records, [form] if !form.contains(['!', '$', '~', '?']))
    }

    pub fn has_ids(&self) -> bool {
        self.head.trim_start_matches(['|', ' ']).starts_with("id")
            || self.records.iter().any(|form| form.starts_with("{\"id\""))
    }

    pub fn write(&self, grids: &[Grid], rng: &mut Rng) -> Vec<u8> {
        let records: Vec<_> = grids.iter().map(|&grid| self.record(grid, rng)).collect();
        [self.head, &records.join(self.between), self.tail].concat().into_bytes()
    }

    fn record(&self, grid: Grid, rng: &mut Rng) -> String {
        let mask = grid.mask();
        let Some(form) = rng.choice(self.records) else {
            return rng
                .choice([format!("{mask}\n"), format!("{mask:#x}\n"), format!("{mask:#b}\r\n")])
                .unwrap();
        };
        let mut bits = (0..9).map(|bit| usize::from(mask >> bit & 1));
        let fill = |mark| match mark {
            '@' => ["W", "B"][bits.next().unwrap()].to_owned(),
            '^' => ["w", "b"][bits.next().unwrap()].to_owned(),
            '%' => bits.next().unwrap().to_string(),
            '!' => (bits.next() == Some(1)).to_string(),
            '$' => (rng.u32(2..) >> rng.u32(..30) | 2).to_string(),
            '~' => "some wörds 1 or B ".repeat(3).chars().take(rng.usize(..45)).collect(),
            '?' => Table::default().get(grid).to_string(),
            other => other.to_string(),
        };
        form.chars().map(fill).collect()
    }
}
