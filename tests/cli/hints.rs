//! Each hint works when it is followed.

use crate::Sandbox;

/// An input with `G` for a true grid, a command that fails on it, the hint, and what that adds.
#[rustfmt::skip]
const HINTS: &[(&str, &str, &str, &str)] = &[
    ("a,b\nG,G", "count", "choose with --field", "--field b"),
    ("x,a,b,c,d,e,f,g,h,i,j\n5,1,0,1,1,0,0,1,0,1,1", "count", "in a table, name the grid's column with --field", "--field a"),
    ("5,1,0,1,1,0,0,1,0,1,1", "count", "in a table, name the grid's column with --field", "--field 2"),
    ("a,b,c,d,e,f,g,h,label\n1,0,1,1,0,0,1,0,1", "count", "choose with --field", "--field a"),
    ("grid,grid\nG,G", "count", "choose by number with --field", "--field 2"),
    ("id,board\n1,G", "count --field bord", "name another with --field", "--field board"),
    ("id,m\n1,333", "count --masks", "in a table, name the grid's column with --field", "--field m"),
    ("id,m\n1,333", "count --masks", "in a table, name the grid's column with --field", "--field 2"),
    ("id,board", "count --format csv", "name another with --field", "--field board"),
    ("{'board':'G'}", "count", "name another key with --field", "--field board"),
    ("{'grid':{'rows':'G'}}", "count", "name the key inside it with --field", "--field rows"),
    ("{'a':{'b':{'grid':'G'}},'c':{'grid':'G'}}", "count", "choose one of the paths with --field", "--field .c.grid"),
    ("{'a':[{'grid':'G'},null]}", "count", "to count it as a bad record, use --skip-invalid", "--skip-invalid"),
    ("", "count --skip-invalid <(printf '{a:['; yes \"{e:'$(seq -s , 300)'},\" | head -n 9000; echo '{grid:BBBBBBBBB}]}')", "--field takes one such as '.cases[].grid'", "--field .a[].grid"),
    ("board = ['G']", "count", "choose another name with --field", "--field board"),
    ("xoxxooxox", "count", "name other characters with --cells", "--cells xo"),
    ("#.#/#../#.#", "count", "name other characters with --cells", "--cells '#.'"),
    ("id,board\n1,xoxxooxox", "count", "name other characters with --cells", "--cells xo"),
    ("x,o,x,x,o,o,x,o,x,won", "count", "name other characters with --cells", "--cells xo"),
    ("333", "count", "to read numbers as grids, use --format masks", "--format masks"),
    ("", "explain 333 #", "to read numbers as grids, use --format masks", "--format masks"),
    ("id,grid\n1,333", "count", "to read numbers as grids, use --masks", "--masks"),
    ("{'grid':333}", "count", "to read numbers as grids, use --masks", "--masks"),
    ("\x01\0\x01\0\x01\0\x01\0\x01", "count", "for values without a header, name their type with --raw, such as uint8", "--raw uint8"),
    ("GGG\n", "count", "for cells without line ends, give --raw the type S1", "--raw S1"),
    ("Board[id=1, grid=G]", "count", "to take the one grid in each line, use --format log", "--format log"),
    ("got G\ngot G\ngot G\nthen got G", "count", "to take the one grid in each line, use --format log", "--format log"),
    ("[0.000] grid=G\n[0.125] grid=G", "count", "to take the one grid in each line, use --format log", "--format log"),
    ("A title\nG", "count --strict", "without --strict that is only a note", "-"),
    ("grid,mine\nG,1", "verify", "name the answers' key or column with --expected, or their file with --answers; --missing says what a missing one counts as", "--expected mine"),
    ("grid,label\nG,1\nG,maybe", "verify", "--missing says what a missing or unreadable answer counts as", "--missing skip"),
    ("{'grid':'G','mine':1}\n{'grid':'G'}", "verify --expected mine", "check --expected; --missing says what a missing answer counts as", "--missing skip"),
    ("grid,mine\nG,1", "verify --expected min", "check --expected", "--expected mine"),
    ("{'grid':'G','mine':1}", "verify --missing skip --expected min", "check --expected", "--expected mine"),
    ("grid,label,label\nG,0,1", "verify", "choose by number with --expected", "--expected 3"),
    ("G", "verify", "to take the answers from a file, use --answers; --missing says what a missing one counts as", "--answers <(echo true)"),
    ("G", "classify --skip-invalid --to npy", "drop --skip-invalid, or use --to csv", "--to csv"),
    ("x,grid\n1,G", "filter --keep true data/boards.csv", "--to keeps only the grids", "--to lines"),
    ("x,grid\n1,G", "annotate data/boards.csv", "--out-dir writes a file for each input", "--out-dir out"),
    ("m,grid\n1,G", "count --by n", "check --by", "--by m"),
    ("grid,result\nG,1", "annotate", "choose another with --name", "--name mine"),
    ("{'result':1,'grid':'G'}", "annotate", "choose another with --name", "--name mine"),
    ("G", "count data/lake --include 'x*'", "check --include", "--include '*.jsonl'"),
    ("G", "count data/lake --exclude '*'", "check --exclude", "--exclude '*.csv'"),
    ("G", "count data/lake --include '*.jsonl' --exclude '*'", "check --include and --exclude", "--exclude x"),
    ("G", "count $(mkdir -p f; cp in f; echo Boards > f/a.md; echo f)", "if it holds no records, leave it out with --exclude", "--exclude a.md"),
    ("grid,label,output\nG,0,1", "verify", "choose the one to grade with --expected", "--expected output"),
    ("grid\nG\n\nG", "classify", "delete the line, or make it a bad record with --skip-invalid", "--skip-invalid"),
    ("G", "count $(mkdir -p d; cp in d/a; echo '{\"splits\":[\"x\"]}' > d/dataset_dict.json; echo d)", "save the dataset again, or go without that part with --exclude", "--exclude x"),
    ("G", "count $(mkdir -p u; cp in u/a; cp in u/_b.txt; echo u)", "leave it out with --exclude '_*', or read it too with --include '*' and --include '_*'", "--include '*' --include '_*'"),
    ("G", "count $(mkdir -p c; cp in c/a; cp in c/a~; echo c)", "leave one out with --exclude; --allow copies reads both", "--exclude '*~'"),
    ("G", "count $(mkdir -p t/.hoodie; cp in t; echo t)", "--allow table-files reads the files anyway, and may count too many rows", "--allow table-files"),
    ("G", "count $(touch e.npy; echo e.npy)", "--allow empty-files reads it as zero records", "--allow empty-files"),
    ("G", "annotate $(mkdir -p i o; cp in i/a; touch o/b; echo i) --out-dir o", "--allow stale-outputs leaves the file in place", "--allow stale-outputs"),
    ("id,grid\n1,G", "filter --keep true -o x.g9", "write to a file in the input's format, or pass --allow dropped-fields; --to keeps only the grids", "--to g9"),
    ("id,grid,label\n1,G,1", "verify --wrong x.g9", "write to a file in the input's format, or pass --allow dropped-fields", "--wrong x.csv"),
    ("id,grid\n1,G", "filter --keep invalid -o x.g9", "keep the input's format if it is text, Parquet or Arrow, or list them with --rejects", "-o x.csv"),
    ("G true", "annotate", "--allow dropped-fields accepts the loss", "--allow dropped-fields"),
    ("grid,label\nG,1", "verify --wrong w --include x <(echo BBBBBBBBB true)", "give the files that differ a run of their own", "--include x"),
];

#[test]
fn a_hint_that_is_followed_works() {
    let sandbox = Sandbox::new();
    for (text, command, hint, remedy) in HINTS {
        sandbox.write("in", text.replace('G', "BWBBWWBWB"));
        sandbox.fails(&format!("gridscan {command} in"), &format!("; {hint}\n"));
        // The remedy takes the place of the same option, and `-` drops the last one.
        let option = remedy.split(' ').next().unwrap();
        let kept =
            command.rsplit_once(option).map_or(*command, |(kept, _)| kept.trim_end_matches('-'));
        let (name, rest) = kept.split_once(' ').unwrap_or((kept, ""));
        sandbox.ok(&format!("gridscan {name} -q {} {rest} in", remedy.trim_end_matches('-')));
    }
}

#[test]
fn a_hint_names_only_options_of_its_command() {
    const COMMANDS: [&str; 8] = [
        "count",
        "stats",
        "classify",
        "convert --to g9",
        "annotate -o x.csv",
        "filter --keep true -o x.g9",
        "verify",
        "verify --wrong x.g9",
    ];
    let sandbox = Sandbox::new();
    for (nth, (text, ..)) in HINTS.iter().enumerate() {
        sandbox.write(&format!("in/{nth}"), text.replace('G', "BWBBWWBWB"));
    }
    for command in COMMANDS {
        let help = sandbox.ok(&format!("gridscan {command} --help"));
        let each = format!("gridscan {command} $file; gridscan {command} data/cases.jsonl $file");
        let errors = sandbox.run(&format!("set +e; for file in in/*; do {each}; done")).stderr;
        let words = errors.split([' ', ',', ';', '\n', '`']);
        let options: Vec<_> = words.filter(|word| word.starts_with("--")).collect();
        assert!(options.len() > 10, "{command}: {errors}");
        for option in options {
            assert!(
                help.contains(&format!("{option} ")) || help.contains(&format!("{option}\n")),
                "{command}: {option}"
            );
        }
    }
}

#[test]
#[cfg(feature = "columns")]
fn an_inspect_log_in_a_zip_names_its_converter() {
    let sandbox = Sandbox::new();
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file("_journal/start.json", zip::write::SimpleFileOptions::default()).unwrap();
    sandbox.write("run.eval", zip.finish().unwrap().into_inner());
    sandbox.fails("gridscan count run.eval", "`inspect log convert --to json`");
}

#[test]
fn every_hint_is_followed_here() {
    let list = include_str!("../../src/error/hint.rs").split_once("\nhints! {").unwrap().1;
    let advice: Vec<_> = list.split('"').skip(1).step_by(2).collect();
    assert!(advice.len() > 15);
    for advice in advice {
        let is_followed = HINTS
            .iter()
            .any(|(_, _, hint, _)| advice.split("{}").all(|words| hint.contains(words)));
        assert!(is_followed, "{advice}");
    }
}

#[test]
fn no_hint_would_spoil_the_records_before_it() {
    let sandbox = Sandbox::new();
    for text in [
        "G\n333",
        "G\nxoxxooxox",
        "id,grid\n1,G\n2,333",
        "{'grid':'G'}\n{'id':2}",
        "BWB,BXW,BWB\nG",
        "600",
    ] {
        let run = sandbox.write("in", text.replace('G', "BWBBWWBWB")).run("gridscan count in");
        assert!(run.code == Some(2) && !run.stderr.contains("--"), "{run:?}");
    }
}
