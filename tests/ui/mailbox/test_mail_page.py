import math
import shutil
import sys
import time
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from nbdesk.control.document.document import Document
from nbdesk.control.jobs.runner import Jobs
from nbdesk.core.explain.explanation import FORFEITED
from nbdesk.core.message import HAM, SPAM
from nbdesk.core.settings import Rule
from nbdesk.mailbox import autostart, initial_training, resident
from nbdesk.mailbox.journal import journal_path
from nbdesk.mailbox.links import Link, all_links, links_of, save_link
from nbdesk.mailbox.thunderbird import accounts as thunderbird
from nbdesk.ui.mailbox.mail_list import DONE, SUBJECT, VERDICT
from tests.mailbox.home import Home, ham, lessons_in, mail, make_maildir, spam, use_home_folder
from tests.models.files import table_of
from tests.ui.driver import LEFT, cells, retype

TO_ANN = "To: ann@example.org\n"
READ = "cur/{}:2,S"


@pytest.fixture
def home(tmp_path, monkeypatch):
    use_home_folder(tmp_path, monkeypatch)
    return Home(tmp_path)


@pytest.fixture(autouse=True)
def background(monkeypatch):
    """The models for which a watcher was started. tests/mailbox runs the real one."""
    started = []
    monkeypatch.setattr(resident, "start_in_background", started.append)
    return started


def until(desk, condition):
    desk.qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)


def open_model(desk, path, *answers):
    desk.answer(*answers, path)
    desk.press("Ctrl+O")
    return desk.window.pages.mail


def offered(dialog):
    items = map(dialog.accounts.topLevelItem, range(dialog.accounts.topLevelItemCount()))
    return [(item.text(0), item.text(1)) for item in items]


def set_up(desk, *answers, look=lambda dialog: None):
    def work(dialog):
        until(desk, lambda: not dialog.note.text().startswith("Looking"))
        look(dialog)
        QTest.mouseClick(dialog.start, LEFT)

    desk.answer(work, *answers)
    desk.menu(desk.window.commands.link_mailbox)
    return desk.window.pages.mail


def listed(pane):
    return cells(pane.table, SUBJECT, DONE)


def go_to(desk, page, pane, subject):
    desk.tab(page.tabs, pane)
    desk.click_row(pane.table, [each for each, _ in listed(pane)].index(subject), column=SUBJECT)
    desk.settle()


def press_on(desk, page, pane, subject, key):
    go_to(desk, page, pane, subject)
    desk.press(key)


def linked_page(desk, home, *, move=True):
    save_link(Link(home.model, "ann@example.org", home.inbox, home.junk, move))
    page = open_model(desk, home.model)
    until(desk, lambda: page.linked.up_to_date)
    return page


@pytest.fixture
def page(desk, home):
    home.deliver(spam("offer"))
    home.deliver(ham("note"))
    home.deliver(mail("close call", "free prize lunch"))
    return linked_page(desk, home)


def make_profile(folder):
    profile = folder / ".thunderbird" / "own.default"
    make_maildir(profile / "Mail" / "server" / "Inbox")
    (profile.parent / "profiles.ini").write_text(
        "[Profile0]\nName=own\nIsRelative=1\nPath=own.default\nDefault=1\n"
    )
    preferences = {
        "accountmanager.accounts": "account1",
        "account.account1.server": "server1",
        "account.account1.identities": "id1",
        "identity.id1.useremail": "ann@bird.example",
        "server.server1.type": "imap",
        "server.server1.hostname": "localhost",
    }
    lines = (f'user_pref("mail.{name}", "{value}");\n' for name, value in preferences.items())
    (profile / "prefs.js").write_text("".join(lines))
    return profile


def test_a_newcomer_with_two_accounts_gets_a_model_and_filed_spam(open_desk, home, tmp_path):
    work = make_maildir(tmp_path / "Mail" / "INBOX")
    work_junk = make_maildir(tmp_path / "Mail" / "Spam")
    for number in range(22):
        home.deliver(ham(f"read{number}", headers=TO_ANN), place=READ)
        home.deliver(spam(f"junk{number}"), home.junk)
    home.deliver(spam("offer"))
    home.deliver(spam("bargain", headers="To: ann@work.example\n"), work)

    def look(dialog):
        assert [name for name, _ in offered(dialog)] == ["ann@example.org", "ann@work.example"]

    desk = open_desk(Jobs())
    page = set_up(desk, look=look)
    both = [("bargain", "Moved to junk"), ("offer", "Moved to junk")]
    until(desk, lambda: sorted(listed(page.recent)) == both)
    assert page.isVisible()
    assert home.subjects(work_junk) == ["bargain"]
    assert desk.document.path == tmp_path / ".local/share/nbdesk/mail.nbdesk"
    assert not desk.document.modified
    until(desk, lambda: page.lines[work].state.text().startswith("Filtering. Last checked"))


def test_an_empty_junk_folder_leads_to_labels_and_then_to_filed_spam(desk, home):
    trash = make_maildir(home.inbox / ".Trash")
    for number in range(25):
        home.deliver(ham(f"read{number}", headers="List-Id: <all.example.org>\n"), place=READ)
    for number in range(12):
        home.deliver(spam(f"deleted{number}"), trash, READ)
        home.deliver(spam(f"waiting{number}"))
    page = set_up(desk)
    until(desk, lambda: listed(page.likely))
    assert page.likely.isVisible()
    assert "needs 20 more spam" in page.guide.text.text()
    assert not page.lines[home.inbox].problem.isVisible()
    assert cells(page.weeks.table, 0) == []
    assert page.doubtful.table.placeholder.startswith("No mail has been judged")
    assert not any(subject.startswith("read") for subject, _ in listed(page.likely)[:24])

    press_on(desk, page, page.likely, "deleted0", "S")
    desk.press("Z")
    assert ("deleted0", "In the trash") in listed(page.likely) and home.lessons == {}

    desk.click_row(page.likely.table, 0, column=SUBJECT)
    for _ in range(19):
        desk.press("S")
    until(desk, lambda: "needs 1 more spam" in page.guide.text.text())
    assert cells(page.weeks.table, 0) == []
    desk.press("S")
    until(desk, lambda: len(home.subjects(home.junk)) == 12)
    assert not page.guide.isVisible()
    assert (len(home.subjects(home.inbox)), len(home.subjects(trash))) == (25, 12)


def test_a_linked_model_opens_on_what_needs_a_look(desk, page):
    assert desk.window.pages.shown == "mail"
    assert page.doubtful.table.hasFocus()
    assert [subject for subject, _ in listed(page.doubtful)] == ["close call"]
    assert {("note", "Kept in inbox"), ("offer", "Moved to junk")} < set(listed(page.recent))


def test_keys_correct_and_move_even_while_nbdesk_only_judges(desk, home):
    home.deliver(spam("offer"))
    home.deliver(ham("note"))
    page = linked_page(desk, home, move=False)
    line = page.lines[home.inbox]
    assert line.state.text().startswith("Judging only: 1 spam would move.")
    press_on(desk, page, page.recent, "note", "S")
    assert (home.subjects(home.junk), home.lessons) == (["note"], {"note": "spam"})
    desk.press("Z")
    until(desk, lambda: ("note", "Kept in inbox") in listed(page.recent))
    assert (home.subjects(home.junk), home.lessons) == ([], {})

    desk.answer("Cancel")
    desk.click(line.moving)
    assert (line.moving.isChecked(), home.subjects(home.junk)) == (False, [])
    desk.answer("Move spam")
    desk.click(line.moving)
    assert home.subjects(home.junk) == ["offer"]
    press_on(desk, page, page.recent, "offer", "H")
    assert home.subjects(home.inbox) == ["note", "offer"]
    assert cells(page.weeks.table, 1, 2, 3, 4, 5) == [("2", "0", "0", "1", "0")]


def test_a_row_keeps_the_verdict_and_reasons_of_its_time(desk, home, page):
    go_to(desk, page, page.recent, "offer")
    reader = page.recent.reader
    then = reader.verdict.text(), reader.reasons.text()
    assert then[0].startswith("Spam")
    assert "casino" in then[1]
    table = desk.controller.table
    ids = (table.rows.labels == SPAM).nonzero()[0][1:]
    desk.controller.label(table, ids, HAM)
    press_on(desk, page, page.recent, "offer", "H")
    go_to(desk, page, page.recent, "note")
    go_to(desk, page, page.recent, "offer")
    assert (reader.verdict.text(), reader.reasons.text()) == then
    kept = b"".join(map(Path.read_bytes, journal_path(home.inbox).parent.glob("*.db*")))
    assert not any(word in kept for word in (b"casino", b"prize", b"offer"))


def test_a_row_tells_of_a_rule_that_has_gone_and_of_a_forgery(desk, home, page):
    rules = (Rule("phrase", "agenda", SPAM), Rule("sender", "bank@example.org", HAM))
    desk.controller.adjust("Rules", rules=rules, servers=("mx.example",))
    failed = "Authentication-Results: mx.example; dmarc=fail header.from=example.org\n"
    home.deliver(ham("ruled"))
    home.deliver(spam("forged", sender="bank@example.org", headers=failed))
    until(desk, lambda: len(listed(page.recent)) == 5)
    desk.tab(page.tabs, page.correspondents)
    desk.menu(desk.window.commands.undo)
    assert desk.controller.settings.rules == ()
    go_to(desk, page, page.recent, "ruled")
    assert ("spam", "ruled") in cells(page.recent.table, VERDICT, SUBJECT)
    assert "since removed" in page.recent.reader.reasons.text()
    go_to(desk, page, page.recent, "forged")
    assert FORFEITED in page.recent.reader.warning.text()


def test_correspondents_are_added_imported_found_and_removed(desk, home, page, tmp_path):
    pane = page.correspondents
    desk.tab(page.tabs, pane)

    def type_address(dialog):
        retype(dialog.focusWidget(), "Bob <bob@example.org>")
        QTest.keyClick(dialog, Qt.Key.Key_Return)

    desk.answer(type_address)
    desk.click(pane.add)
    book = tmp_path / "people.vcf"
    book.write_text("BEGIN:VCARD\nFN:Cy Young\nEMAIL:cy@example.org\nEND:VCARD\n")
    desk.answer(book)
    desk.click(pane.import_book)
    assert cells(pane.table, 0, 2) == [
        ("bob@example.org", "You added them"),
        ("cy@example.org", "In your address book"),
    ]
    desk.type(pane.search, "young")
    desk.click_row(pane.table, 0)
    desk.press("Del")
    desk.type(pane.search, "")
    assert cells(pane.table, 0) == ["bob@example.org"]

    home.deliver(spam("from bob", sender="bob@example.org"))
    home.deliver(spam("from cy", sender="cy@example.org"))
    until(desk, lambda: ("from cy", "Moved to junk") in listed(page.recent))
    go_to(desk, page, page.recent, "from bob")
    assert page.recent.reader.reasons.text().startswith("It is from one of your correspondents")


@pytest.mark.parametrize("keys", ["S", "H", "SH", "HS"])
@pytest.mark.parametrize("subject", ["offer", "close call", "read"])
def test_undoing_corrections_leaves_no_label_and_no_correspondent(desk, home, page, subject, keys):
    def state():
        until(desk, lambda: not desk.jobs.running)
        table = [(m.text, m.label, m.provenance, m.confirmed) for m in table_of(home.model)]
        lessons = cells(page.lessons.table, 2)
        return table, home.subjects(home.junk), sorted(listed(page.recent)), lessons

    size, states = len(table_of(home.model)), []
    home.deliver(ham("read"), place=READ)
    until(desk, lambda: len(table_of(home.model)) > size)
    for key in keys:
        states.append(state())
        press_on(desk, page, page.recent, subject, key)
        assert state() != states[-1]
    while states:
        desk.press("Z")
        assert (home.watch(), home.problems) == ([], [])
        assert state() == states.pop()


@pytest.mark.parametrize("waits", ["never", "after the first", "after each"])
def test_the_key_after_an_undo_is_about_the_same_mail(desk, home, waits):
    for number in range(3):
        home.deliver(mail(f"close call{number}", "free prize lunch"))
    page = linked_page(desk, home)
    first, chosen, last = (subject for subject, _ in listed(page.doubtful))
    go_to(desk, page, page.doubtful, chosen)
    for key in "SZH":
        QTest.keyClick(page.doubtful.table, key.lower())
        if waits == "after each" or (key, waits) == ("S", "after the first"):
            desk.settle()
    desk.settle()
    assert (home.lessons, home.subjects(home.inbox)) == ({chosen: "ham"}, [chosen])
    assert [subject for subject, _ in listed(page.doubtful)] == [first, last]
    assert cells(page.lessons.table, 2) == ["1 ham"]
    assert desk.window.status.currentMessage() == f"You said ham: {chosen}"
    desk.press("Z")
    assert (home.lessons, cells(page.lessons.table, 2)) == ({}, [])


def test_two_labels_in_quick_succession_are_undone_one_by_one(desk, home, page):
    go_to(desk, page, page.recent, "offer")
    row = page.recent.table.currentIndex().row()
    for key in "hs":
        page.recent.table.go_to(row)
        QTest.keyClick(page.recent.table, key)
    desk.settle()
    desk.press("Z")
    assert (home.lessons, cells(page.lessons.table, 2)) == ({"offer": "ham"}, ["1 ham"])
    assert "offer" in home.subjects(home.inbox)
    desk.press("Z")
    assert (home.lessons, cells(page.lessons.table, 2)) == ({}, [])
    assert "offer" in home.subjects(home.junk)


@pytest.mark.parametrize("tab", ["doubtful", "lessons", "weeks"])
def test_an_undo_turns_to_a_list_that_has_the_mail(desk, home, page, tab):
    press_on(desk, page, page.recent, "note", "S")
    desk.tab(page.tabs, getattr(page, tab))
    desk.press("Z")
    desk.press("H")
    assert page.recent.isVisible() and home.lessons == {"note": "ham"}


def test_an_undo_says_so_if_the_user_has_moved_the_mail_since(desk, home, page):
    press_on(desk, page, page.recent, "offer", "H")
    home.move("offer", home.inbox, home.junk)
    until(desk, lambda: home.lessons == {"offer": "spam"})
    desk.settle()
    desk.press("Z")
    assert desk.notices == ["1 mail has been labelled again since, and will keep the newer label."]
    assert home.lessons == {"offer": "spam"}


def test_the_windows_undo_and_redo_work_on_the_page_in_view(desk, home, page):
    desk.controller.adjust("Rules", rules=(Rule("phrase", "agenda", HAM),))
    assert not (page.doubtful.undo.isEnabled() or desk.window.commands.undo.isEnabled())
    press_on(desk, page, page.doubtful, "close call", "H")
    desk.press("Ctrl+Z")
    assert (home.lessons, home.subjects(home.junk)) == ({}, ["close call", "offer"])
    assert desk.controller.settings.rules
    desk.menu(desk.window.commands.redo)
    desk.press("Ctrl+1")
    desk.press("Ctrl+Z")
    assert not desk.controller.settings.rules
    assert (home.lessons, home.subjects(home.junk)) == ({"close call": "ham"}, ["offer"])


def test_undoing_one_of_two_quick_corrections_leaves_the_others_lesson(desk, home, page):
    go_to(desk, page, page.recent, listed(page.recent)[0][0])
    for _ in range(3):
        QTest.keyClick(page.recent.table, "h")
    desk.settle()
    desk.press("Z")
    assert cells(page.lessons.table, 2) == ["1 ham", "1 ham"] and len(home.lessons) == 2


def test_taking_an_older_lesson_back_leaves_the_newer_label(desk, home, page):
    for key in "SH":
        press_on(desk, page, page.recent, "note", key)
    desk.tab(page.tabs, page.lessons)
    desk.click_row(page.lessons.table, 1)
    desk.answer("Take back")
    desk.click(page.lessons.take_back)
    assert cells(page.lessons.table, 2) == ["1 ham"]
    assert not desk.window.commands.undo.isEnabled()
    assert home.lessons == {"note": "ham"} and ("note", "You said ham") in listed(page.recent)


def test_the_lessons_of_a_pass_are_taken_back(desk, home, page):
    home.move("offer", home.junk, home.inbox)
    until(desk, lambda: cells(page.lessons.table, 2) == ["1 ham"])
    desk.tab(page.tabs, page.lessons)
    desk.answer("Take back")
    desk.click(page.lessons.take_back)
    until(desk, lambda: cells(page.lessons.table, 2) == [])
    assert home.lessons == {}


@pytest.mark.parametrize(("button", "learned"), [("by_me", 30), ("by_restore", 0)])
def test_many_moves_at_once_are_asked_about(desk, home, button, learned):
    for number in range(30):
        home.deliver(spam(f"offer{number}"))
    home.watch()
    for path in home.files(home.junk):
        shutil.copy(path, home.inbox / "new")
        path.unlink()
    page = linked_page(desk, home)
    line = page.lines[home.inbox]
    until(desk, line.question.isVisible)
    assert not line.problem.isVisible()
    assert {done for _, done in listed(page.doubtful)} == {"Who moved it?"}
    desk.click(getattr(line, button))
    until(desk, line.question.isHidden)
    assert (len(home.lessons), len(home.subjects(home.junk))) == (learned, 30 - learned)


@pytest.fixture
def overlooked(home):
    for number in range(30):
        home.deliver(ham(f"read{number}"), place=READ)
        home.deliver(spam(f"junk{number}"), home.junk)
    return home.deliver(spam("overlooked"), place=READ)


def test_the_first_learning_reports_its_own_end_whoever_set_the_labels_aside(
    desk, home, overlooked, monkeypatch
):
    home.deliver(ham("unread"))
    finish = initial_training.finish

    def after_another_refit(progress, file, mailboxes):
        finish(progress, file, mailboxes)
        return finish(progress, file, mailboxes)

    monkeypatch.setattr(initial_training, "finish", after_another_refit)
    # As when the file is busy, the window has not yet read what was learned.
    monkeypatch.setattr(Document, "take_up_lessons", lambda self: None)
    set_up(desk)
    until(desk, lambda: desk.window.status.currentMessage().startswith("Went through 62"))
    assert desk.window.status.currentMessage().endswith(
        "has 30 spam and 30 good mails. Left without a label: 1. Labels set aside: 1."
    )


def test_a_deleted_mail_whose_label_was_set_aside_needs_no_look(desk, overlooked):
    page = set_up(desk)
    until(desk, lambda: listed(page.doubtful))
    overlooked.unlink()
    until(desk, lambda: not listed(page.doubtful))
    assert len(table_of(desk.document.path)) == 61


def test_a_mail_that_is_fetched_again_under_another_name_still_needs_a_look(desk, home, overlooked):
    page = set_up(desk)
    until(desk, lambda: listed(page.doubtful))
    overlooked.rename(overlooked.with_name("1800000000.again:2,S"))
    home.deliver(ham("later"))
    until(desk, lambda: listed(page.recent))
    go_to(desk, page, page.doubtful, "overlooked")
    assert "will not move it" in page.doubtful.reader.reasons.text()


def test_spam_that_lay_read_in_the_inbox_is_set_aside_and_one_key_files_it(desk, home, overlooked):
    page = set_up(desk)
    until(desk, lambda: listed(page.doubtful) == [("overlooked", "Label set aside")])
    assert "lies in the inbox" in page.doubtful.reader.reasons.text()
    press_on(desk, page, page.doubtful, "overlooked", "S")
    until(desk, lambda: listed(page.doubtful) == [])
    assert "overlooked" in home.subjects(home.junk)
    assert lessons_in(desk.document.path) == {"overlooked": "spam"}
    assert len(table_of(desk.document.path)) == 61


@pytest.mark.skipif(sys.platform == "win32", reason="would write to the Startup folder")
def test_closing_says_that_filtering_stops_unless_it_is_always_on(desk, home, page, background):
    desk.answer("Cancel")
    desk.press("Ctrl+Q")
    assert desk.window.isVisible()
    assert desk.questions[0].startswith("Filtering of ann@example.org stops")
    assert not autostart.is_enabled(home.model)
    desk.click(page.always_on)
    assert (autostart.is_enabled(home.model), background) == (True, [home.model])
    desk.click(page.always_on)
    assert not autostart.is_enabled(home.model)
    desk.answer("Keep filtering")
    desk.press("Ctrl+N")
    assert autostart.is_enabled(home.model)
    assert open_model(desk, home.model).always_on.isChecked()
    desk.press("Ctrl+Q")
    until(desk, desk.window.isHidden)


def test_a_moved_model_goes_on_and_a_copy_asks_first(desk, home, page, tmp_path):
    desk.save_as(tmp_path / "saved.nbdesk")
    assert page.start.isVisible()
    copy = shutil.copy(home.model, tmp_path / "copy.nbdesk")
    moved = home.model.rename(tmp_path / "moved.nbdesk")
    home.deliver(spam("later"))
    page = open_model(desk, copy)
    assert page.lines[home.inbox].claim.isVisible()
    assert "later" in home.subjects(home.inbox)
    page = open_model(desk, moved)
    until(desk, lambda: "later" in home.subjects(home.junk))

    desk.answer("Remove")
    desk.click(page.lines[home.inbox].remove)
    assert (page.start.isVisible(), all_links()) == (True, [])


def test_problems_are_shown(desk, home, page):
    path = home.deliver(b"")
    until(desk, page.lines[home.inbox].problem.isVisible)
    assert page.lines[home.inbox].problem.text.text() == f"Cannot judge {path}: it is empty."
    assert page.lines[home.inbox].state.text().startswith("Filtering.")
    home.junk.rename(home.inbox / "away")
    until(desk, lambda: page.lines[home.inbox].state.text().startswith("There is a problem."))


def test_thunderbird_is_set_up_by_the_add_on_and_never_by_its_files(desk, home, tmp_path):
    shutil.rmtree(home.inbox)
    profile = make_profile(tmp_path)

    def look(dialog):
        desk.answer(profile / "Mail" / "server")
        QTest.mouseClick(dialog.other, LEFT)
        until(desk, lambda: "Thunderbird's own folder" in dialog.note.text())
        assert offered(dialog) == [("ann@bird.example", "In Thunderbird, by an add-on")]

    open_model(desk, home.model)
    page = set_up(desk, look=look)
    (link,) = links_of(home.model)
    line = page.lines[link.inbox]
    assert link.by_thunderbird
    assert "Restart Thunderbird" in desk.notices[0]
    assert line.state.text().startswith("Waiting for Thunderbird")
    assert not page.always_on.isVisible()

    home.deliver(spam("offer"), link.inbox)
    desk.qtbot.wait(500)
    assert listed(page.recent) == [], "only the add-on's host makes passes"
    home.root = link.inbox.parent
    home.watch()
    thunderbird.set_status(link, thunderbird.Status(True, time.time()))
    until(desk, lambda: listed(page.recent) == [("offer", "Moved to junk")])
    until(desk, lambda: line.state.text().startswith("Filtering in Thunderbird"))
    press_on(desk, page, page.recent, "offer", "H")
    assert (home.subjects(link.inbox), home.lessons) == (["offer"], {"offer": "ham"})
    desk.press("Ctrl+Q")
    until(desk, desk.window.isHidden)


def test_a_junk_folder_of_an_unknown_name_is_asked_for(desk, home, tmp_path):
    shutil.rmtree(home.inbox)
    other = make_maildir(tmp_path / "other")
    rubbish = make_maildir(other / ".Rubbish2")

    def name_folders(dialog):
        assert not dialog.ok.isEnabled()
        QTest.keyClick(dialog.junk, Qt.Key.Key_Down)
        assert dialog.note.text() == "One folder cannot be both."
        QTest.keyClick(dialog.junk, Qt.Key.Key_Down)
        QTest.mouseClick(dialog.ok, LEFT)

    def look(dialog):
        assert dialog.note.text().startswith("No account was found")
        desk.answer(other, name_folders)
        QTest.mouseClick(dialog.other, LEFT)
        until(desk, dialog.start.isEnabled)

    open_model(desk, home.model)
    set_up(desk, look=look)
    assert [(link.inbox, link.junk) for link in links_of(home.model)] == [(other, rubbish)]


def test_an_account_that_the_add_on_links_appears_at_once(desk, home, page):
    until(desk, lambda: page.linked._schedule._next == math.inf)
    link = thunderbird.link_account(home.model, "account1", "ann@bird.example", move=True)
    desk.qtbot.waitUntil(lambda: link.inbox in page.lines, timeout=30_000)
    assert "Waiting for Thunderbird" in page.lines[link.inbox].state.text()
