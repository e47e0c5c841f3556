"""Labelling one message at a time: the review queue, and the doubtful labels."""
