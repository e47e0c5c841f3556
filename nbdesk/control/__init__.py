"""The open document, its undoable changes, background jobs and item models. No widgets."""
