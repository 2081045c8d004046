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
        self.is_written = False
        self.downloaded: Step | None = None

    def keep(self, work: Work) -> None:
        """Write a work to its journal. A work with a new start gets a new one, once it has a step."""
        if self.journal is not None and self.work is not None and self.work.start is not work.start:
            self.journal.close(keep=self._is_worth_offering())
            self.journal = None
        self.work, self.is_written = work, False
        if self.journal is None and len(work.steps) == 1:
            return
        try:
            self.journal = self.journal or Journal.new()
            self.journal.write(work)
            self.is_written = True
        except (OSError, Error):
            warn(tr("The work cannot be written to disk, so a crash would lose it. Download the tree to keep it."))

    def _is_worth_offering(self) -> bool:
        """Whether the work has any step after the tree that was downloaded, or shows another."""
        work = self.work
        return work is not None and len(work.steps) > 1 and not (work.step is work.steps[-1] is self.downloaded)

    def close(self) -> None:
        """Remove the uploads, and the journal too unless it holds work that was not downloaded."""
        self.uploads.close()
        if self.journal is not None:
            self.journal.close(keep=self._is_worth_offering())
