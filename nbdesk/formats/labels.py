"""Which label a cell's value, a folder's name or Gmail's labels stand for."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from nbdesk.core.message import HAM, SPAM, UNLABELLED
from nbdesk.formats.options import ReadOptions


def _meaning(label: int, names: str) -> dict[str, int]:
    return dict.fromkeys(names.split(","), label)


WORDS = {
    **_meaning(SPAM, "spam,junk,спам,垃圾,垃圾邮件,垃圾短信,اسپم,هرزنامه,스팸,スパム"),
    **_meaning(
        HAM,
        "ham,not spam,non spam,no spam,notspam,nonspam,nospam,not junk,normal,legit,legitimate,"
        "не спам,正常,正常邮件,正常短信,bukan spam,kein spam",
    ),
}
# Answers to "is it spam?", yes first.
ANSWERS = (
    ("1", "0"),
    ("yes", "no"),
    ("true", "false"),
    ("y", "n"),
    ("t", "f"),
    ("wahr", "falsch"),
    ("vrai", "faux"),
    ("verdadero", "falso"),
    ("истина", "ложь"),
)
BLANKS = _meaning(UNLABELLED, ",?,-,na,n/a,nan,null,none,unknown,unsure,unlabelled,unlabeled")

FOLDERS = {
    **WORDS,
    **_meaning(SPAM, "spams,bulk,spamverdacht,courrier indésirable,correo no deseado"),
    **_meaning(HAM, "hams,inbox,posteingang,boîte de réception,bandeja de entrada,входящие,收件箱"),
    **_meaning(
        UNLABELLED,
        "trash,bin,deleted,sent,draft,drafts,outbox,unsent,templates,chat,unsure,"
        "papierkorb,gesendet,entwürfe,corbeille,envoyés,brouillons,papelera,enviados,borradores,"
        "корзина,отправленные,черновики",
    ),
}
# Words that leave a folder's meaning as it is: "Junk E-mail", "Sent Items", "easy_ham_2".
FILLER = frozenset(
    {"e", "mail", "mails", "email", "emails", "messages", "items", "folder"}
    | {"mbox", "mbx", "sbd", "easy", "hard", "train", "test", "old", "new", "sms"}
)
WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:[.,]0*)?(?:e\+?0+)?")


def normal(value: str) -> str:
    """One spelling for " Not_Spam " and "not spam", and for 1 and 1.0."""
    # Whole messages come here while columns are guessed, and no name or label is this long.
    return _normal(value[:200])


@lru_cache(maxsize=1024)
def _normal(value: str) -> str:
    value = unicodedata.normalize("NFKC", value).strip().strip("'\"").casefold()
    if number := WHOLE_NUMBER.fullmatch(value):
        return number[1]
    return " ".join(re.split(r"[\s_]+|(?<=\w)-", value))


class Labeller:
    """Places values, by what the user said and then by what they usually mean."""

    def __init__(self, options: ReadOptions, *, yes: int = SPAM) -> None:
        self.fixed = UNLABELLED if options.ignore_labels else options.label
        """The label of every message, if the source's own are not wanted."""

        self._chosen = {
            **dict.fromkeys(map(normal, options.blank_labels), UNLABELLED),
            **dict.fromkeys(map(normal, options.ham_labels), HAM),
            **dict.fromkeys(map(normal, options.spam_labels), SPAM),
        }
        self._values = WORDS | BLANKS
        no = HAM if yes == SPAM else SPAM
        for first, second in ANSWERS:
            # Someone who says that 0 is spam does not mean 1 to be spam too.
            turned = self._chosen.get(first) == no or self._chosen.get(second) == yes
            self._values[first], self._values[second] = (no, yes) if turned else (yes, no)
        self._values |= self._chosen

    def of_value(self, value: str) -> int | None:
        return self._values.get(normal(value))

    def of_folder(self, name: str) -> int | None:
        """A dotted name is a path, as in Maildir++, and its last telling part counts."""
        if (chosen := self._chosen.get(normal(name))) is not None:
            return chosen
        for part in reversed(name.split(".")):
            words = [word for word in re.findall(r"[^\W\d_]+", normal(part)) if word not in FILLER]
            label = self._chosen.get(normal(part), FOLDERS.get(" ".join(words)))
            if label is not None:
                return label
        return None

    def of_gmail(self, names: Iterable[str]) -> tuple[str, int]:
        """The Gmail label that decides, and its meaning. Other received mail is ham."""
        names = [name.strip(' "') for name in names]
        for name in names:
            if normal(name) in self._chosen:
                return name, self._chosen[normal(name)]
        meanings = {FOLDERS.get(normal(name)): name for name in names}
        for label in (SPAM, UNLABELLED):
            if label in meanings:
                return meanings[label], label
        return "Received mail", self._chosen.get("received mail", HAM)
