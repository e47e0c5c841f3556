"""The counts and the weights as named, little-endian arrays: a cache of what the table teaches."""

import json
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from nbdesk.core.arrays import Ints, Keys
from nbdesk.core.bayes.counts import Counts
from nbdesk.core.bayes.held import HeldLabels
from nbdesk.core.bayes.weights import Weights
from nbdesk.core.errors import NbdeskError
from nbdesk.core.features.sets import FeatureSet
from nbdesk.core.features.spellings import Spellings
from nbdesk.core.message import HAM, SPAM
from nbdesk.store.database import compressor, decompressed, require
from nbdesk.store.header import KEY_LIMIT
from nbdesk.store.rows import Rows, checked

ARRAY_TYPES = {
    "keys": "<u8",
    "counts": "<i4",
    "spellings": "u1",
    "spelling_lengths": "<i4",
    "counted_addresses": "<i8",
    "counted_labels": "i1",
    "held_identities": "<i8",
    "held_labels": "i1",
    "weight_keys": "<u8",
    "weights": "<f8",
    "shared_weights": "u1",
}
SPELLINGS = ("spellings", "spelling_lengths")
_COMPRESSED = ("counts", "spelling_lengths")
"""These are mostly zero bytes."""

Arrays = Mapping[str, NDArray[Any]]
Piece = tuple[int, str, int, memoryview]

# A piece is written in a transaction of its own, for which an edit never waits long.
PIECE_BYTES = 1 << 20
_LARGEST_PIECE = 4 << 20
"""What the format allows, and so what a reader must accept."""
# Far above any that is learned, and far below any whose sums could overflow.
_WEIGHT_LIMIT = 1e30


def counts_to_arrays(counts: Counts, counted: Rows) -> Arrays:
    """`counts` must be compacted. `counted` are the rows that they were made from."""
    if not are_possible(counts):
        raise NbdeskError("The counts have gone wrong, so they were not saved.")
    return {
        "keys": counts.keys,
        "counts": counts.table,
        "spellings": counts.spellings.pool,
        "spelling_lengths": counts.spellings.lengths,
        "counted_addresses": counted.addresses,
        "counted_labels": counted.labels,
    }


def weights_to_arrays(weights: Weights) -> Arrays:
    numbers = weights.own.sum(), weights.shared, weights.baseline, *weights.fields.values()
    if not np.isfinite(numbers).all():
        raise NbdeskError("The fit gave weights that are not numbers, so they were not saved.")
    shared = json.dumps([weights.shared, weights.baseline, sorted(weights.fields.items())])
    as_array = np.frombuffer(shared.encode(), np.uint8)
    return {"weight_keys": weights.keys, "weights": weights.own, "shared_weights": as_array}


def pieces_of(generation: int, arrays: Arrays) -> Iterator[Piece]:
    """The rows of the table `cache`, in order."""
    for name, array in arrays.items():
        data = np.ascontiguousarray(array, ARRAY_TYPES[name]).reshape(-1).view(np.uint8).data
        for start in range(0, len(data) or 1, PIECE_BYTES):
            piece = data[start : start + PIECE_BYTES]
            piece = memoryview(compressor()(piece)) if name in _COMPRESSED else piece
            yield generation, name, zlib.crc32(piece), piece


def read_arrays(
    connection: sqlite3.Connection, generations: Collection[int], skipped: Collection[str] = ()
) -> Arrays:
    """For use inside `Database.checking`."""
    joined: defaultdict[str, bytearray] = defaultdict(bytearray)
    query = "SELECT generation, name, rowid, crc FROM cache ORDER BY rowid"
    for generation, name, row, crc in connection.execute(query).fetchall():
        if generation in generations and name not in skipped:
            with connection.blobopen("cache", "data", row, readonly=True) as blob:
                data = blob.read()
            require(zlib.crc32(data) == crc)
            if name in _COMPRESSED:
                data = decompressed(data, _LARGEST_PIECE)
                # The keys come first, and a feature has four counts of four bytes.
                require(len(joined[name]) + len(data) <= 2 * len(joined["keys"]))
            joined[name] += data
    return {name: np.frombuffer(data, ARRAY_TYPES[name]) for name, data in joined.items()}


# The rest is for use inside `Database.checking`, since a checksum can be right by design.


def counts_from(
    arrays: Arrays, learned: tuple[int, int], feature_set: FeatureSet, *, spelled: bool
) -> Counts:
    """Unless `spelled`, every feature is spelled as nothing."""
    keys = _keys(arrays["keys"])
    if spelled:
        spellings = _spellings(arrays["spellings"], arrays["spelling_lengths"].reshape(len(keys)))
    else:
        zeros = np.broadcast_to(np.int32(0), len(keys))
        spellings = Spellings(np.zeros(0, np.uint8), zeros, zeros)
    table, messages = arrays["counts"].reshape(4, len(keys)), np.array(learned, np.int64)
    counts = Counts(keys, table, messages, spellings, feature_set)
    require(are_possible(counts))
    return counts


def counted_from(arrays: Arrays) -> Rows:
    """The rows that were counted. Only their addresses and labels are kept."""
    addresses, labels = arrays["counted_addresses"], arrays["counted_labels"]
    blank = Rows._make(np.broadcast_to(np.zeros(1, a.dtype), len(labels)) for a in Rows.empty())
    return checked(blank._replace(addresses=addresses, labels=labels))


def held_from(arrays: Arrays) -> HeldLabels:
    labels = arrays["held_labels"].reshape(len(arrays["held_identities"]))
    require(((labels == HAM) | (labels == SPAM)).all())
    return HeldLabels.undated(arrays["held_identities"], labels)


def weights_from(arrays: Arrays, shared: object = None) -> Weights:
    """`shared` stands for the array `shared_weights`."""
    shared = shared or json.loads(arrays["shared_weights"].tobytes())
    common, baseline, fields = msgspec.convert(shared, tuple[float, float, list[tuple[int, float]]])
    keys, by_field = _keys(arrays["weight_keys"]), dict(fields)
    own = arrays["weights"].reshape(len(keys))
    values = (common, baseline, np.abs(own).max(initial=0), *by_field.values())
    require(all(abs(value) < _WEIGHT_LIMIT for value in values))
    require(all(0 <= prefix < KEY_LIMIT for prefix in by_field))
    return Weights(keys, own, common, baseline, by_field)


def are_possible(counts: Counts) -> bool:
    """Whether some table could have given these counts."""
    in_messages = counts.message_counts
    return bool(
        in_messages.min(initial=0) >= 0
        and (counts.occurrences >= in_messages).all()
        and (in_messages.max(axis=1, initial=0) <= counts.messages).all()
        and counts.messages.max() < 2**31
    )


def _spellings(pool: NDArray[np.uint8], lengths: Ints) -> Spellings:
    require(lengths.min(initial=0) >= 0 and lengths.sum(dtype=np.int64) == len(pool))
    spellings = Spellings.packed(pool, lengths)
    # Each spelling is UTF-8 if the pool is, and none starts in the middle of a character.
    str(pool.data, "utf-8")
    first_bytes = pool[spellings.starts[: np.searchsorted(spellings.starts, len(pool))]]
    require(not (first_bytes & 0xC0 == 0x80).any())
    return spellings


def _keys(keys: Keys) -> Keys:
    require((keys[1:] > keys[:-1]).all() and (keys[-1:] < KEY_LIMIT).all())
    return keys
