import pytest

from nbdesk.core.settings import Edit
from tests.models.make import MIXED, word_edits


def words(cli, path, *options):
    return {row["word"]: row for row in cli("words", path, "--format", "jsonl", *options).records}


def test_the_worked_values_come_most_frequent_first(cli, model):
    found = words(cli, model(method="tutorial"))
    assert len(found) == 15 and list(found)[:3] == ["secret", "is", "low"]
    assert found["secret"] == pytest.approx(
        {
            "word": "secret",
            "spam_count": 3,
            "ham_count": 1,
            "likelihood_spam": 1,
            "likelihood_ham": 0.25,
            "posterior_spam": 0.75,
            "posterior_ham": 0.25,
        }
    )


def test_only_the_vocabulary_is_listed(cli, model):
    edits = word_edits(Edit("secret", excluded=True), Edit("lottery", listed=True))
    found = words(cli, model(min_count=2, edits=edits))
    assert set(found) == {"is", "low", "offer", "price", "sports", "today", "lottery"}


def test_other_kinds_of_feature_come_when_asked_for(cli, model):
    path = model(MIXED, "weighted")
    plain = words(cli, path)
    assert {row["kind"] for row in plain.values()} == {"word", "field"} and "hour=5" in plain
    assert set(words(cli, path, "--kind", "field")) == {word for word in plain if "=" in word}
    assert len({row["kind"] for row in words(cli, path, "--kind", "all").values()}) > 2


def test_an_empty_model_has_only_a_header(cli, model):
    assert cli("words", model([]), "--format", "csv").out.startswith(b"word,spam_count,")
    assert words(cli, model([])) == {}
