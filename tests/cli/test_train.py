import os
import shutil
import sys

import pytest

from nbdesk import opening
from tests.mailbox.home import make_maildir
from tests.models.make import INPUTS

SEVEN_CSV = INPUTS / "seven-messages.csv"


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out.nbdesk"


def labels(cli, path):
    return [record["label"] for record in cli("messages", path, "--format", "jsonl").records]


@pytest.mark.parametrize(
    ("options", "p_spam"),
    [
        ("--method tutorial", 9 / 13),
        ("--method multinomial", 375 / 503),
        ("--method multinomial --smoothing 0", 125 / 137),
        ("--method bernoulli", 0.855413944278),
    ],
)
def test_the_worked_values(cli, output, options, p_spam):
    outcome = cli("train", "-o", output, SEVEN_CSV, *options.split())
    assert outcome[:2] == (0, b"") and "Learned from 3 spam and 4 ham" in outcome.err
    (record,) = cli("classify", output, "--text", "today is secret", "--format", "jsonl").records
    assert record["p_spam"] == pytest.approx(p_spam, abs=1e-12)


def test_the_default_is_weighted_with_its_weights_fitted(cli, output):
    cli("train", "-o", output, SEVEN_CSV)
    saved = opening.model_file(output).snapshot()
    assert saved.model.settings.method == "weighted" and saved.model.weights and saved.all_kinds


def test_spam_and_ham_override_a_sources_own_labels(cli, output):
    mail = INPUTS / "html-only.eml"
    cli("train", "--ham", SEVEN_CSV, "-o", output, "--spam", mail, mail)
    assert labels(cli, output) == [None, "spam"] + ["ham"] * 7


def test_an_existing_file_is_replaced_only_with_force(cli, output):
    output.write_text("precious")
    assert "give --force" in cli("train", "-o", output, SEVEN_CSV).complaint
    assert output.read_text() == "precious"
    assert cli("train", "-o", output, SEVEN_CSV, "--force").status == 0
    assert len(labels(cli, output)) == 7


def test_a_source_is_not_replaced_even_with_force(cli, tmp_path):
    table = shutil.copy(SEVEN_CSV, tmp_path / "table.csv")
    assert "one of the sources" in cli("train", "-o", table, table, "--force").complaint
    assert table.read_bytes() == SEVEN_CSV.read_bytes()


def test_one_class_is_saved_with_a_warning_and_can_be_added_to(cli, output):
    outcome = cli("train", "-o", output, "--spam", SEVEN_CSV)
    assert outcome.status == 0 and "has learned no ham" in outcome.err
    assert "has learned no ham" in cli("classify", output, "--text", "hello").complaint
    more = "--ham", INPUTS / "html-only.eml"
    assert "use nbdesk learn" in cli("train", "-o", output, "--force", output, *more).complaint
    cli("learn", output, *more)
    assert labels(cli, output) == ["spam"] * 7 + ["ham"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([INPUTS / "html-only.eml"], "No message is labelled"),
        ([SEVEN_CSV, INPUTS / "web-page.csv"], "web-page.csv: it is a web page"),
        ([SEVEN_CSV, "absent.csv"], "absent.csv"),
        ([SEVEN_CSV, "--smoothing", "0"], "smoothing above 0"),
        ([SEVEN_CSV, "--smoothing", "nan"], "smoothing must be"),
        ([], "at least one SOURCE"),
    ],
)
def test_a_failure_names_its_cause_and_changes_nothing(cli, output, arguments, cause):
    output.write_text("precious")
    assert cause in cli("train", "-o", output, "--force", *arguments).complaint
    assert output.read_text() == "precious" and list(output.parent.iterdir()) == [output]


def test_a_missing_folder_is_named(cli, tmp_path):
    path = tmp_path / "absent" / "model.nbdesk"
    assert cli("train", "-o", path, SEVEN_CSV).complaint.startswith(f"Cannot write {path}")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_file_names_need_not_be_utf_8(cli, tmp_path):
    mail = shutil.copy(INPUTS / "html-only.eml", tmp_path / os.fsdecode(b"caf\xe9.eml"))
    output = mail.with_suffix(".nbdesk")
    assert cli("train", "-o", output, SEVEN_CSV, "--spam", mail).status == 0
    assert len(labels(cli, output)) == 8


@pytest.mark.parametrize(
    ("heading", "first", "second", "said"),
    [("China?", "yes", "no", "“no” as not China"), ("class", "+", "-", "“-” as the second class")],
)
def test_an_exercise_is_read_in_its_own_classes(cli, tmp_path, heading, first, second, said):
    source = tmp_path / "table.csv"
    source.write_text(f"text,{heading}\nBeijing Macao,{first}\nTokyo Japan,{second}\n")
    outcome = cli("train", source, "-o", tmp_path / "out.nbdesk")
    assert said in outcome.err and "as spam" not in outcome.err


def test_copies_are_not_taken_for_unlabelled_rows(cli, tmp_path):
    source = tmp_path / "counts.csv"
    source.write_text("word,Normal,Spam\nDear,8,2\nFriend,5,1\n")
    outcome = cli("train", source, "-o", tmp_path / "out.nbdesk")
    assert "3 spam and 13 ham" in outcome.err and "without a label" not in outcome.err


@pytest.fixture
def maildir(tmp_path):
    top = make_maildir(tmp_path / "Maildir")
    for folder, name in ((top, "lunch"), (make_maildir(top / ".Junk"), "prize")):
        mail = f"From: ann@example.org\nSubject: {name}\n\n{name}\n"
        (folder / "new" / f"1700000000.{name}").write_text(mail)
    return top


@pytest.mark.parametrize(
    "sources",
    [
        "--ham Maildir --spam Maildir/.Junk",
        "--ham Maildir --spam ./Maildir/cur/../.Junk/new/1700000000.prize",
        "--spam Maildir --ham Maildir/new",
        "--ham Maildir Maildir/.Junk",
        "Maildir --ham Maildir/cur --ham Maildir/new",
    ],
)
@pytest.mark.parametrize("command", ["train", "learn"])
def test_a_source_inside_another_keeps_its_own_label(
    cli, output, maildir, monkeypatch, command, sources
):
    monkeypatch.chdir(maildir.parent)
    if command == "learn":
        cli("train", SEVEN_CSV, "-o", output)
    model = ["-o", output] if command == "train" else [output]
    outcome = cli(command, *model, *sources.split())
    assert outcome.status == 0 and "against its name" not in outcome.err
    records = cli("messages", output, "--format", "jsonl").records[7 * (command == "learn") :]
    found = sorted((each["text"].split()[0], each["label"]) for each in records)
    assert found == [("lunch", "ham"), ("prize", "spam")]


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_linked_file_inside_another_source_keeps_its_own_label(cli, output, maildir, tmp_path):
    link = maildir / ".Junk" / "new" / "1700000000.prize"
    link.symlink_to(link.rename(tmp_path / "elsewhere"))
    assert "1 spam and 1 ham" in cli("train", "-o", output, "--ham", maildir, "--spam", link).err


def test_a_subfolder_that_is_labelled_against_its_name_is_reported(cli, output, maildir):
    (maildir / "new" / "1700000000.lunch").unlink()
    outcome = cli("train", "-o", output, "--ham", maildir)
    assert "The folder “.Junk” is taken as ham, against its name." in outcome.err
