import numpy as np
import pytest

from nbdesk.core import parallel
from nbdesk.core.bayes.counts import bagged
from nbdesk.core.bayes.groups import UNCOUNTED, size_groups, size_scaling
from nbdesk.core.message import SPAM, Message
from nbdesk.core.weighted.design import design_of
from nbdesk.core.weighted.presence import presence_of
from tests.core.engine import invented, trained

TABLE = [
    *(m._replace(fields={"from": f"n{i % 3}"}) for i, m in enumerate(invented(12, 8))),
    Message("", SPAM),
    Message("", SPAM, fields={"from": "nobody else"}),
    *(Message(f"v1agra {i}", SPAM, headers=f"x-mailer: bulk {i}") for i in range(3)),
]


@pytest.fixture(scope="module")
def model():
    return trained(TABLE)


def in_parts(model, cuts):
    batches = [TABLE[first:stop] for first, stop in zip([0, *cuts], [*cuts, None], strict=True)]
    return design_of(model, [presence_of(bagged(batch, all_kinds=True)[0]) for batch in batches])


@pytest.mark.parametrize("cuts", [[], [0, 7, 7, 20, 21, len(TABLE)]], ids=["whole", "in parts"])
def test_a_message_is_scaled_for_the_fit_as_it_is_for_a_verdict(model, cuts):
    bag = bagged(TABLE, all_kinds=True)[0]
    ids = np.searchsorted(model.counts.keys, bag.keys)[bag.columns]
    groups = size_groups(model.counts.keys, model.vocabulary.active)
    table = np.zeros((len(TABLE), len(groups)))
    table[bag.rows, ids] = size_scaling(bag.rows, groups[ids])
    shared = table[:, ((table > 0).sum(axis=0) > 1) & (groups != UNCOUNTED)]

    design, vector = in_parts(model, cuts), np.sin(np.arange(shared.shape[1]))
    assert design.scaled @ vector == pytest.approx(shared @ vector, abs=1e-5)
    for rows in ([], [6, 7, 20, 24], range(len(TABLE))):
        chosen = np.array(rows, int)
        assert np.allclose(design.scaled[chosen].toarray(), shared[chosen])
    assert (design.field_values.toarray() == (table[:, model.vocabulary.field_values] > 0)).all()
    assert np.flatnonzero(~design.has_text).tolist() == [20, 21]


def test_a_product_is_the_same_on_any_number_of_cores(model, monkeypatch):
    design, products = in_parts(model, [3, 9, 15]), []
    for cores in (1, 2, 4):
        monkeypatch.setattr(parallel, "CORES", cores)
        products.append((design.scaled @ np.sin(np.arange(len(design.ids)))).tolist())
    assert products[0] == products[1] == products[2]
