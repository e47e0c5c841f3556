"""The filters that nbdesk is measured against.

As a program, a scikit-learn peer goes from a file to a saved model, or on to CSV verdicts:

    python -m tests.benchmarks.peers train PEER TABLE MODEL
    python -m tests.benchmarks.peers classify MODEL TABLE
"""

import csv
import pickle
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

BAYES, WORDS, CHARACTERS = SCIKIT_LEARN = ("MultinomialNB", "tf-idf words", "tf-idf characters")
BOGOFILTER = shutil.which("bogofilter")

_CHARACTERS_READ = 3000
_NO_EVIDENCE = 0.52


def pipeline(peer):
    if peer == BAYES:
        return make_pipeline(CountVectorizer(), MultinomialNB())
    options = {"analyzer": "char", "ngram_range": (1, 4)} if peer == CHARACTERS else {}
    return make_pipeline(TfidfVectorizer(sublinear_tf=True, **options), LinearSVC(random_state=0))


def as_read_by(peer, texts):
    return [text[:_CHARACTERS_READ] for text in texts] if peer == CHARACTERS else texts


def scikit_learn_scores(peer, texts, labels, unseen):
    """Above 0 is spam."""
    model = pipeline(peer).fit(as_read_by(peer, texts), labels)
    if peer == BAYES:
        ham, spam = model[-1].predict_joint_log_proba(model[0].transform(unseen)).T
        return spam - ham
    return model.decision_function(as_read_by(peer, unseen))


def bogofilter_scores(ham, spam, unseen):
    """From the bytes of three mbox files. Above 0 is spam."""
    with tempfile.TemporaryDirectory() as folder:
        command = [BOGOFILTER, "-C", "-d", folder, "-M"]
        subprocess.run([*command, "-s"], input=spam, check=True)
        subprocess.run([*command, "-n"], input=ham, check=True)
        # Its exit status is the last message's verdict.
        scored = subprocess.run([*command, "-TT"], input=unseen, capture_output=True, check=False)
    return np.array(scored.stdout.split(), dtype=np.float64) - _NO_EVIDENCE


def _columns(table):
    with Path(table).open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file)
    return zip(*rows, strict=True)


def train(peer, table, model):
    labels, texts = _columns(table)
    Path(model).write_bytes(pickle.dumps(pipeline(peer).fit(as_read_by(peer, texts), labels)))


def classify(model, table):
    _, texts = _columns(table)
    p_spam = pickle.loads(Path(model).read_bytes()).predict_proba(texts)[:, 1].tolist()
    verdicts = ["spam" if p > 0.5 else "ham" for p in p_spam]
    csv.writer(sys.stdout).writerows(zip(texts, p_spam, verdicts, strict=True))


if __name__ == "__main__":
    {"train": train, "classify": classify}[sys.argv[1]](*sys.argv[2:])
