//! Giving the rows of Arrow files back, in one file or stream.

use std::io::{self, Write};
use std::iter::Peekable;
use std::ops::Range;
use std::sync::Arc;

use arrow_buffer::BooleanBuffer;

use super::dictionaries::{FileDictionaries, Renumberings};
use super::keep::{Keeper, KeptRows};
use super::message::{BatchHeader, BatchKind, Message};
use super::output::{IpcOutput, NewMessage};
use super::parts::ArrowBatch;
use super::schema::Schema;
use crate::batch::{Change, Container};
use crate::exec::Pool;
use crate::format::dataframe::bits::{self, RowVerdicts};
use crate::format::dataframe::table::Lazy;
use crate::format::dataframe::writing::in_order;

/// The parts of a compressed batch share all its columns. A larger one is filtered by one thread,
/// which holds one column at a time.
const MAX_SHARED_LEN: u64 = 64 << 20;

pub(super) struct IpcWriter {
    output: IpcOutput,
    jobs: Jobs,
}

/// Makes the jobs for one message after another.
struct Jobs {
    schema: Arc<Schema>,
    is_filter: bool,
    messages: Peekable<Lazy<Message>>,
    /// Only for a file. A stream takes them as they come.
    dictionaries: Option<FileDictionaries>,
    /// Those of the last message that are still to be done.
    waiting: std::vec::IntoIter<Job>,
}

enum Job {
    /// With the verdicts as one more column, if there are any.
    Copy(Message, Option<RowVerdicts>),
    Rebuild(Rebuild),
}

/// For rows of which some are dropped, or whose keys change.
struct Rebuild {
    batch: Arc<ArrowBatch>,
    header: BatchHeader,
    first_row: usize,
    kept: BooleanBuffer,
    renumberings: Arc<Renumberings>,
    verdicts: Option<RowVerdicts>,
}

impl IpcWriter {
    pub fn new(
        schema: Arc<Schema>,
        messages: Lazy<Message>,
        change: Change,
        to: Container,
    ) -> Self {
        let is_file = to == Container::ArrowFile;
        let jobs = Jobs {
            schema: schema.clone(),
            is_filter: matches!(change, Change::Filter),
            messages: messages.peekable(),
            dictionaries: is_file.then(FileDictionaries::default),
            waiting: Vec::new().into_iter(),
        };
        Self { output: IpcOutput::new(schema, change, is_file), jobs }
    }

    /// Writes all the batches that these verdicts cover, and tells their rows.
    pub fn write_rows(
        &mut self,
        verdicts: &RowVerdicts,
        pool: &Pool,
        out: &mut (dyn Write + Send),
    ) -> io::Result<usize> {
        let schema = self.jobs.schema.clone();
        let mut written = 0;
        let jobs = std::iter::from_fn(|| self.jobs.next(verdicts, &mut written).transpose());
        in_order(pool, jobs, |job| job.run(&schema), |message| self.output.write(message, out))?;
        Ok(written)
    }

    pub fn go_on_with(&mut self, messages: Lazy<Message>) {
        self.jobs.messages = messages.peekable();
    }

    pub fn end(&mut self, out: &mut dyn Write) -> io::Result<()> {
        if let Some(dictionaries) = &mut self.jobs.dictionaries {
            for message in dictionaries.take_messages(&self.jobs.schema)? {
                self.output.write(message, out)?;
            }
        }
        self.output.finish(out)
    }
}

impl Jobs {
    /// The next that the verdicts from `used` on are enough for.
    fn next(&mut self, verdicts: &RowVerdicts, used: &mut usize) -> io::Result<Option<Job>> {
        loop {
            if let Some(job) = self.waiting.next() {
                return Ok(Some(job));
            }
            let lacks_verdicts = |message: &Message| {
                message.header.content == BatchKind::Rows
                    && message.header.rows > verdicts.len() - *used
            };
            let message =
                self.messages.next_if(|message| !message.as_ref().is_ok_and(lacks_verdicts));
            let Some(message) = message.transpose()? else { return Ok(None) };
            match (message.header.content, &mut self.dictionaries) {
                (BatchKind::Rows, _) => {
                    let own = verdicts.slice(*used..*used + message.header.rows);
                    *used += own.len();
                    self.waiting = self.for_rows(message, own)?.into_iter();
                }
                (_, Some(dictionaries)) => dictionaries.add(message, &self.schema)?,
                (_, None) => return Ok(Some(Job::Copy(message, None))),
            }
        }
    }

    fn for_rows(&self, message: Message, verdicts: RowVerdicts) -> io::Result<Vec<Job>> {
        let renumberings =
            self.dictionaries.as_ref().map(|all| all.renumberings.clone()).unwrap_or_default();
        if !self.is_filter && renumberings.is_empty() {
            return Ok(vec![Job::Copy(message, Some(verdicts))]);
        }
        let batch = Arc::new(ArrowBatch::of(&message, &self.schema)?);
        let at_once = rows_at_once(&batch)?;
        let job = |rows: Range<usize>| {
            let verdicts = verdicts.slice(rows.clone());
            let bits = if self.is_filter {
                verdicts.is_true.clone()
            } else {
                BooleanBuffer::new_set(rows.len())
            };
            Rebuild {
                batch: batch.clone(),
                header: message.header.blank(bits.count_set_bits()),
                first_row: rows.start,
                kept: bits,
                renumberings: renumberings.clone(),
                verdicts: (!self.is_filter).then_some(verdicts),
            }
        };
        let jobs = (0..batch.rows)
            .step_by(at_once)
            .map(|first| job(first..batch.rows.min(first + at_once)));
        Ok(jobs.filter(|job| job.header.rows > 0).map(Job::Rebuild).collect())
    }
}

fn rows_at_once(batch: &ArrowBatch) -> io::Result<usize> {
    if batch.part_rows() >= batch.rows {
        return Ok(batch.part_rows());
    }
    let body = batch.body();
    let mut unpacked_len: u64 = 0;
    for array in &batch.arrays {
        unpacked_len = unpacked_len.saturating_add(array.unpacked_len(&body)?);
    }
    Ok(if unpacked_len > MAX_SHARED_LEN { batch.rows } else { batch.part_rows() })
}

impl Job {
    fn run(self, schema: &Schema) -> io::Result<NewMessage> {
        let (mut message, verdicts) = match self {
            Self::Copy(message, verdicts) => (NewMessage::copy_of(message), verdicts),
            Self::Rebuild(rebuild) => (rebuild.kept_rows(schema)?, rebuild.verdicts),
        };
        if let Some(verdicts) = verdicts {
            message.push_array(verdicts.len(), Some(&!&verdicts.is_null))?;
            message.push_buffer(bits::stored(&verdicts.is_true))?;
        }
        Ok(message)
    }
}

impl Rebuild {
    fn kept_rows(&self, schema: &Schema) -> io::Result<NewMessage> {
        let mut message = NewMessage::new(self.header.clone());
        let kept = KeptRows::new(self.first_row, self.kept.clone());
        let is_whole = self.kept.len() == self.batch.rows;
        let mut body = self.batch.body();
        for (root, array) in schema.roots.iter().zip(&self.batch.arrays) {
            Keeper { body: &body, renumberings: &self.renumberings, out: &mut message }
                .keep(root, array, &kept)?;
            if is_whole && self.batch.part_rows() < self.batch.rows {
                // What has been mapped of this column goes too.
                body = self.batch.body();
            }
            if is_whole {
                array.release()?;
            }
        }
        Ok(message)
    }
}
