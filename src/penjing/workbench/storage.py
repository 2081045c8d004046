"""What one workbench has on disk: its uploads, and the journal of its current work."""

from penjing.errors import Error, warn
from penjing.messages import tr
from penjing.workbench.journal import Journal
from penjing.workbench.uploads import Uploads
from penjing.workbench.work import Step, Work


class Storage:
    """The files of one workbench. `downloaded` is the last step whose tree the user saved."""

    def __init__(self) -> None:
        self.uploads = Uploads()
        self.journal: Journal | None = None
        self.work: Work | None = None
        self.downloaded: Step | None = None

    def keep(self, work: Work, restored_from: Journal | None) -> None:
        """Write a work to its journal. A work with a new start gets a new one."""
        is_new = self.work is None or self.work.start is not work.start
        earlier, is_earlier_wanted = self.journal, self._is_worth_offering()
        self.work = work
        if is_new:
            self.journal = restored_from
        try:
            self.journal = self.journal or Journal.new()
            self.journal.write(work)
        except (OSError, Error):
            warn(tr("The work cannot be written to disk, so a crash would lose it. Download the tree to keep it."))
        # This comes last, because the new work may have copied an upload from the earlier one's folder.
        if is_new and earlier is not None:
            earlier.close(keep=is_earlier_wanted)

    def _is_worth_offering(self) -> bool:
        return self.work is not None and len(self.work.steps) > 1 and self.work.step is not self.downloaded

    def close(self) -> None:
        """Remove the uploads, and the journal too unless it holds work that was not downloaded."""
        self.uploads.close()
        if self.journal is not None:
            self.journal.close(keep=self._is_worth_offering())
