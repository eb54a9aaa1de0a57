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
    SecondGroup,
    ThirdGroup,
    FourthGroup,
    /// It has a less likely name for the answer, which gets a finding.
    Rival,
    /// The record stands under it, as under its id.
    Key,
}

pub(super) const PURPOSES: usize = Purpose::Key as usize + 1;
/// With more fields to group by, records are left to the parser.
pub(super) const GROUPS: [Purpose; 4] =
    [Purpose::Group, Purpose::SecondGroup, Purpose::ThirdGroup, Purpose::FourthGroup];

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
    List(List),
    /// That of a grid, or of one of its rows.
    Grid(u8),
}

#[derive(Clone, PartialEq)]
pub(super) struct List {
    pub closer: u8,
    /// If a dotted name leads into it: the key that it stands under, and how many items it has had.
    on_path: Option<(Vec<u8>, usize)>,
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
pub(super) struct WantedNames<'a> {
    pub choice: &'a Choice,
    pub needs: Needs,
    /// The rank of the usual name that the answers have had so far.
    pub answer_rank: Option<usize>,
}

impl WantedNames<'_> {
    fn answer(&self) -> Option<&str> {
        self.choice.answer.as_deref().filter(|_| self.needs.answers)
    }

    pub fn groups(&self) -> impl Iterator<Item = (Purpose, &str)> + Clone {
        let names = self.choice.groups.iter().filter(|_| self.needs.groups);
        GROUPS.into_iter().zip(names.map(String::as_str))
    }

    /// The names of the grid, the answer and the groups, as far as they are known.
    fn names(&self) -> impl Iterator<Item = (Purpose, &str)> + Clone {
        let answer = self.answer().map(|name| (Purpose::Answer, name));
        [(Purpose::Grid, self.choice.grid())].into_iter().chain(answer).chain(self.groups())
    }

    fn rank(&self, key: &[u8]) -> Option<usize> {
        let is_by_rank = self.needs.answers && self.choice.answer.is_none();
        is_by_rank.then(|| text::answer_rank(key, None))?
    }

    /// Whether the parser would only look for grids under this key.
    pub fn ignores(&self, key: &[u8]) -> bool {
        let mut names = self.names().map(|(_, name)| name).chain(self.choice.added.as_deref());
        let is_related = |name| text::same_name(key, name) || text::after_key(name, key).is_some();
        !names.any(is_related) && self.rank(key).is_none()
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
    pub fn read_key(&mut self, key: &[u8], wanted: &WantedNames<'_>) -> Option<Purpose> {
        use Relation::{Inner, InnerPath, Is, Unrelated};
        if wanted.choice.added.as_deref().is_some_and(|added| text::same_name(key, added)) {
            return None;
        }
        let rank = wanted.rank(key);
        let by_rank = rank.map(|_| {
            let purpose = if rank == wanted.answer_rank { Purpose::Answer } else { Purpose::Rival };
            (purpose, if self.open.len() == 1 { Is } else { Inner })
        });
        let by_name = wanted.names().map(|(purpose, name)| (purpose, self.relation(name, key)));
        let related: Vec<_> =
            by_name.chain(by_rank).filter(|&(_, relation)| relation != Unrelated).collect();
        let (purpose, relation) = match related[..] {
            [] => return Some(Purpose::Other),
            [only] => only,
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
            _ if purpose != Purpose::Rival && (object.has_grid || may_be_first) => {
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

    /// Opens an object under this key, or as the next item of a list.
    pub fn open_object(&mut self, key: Vec<u8>) {
        let key = self.next_index().unwrap_or(key);
        self.open.push(Open::Object(Object { key, ..Object::default() }));
    }

    /// Opens a list under this key, or as the next item of a list.
    pub fn open_list(&mut self, key: Vec<u8>, closer: u8, wanted: &WantedNames<'_>) -> Option<()> {
        let key = self.next_index().unwrap_or(key);
        let mut inside = wanted.names().filter_map(|(purpose, name)| {
            let index = text::first_index(text::after_key(self.rest_of(name)?, &key)?)?;
            Some((purpose, index.1))
        });
        let is_on_path = inside.clone().next().is_some();
        // The items of a list of scalars have no marks of their own.
        if inside.any(|(purpose, rest)| purpose == Purpose::Grid || rest.is_none()) {
            return None;
        }
        drop(inside);
        self.open.push(Open::List(List { closer, on_path: is_on_path.then_some((key, 0)) }));
        Some(())
    }

    /// Whether a scalar here would be an item that has to be counted.
    pub fn counts_items(&self) -> bool {
        matches!(self.open.last(), Some(Open::List(List { on_path: Some(_), .. })))
    }

    /// The index of the next item as a key, if items are counted here.
    fn next_index(&mut self) -> Option<Vec<u8>> {
        let Some(Open::List(List { on_path: Some((_, items)), .. })) = self.open.last_mut() else {
            return None;
        };
        *items += 1;
        Some((*items - 1).to_string().into())
    }

    /// What is left of a dotted name that leads into the innermost bracket.
    fn rest_of<'n>(&self, name: &'n str) -> Option<&'n str> {
        self.open.iter().skip(1).try_fold(name, |rest, open| match open {
            Open::Object(Object { key, .. }) | Open::List(List { on_path: Some((key, _)), .. }) => {
                text::after_key(rest, key)
            }
            Open::List(_) | Open::Grid(_) => None,
        })
    }

    fn relation(&self, name: &str, key: &[u8]) -> Relation {
        match self.rest_of(name) {
            Some(rest) if text::same_name(key, rest) => Relation::Is,
            _ if self.open.len() == 1 => Relation::Unrelated,
            _ if text::same_name(key, name) => Relation::Inner,
            _ if text::after_key(name, key).is_some() => Relation::InnerPath,
            _ => Relation::Unrelated,
        }
    }
}
