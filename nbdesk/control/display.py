"""Numbers and labels as the window writes them."""

import math

from PySide6.QtCore import QCoreApplication

from nbdesk.core.message import HAM, SPAM, UNSURE
from nbdesk.core.odds import logit, probability


def percent(log_odds: float) -> str:
    """P(spam) from its log odds. Only a class that is ruled out reads 0% or 100%."""
    if math.isnan(log_odds):
        return ""
    if math.isinf(log_odds):
        return "100%" if log_odds > 0 else "0%"
    text = f"{float(probability(log_odds)):.2%}"
    return {"0.00%": "<0.01%", "100.00%": ">99.99%"}.get(text, text)


def share(p: float) -> str:
    """A probability, by the same rule."""
    return percent(logit(p))


def number(value: float) -> str:
    """Four significant digits, but a whole number in full."""
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    whole = value == round(value) and abs(value) < 1e12
    return (f"{value + 0:,.0f}" if whole else f"{value:.4g}").replace("-", "−")


def signed(log_odds: float) -> str:
    if math.isinf(log_odds):
        return "+∞" if log_odds > 0 else "−∞"
    return f"{log_odds:+.3f}".replace("-", "−") if log_odds else "0"


def label_name(label: int) -> str:
    """For a label or a verdict. Unlabelled has none."""
    names = {
        HAM: QCoreApplication.translate("Labels", "ham"),
        SPAM: QCoreApplication.translate("Labels", "spam"),
        UNSURE: QCoreApplication.translate("Labels", "unsure"),
    }
    return names.get(label, "")


def one_line(text: str, length: int = 200) -> str:
    """The start of a text, for a cell or a menu."""
    line = " ".join(text[: 2 * length].split())
    return line[:length] + "…" if len(line) > length else line
