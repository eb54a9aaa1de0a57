//! The rule itself: the table, the naive scanners and the explanations against each other.

use crate::board::{Color, Grid, Rule, Table, can_make_square};
use crate::simd::Simd;

const FALSE_MASKS: [u16; 14] =
    [56, 113, 146, 149, 170, 173, 227, 284, 338, 341, 362, 365, 398, 455];

fn letters(grid: Grid) -> [[char; 3]; 3] {
    grid.rows().map(|row| row.map(Color::letter))
}

fn all_rules() -> impl Iterator<Item = Rule> {
    (0..=4).map(Rule::new).flat_map(|rule| [rule, rule.only(Color::Black), rule.only(Color::White)])
}

fn has_square(grid: Grid, (row, column): (usize, usize), color: Color) -> bool {
    grid.rows()[row..row + 2].iter().all(|cells| cells[column..column + 2] == [color; 2])
}

#[test]
fn the_known_facts_hold() {
    let falses = Grid::all().filter(|&grid| !Table::default().get(grid));
    assert_eq!(falses.map(Grid::mask).collect::<Vec<_>>(), FALSE_MASKS);
    let all: Vec<_> = Grid::all().collect();
    assert_eq!(Table::default().count(&all).trues(), 498);
    assert_eq!(Table::new(Rule::new(0)).count(&all).falses(), 322);
    for (size, falses) in [(2, 6), (3, 14), (4, 30)] {
        let is_false = |bits: &u32| {
            let cells: Vec<u8> =
                (0..size * size).map(|bit| b"WB"[(bits >> bit & 1) as usize]).collect();
            let rows: Vec<_> = cells.chunks(size).collect();
            assert_eq!(can_make_square(&rows), Rule::default().holds_in(&rows));
            !can_make_square(&rows)
        };
        assert_eq!((0..1 << (size * size)).filter(is_false).count(), falses);
    }
}

#[test]
fn the_examples_have_their_reasons() {
    for (grid, verdict, at, color, flips) in [
        ("BWB/BWW/BWB", true, (0, 1), Color::White, &[(0, 2)][..]),
        ("BWB/BWW/WBB", true, (0, 1), Color::White, &[(0, 2)]),
        ("BWB/BWW/BWW", true, (1, 1), Color::White, &[]),
        ("BBW/BBW/WWW", true, (0, 0), Color::Black, &[]),
        ("BWB/WBW/BWB", false, (0, 0), Color::Black, &[(0, 1), (1, 0)]),
    ] {
        let why = Rule::default().explain(grid.parse().unwrap());
        assert_eq!((why.verdict(), why.window().at(), why.color()), (verdict, at, color), "{grid}");
        assert_eq!(why.flips().collect::<Vec<_>>(), flips, "{grid}");
    }
}

#[test]
fn every_classifier_equals_brute_force_for_all_rules() {
    let masks: Vec<_> = Grid::all().map(Grid::mask).collect();
    for rule in all_rules() {
        let table = Table::new(rule);
        let is_goal = |grid: &Grid| {
            let squares = [(0, 0), (0, 1), (1, 0), (1, 1)]
                .into_iter()
                .flat_map(|at| [(at, Color::Black), (at, Color::White)]);
            squares
                .into_iter()
                .any(|(at, color)| rule.allows(color) && has_square(*grid, at, color))
        };
        let goals: Vec<_> = Grid::all().filter(is_goal).collect();
        for grid in Grid::all() {
            let fewest = goals
                .iter()
                .map(|goal| (goal.mask() ^ grid.mask()).count_ones() as u8)
                .min()
                .unwrap();
            let verdict = fewest <= rule.max_changes();
            assert_eq!(rule.changes_needed(grid), fewest);
            assert_eq!(
                [table.get(grid), rule.holds(grid), rule.holds_in(&letters(grid))],
                [verdict; 3]
            );

            let why = rule.explain(grid);
            let flipped =
                why.flips().fold(grid.mask(), |mask, (row, column)| mask ^ 1 << (3 * row + column));
            assert_eq!(
                (why.verdict(), why.changes(), why.flips().count()),
                (verdict, fewest, fewest.into())
            );
            assert_eq!(why.after().mask(), flipped);
            assert!(
                rule.allows(why.color()) && has_square(why.after(), why.window().at(), why.color())
            );
        }
        for simd in Simd::available() {
            let mut verdicts = Vec::new();
            simd.verdicts(table.bits(), &masks, |word| {
                verdicts.extend((0..32).map(|bit| word >> bit & 1 == 1))
            });
            assert!(Grid::all().map(|grid| rule.holds_in(&letters(grid))).eq(verdicts), "{simd}");
        }
    }
}

#[test]
fn a_grid_survives_its_conversions() {
    for grid in Grid::all() {
        assert_eq!(can_make_square(&letters(grid)), Table::default().get(grid));
        assert_eq!(Grid::from_rows(&letters(grid)).unwrap(), grid);
        let is_black = letters(grid).map(|row| row.map(|cell| cell == 'B'));
        let flat: [bool; 9] = is_black.as_flattened().try_into().unwrap();
        assert_eq!([Grid::from(is_black), flat.into(), grid.rows().into()], [grid; 3]);
        assert_eq!(Grid::from_rows(&grid.rows()).unwrap(), grid);
        assert_eq!(Grid::try_from(grid.mask()).unwrap(), grid);
        for text in [
            format!("{grid}"),
            format!("{grid:?}"),
            format!("{grid:#?}"),
            format!("{:?}", letters(grid)),
        ] {
            assert_eq!(text.parse::<Grid>().unwrap(), grid);
        }
    }
    assert_eq!(Grid::from_mask(512), None);
    assert!(Grid::try_from(512).is_err());
    assert!(Grid::from_rows(&[b"BWBB", b"WWBW"]).is_err());
    assert!(Grid::from_rows(&[b"BWB", b"BXW", b"BWB"]).is_err());
}
