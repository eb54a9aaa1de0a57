//! The classifiers, the decoders and a whole file. `benches/compare` has the floor and the peers.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use gridscan::{
    Color, Generator, Grid, Input, OutputFormat, Rule, Scanner, Simd, Table, can_make_square,
};

fn generated(count: u64, format: OutputFormat) -> Vec<u8> {
    let mut bytes = Vec::new();
    Generator::random(count, 1).write(format, &mut bytes).unwrap();
    bytes
}

fn classifiers(criterion: &mut Criterion) {
    let lines = String::from_utf8(generated(100_000, OutputFormat::Lines)).unwrap();
    let grids: Vec<Grid> = lines.lines().map(|line| line.parse().unwrap()).collect();
    let letter = |color| if color == Color::Black { b'B' } else { b'W' };
    let boards: Vec<_> = grids.iter().map(|grid| grid.rows().map(|row| row.map(letter))).collect();
    let (rule, table) = (Rule::default(), Table::default());

    let mut group = criterion.benchmark_group("classify");
    group.throughput(Throughput::Elements(grids.len() as u64));
    let classifiers: [(&str, &dyn Fn() -> usize); 5] = [
        ("naive, counting", &|| {
            black_box(&boards).iter().filter(|rows| rule.holds_in(*rows)).count()
        }),
        ("naive, stopping early", &|| {
            black_box(&boards).iter().filter(|rows| can_make_square(*rows)).count()
        }),
        ("popcount", &|| black_box(&grids).iter().filter(|&&grid| rule.holds(grid)).count()),
        ("table", &|| black_box(&grids).iter().filter(|&&grid| table.get(grid)).count()),
        ("vectors", &|| table.count(black_box(&grids)).trues() as usize),
    ];
    for (name, count) in classifiers {
        assert_eq!(count(), classifiers[0].1());
        group.bench_function(name, |bencher| bencher.iter(count));
    }
}

fn decoders(criterion: &mut Criterion) {
    use OutputFormat::{Blocks, G9, Json, Jsonl, Lines, Npy};
    const GRIDS: u64 = 1_000_000;
    let mut inputs = [Lines, Blocks, Json, Jsonl, Npy, G9]
        .map(|format| (format!("{format:?}"), generated(GRIDS, format)))
        .to_vec();
    let lines = String::from_utf8(generated(GRIDS, Lines)).unwrap();
    let rows: String =
        lines.lines().enumerate().map(|(id, grid)| format!("{id},{},{grid}\n", id % 997)).collect();
    inputs.push(("Csv with ids".to_owned(), format!("id,score,grid\n{rows}").into_bytes()));

    let mut group = criterion.benchmark_group("decode");
    group.throughput(Throughput::Elements(GRIDS));
    for (name, bytes) in &inputs {
        for simd in Simd::available() {
            let scanner = Scanner::new().threads(1).simd(simd);
            group.bench_function(format!("{name}/{simd}"), |bencher| {
                bencher.iter(|| scanner.count(Input::bytes("", bytes)).unwrap())
            });
        }
    }
}

fn whole_file(criterion: &mut Criterion) {
    const GRIDS: u64 = 50_000_000;
    let file = tempfile::NamedTempFile::new().unwrap();
    Generator::random(GRIDS, 1).write(OutputFormat::Lines, file.as_file()).unwrap();

    let mut group = criterion.benchmark_group("file");
    group.throughput(Throughput::Bytes(10 * GRIDS)).sample_size(20);
    for (name, scanner) in [
        ("mapped", Scanner::new()),
        ("read", Scanner::new().mmap(false)),
        ("one thread", Scanner::new().threads(1)),
    ] {
        group.bench_function(name, |bencher| {
            bencher.iter(|| scanner.count(Input::path(file.path())).unwrap())
        });
    }
}

criterion_group!(benches, classifiers, decoders, whole_file);
criterion_main!(benches);
