"""Moving means down the first axis of periods × outlets, where some periods are missing."""

import numpy as np

from forecast.arrays import Array


def moving_sum(values: Array, reach: int) -> Array:
    """Of each row and `reach` rows on either side."""
    rows, width = len(values), 2 * reach + 1
    running = np.zeros((rows + width, *values.shape[1:]), np.result_type(values, np.float32))
    running[reach + 1 : reach + 1 + rows] = values
    np.cumsum(running, axis=0, out=running)
    return running[width:] - running[:rows]


def moving_mean(values: Array, weights: Array, reach: int) -> Array:
    """0 where a window has no weight."""
    return moving_sum(values * weights, reach) / np.maximum(moving_sum(weights, reach), 1e-3)


def group_sums(values: Array, groups: Array, count: int) -> Array:
    """Rows added up by group."""
    return (groups == np.arange(count)[:, None]).astype(np.result_type(values, np.float32)) @ values
