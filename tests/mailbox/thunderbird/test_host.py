import os
import time
from dataclasses import replace

import pytest

from nbdesk import opening
from nbdesk.core.message import HAM, SPAM, Message, Provenance
from nbdesk.core.settings import Settings
from nbdesk.formats import limits
from nbdesk.mailbox import initial_training
from nbdesk.mailbox.correcting import Correction
from nbdesk.mailbox.folders.mails import message_at
from nbdesk.mailbox.journal import State
from nbdesk.mailbox.links import all_links, links_of, save_link
from nbdesk.mailbox.thunderbird import accounts, host, mirror, mirrored, protocol, setup
from nbdesk.mailbox.visit import Mail
from nbdesk.store.header import Attempt
from tests.core.engine import LONG_SPAM, invented, padded, trained
from tests.mailbox.home import ham, lessons_in, mail, save_model, spam
from tests.mailbox.thunderbird.add_on import USES, AddOn, framed, replies, say_in_window, window_on
from tests.models.files import table_of, write_model

ANN = {"account1": ("imap", "ann@example.org", [*USES])}
BOB = {"account2": ("imap", "bob@example.org", ["INBOX", "Spam"])}


@pytest.fixture
def model(user):
    return save_model(user / "model.nbdesk")


@pytest.fixture
def connect(write_profile):
    started = []

    def connect(model, found=ANN, move=True, **preferences):
        write_profile(found, **preferences)
        accounts.connect(model, accounts.find_accounts(), move=move)
        started.append(AddOn(found))
        return started[-1]

    yield connect
    for each in started:
        each.host.close()


@pytest.fixture
def program(connect, model):
    """It has filed the spam `a`, and kept the ham `b`."""
    program = connect(model)
    program.sync()
    program.add(spam("a"), new=True)
    program.add(ham("b"), new=True)
    assert program.sync() == "" and program.subjects("Junk") == ["a"]
    return program


def presumed(model):
    rows = (each for each in table_of(model) if each.provenance == Provenance.PRESUMED)
    return [each.text.partition("\n")[0] for each in rows]


def files_of(link):
    return [path for path in link.inbox.parent.glob("*/*/*") if path.is_file()]


def two_accounts(connect, user):
    model = write_model(user / "new.nbdesk", [], Settings())
    program = connect(model, BOB | ANN)
    for n in range(25):
        program.add(spam(f"junk{n}"), "Junk")
        program.add(ham(f"old{n}"), "account2/INBOX" if n % 2 else "Archives", read=True)
    program.add(spam("waiting"), "account2/INBOX")
    program.add(spam("deleted"), "Trash", read=True)
    return model, program


def test_the_first_mail_is_learned_with_progress_and_after_a_kill(connect, user, monkeypatch):
    model, program = two_accounts(connect, user)
    seen = []

    def killed(*_):
        seen.extend(map(accounts.status, links_of(model)))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(initial_training, "finish", killed)
        program.sync()
    assert [each.total for each in seen] == [39, 13] and all(0 < s.done < s.total for s in seen)

    program.restart()
    fetched = program.fetched
    assert program.sync() == "" and program.fetched == fetched + 1
    assert opening.load(model).learned.messages.tolist() == [25, 25]
    assert program.subjects("account2/Spam") == ["waiting"] and lessons_in(model) == {}
    assert [accounts.status(link)[2:] for link in links_of(model)] == [(0, 0, "")] * 2


def test_the_first_learning_waits_for_a_server_that_is_out_of_reach(connect, user, monkeypatch):
    model, program = two_accounts(connect, user)
    program.online = False
    assert "could not fetch" in program.sync() and not table_of(model)
    program.online = True
    monkeypatch.setattr(mirrored, "RETRY_S", 0)
    assert program.sync() == "" and program.subjects("account2/Spam") == ["waiting"]


def test_junk_that_thunderbird_fetches_late_is_learned(connect, user):
    _, program = two_accounts(connect, user)
    junk, program.mails = program.mails[:50:2], program.mails[1:50:2] + program.mails[50:]
    assert "no spam yet" in program.sync()
    program.mails += junk
    assert program.sync() == "" and program.subjects("account2/Spam") == ["waiting"]


def test_what_comes_into_an_empty_junk_later_is_no_first_mail(connect, model):
    program = connect(model)
    for n in range(6):
        program.add(spam(f"filed{n}"))
    program.obedient = False
    program.sync()
    # While a server moves mail, Thunderbird lists it nowhere.
    moving, program.mails = program.mails, []
    program.sync()
    program.mails = [each | {"folder": "account1/Junk", "junk": True} for each in moving]
    for n in range(6):
        program.add(spam(f"delivered{n}"), "Junk", date=time.time() + 1)
    program.sync()
    assert opening.load(model).learned.messages.tolist() == [30, 30]


def test_its_own_moves_are_in_the_journal_and_teach_nothing(program, model):
    program.restart()
    program.sync()
    assert program.mail("a")["junk"] and lessons_in(model) == {}
    with window_on(*links_of(model)) as watcher, watcher.journal.opened() as journal:
        assert [entry.state for entry in journal.where("1")] == [State.FILED, State.KEPT]


@pytest.mark.parametrize("restarted", [False, True])
@pytest.mark.parametrize(
    ("subject", "folder", "marks", "lesson", "ends_in"),
    [
        ("a", "INBOX", {}, "ham", "INBOX"),
        ("a", None, {"junk": False}, "ham", "INBOX"),
        ("a", "Trash", {}, None, "Trash"),
        ("a", "Archives", {}, None, "Archives"),
        ("b", "Junk", {}, "spam", "Junk"),
        ("b", "Junk", {"junk": True}, "spam", "Junk"),
        ("b", None, {"junk": True, "read": True}, "spam", "Junk"),
        ("b", "Junk", {"junk": True, "read": True, "marked_in_inbox": True}, "spam", "Junk"),
        # Thunderbird's own filter leaves mail unread.
        ("b", None, {"junk": True}, None, "INBOX"),
        ("b", "Junk", {"junk": True, "marked_in_inbox": True}, None, "Junk"),
    ],
)
def test_what_teaches(program, model, restarted, subject, folder, marks, lesson, ends_in):
    if restarted:
        program.restart()
    program.move(subject, folder, **marks) if folder else program.mail(subject).update(marks)
    assert program.sync() == "" and subject in program.subjects(ends_in)
    assert lessons_in(model) == ({subject: lesson} if lesson else {}) and not presumed(model)
    assert not lesson or ends_in == "Junk" or not program.mail(subject)["junk"]


def test_a_filter_that_marks_as_read_teaches_nothing(connect, model):
    program = connect(model, **{"mail.spam.markAsReadOnSpam": True})
    program.add(ham("b"), new=True)
    program.sync()
    program.mail("b").update(junk=True, read=True, new=False)
    program.sync()
    assert lessons_in(model) == {} and not presumed(model)


def test_what_a_server_put_in_junk_teaches_once_the_user_marks_it(program, model):
    program.add(ham("c"), "Junk", new=True)
    program.sync()
    assert lessons_in(model) == {}
    program.mail("c").update(junk=True, read=True)
    program.sync()
    assert lessons_in(model) == {"c": "spam"}


def test_a_rescue_elsewhere_teaches_though_the_junk_is_listed_as_it_was(program, model):
    program.add(spam("a"), new=True)
    program.sync()
    program.restart()
    program.sync()
    assert lessons_in(model) == {"a": "ham"} and program.subjects("INBOX") == ["a", "b"]


@pytest.mark.parametrize("later", ["a minute", "a new id"])
@pytest.mark.parametrize(
    ("subject", "folder", "label"), [("a", "INBOX", "ham"), ("b", "Junk", "spam")]
)
def test_a_drag_teaches_though_the_mail_cannot_be_fetched_at_first(
    program, model, monkeypatch, subject, folder, label, later
):
    program.online = False
    program.move(subject, folder)
    assert "could not fetch" in program.sync()
    program.online = True
    if later == "a minute":
        monkeypatch.setattr(mirrored, "RETRY_S", 0)
    else:
        program.move(subject, folder)
    assert program.sync() == "" and program.subjects(folder) == ["a", "b"]
    assert lessons_in(model) == {subject: label}


def test_the_same_spam_sent_again_is_no_rescue(program, model):
    program.mails.remove(program.mail("a"))
    program.add(spam("a", route="again.example"), new=True)
    program.add(spam("a", route="third.example"), new=True)
    program.sync()
    assert program.subjects("Junk") == ["a", "a"] and lessons_in(model) == {}


def test_all_mail_shows_no_rescue_and_no_ham(program, model):
    program.add(spam("a"), "Archives")
    program.add(ham("b"), "Archives")
    program.sync()
    assert lessons_in(model) == {} and not presumed(model)
    assert program.ask("labelled", spam("a"), account="account1", spam=True) == {}
    assert lessons_in(model) == {} and len(files_of(*links_of(model))) == 2


def test_a_label_in_another_folder_teaches(program, model):
    program.ask("labelled", ham("c"), account="account1", spam=True)
    program.ask("labelled", spam("a"), account="account1", spam=False)
    assert lessons_in(model) == {"a": "ham", "c": "spam"}


def test_a_move_from_the_junk_to_a_folder_for_spam_is_no_rescue(program, model):
    program.ask("labelled", spam("a"), account="account1", spam=False, rescued_to="/Spam reports")
    assert lessons_in(model) == {}
    program.ask("labelled", spam("a"), account="account1", spam=False, rescued_to="/Bills")
    assert lessons_in(model) == {"a": "ham"}


def test_the_windows_corrections_are_carried_over(program, model):
    (link,) = links_of(model)
    say_in_window(link, "a", HAM)
    say_in_window(link, "b", SPAM)
    program.sync()
    assert program.subjects("INBOX") == ["a"] and program.subjects("Junk") == ["b"]
    assert [program.mail(each)["junk"] for each in "ab"] == [False, True]
    assert lessons_in(model) == {"a": "ham", "b": "spam"}


@pytest.mark.parametrize("is_listed", [True, False])
@pytest.mark.parametrize(
    ("subject", "slip", "meant"), [("a", HAM, SPAM), ("b", SPAM, HAM)], ids=["H", "S"]
)
def test_a_correction_is_taken_back_while_the_mail_moves(
    program, model, subject, slip, meant, is_listed
):
    (link,) = links_of(model)
    say_in_window(link, subject, slip)
    program.one_round()
    assert program.subjects("Junk" if slip == SPAM else "INBOX") == ["a", "b"]
    if not is_listed:
        program.mails.remove(moving := program.mail(subject))
        program.one_round()
        program.mails.append(moving)
    say_in_window(link, subject, meant)
    assert program.sync() == ""
    assert program.subjects("Junk") == ["a"] and program.subjects("INBOX") == ["b"]
    assert lessons_in(model) == {subject: "spam" if meant == SPAM else "ham"}


@pytest.mark.parametrize("rounds", [0, 1, 3])
@pytest.mark.parametrize("label", [SPAM, HAM])
def test_an_undone_correction_leaves_mail_and_model_as_they_were(program, model, label, rounds):
    (link,) = links_of(model)
    with window_on(link) as watcher:
        with watcher.journal.opened() as journal:
            entries = journal.where("gone = 0")
        folders = watcher.listings.folders
        mails = [Mail(0, message_at(folders[e.side], e.place), link.inbox, e) for e in entries]
        correction = Correction(label, mails, model.with_name("record"))
        correction.make(watcher)
        for _ in range(rounds):
            program.one_round()
        correction.undo(watcher)
    assert program.sync() == ""
    assert program.subjects("Junk") == ["a"] and program.subjects("INBOX") == ["b"]
    assert program.mail("a")["junk"] and not program.mail("b").get("junk")
    assert lessons_in(model) == {}


def test_after_a_move_that_failed_the_users_own_teaches(program, model, monkeypatch):
    (link,) = links_of(model)
    program.obedient = False
    say_in_window(link, "b", SPAM)
    program.one_round()
    say_in_window(link, "b", HAM)
    monkeypatch.setattr(mirror, "_MOVING_S", 0)
    program.sync()
    program.move("b", "Junk", read=True)
    program.sync()
    assert lessons_in(model) == {"b": "spam"}


@pytest.mark.parametrize("name", ["new.nbdesk", "other.nbdesk"])
def test_another_model_learns_the_first_mail_too(connect, user, name):
    model, program = two_accounts(connect, user)
    program.sync()
    model.unlink()
    other = write_model(user / name, [], Settings())
    accounts.connect(other, accounts.find_accounts(), move=True)
    assert program.sync() == ""
    assert opening.load(other).learned.messages.tolist() == [25, 25]


def test_an_account_whose_address_has_changed_is_missed_aloud(program, model):
    (link,) = links_of(model)
    program.accounts = {"account1": ("imap", "ann@new.example", [*USES])}
    assert "no longer has the account ann@example.org" in program.sync()
    assert "no longer has" in accounts.status(link).problem
    program.accounts = ANN
    assert program.sync() == accounts.status(link).problem == ""


def test_the_mirror_goes_though_mail_is_being_fetched_into_it(program, model, monkeypatch):
    (link,), rmdir = links_of(model), os.rmdir
    program.add(ham("c"))
    ((account, slot, _),) = program.ask("sync", listings=program._listings({}))["wanted"]

    def fetch_first(path, **options):
        if str(path).endswith("tmp"):
            program.host._linked[account]._lacking.add(slot)
            program.ask("fetched", ham("c"), account=account, slot=slot)
        rmdir(path, **options)

    monkeypatch.setattr(os, "rmdir", fetch_first)
    accounts.disconnect(link)
    assert not list(link.inbox.parents[1].glob("thunderbird-*"))


def test_a_restore_is_asked_about(program, model):
    subjects = [f"s{n}" for n in range(12)]
    for subject in subjects:
        program.add(spam(subject))
    program.sync()
    for subject in subjects:
        program.move(subject, "INBOX", junk=False)
    assert "as if by a restore" in program.sync() and lessons_in(model) == {}
    with window_on(*links_of(model)) as watcher:
        watcher.answer(by_user=False)
    assert program.sync() == "" and program.subjects("INBOX") == ["b"] and lessons_in(model) == {}


def test_mail_that_is_read_or_flagged_stays(program, model):
    program.add(spam("read"), read=True)
    program.add(spam("flagged"), flagged=True)
    program.add(spam("read meanwhile"))
    program.obedient = False
    program.sync()
    program.obedient, program.mail("read meanwhile")["read"] = True, True
    program.restart()
    program.sync()
    assert program.subjects("Junk") == ["a"] and lessons_in(model) == {} and not presumed(model)


def test_kept_and_answered_mail_is_presumed_ham(program, model):
    program.mail("b")["read"] = True
    program.add(spam("c"), read=True)
    program.sync()
    assert presumed(model) == ["b"]
    headers = "To: c@example.org\nIn-Reply-To: <same@example.org>\n"
    program.add(mail("Re", "private words", sender="ann@example.org", headers=headers), "Sent")
    program.sync()
    assert presumed(model) == ["b", "c"]
    assert not any(b"private" in path.read_bytes() for path in files_of(*links_of(model)))


def test_correspondents_come_from_sent_and_the_address_books(program):
    program.cards = "BEGIN:VCARD\nEMAIL:book@a.example\nEMAIL:ann@example.org\nEND:VCARD"
    program.add(ham("hello", sender="me@example.org", headers="To: pal@a.example\n"), "Sent")
    for name in ("book@a.example", "pal@a.example", "ann@example.org"):
        program.add(spam(name, sender=name))
    program.sync()
    assert program.subjects("Junk") == ["a", "ann@example.org"]
    shown = program.ask("shown", spam("x", sender="pal@a.example"), account="account1")
    assert shown["verdict"] == "ham" and "correspondents" in shown["note"]


def test_the_button_says_when_a_correspondent_is_forged(connect, user):
    program = connect(save_model(user / "m.nbdesk", servers=("mx.example",)))
    program.cards = "BEGIN:VCARD\nEMAIL:pal@a.example\nEND:VCARD"
    program.sync()
    failed = "Authentication-Results: mx.example; dmarc=fail header.from=a.example\n"
    forged = spam("x", sender="pal@a.example", headers=failed)
    shown = program.ask("shown", forged, account="account1")
    assert shown["verdict"] == "spam" and "forged, and neither a corr" in shown["warnings"][0]


def test_unsure_mail_has_a_tag_until_it_is_labelled(connect, user):
    model = save_model(user / "m.nbdesk", threshold=1 - 1e-9, unsure_above=1e-9)
    program = connect(model)
    program.add(mail("c", "prize agenda"))
    program.add(mail("d", "prize agenda"))
    program.sync()
    assert program.mail("c")["tagged"] and program.mail("d")["tagged"]
    program.mail("d")["tagged"] = False
    say_in_window(*links_of(model), "c", HAM)
    program.sync()
    assert not (program.mail("c")["tagged"] or program.mail("d")["tagged"])


def test_without_move_spam_is_only_marked_until_the_link_changes(connect, model):
    program = connect(model, move=False)
    program.add(spam("a"))
    program.add(spam("b"))
    program.sync()
    assert program.subjects("INBOX") == ["a", "b"] and program.mail("a")["junk"]
    save_link(replace(*links_of(model), move=True))
    program.mail("b")["junk"] = False
    program.sync()
    assert program.subjects("Junk") == ["a"] and lessons_in(model) == {"b": "ham"}


@pytest.mark.parametrize("move", [False, True])
def test_nothing_is_marked_while_too_little_is_learned(connect, user, move):
    program = connect(write_model(user / "new.nbdesk", [], Settings("multinomial")), move=move)
    program.add(ham("old"), read=True)
    program.add(spam("junk"), "Junk")
    program.add(spam("a"))
    program.sync()
    assert program.ask("shown", spam("a"), account="account1")["p_spam"] > 0.99
    assert program.subjects("INBOX") == ["a", "old"] and not program.mail("a").get("junk")


@pytest.mark.parametrize(
    ("mode", "target", "folder"), [(0, "Account", "Junk"), (1, "Folder", "My rubbish")]
)
def test_a_junk_folder_in_another_account(connect, model, mode, target, folder):
    local = {"account3": ("none", "", ["Junk", "My rubbish"])}
    uri = "mailbox://nobody@Local%20Folders" + "/My%20rubbish" * mode
    chosen = {"moveOnSpam": True, "moveTargetMode": mode, f"spamActionTarget{target}": uri}
    both = {f"mail.server.account{n}.{key}": chosen[key] for key in chosen for n in (1, 2)}
    program = connect(model, ANN | BOB | local, **both)
    program.sync()
    program.add(spam("a"), "account2/INBOX")
    program.sync()
    assert program.subjects(f"account3/{folder}") == ["a"] and lessons_in(model) == {}
    program.mail("a")["junk"] = False
    program.sync()
    assert program.subjects("account2/INBOX") == ["a"] and lessons_in(model) == {"a": "ham"}


def test_the_mirror_is_bounded_and_goes_with_the_link(program, model, monkeypatch):
    (link,) = links_of(model)
    monkeypatch.setitem(mirror.MOST, "INBOX", 3)
    for n in range(5):
        program.add(ham(f"h{n}"))
    program.mails.remove(program.mail("a"))
    program.sync()
    assert len(files_of(link)) == 3
    accounts.disconnect(link)
    program.add(spam("c"))
    program.sync()
    assert not link.inbox.parent.exists() and "c" in program.subjects("INBOX")
    assert "not filtered" in program.ask("shown", spam("c"), account="account1")["error"]


def test_a_failed_refit_and_a_missing_model_are_shown(program, model, monkeypatch):
    monkeypatch.setattr(host, "_REFIT_CHECK_S", 0)
    file, (link,) = opening.model_file(model), links_of(model)
    header = file.header()
    file.set_header(header.model_id, attempt=Attempt(header.changes, 0, "the disk is full"))
    assert "could not be refitted: the disk is full" in program.sync()
    assert "the disk is full" in accounts.status(link).problem
    assert "the disk is full" in program.ask("shown", spam("c"), account="account1")["problem"]
    model.unlink()
    program.add(spam("c"))
    assert f"Cannot read {model}" in program.sync() and "c" in program.subjects("INBOX")


def test_the_set_up_of_release_1_1_is_taken_over(user, model, write_profile):
    news = {"account3": ("nntp", "ann@example.org", ["INBOX"])}
    old_copy = write_profile(ANN | news) / "extensions" / f"{setup.ADD_ON_ID}.xpi"
    setup.install(model, move=True)
    old_copy.write_bytes(b"old")
    (setup.own_folder() / "changes.db").touch()
    program = AddOn(ANN | news)
    program.restart(model, move=True)
    assert program.ask("status") == {"largest": limits.MESSAGE_SIZE}
    assert "Restart Thunderbird" in program.ask("arrived", spam("a"))["error"]
    assert old_copy.read_bytes().startswith(b"PK")

    for n in range(6):
        program.add(spam(f"filed{n}"), "Junk", junk=True)
    program.add(spam("a"))
    program.add(spam("article"), "account3/INBOX")
    program.sync()
    assert "a" in program.subjects("Junk") and len(table_of(model)) == 60
    program.ask("labelled", spam("article"), account="account3", spam=True)
    assert lessons_in(model) == {}
    (link,) = all_links()
    accounts.disconnect(link)
    program.sync()
    program.host.close()
    assert all_links() == []


def test_a_huge_mail_gets_a_short_answer(program):
    reply = program.ask("shown", mail("Offer", "free prize money " * 60_000), account="account1")
    assert reply["verdict"] == "spam" and len(str(reply)) < 2000
    assert "“prize”" in reply["spam"]


def test_the_button_names_headers_by_their_topic_and_leaves_out_the_hour():
    def sent(subject, host, label):
        fields = {"hour": "03" if label == SPAM else "14"}
        return Message(subject, label, fields, f"received: from {host}.example")

    table = [sent(f"note {n}", ("home", "bulk")[n % 2], n % 2) for n in range(60)]
    reply = host._verdict_reply(trained(table), sent("note", "bulk", SPAM))
    assert "the servers that it came through" in reply["spam"]
    assert not any("received:" in each or "hour" in each for each in reply["spam"] + reply["ham"])


def test_the_button_says_when_one_passage_decided():
    model = trained(invented(200, 200, crossing=0.05))
    plain, hidden = (host._verdict_reply(model, Message(t)) for t in (LONG_SPAM, padded(LONG_SPAM)))
    assert plain["verdict"] == hidden["verdict"] == "spam"
    assert "passage" in hidden["note"] and not plain["note"]


def test_an_error_is_told_and_the_next_request_is_answered(program, monkeypatch):
    monkeypatch.setattr(protocol, "_LONGEST_REQUEST", 1000)
    empty = b'{"event": "shown", "account": "account1", "mail": ""}'
    requests = [b"{", b'{"event": "sync", "listings": 1}', empty, b" " * 1001, b'{"event": "sync"}']
    *errors, last = replies(program.host, b"".join(map(framed, requests)))
    assert [list(error) for error in errors] == [["error"]] * 4 and last["orders"] == []
    assert limits.TOO_LARGE in errors[3]["error"]
