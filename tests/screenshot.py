"""Makes the manual's pictures, by working a real window on the made-up messages below.

xvfb-run python -m tests.screenshot
"""

import csv
import random
import tempfile
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from pytestqt.qt_compat import qt_api
from pytestqt.qtbot import QtBot

from nbdesk.core.message import HAM, SPAM, Message
from nbdesk.ui.mailbox.mail_list import SUBJECT
from tests.control.inline_jobs import InlineJobs
from tests.mailbox.home import make_maildir, use_home_folder
from tests.ui.driver import LEFT, Desk, cells
from tests.ui.transfers.answers import sort_into, ticking

DOCS = Path(__file__).parents[1] / "docs"

SPAMS = """\
You have won a holiday voucher! Claim it now at prize.example before midnight
URGENT: your parcel is on hold. Pay the small fee now to release it
Free entry to our weekly cash draw, just text WIN to join
Your account is locked. Verify your password now at secure.example
Final notice: claim your tax refund today
Congratulations! Your number has won a free phone. Call now to claim
Cheap loans approved in minutes, no checks. Reply YES
Exclusive offer: half-price watches, today only! Reply STOP to opt out
Double your money in a week with this free crypto tip
We tried to reach you about your prize. Call now, it expires today
Your bank needs you to verify a payment. Click the link now
Last chance! Claim your free spins and win cash tonight
Earn cash every day from home, no skills needed. Apply now
Your mailbox is full. Confirm your password to keep your account
Cheap pills, no prescription, free delivery. Order online today
You are owed money for your accident. Reply CLAIM to collect
Buy real followers now, this offer ends at midnight
Unpaid toll: pay now at toll.example to avoid a fine
You have been chosen for a free cruise. Click to claim your ticket
Your card is suspended. Confirm your details at cards.example
Write off all your debt today. Reply YES for a free quote
Singles in your area are waiting. Join free tonight""".splitlines()
HAMS = """\
Running ten minutes late, order me a coffee?
Are we still on for lunch tomorrow?
I left the keys under the blue pot, see you at home
The meeting has moved to room 4, same time
Thanks for dinner last night, it was lovely
Can you pick up milk on the way home?
I am free on Thursday if you want to see that film
Train is cancelled, I will get the next one
Happy birthday! Hope the kids let you sleep in
We won the quiz last night, you should have come
Call me when you get home, nothing urgent
The plumber is coming tomorrow between nine and ten
I have put the minutes of the meeting in the shared folder
Could we move choir practice to Thursday this week?
The photos from the weekend came out well, thanks
I paid for the tickets, you can get the coffee
Did you leave your umbrella in the car?
The seeds have come, shall we plant them on Saturday?
Your book is still on my desk, I will bring it tomorrow
The build is green again, thanks for the fix
We are out of bread, I will stop at the shop
Good luck with the exam, let me know how it went""".splitlines()
GREETINGS = ("", "", "", "Hi! ", "Hello. ", "Good morning. ", "Quick note: ", "Reminder: ")
ENDINGS = ("", "", "", " Thanks.", " Have a good day.", " Let me know.", " Do not forget.")
# Each uses the other class's words, so that the model has something to get wrong.
HARD = (
    ("spam", "Hi, I lost my phone, can you send me the rent?"),
    ("spam", "Is this you in the photos? See pics.example"),
    ("spam", "We missed you at home, book a new time for the parcel"),
    ("spam", "Sorry, wrong number. You seem nice, shall we chat?"),
    ("ham", "Your prescription is ready to collect today"),
    ("ham", "Your raffle ticket won a prize! It is in the office"),
    ("ham", "Free cake in the kitchen now"),
    ("ham", "Please confirm your dentist appointment. Reply YES"),
)
ARRIVALS = (
    ("Library", "Your book is due on Saturday", "You can bring it to the desk, or leave it."),
    ("Loan Desk", "Cheap loans, approved today", "No checks. Apply now for a free quote."),
    ("Choir", "Practice has moved to Thursday", "Same time, in room 4. See you there."),
    ("Parcel Desk", "Your parcel is on hold", "Pay the small fee now to release it. Click now."),
    ("Garden Club", "Seed swap this weekend", "The seeds have come. We will bring the coffee."),
    ("Build Server", "The build is green again", "Thanks for the fix. It went well this time."),
    (
        "Prize Office",
        "You have won a free cruise",
        "Congratulations! Your number has been chosen in our weekly cash draw.\n\n"
        "Confirm your details to claim your ticket. This offer ends at midnight.",
    ),
)
EXERCISE = """\
text\ttopic
goal match team goal\tsport
team wins match\tsport
late goal wins\tsport
vote wins debate\tpolitics
late vote vote\tpolitics
team wins vote\t?
"""


def varied_messages(count, seed):
    """Returns a label for each of `count` different texts, of which about a third are spam."""
    choice, labels = random.Random(seed).choice, {}
    while len(labels) < count:
        label, texts = choice([("spam", SPAMS), ("ham", HAMS), ("ham", HAMS)])
        text = choice(texts)
        labels[choice(GREETINGS) + text + ("" if text[-1] == "?" else ".") + choice(ENDINGS)] = (
            label
        )
    return labels


def write_export(path, labels):
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["date", "author", "text", "label"])
        for number, (text, label) in enumerate(labels.items()):
            day = date(2026, 3, 1) + timedelta(days=number // 10)
            rows.writerow([day, f"sender{number * 7 % 90}@example.org", text, label])
    return path


def write_mail(path, sender, subject, body):
    address = sender.lower().replace(" ", "-")
    path.write_text(
        f"From: {sender} <{address}@example.org>\nTo: you@example.org\nSubject: {subject}\n"
        f"Message-ID: <{path.stem}@example.org>\nContent-Type: text/plain; charset=utf-8\n"
        f"\n{body}\n",
        encoding="utf-8",
    )


def photograph(widget, name, width, height):
    """Saves docs/NAME.png in its 256 commonest colours, which keeps the file small."""
    widget.resize(width, height)
    QTest.qWait(600)
    picture = widget.grab().toImage()
    colours, counts = np.unique(np.frombuffer(picture.constBits(), np.uint32), return_counts=True)
    palette = colours[np.argsort(-counts)[:256]].tolist()
    picture.convertToFormat(QImage.Format.Format_Indexed8, palette).save(str(DOCS / f"{name}.png"))


def the_desk(desk):
    desk.documents.new()
    pairs = zip(SPAMS, HAMS, strict=True)
    desk.controller.add_messages(
        [message for spam, ham in pairs for message in (Message(spam, SPAM), Message(ham, HAM))]
    )
    desk.verdict("Claim your free prize now! Reply today and see it at home tomorrow")
    desk.window.model.table.go_to(0)
    photograph(desk.window, "window", 1260, 680)


def an_exercise(desk):
    desk.click(desk.window.pages.next_step.jobs[2])
    QApplication.clipboard().setText(EXERCISE)
    desk.answer("Import")
    desk.press("Ctrl+V")
    desk.window.model.table.go_to(0)
    photograph(desk.window, "exercise", 1100, 660)


def an_export(desk):
    truth = varied_messages(600, seed=1)
    labelled = dict(list(truth.items())[:160]) | {text: label for label, text in HARD}
    path = write_export(desk.folder / "messages.csv", dict.fromkeys(truth, "") | labelled)
    desk.answer(ticking(look=lambda dialog: photograph(dialog, "import", 960, 600)))
    desk.drop(desk.window.training, path)
    desk.settle()

    queue = desk.page("review").queue
    desk.window.resize(1000, 560)
    for _ in range(44):
        desk.press("S" if truth[queue.reader.message.text] == "spam" else "H")
    photograph(desk.window, "review", 1000, 560)

    desk.page("evaluate")
    photograph(desk.window, "evaluate", 1100, 680)

    listing = desk.page("messages").training
    desk.type(listing.search, "free -pills")
    desk.click_row(listing.table, 1)
    photograph(desk.window, "messages", 1260, 520)
    desk.press("Esc")

    def look(dialog):
        photograph(dialog, "sort", 560, 300)

    desk.answer(sort_into("~/sorted", look=look))
    desk.menu(desk.window.commands.sort)


def a_mailbox(desk):
    inbox = make_maildir(desk.folder / "Maildir")
    folders = {"ham": inbox, "spam": make_maildir(inbox / ".Junk")}
    for number, (text, label) in enumerate(varied_messages(150, seed=2).items()):
        path = folders[label] / "cur" / f"old{number}.host:2,S"
        write_mail(path, f"Sender {number}", " ".join(text.split()[:5]), text)
    for number, arrival in enumerate(ARRIVALS):
        write_mail(inbox / "new" / f"new{number}.host", *arrival)

    def start(dialog):
        desk.qtbot.waitUntil(dialog.start.isEnabled, timeout=60_000)
        QTest.mouseClick(dialog.start, LEFT)

    desk.answer(start)
    desk.menu(desk.window.commands.link_mailbox)
    page = desk.window.pages.mail
    recent = desk.tab(page.tabs, page.recent).table
    desk.qtbot.waitUntil(lambda: len(cells(recent, SUBJECT)) == len(ARRIVALS), timeout=60_000)
    desk.click_row(recent, cells(recent, SUBJECT).index(ARRIVALS[-1][1]), column=SUBJECT)
    desk.settle()
    photograph(desk.window, "mail-page", 1100, 480)


def activate_windows():
    """Under xvfb there is no window manager to do it."""
    for window in QApplication.topLevelWindows():
        if window.isVisible():
            window.requestActivate()


def main():
    qt_api.set_qt_api("pyside6")
    application = QApplication()
    for scene in (the_desk, an_exercise, an_export, a_mailbox):
        with tempfile.TemporaryDirectory() as home, pytest.MonkeyPatch.context() as patch:
            use_home_folder(Path(home), patch)
            patch.setenv("XDG_STATE_HOME", f"{home}/state")
            QTimer.singleShot(500, activate_windows)
            desk = Desk(QtBot(None), Path(home), InlineJobs())
            scene(desk)
            desk.close()
    application.shutdown()


if __name__ == "__main__":
    main()
