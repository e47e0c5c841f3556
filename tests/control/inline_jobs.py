from nbdesk.control.jobs import worker
from nbdesk.control.jobs.runner import Jobs
from nbdesk.core.progress import silent


class InlineJobs(Jobs):
    """Runs each task at once in this process, and still reports through the event loop."""

    def _launch(self, job, task, arguments, in_thread):
        self._report(job, *worker.attempt(task, silent, *arguments))
