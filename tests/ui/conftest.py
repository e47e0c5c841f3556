import sys

import pytest
from PySide6.QtCore import QCoreApplication, QEvent

from nbdesk.core.errors import NbdeskError
from tests.control.inline_jobs import InlineJobs
from tests.ui.driver import Desk


@pytest.fixture
def open_desk(qtbot, tmp_path):
    """Opens windows that share one user's preferences and working files."""
    desks = []
    fail_the_test = sys.excepthook

    def hook(kind, error, trace):
        if isinstance(error, NbdeskError):
            desks[-1].window.prompts.error(error)
        else:
            fail_the_test(kind, error, trace)

    def open_desk(jobs=None):
        desks.append(Desk(qtbot, tmp_path, jobs or InlineJobs()))
        sys.excepthook = hook
        return desks[-1]

    yield open_desk
    sys.excepthook = fail_the_test
    for desk in desks:
        desk.close()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def desk(open_desk):
    """A window as it first opens, on the seven-message example."""
    return open_desk()
