"""An offline spam filter that learns with Naive Bayes and explains every verdict."""

__version__ = "1.0.0"
