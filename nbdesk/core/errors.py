"""The one kind of error that users are meant to see."""


class NbdeskError(Exception):
    """A problem that the user can act on, told in one plain sentence."""
