"""An offline spam filter that learns with Naive Bayes and explains every verdict."""
