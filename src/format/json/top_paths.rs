//! The parsed form of those names that are paths from the top, such as `.samples[].grid`.

use super::nesting::Bracket;
use crate::column::Choice;
use crate::error::{ParseError, Parsed, printable};
use crate::text::{self, PathStep};

#[derive(Clone, Default, PartialEq)]
pub(super) struct TopPaths {
    pub grid: Option<Vec<PathStep>>,
    /// Whether the grid's path was given with a final `[]`, so that it may lead to no grid.
    pub ends_with_each: bool,
    pub answer: Option<FieldPath>,
    pub groups: Vec<Option<FieldPath>>,
    /// How many items of an array have to be counted to follow any of the paths.
    pub counted_items: usize,
}

/// The path to an answer or a group.
#[derive(Clone, PartialEq)]
pub(super) struct FieldPath {
    steps: Vec<PathStep>,
    /// The number of steps to the path's *owner*: the object whose grids all get this value.
    owner: usize,
}

impl TopPaths {
    /// Parses the names. An error for a malformed path points at offset `at`.
    pub fn new(choice: &Choice, at: usize) -> Parsed<Self> {
        let grid = steps_of(choice.grid(), at)?;
        let field = |name: &String| {
            Ok(steps_of(name, at)?.map(|steps| FieldPath::new(steps, grid.as_deref())))
        };
        let answer = choice.answer.as_ref().map(field).transpose()?.flatten();
        let groups = choice.groups.iter().map(field).collect::<Parsed<_>>()?;
        let ends_with_each = grid.is_some() && choice.grid().ends_with("[]");
        let mut paths = Self { grid, ends_with_each, answer, groups, counted_items: 0 };
        let items = |step: &PathStep| match step {
            PathStep::Index(index) => index.saturating_add(1),
            _ => 0,
        };
        paths.counted_items = paths.steps().map(items).max().unwrap_or(0);
        Ok(paths)
    }

    /// The steps of all the paths.
    fn steps(&self) -> impl Iterator<Item = &PathStep> {
        let fields = self.groups.iter().chain([&self.answer]).flatten();
        self.grid.iter().flatten().chain(fields.flat_map(|field| &field.steps))
    }

    pub fn has_key(&self, key: &[u8]) -> bool {
        self.steps().any(|step| *step != PathStep::Each && step.leads_to_key(key))
    }

    /// The step of the grid's path that applies inside the bracket at `depth`.
    pub fn grid_step(&self, depth: usize) -> Option<&PathStep> {
        self.grid.as_ref()?.get(depth)
    }

    /// Whether the values directly inside the one of the open `brackets` at `depth` are records.
    #[inline]
    pub fn lists_records(&self, brackets: &[Bracket], depth: usize) -> bool {
        self.grid_step(depth).map_or(!brackets[depth].is_object, |step| *step == PathStep::Each)
    }

    /// How many brackets enclose a record, if the grid's path has a `[]`.
    pub fn record_depth(&self) -> Option<usize> {
        Some(after_last_each(self.grid.as_ref()?)).filter(|&depth| depth > 0)
    }
}

impl FieldPath {
    /// Finds the owner: the innermost object that this path shares with the grid's, but no further
    /// out than the item of the path's last `[]`.
    fn new(steps: Vec<PathStep>, grid: Option<&[PathStep]>) -> Self {
        let item = after_last_each(&steps);
        let shared = steps
            .iter()
            .zip(grid.unwrap_or_default())
            .take_while(|(own, grid)| own == grid)
            .count();
        let has_key = |&owner: &usize| matches!(steps.get(owner), Some(PathStep::Key(_)));
        Self { owner: (item..=shared).rfind(has_key).unwrap_or(item), steps }
    }

    /// Returns the remaining steps if the innermost of the open `brackets` is the path's owner, and
    /// `key` is the path's next step.
    pub fn after_key(&self, brackets: &[Bracket], key: &[u8]) -> Option<&[PathStep]> {
        let (own, rest) = self.steps[self.owner..].split_first()?;
        let leads_to = |(step, [outer, inner]): (&PathStep, &[Bracket; 2])| match &inner.key {
            _ if !outer.is_object => step.leads_to_item(outer.items),
            Some(key) => step.leads_to_key(key),
            None => *step == PathStep::Each,
        };
        let is_owner = || self.steps.iter().zip(brackets.array_windows()).all(leads_to);
        (brackets.len() == self.owner + 1 && own.leads_to_key(key) && is_owner()).then_some(rest)
    }
}

fn after_last_each(steps: &[PathStep]) -> usize {
    steps.iter().rposition(|step| *step == PathStep::Each).map_or(0, |last| last + 1)
}

/// The steps of a name that is a path from the top. A final `[]` is dropped, since an array of
/// grids, answers or groups is read item by item anyway.
fn steps_of(name: &str, at: usize) -> Parsed<Option<Vec<PathStep>>> {
    if !name.starts_with('.') {
        return Ok(None);
    }
    let Some(mut steps) = text::parse_top_path(name) else {
        let name = printable(name.as_bytes());
        let message =
            format!("found the path `{name}`, expected one such as `.samples[].replies[0].text`");
        return Err(ParseError::bad(at, message));
    };
    while steps.pop_if(|step| *step == PathStep::Each).is_some() {}
    Ok(Some(steps))
}
