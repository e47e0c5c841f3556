"""The Evaluate pane: how far the model can be trusted, in words, figures and plots."""
