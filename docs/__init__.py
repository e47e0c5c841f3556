"""The manual, which the window shows under Help."""
