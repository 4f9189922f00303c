import numpy as np
import pytest

from forecast import matrices


@pytest.mark.parametrize("small", [0, 4, 6, 100], ids=["sparse", "left sparse", "mixed", "plain"])
def test_both_kinds_hold_the_same_orders(monkeypatch, small):
    monkeypatch.setattr(matrices, "SMALL", small)
    # The first order has one item on two lines, and the second has a refund.
    items, units = np.array([2, 0, 2, 1, 0], np.int32), np.array([1.0, 2, 3, 1, -1])
    orders = matrices.by_rows(np.array([0, 3, 5]), items, units, 3)
    assert (orders @ np.eye(3)).tolist() == [[2, 0, 4], [-1, 1, 0]]

    has = (matrices.widened(orders, 7) > 0).astype(float)
    assert (has.T @ np.array([1, 10])).tolist() == [1, 10, 1, 0, 0, 0, 0]
    both = matrices.beside(orders, matrices.by_rows(np.arange(3), np.array([1, 0]), np.ones(2), 2))
    assert (both[np.array([1])] @ np.eye(5)).tolist() == [[-1, 1, 0, 1, 0]]
    assert (items.tolist(), units.tolist()) == ([2, 0, 2, 1, 0], [1, 2, 3, 1, -1])  # the log's own
