"""Making large, short-lived arrays cheap."""


def reuse_freed_memory() -> None:
    """Call once in a process. It changes nothing where the C library is not glibc.

    Once glibc has seen so large a block freed, it reuses the memory of smaller ones instead of
    returning each to the system, which would have to zero it again for the next array.
    """
    bytes(30 << 20)
