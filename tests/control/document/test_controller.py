"""The verbs that must know a message again."""

import numpy as np
import pytest

from nbdesk.control.document.documents import Documents
from nbdesk.core.errors import NbdeskError
from nbdesk.core.message import HAM, SPAM, UNLABELLED, Message, Provenance
from nbdesk.core.settings import Settings
from nbdesk.store.rows import Rows
from tests.control.inline_jobs import InlineJobs
from tests.models.files import write_model

MAIL = Message("Offer\nbuy now", SPAM, headers="subject: Offer\n")


@pytest.fixture
def document(qapp, tmp_path):
    documents = Documents(InlineJobs(), tmp_path)
    documents.current.controller.add_messages([Message("win", SPAM), Message("lunch", HAM), MAIL])
    yield documents.current
    documents.close()


def table(document):
    rows = document.controller.table
    return [(m.text, m.label) for m in rows.messages(rows.rows.present())]


def set_batch(document, *texts):
    messages, controller = list(map(Message, texts)), document.controller
    addresses = controller.store.append(document.workspace.new_segment(), [messages])
    controller.set_batch(Rows.of(messages, addresses))
    return controller.batch


def test_teaching_relabels_a_known_message_and_adds_another_as_typed(document):
    controller = document.controller
    assert controller.teach(Message(" win "), HAM).tolist() == [0]
    assert controller.teach(MAIL, HAM).tolist() == [2]
    assert controller.teach(Message("new"), SPAM).tolist() == [3]
    assert controller.table.rows.labels.tolist() == [HAM, HAM, HAM, SPAM]
    assert controller.table.message(3).provenance == Provenance.TYPED


def test_a_batchs_message_is_in_the_table_once(document):
    controller, before = document.controller, table(document)
    batch = set_batch(document, "win", "new", "new", "other")
    assert (batch.rows.labels == UNLABELLED).all()
    controller.label(batch, np.arange(3), HAM)
    assert table(document) == [("win", HAM), *before[1:], ("new", HAM)]
    assert set_batch(document, "new", "other").rows.labels.tolist() == [HAM, UNLABELLED]
    controller.history.undo()
    assert table(document) == before
    assert (batch.rows.labels == UNLABELLED).all()


def test_taking_a_correction_back_removes_only_what_it_added(document):
    controller = document.controller
    batch = set_batch(document, "win", "new", "lunch")
    controller.label(batch, np.arange(2), HAM)
    controller.label(batch, np.arange(3), UNLABELLED)
    assert table(document) == [("win", UNLABELLED), ("lunch", HAM), (MAIL.text, SPAM)]


def test_a_shared_models_batch_is_corrected_without_changing_the_model(document, tmp_path, qtbot):
    messages = document.controller.table.messages(np.arange(3))
    documents = Documents(InlineJobs(), tmp_path)
    with qtbot.waitSignal(documents.replaced):
        documents.open(write_model(tmp_path / "shared.nbdesk", messages, Settings(), frozen=True))
    shared = documents.current
    learned = shared.controller.model.learned
    batch = set_batch(shared, "win", "lunch")
    shared.controller.label(batch, np.array([0]), HAM)
    assert batch.rows.labels.tolist() == [HAM, UNLABELLED]
    assert not shared.modified
    shared.controller.set_threshold(0.6)
    assert batch.rows.labels.tolist() == [HAM, UNLABELLED]
    assert shared.controller.model.learned is learned
    shared.controller.history.setIndex(0)
    assert batch.rows.labels.tolist() == [UNLABELLED, UNLABELLED]
    documents.close()


def test_a_retired_document_takes_no_change(document):
    document.retire()
    with pytest.raises(NbdeskError, match="open before"):
        document.controller.delete_messages(np.array([0]))
