"""New, Open, Save and recovery, with the questions that keep work from being lost."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings

from nbdesk.control.document.documents import Documents
from nbdesk.control.document.examples import Example
from nbdesk.control.document.workspace import Workspace
from nbdesk.core.errors import NbdeskError
from nbdesk.legacy import unsaved_work
from nbdesk.store.database import SUFFIX
from nbdesk.ui.common.prompts import Prompts

Callback = Callable[[], object]
_MOST_RECENT = 8


class FileFlows(QObject):
    def __init__(self, documents: Documents, prompts: Prompts, preferences: QSettings) -> None:
        super().__init__(prompts)
        self._documents, self._document = documents, documents.current
        self._prompts, self._preferences = prompts, preferences
        self.may_leave: Callable[[], bool] | None = None
        """One more question before the model is left."""

    def recent(self) -> list[Path]:
        return recent_models(self._preferences)

    def new(self) -> None:
        self.leave(self._documents.new)

    def open_example(self, example: Example) -> None:
        self.leave(partial(self._documents.new, example))

    def open(self, path: Path | None = None) -> None:
        def choose_and_open() -> None:
            kinds = self._model_kind(), self.tr("All files (*)")
            if chosen := path or self._prompts.file_to_open(self.tr("Open a model"), *kinds):
                chosen = chosen.absolute()
                self._documents.open(chosen, partial(remember_model, self._preferences, chosen))

        self.leave(choose_and_open)

    def save(self, then: Callback = lambda: None, place: Path | None = None) -> None:
        """A model that has no file goes to `place`, or else the user is asked where."""
        if path := self._document.path or place:
            self._write(path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callback = lambda: None) -> None:
        known = self._document.path or self._document.read_only
        name = known.name if known else f"model{SUFFIX}"
        if path := self._prompts.file_to_save(self.tr("Save the model"), name, self._model_kind()):
            self._write(path, then)

    def share(self) -> None:
        from nbdesk.tasks.share import LEAST_THREADS

        self._document.controller.model.check_ready()
        title = self.tr("Share the model without its messages")
        warning = self.tr(
            "The copy classifies and explains, but cannot be trained. It has none of your "
            "messages, no rare words and no long numbers, so its scores differ a little.\n\n"
            "It still reveals your rules and vocabulary edits, and the words and addresses that "
            "{0} or more conversations have in common."
        ).format(LEAST_THREADS)
        if self._prompts.ask(title, warning, self.tr("Choose a file…")) is None:
            return
        if path := self._prompts.file_to_save(title, f"shared{SUFFIX}", self._model_kind()):
            self._document.share(path, self._prompts.reporting_written(path))

    def leave(self, then: Callback) -> None:
        """Call `then` once the open model is saved or given up, or never."""
        if job := self._document.writing:
            question = self.tr("“{0}” has not finished.").format(job.title)
            answers = self.tr("Stay, and &let it finish"), self.tr("&Stop it")
            if self._prompts.ask(job.title, question, *answers, escape=0) == 0:
                return
        if self.may_leave and not self.may_leave():
            return
        answer: int | None = 1
        if self._document.modified:
            question = self.tr("This model has changes that are not saved.")
            answers = self.tr("&Save"), self.tr("&Discard changes")
            answer = self._prompts.ask(self.tr("Save the changes?"), question, *answers)
        if answer == 0:
            self.save(then)
        elif answer == 1:
            then()

    def offer_recovery(self) -> bool:
        """Whether unsaved work from an earlier run is now open. One is recovered at each start."""
        recovered = False
        for workspace in Workspace.left_behind(self._documents.home):
            if workspace.unsaved_at is None:
                self._documents.discard(workspace)
            elif recovered:
                workspace.release()
            else:
                recovered = self._offer(workspace)
        return recovered

    def _offer(self, workspace: Workspace) -> bool:
        title = self.tr("Recover unsaved work?")
        question = self.tr("nbdesk ended on {0} with changes to {1} that were not saved.")
        assert workspace.unsaved_at
        when = f"{workspace.unsaved_at:%Y-%m-%d %H:%M}"
        try:
            path = unsaved_work.describe(workspace.folder).path if workspace.has_old_work else None
            question = question.format(when, path.name if path else self.tr("a new model"))
            answers = [self.tr("&Recover"), self.tr("&Discard"), self.tr("Ask next time")]
        except NbdeskError as error:
            self._prompts.error(error)
            self._documents.discard(workspace)
            return False
        answer = self._prompts.ask(title, question, *answers, escape=2)
        (self._documents.recover, self._documents.discard, Workspace.release)[answer or 0](
            workspace
        )
        return answer == 0

    def _write(self, path: Path, then: Callback) -> None:
        def done() -> None:
            remember_model(self._preferences, path)
            self._prompts.noted.emit(self.tr("Saved {0}.").format(path))
            # What was changed meanwhile is not saved, and leaving would take it back.
            if not self._document.modified:
                then()

        self._document.save(path, done)

    def _model_kind(self) -> str:
        return self.tr("nbdesk model (*{0})").format(SUFFIX)


def recent_models(preferences: QSettings) -> list[Path]:
    """Newest first."""
    paths = preferences.value("recent", [], list)
    assert isinstance(paths, list)
    return [Path(path) for path in paths]


def remember_model(preferences: QSettings, path: Path) -> None:
    paths = [path, *(other for other in recent_models(preferences) if other != path)]
    preferences.setValue("recent", list(map(str, paths[:_MOST_RECENT])))
