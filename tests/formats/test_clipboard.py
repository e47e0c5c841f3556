import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbdesk.core.message import HAM, SPAM, Message
from nbdesk.formats.clipboard import copied, pasted


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("one, two\nspam\n", [Message("one, two"), Message("spam")]),
        ("win big\t1\r\nhello\t0\r\n", [Message("win big", SPAM), Message("hello", HAM)]),
        ("Not Spam\tsee you\t5", [Message("see you", HAM, {"hour": "5"})]),
        ("1\twin big\tspam", [Message("win big", SPAM, {"hour": "1"})]),
        ("Class\tfrom\tMessage\nham\tme\thi", [Message("hi", HAM, {"from": "me"})]),
        ("a b\t7\tx", [Message("a b", fields={"hour": "7", "column 3": "x"})]),
        ("\n\t\n", []),
    ],
)
def test_pasted_columns_find_their_places(text, expected):
    assert pasted(text, ["hour"]) == expected


@given(st.lists(st.text("ab \t\n\"'=", max_size=8), min_size=1, max_size=4))
def test_copied_rows_paste_as_they_were(texts):
    messages = [Message(f"{text} x", SPAM) for text in texts]
    assert pasted(copied(messages, []), []) == messages


@given(st.text('a1 \t\n\r"', max_size=30))
def test_any_text_pastes_without_losing_a_letter(text):
    messages = pasted(text, [])
    assert sum(repr([m.text, *m.fields.values()]).count("a") for m in messages) == text.count("a")
