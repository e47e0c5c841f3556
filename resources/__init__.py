"""Icons, examples and desktop files."""
