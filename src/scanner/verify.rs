//! The method that checks another program's answers.

use std::io::{self, Write};
use std::sync::Mutex;

use super::plan::{Payload, Target};
use super::planner::Planner;
use super::{FilterFormat, Scanner, context};
use crate::error::{Error, Hint};
use crate::exec::lock;
use crate::format::{self, OutputFormat};
use crate::sink::{
    EachMismatch, EachVerification, EachWait, Grader, Grades, Joined, Mismatch, Missing, Score,
    Verification,
};
use crate::source::{Input, Source};

/// Where the answers are. Each is true/false, yes/no, t/f or 1/0.
#[derive(Debug)]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "there is one for each scan")]
pub enum Answers<'a> {
    /// In each record: in the only key or column named `expected`, `output`, `answer`, `result` or
    /// `label`, as a word after the grid, or after `Output:`.
    Stored,
    /// In each record, in the key or column of this name.
    Named(String),
    /// In an input of their own: one on each line, one JSON array, or a NumPy array.
    Separate(Input<'a>),
}

/// The options of [`Scanner::grade`]: where the answers are, and what to do with the wrong ones.
#[must_use]
pub struct Grading<'a> {
    answers: Answers<'a>,
    missing: Missing,
    listed: usize,
    each_mismatch: Option<EachMismatch<'a>>,
    each_input: Option<EachVerification<'a>>,
    each_wait: Option<EachWait<'a>>,
    wrong: Option<(FilterFormat, Box<dyn Write + Send + 'a>)>,
}

impl<'a> Grading<'a> {
    /// Returns options that only count the right and the wrong answers.
    pub fn new(answers: Answers<'a>) -> Self {
        Self {
            answers,
            missing: Missing::Error,
            listed: 0,
            each_mismatch: None,
            each_input: None,
            each_wait: None,
            wrong: None,
        }
    }

    /// Sets what an absent, null or unreadable answer counts as. The default is an error.
    pub fn missing(self, missing: Missing) -> Self {
        Self { missing, ..self }
    }

    /// Calls `each` with the first `at_most` wrong answers. Finding their places takes time, so ask
    /// for no more than you need.
    pub fn on_mismatch(
        self,
        at_most: usize,
        each: impl FnMut(Mismatch) -> io::Result<()> + Send + 'a,
    ) -> Self {
        Self { listed: at_most, each_mismatch: Some(Box::new(each)), ..self }
    }

    /// Calls `each` with the name and the totals of each input.
    pub fn on_input(
        self,
        each: impl FnMut(&str, &Verification) -> io::Result<()> + Send + 'a,
    ) -> Self {
        Self { each_input: Some(Box::new(each)), ..self }
    }

    /// Calls `each` when a pipe has gone quiet and all its mismatches so far have been reported, so
    /// that the caller can flush them.
    #[doc(hidden)]
    pub fn on_wait(self, each: impl FnMut() -> io::Result<()> + Send + 'a) -> Self {
        Self { each_wait: Some(Box::new(each)), ..self }
    }

    /// Writes the wrongly answered records to `out`, in the form that [`Scanner::filter`] gives
    /// them with [`Scanner::whole_records`].
    pub fn write_wrong(self, to: FilterFormat, out: impl Write + Send + 'a) -> Self {
        Self { wrong: Some((to, Box::new(out))), ..self }
    }
}

impl Scanner {
    /// Compares stored answers with the verdicts, and calls `wrong` for each that differs. This is
    /// short for [`Self::grade`] with [`Grading::on_mismatch`].
    ///
    /// ```
    /// use gridscan::{Answers, Input, Scanner};
    ///
    /// let cases = Input::bytes("cases", b"grid,expected\nBWBBWWBWB,yes\nBWBWBWBWB,yes\n");
    /// let mut places = Vec::new();
    /// let totals = Scanner::new().verify(cases, Answers::Stored, |wrong| {
    ///     Ok(places.push(wrong.place().to_string()))
    /// })?;
    /// assert_eq!((totals.agree(), places), (1, vec!["cases:3:1".to_owned()]));
    /// # Ok::<(), gridscan::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an input cannot be read or is bad, or an answer is missing, spare or unreadable; if a
    /// record has two candidates for its answer; or if no record is graded. An
    /// error from `wrong` stops the scan, and comes back as
    /// [`ErrorKind::Write`](crate::ErrorKind::Write).
    pub fn verify<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        answers: Answers<'_>,
        wrong: impl FnMut(Mismatch) -> io::Result<()> + Send,
    ) -> Result<Verification, Error> {
        self.grade(inputs, Grading::new(answers).on_mismatch(usize::MAX, wrong))
    }

    /// Compares stored answers with the verdicts, for all records and for each [group](Self::group_by).
    ///
    /// ```
    /// use gridscan::{Answers, Grading, Input, Missing, Scanner};
    ///
    /// let log = Input::bytes("log", b"model,grid,answer\na,BWBWBWBWB,no\na,BBBBBBBBB,\nb,BBBBBBBBB,yes\n");
    /// let grading = Grading::new(Answers::Stored).missing(Missing::Wrong);
    /// let totals = Scanner::new().group_by("model").grade(log, grading)?;
    /// let groups: Vec<_> = totals.groups().map(|(model, score)| (model, score.accuracy())).collect();
    /// assert_eq!(groups, [("a", Some(0.5)), ("b", Some(1.0))]);
    /// # Ok::<(), gridscan::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Self::verify`].
    pub fn grade<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
        grading: Grading<'_>,
    ) -> Result<Verification, Error> {
        let Grading { answers, missing, listed, each_mismatch, each_input, each_wait, wrong } =
            grading;
        let mut scanner = self.grouping();
        scanner.options.choice.has_answers = !matches!(answers, Answers::Separate(_));
        let mut separate = None;
        match answers {
            Answers::Stored => {}
            Answers::Named(name) => scanner.options.choice.answer = Some(name),
            Answers::Separate(input) => {
                let source = Source::open(input, &self.cancel)?;
                separate = Some(Mutex::new(format::open_answers(
                    source,
                    self.simd,
                    missing != Missing::Error,
                )?));
            }
        }
        let target = wrong.as_ref().map_or(Target::Any, |&(to, _)| to.into());
        let mut planner = Planner::new(
            self,
            Payload::Selected { as_lines: !matches!(target, Target::Named(OutputFormat::Json)) },
            target,
        );
        let mut inputs: Box<dyn Iterator<Item = Input<'a>> + '_> = Box::new(inputs.into_iter());
        if wrong.is_some() {
            let (files, paths) = context::survey(inputs);
            inputs = Box::new(files);
            planner.keep_context(&paths, &self.groups);
            planner.tell_readers(&mut scanner.options.choice);
        }
        let grader = Grader {
            table: self.table,
            simd: self.simd,
            policy: missing,
            group_fields: self.groups.len(),
            listed,
            separate: separate.as_ref(),
            wrong: wrong.is_some().then_some(&planner),
        };
        let mut grades = Grades::new(&grader, &self.groups);
        grades.each_mismatch = each_mismatch;
        grades.each_input = each_input;
        grades.each_wait = each_wait;
        grades.wrong = wrong.map(|(_, out)| Joined::new(&planner, out)).transpose()?;
        let scanned = scanner.scan(inputs, &grader, &mut grades);
        scanned.map_err(|error| error.swapping_hint(Hint::WRITE_APART, Hint::RUN_APART))?;
        if let Some(answers) = &separate {
            lock(answers).finish()?;
        }
        let score = grades.total.score();
        if score.grids() > 0 {
            if let Some(field) = &scanner.options.choice.answer
                && !grades.has_answer_field
            {
                return Err(Error::absent_field(field).hinting(Hint::CHECK_EXPECTED));
            }
            grades.fallback.check_all_found()?;
        }
        check_any_graded(score)?;
        if let Some(wrong) = &mut grades.wrong {
            wrong.finish()?;
        }
        Ok(grades.total)
    }
}

/// Fails if no answer was graded, since a check that compared nothing must not pass.
fn check_any_graded(score: Score) -> Result<(), Error> {
    let (found, hint) = match score {
        _ if score.accuracy().is_some() => return Ok(()),
        _ if score.missing() > 0 => {
            ("only grids without a readable answer", Some(Hint::FIND_ANSWERS))
        }
        _ if score.invalid() > 0 => ("only bad records", None),
        _ => ("no records", None),
    };
    Err(Error::invalid(format!("found {found}, expected at least one answer to grade"))
        .hinting(hint))
}
