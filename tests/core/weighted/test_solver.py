import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.sparse import csr_array
from sklearn.svm import LinearSVC

from nbdesk.core.arrays import KeyIndex, locate
from nbdesk.core.weighted import solver


@pytest.fixture
def exactly(monkeypatch):
    monkeypatch.setattr(solver, "_TOLERANCE", 1e-4)


def random_table(chance, height, width):
    table = chance.normal(size=(height, width)) * (chance.random((height, width)) < 0.2)
    table[::7] = 0
    return table, csr_array(table.astype(np.float32))


def noisy_problem():
    chance = np.random.default_rng(0)
    table, matrix = random_table(chance, 120, 40)
    signs = np.sign(table @ chance.normal(size=40) + chance.normal(size=120))
    return table, solver.Inputs(matrix, np.ones(40), np.ones((120, 1))), signs


def best_weights(table, signs, costs, offsets=0, lowest=None):
    def loss(weights):
        slack = np.maximum(1 - signs * (table @ weights + offsets), 0)
        return weights @ weights + costs @ slack**2, 2 * (weights - costs * signs * slack @ table)

    width = table.shape[1]
    return minimize(loss, np.zeros(width), jac=True, bounds=[(lowest, None)] * width, tol=1e-14).x


@pytest.mark.parametrize("start", [None, np.linspace(-1, 1, 41)])
def test_the_solver_finds_what_scikit_learn_finds(exactly, start):
    table, inputs, signs = noisy_problem()
    found = solver.solve(
        inputs, signs, np.full(120, 2.0), np.zeros(120), np.full(41, -np.inf), start
    )
    oracle = LinearSVC(C=1, dual=False, tol=1e-10).fit(table, signs)
    assert found == pytest.approx(np.append(oracle.coef_, oracle.intercept_), abs=1e-3)


@given(st.sets(st.integers(0, 300) | st.integers(0, 2**64 - 1)), st.lists(st.integers(0, 300)))
def test_a_key_index_finds_what_a_search_finds(present, others):
    keys, wanted = np.array(sorted(present), np.uint64), np.array([*others, *present], np.uint64)
    assert KeyIndex(keys).locate(wanted).tolist() == locate(keys, wanted).tolist()


def test_bounded_weights_are_the_best_within_their_bounds(exactly):
    table, inputs, signs = noisy_problem()
    costs, lowest = np.full(120, 2.0), np.full(41, -0.2)
    found = solver.solve(inputs, signs, costs, np.zeros(120), lowest)
    assert (found == lowest).sum() > 5
    best = best_weights(np.column_stack([table, np.ones(120)]), signs, costs, lowest=-0.2)
    assert found == pytest.approx(best, abs=1e-3)


def test_rows_without_a_cost_have_no_say(exactly):
    table, inputs, signs = noisy_problem()
    costs = 2.0 * (np.arange(120) % 3 > 0)
    found = solver.solve(inputs, signs, costs, np.zeros(120), np.full(41, -np.inf))
    best = best_weights(np.column_stack([table, np.ones(120)]), signs, costs)
    assert found == pytest.approx(best, abs=1e-3)


def test_a_round_that_brings_many_unwatched_rows_inside_does_not_spoil_the_end(
    exactly, monkeypatch
):
    monkeypatch.setattr(solver, "_NEAREST_WATCHED", 2)
    chance = np.random.default_rng(0)
    table, matrix = random_table(chance, 300, 40)
    signs, costs = np.where(np.arange(300) < 5, 1.0, -1.0), np.full(300, 2.0)
    # Only the five begin inside the margin, and the dense column cannot help them.
    offsets = chance.uniform(-1.06, -1.05, 300)
    inputs = solver.Inputs(matrix, np.ones(40), np.zeros((300, 1)))
    found = solver.solve(inputs, signs, costs, offsets, np.full(41, -np.inf))
    assert found[:-1] == pytest.approx(best_weights(table, signs, costs, offsets), abs=1e-3)


@pytest.mark.parametrize(("copies", "contradicted"), [(1, 0), (1, 10), (100, 0), (100, 10)])
def test_the_usual_tolerance_ends_close_to_the_best_weights(monkeypatch, copies, contradicted):
    monkeypatch.setattr(solver, "_MOST_INSIDE", 10**6)
    monkeypatch.setattr(solver, "_NEAREST_WATCHED", 50)
    part, heights = solver.Inputs.part, []
    monkeypatch.setattr(solver.Inputs, "part", lambda *a: heights.append(len(a[1])) or part(*a))
    chance = np.random.default_rng(1)
    table = random_table(chance, 200, 400)[0][np.arange(200) % 7 > 0] / 3
    signs = np.sign(table @ chance.normal(size=400))
    # The offsets alone leave few rows inside the margin, so most are not watched at first.
    offsets = signs * chance.uniform(0.7, 2, len(signs))
    times = np.repeat([copies, 1], [len(signs), contradicted])
    table = np.vstack([table, table[:contradicted]])
    signs = np.append(signs, -signs[:contradicted])
    offsets = np.append(offsets, offsets[:contradicted])
    best = best_weights(np.column_stack([table, np.ones(len(signs))]), signs, 6.0 * times, offsets)

    rows = chance.permutation(np.repeat(np.arange(len(signs)), times))
    matrix, costs = csr_array(table.astype(np.float32))[rows], np.full(len(rows), 6.0)
    inputs = solver.Inputs(matrix, np.ones(400), np.ones((len(rows), 1)))
    found = solver.solve(inputs, signs[rows], costs, offsets[rows], np.full(401, -np.inf))
    assert np.linalg.norm(found - best) < 0.05 * np.linalg.norm(best)
    assert max(heights) <= len(table)


def test_only_equal_rows_of_one_class_are_merged():
    table = np.array([[1, 0], [1, 0], [1, 0], [0, 1], [1, 0], [1, 0]], np.float32)
    inputs = solver.Inputs(csr_array(table), np.ones(2), np.ones((6, 1)))
    signs, offsets = np.array([1.0, 1, 1, 1, -1, 1]), np.array([0.0, 0, 0, 0, 0, 1])
    merged = solver._with_copies_merged(inputs, signs, np.arange(6.0), offsets).tolist()
    assert merged in ([0, 3, 0, 3, 4, 5], [0, 0, 3, 3, 4, 5])
