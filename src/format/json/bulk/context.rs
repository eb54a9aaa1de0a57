//! What the keys of a record mean, given those that came before.

use std::collections::BTreeSet;

use crate::batch::Needs;
use crate::column::Choice;
use crate::text;

/// What a value is to its record.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Purpose {
    #[default]
    Other,
    Grid,
    Answer,
    Group,
    /// It has a less likely name for the answer, which gets a remark.
    Rival,
    /// The record stands under it, as under its id.
    Key,
}

pub(super) const PURPOSES: usize = 6;

/// How far a record has come.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Stage {
    #[default]
    Before,
    AfterKey,
    Inside,
}

/// All that matters of a record up to the end of a value. The default is that between records.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Context {
    pub stage: Stage,
    pub open: Vec<Open>,
    /// For each purpose, whether a value has served it.
    served: [bool; PURPOSES],
}

/// An open bracket.
#[derive(Clone, PartialEq)]
pub(super) enum Open {
    Object(Object),
    /// With the bracket that closes it.
    List(u8),
    /// That of a grid, or of one of its rows.
    Grid(u8),
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Object {
    /// The key that it stands under.
    key: Vec<u8>,
    /// Those of its keys that matter, each with its rank if it is a usual name for an answer.
    names: BTreeSet<(Purpose, Option<usize>)>,
    /// The grid is in it, at any depth.
    has_grid: bool,
    /// The keys of an inner object count only if the grid is in it. They come in any order, so
    /// what was assumed is checked when it closes.
    must_have_grid: bool,
    must_lack_grid: bool,
}

impl Object {
    pub fn under(key: Vec<u8>) -> Self {
        Self { key, ..Self::default() }
    }

    pub fn has_key_of_grid(&self) -> bool {
        self.names.contains(&(Purpose::Grid, None))
    }

    pub fn is_as_assumed(&self) -> bool {
        let has = |wanted| self.names.iter().any(|&(purpose, _)| purpose == wanted);
        let is_grid_in_place =
            if self.has_grid { !self.must_lack_grid } else { !self.must_have_grid };
        is_grid_in_place && (!self.has_grid || has(Purpose::Answer) || !has(Purpose::Rival))
    }
}

/// How a key stands to a name that the user has given, which may be a path.
#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Unrelated,
    Is,
    /// It has the name, but in another object than the outermost.
    Inner,
    /// It starts the path there.
    InnerPath,
}

/// The names that a sink wants the values of.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    pub choice: &'a Choice,
    pub needs: Needs,
    /// The rank of the usual name that the answers have had so far.
    pub answer_rank: Option<usize>,
}

impl Wanted<'_> {
    fn answer(&self) -> Option<&str> {
        self.choice.answer.as_deref().filter(|_| self.needs.answers)
    }

    fn group(&self) -> Option<&str> {
        self.choice.group.as_deref().filter(|_| self.needs.groups)
    }

    fn rank(&self, key: &[u8]) -> Option<usize> {
        let is_by_rank = self.needs.answers && self.choice.answer.is_none();
        is_by_rank.then(|| text::answer_rank(key, None))?
    }

    /// Whether the parser would only look for grids under this key.
    pub fn ignores(&self, key: &[u8]) -> bool {
        let names =
            [Some(self.choice.grid()), self.choice.added.as_deref(), self.answer(), self.group()];
        let is_related = |name| text::same_name(key, name) || text::after_key(name, key).is_some();
        !names.into_iter().flatten().any(is_related) && self.rank(key).is_none()
    }
}

impl Context {
    pub fn has(&self, purpose: Purpose) -> bool {
        self.served[purpose as usize]
    }

    /// Notes that the next value serves this purpose, unless one has already.
    pub fn serve(&mut self, purpose: Purpose) -> Option<Purpose> {
        let is_second = std::mem::replace(&mut self.served[purpose as usize], true);
        (!is_second).then_some(purpose)
    }

    /// What the value under this key of the innermost object is for.
    pub fn read_key(&mut self, key: &[u8], wanted: &Wanted<'_>) -> Option<Purpose> {
        use Relation::{Inner, InnerPath, Is, Unrelated};
        if wanted.choice.added.as_deref().is_some_and(|added| text::same_name(key, added)) {
            return None;
        }
        let rank = wanted.rank(key);
        let relation = |name: Option<&str>| name.map_or(Unrelated, |name| self.relation(name, key));
        let answer = match rank {
            Some(_) if self.open.len() == 1 => Is,
            Some(_) => Inner,
            None => relation(wanted.answer()),
        };
        let (purpose, relation) =
            match [relation(Some(wanted.choice.grid())), answer, relation(wanted.group())] {
                [Unrelated, Unrelated, Unrelated] => return Some(Purpose::Other),
                [grid, Unrelated, Unrelated] => (Purpose::Grid, grid),
                [Unrelated, answer, Unrelated] if rank.is_some() && rank != wanted.answer_rank => {
                    (Purpose::Rival, answer)
                }
                [Unrelated, answer, Unrelated] => (Purpose::Answer, answer),
                [Unrelated, Unrelated, group] => (Purpose::Group, group),
                _ => return None,
            };
        let is_in_list = self.open.iter().any(|open| matches!(open, Open::List(_)));
        let may_be_first = !is_in_list && !self.has(Purpose::Grid) && !self.has(purpose);
        let Some(Open::Object(object)) = self.open.last_mut() else { return None };
        if relation == InnerPath || !object.names.insert((purpose, rank)) {
            return None;
        }
        match purpose {
            Purpose::Grid if is_in_list => return None,
            Purpose::Grid => self.objects().for_each(|object| object.has_grid = true),
            _ if relation == Is => {}
            Purpose::Answer | Purpose::Group if object.has_grid || may_be_first => {
                object.must_have_grid = true
            }
            _ => {
                object.must_lack_grid = true;
                return Some(Purpose::Other);
            }
        }
        match purpose {
            Purpose::Rival => {
                (rank > wanted.answer_rank && wanted.answer_rank.is_some()).then_some(purpose)
            }
            _ => self.serve(purpose),
        }
    }

    fn objects(&mut self) -> impl Iterator<Item = &mut Object> {
        self.open.iter_mut().filter_map(|open| match open {
            Open::Object(object) => Some(object),
            Open::List(_) | Open::Grid(_) => None,
        })
    }

    fn relation(&self, name: &str, key: &[u8]) -> Relation {
        let rest = self.open[1..].iter().try_fold(name, |rest, open| match open {
            Open::Object(object) => text::after_key(rest, &object.key),
            Open::List(_) | Open::Grid(_) => None,
        });
        match rest {
            Some(rest) if text::same_name(key, rest) => Relation::Is,
            _ if self.open.len() == 1 => Relation::Unrelated,
            _ if text::same_name(key, name) => Relation::Inner,
            _ if text::after_key(name, key).is_some() => Relation::InnerPath,
            _ => Relation::Unrelated,
        }
    }
}
