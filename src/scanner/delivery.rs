//! The ordered end of a scan, where results go to the collector and events to the caller.

use super::{Event, Scanner};
use crate::batch::{ChunkResult, Collector, Ledger};
use crate::error::{Error, Place, Result};
use crate::exec::lock;

pub(super) struct Delivery<'a, C> {
    pub scanner: &'a Scanner,
    pub collector: &'a mut dyn Collector<C>,
}

impl<C: ChunkResult> Delivery<'_, C> {
    pub fn notify(&self, event: Event<'_>) {
        self.scanner.notify(event);
    }

    /// Passes on a result and the ledger's rejects, and clears both.
    pub fn deliver(&mut self, result: &mut C, ledger: &mut Ledger) -> Result<()> {
        self.scanner.cancel.check()?;
        for reject in ledger.rejects.iter().take(Ledger::REJECTS_TOLD - ledger.rejects_told) {
            self.notify(Event::Invalid { error: reject.error() });
            ledger.rejects_told += 1;
        }
        if let Some(each) = &self.scanner.each_reject {
            ledger.rejects.iter().try_for_each(&**each).map_err(Error::write)?;
        }
        let whole_input = || Place::whole(&ledger.cursor.name);
        self.collector
            .collect(result, &ledger.rejects)
            .map_err(|error| error.or_at(whole_input))?;
        result.clear();
        ledger.rejects.clear();
        if std::mem::take(&mut ledger.is_waiting) {
            self.collector.flush()?;
        }
        Ok(())
    }

    pub fn tell_notes(&self, ledger: &mut Ledger) {
        ledger.notes.sort_by_key(|note| (note.place().line_and_column(), note.finding.kind));
        ledger.notes.iter().for_each(|note| self.notify(Event::Noted { note }));
    }

    /// Closes an input that has been read to its end, and reports its totals.
    pub fn close(&mut self, ledger: &Ledger) -> Result<()> {
        if let Some(paths) = &self.scanner.tuning.paths {
            *lock(paths) += ledger.paths;
        }
        self.collector.close(ledger)?;
        self.notify(Event::Finished { name: &ledger.cursor.name, skipped: ledger.skipped });
        Ok(())
    }
}
