import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog

from nbdesk.core.message import HAM, SPAM, UNLABELLED
from nbdesk.formats.options import ReadOptions
from nbdesk.ui.transfers import import_dialog
from tests.control.inline_jobs import InlineJobs
from tests.formats.exports import wordpress
from tests.formats.helpers import INPUTS, mail, mbox, read, write
from tests.ui.transfers.answers import click


class Driver:
    def __init__(self, qtbot, path, **keywords):
        self.qtbot = qtbot
        self.path = path
        self.jobs = InlineJobs()
        self.dialog = import_dialog.ImportDialog(path, self.jobs, ReadOptions(), None, **keywords)
        qtbot.addWidget(self.dialog)
        with qtbot.waitActive(self.dialog):
            self.dialog.show()
        self.settle()

    def settle(self):
        self.qtbot.waitUntil(lambda: not self.jobs.running)

    def choose(self, box, caption):
        wanted = box.findText(caption, Qt.MatchFlag.MatchStartsWith)
        key = Qt.Key.Key_Down if wanted > box.currentIndex() else Qt.Key.Key_Up
        for _ in range(abs(wanted - box.currentIndex())):
            self.qtbot.keyClick(box, key)
        self.settle()
        assert box.currentText().startswith(caption)

    def accept(self):
        self.qtbot.mouseClick(self.dialog.accept_button, Qt.MouseButton.LeftButton)
        assert self.dialog.result() == QDialog.DialogCode.Accepted
        return read(self.path, **vars(self.dialog.options))


@pytest.fixture
def open_on(qtbot, tmp_path):
    def open_on(source, **keywords):
        path = write(tmp_path / "table.csv", source) if isinstance(source, str | bytes) else source
        return Driver(qtbot, path, **keywords)

    return open_on


def test_good_guesses_need_only_enter(open_on, qtbot):
    dialog = open_on(INPUTS / "excel-semicolons.csv").dialog
    assert "semicolons" in dialog.heading.text()
    assert (dialog.form.text.currentText(), dialog.form.label.currentText()) == (
        "Message",
        "Is spam",
    )
    assert dialog.labels.meanings["Yes"].currentText() == "Spam"
    assert dialog.labels.table.item(0, 3).text() == "Win £500 at the café, today"
    assert dialog.counts.text() == "2 messages: 1 spam, 1 ham, 0 unlabelled"
    assert "guessed" in dialog.remarks.text()
    qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
    assert dialog.result() == QDialog.DialogCode.Accepted


def test_an_unfamiliar_value_must_be_placed(open_on):
    driver = open_on("text,label\nWin a prize,promo\nSee you,ham\n")
    assert not driver.dialog.accept_button.isEnabled()
    assert "unfamiliar" in driver.dialog.problem.text()
    driver.choose(driver.dialog.labels.meanings["promo"], "Spam")
    assert [message.label for message in driver.accept()] == [SPAM, HAM]


def test_spam_coded_as_zero_takes_one_change(open_on):
    driver = open_on(INPUTS / "numeric-labels.csv")
    driver.choose(driver.dialog.labels.meanings["0"], "Spam")
    assert driver.dialog.labels.meanings["1"].currentText() == "Ham"
    assert [message.label for message in driver.accept()] == [HAM, SPAM, UNLABELLED]


def test_a_guess_between_two_columns_can_be_confirmed(open_on):
    driver = open_on("left,right,label\nsome words here,other words too,ham\n")
    assert not driver.dialog.accept_button.isEnabled()
    driver.choose(driver.dialog.form.text, "right")
    assert driver.accept()[0].text == "other words too"


def test_a_field_that_mirrors_the_label_brings_a_warning(open_on, qtbot):
    driver = open_on("text,code,label\n" + "Win a prize,a,spam\nSee you,b,ham\n" * 3)
    fields = driver.dialog.form.fields
    fields.setCurrentRow(0)
    qtbot.keyClick(fields, Qt.Key.Key_Space)
    driver.settle()
    assert "“code” mirrors the label" in driver.dialog.remarks.text()
    assert driver.accept()[0].fields == {"code": "a"}


def test_the_encoding_and_the_division_can_be_changed(open_on):
    driver = open_on("да\nнет\n".encode("cp1251"))
    driver.choose(driver.dialog.form.encoding, "Cyrillic")
    driver.choose(driver.dialog.form.split, "One message a f")
    driver.choose(driver.dialog.labels.source, "All are s")
    assert [message[:2] for message in driver.accept()] == [("да\nнет", SPAM)]


def test_a_folders_meaning_can_be_changed(open_on):
    driver = open_on(INPUTS / "Maildir")
    assert driver.dialog.form.isHidden()
    driver.choose(driver.dialog.labels.meanings[".Trash"], "Ham")
    assert [message.label for message in driver.accept()] == [SPAM, HAM, HAM]


def test_an_error_is_shown_in_the_dialog(open_on):
    dialog = open_on(INPUTS / "web-page.csv").dialog
    assert dialog.problem.text().startswith("Cannot read web-page.csv: it is a web page")
    assert not dialog.accept_button.isEnabled()


def test_classifying_asks_nothing_about_labels(open_on):
    driver = open_on("text,label\nWin a prize,promo\n", classifying=True)
    assert driver.dialog.labels.isHidden()
    assert driver.accept()[0].label == UNLABELLED


def test_the_counts_of_a_large_source_are_completed(open_on, monkeypatch):
    monkeypatch.setattr(import_dialog, "GLANCE_SECONDS", 0)
    dialog = open_on("text,label\n" + "See you soon,ham\n" * 40_000 + "Win,spam\n").dialog
    assert dialog.counts.text() == "40,001 messages: 1 spam, 40,000 ham, 0 unlabelled"
    assert dialog.rows.table.rowCount() == 100


def test_an_unknown_folder_is_asked_about(open_on, tmp_path):
    for name in ("Inbox", "Inbox.sbd/Ongewild gedoe"):
        write(tmp_path / "mail" / name, mbox(mail(name), mail("Another")))
    driver = open_on(tmp_path / "mail")
    assert "Choose under Means for “Ongewild gedoe”" in driver.dialog.problem.text()
    assert driver.dialog.labels.table.item(1, 2).text() == "2"
    driver.choose(driver.dialog.labels.meanings["Ongewild gedoe"], "Spam")
    assert [message.label for message in driver.accept()] == [HAM, HAM, SPAM, SPAM]


def test_forwarded_mail_can_be_read_in_place_of_its_cover(open_on, tmp_path):
    inner = "--b\nContent-Type: message/rfc822\n\n" + mail("Inner", "Words").decode() + "--b--"
    cover = mail("Fwd", inner, "Content-Type: multipart/mixed; boundary=b\n")
    driver = open_on(write(tmp_path / "report.eml", cover))
    click(driver.dialog, "Read the attached")
    driver.settle()
    assert driver.dialog.rows.text.toPlainText().strip().endswith("\n\nInner\nWords")
    assert [message.text.strip() for message in driver.accept()] == ["Inner\nWords"]


def test_the_year_can_be_put_first(open_on):
    driver = open_on("text,date\nSee you,13/03/24\nAt one,14/03/24\n")
    assert driver.dialog.form.date_order.currentText() == "Day first"
    driver.choose(driver.dialog.form.date_order, "Year first")
    assert driver.accept()[0].details.date == "2013-03-24"


def test_a_blogs_trash_can_be_called_spam(open_on, tmp_path):
    export = wordpress({"content": "Hi", "approved": "1"}, {"content": "Win", "approved": "trash"})
    driver = open_on(write(tmp_path / "blog.xml", export))
    driver.choose(driver.dialog.labels.meanings["trash"], "Spam")
    assert [message.label for message in driver.accept()] == [HAM, SPAM]
