"""From unlabelled mail to sorted files, by clicks and keys alone."""

import mailbox
import random
from collections import Counter
from contextlib import closing

SPAM_WORDS = [
    "prize",
    "winner",
    "cash",
    "claim",
    "urgent",
    "loan",
    "free",
    "offer",
    "bonus",
    "casino",
]
HAM_WORDS = [
    "lunch",
    "meeting",
    "garden",
    "train",
    "report",
    "weekend",
    "mother",
    "invoice",
    "school",
    "dinner",
]
SHARED_WORDS = ["the", "you", "for", "today", "please", "with", "your", "this", "about", "and"]


def write_inbox(path):
    """Returns each mail's body by its Message-ID, which tells its class."""
    choices, bodies = random.Random(5).choices, {}
    with closing(mailbox.mbox(path)) as box:
        for number in range(300):
            kind, words = ("spam", SPAM_WORDS) if number % 3 == 0 else ("ham", HAM_WORDS)
            mail = mailbox.mboxMessage()
            mail["Subject"] = " ".join(choices(words, k=2))
            mail["Message-ID"] = f"<{number}@example.org>"
            mail.set_payload(" ".join(choices(words + SHARED_WORDS, k=14)) + "\n")
            box.add(mail)
            bodies[mail["Message-ID"]] = kind, mail.get_payload()
    return bodies


def test_unlabelled_mail_is_labelled_from_the_queue_and_sorted_whole(desk, tmp_path):
    window, mails = desk.window, write_inbox(tmp_path / "archive")
    desk.import_(tmp_path / "archive")
    assert window.training.summary.text() == "0 spam, 0 ham, 300 unlabelled"

    desk.click(window.commands.panes[window.review_dock])
    shown = window.review_dock.pane().queue.view.text
    for _ in range(24):
        desk.press("S" if shown.toPlainText().split()[0] in SPAM_WORDS else "H")
    assert window.training.summary.text().endswith("276 unlabelled")

    desk.click(window.commands.panes[window.evaluate_dock])
    desk.type(window.classify.threshold, "60")
    (tmp_path / "out").mkdir()
    desk.answer(tmp_path / "out")
    desk.menu(window.commands.export_sorted)

    found, wrong = Counter(), 0
    for verdict in ("spam", "ham", "unsure"):
        with closing(mailbox.mbox(tmp_path / "out" / f"{verdict}.mbox")) as box:
            for mail in box:
                kind, body = mails[mail["Message-ID"]]
                assert mail.get_payload() == body
                found[mail["Message-ID"]] += 1
                wrong += kind != verdict
    assert found == dict.fromkeys(mails, 1)
    assert wrong <= 3
