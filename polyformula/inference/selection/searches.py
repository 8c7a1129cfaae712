"""Searches for the columns that leave the least residual sum of squares, at each size.

They work on a fit's triangular factor and its effects, so their cost does not depend on the rows.
Each gives sets of columns, which `Factorisation.submodel` then measures.
"""

import numpy as np

from polyformula.solver.factorisation import TOLERANCE
from polyformula.values.kinds import Floats

_CELLS_AT_ONCE = 2**19


def forward_order(columns: Floats, effects: Floats, most: int, norms: Floats) -> list[int]:
    """Each column in turn is the one that adds most to those before it."""
    rest, order = columns.copy(), list[int]()
    while len(order) < most:
        lengths = np.linalg.norm(rest, axis=0)
        is_new = lengths > TOLERANCE * norms
        if not is_new.any():
            break
        order.append(best := int(np.where(is_new, np.abs(effects @ rest) / lengths, -1).argmax()))
        direction = rest[:, best] / lengths[best]
        rest -= np.outer(direction, direction @ rest)
        effects = effects - direction * (direction @ effects)
    return order


def backward_order(triangle: Floats, effects: Floats) -> list[int]:
    """The reverse of the order in which the least useful column is dropped."""
    root, left, order = np.linalg.inv(triangle), list(range(len(effects))), []
    while left:
        lengths = np.linalg.norm(root, axis=1)
        worst = int((np.abs(root @ effects) / lengths).argmin())
        direction = root[worst] / lengths[worst]
        root = np.delete(root - np.outer(root @ direction, direction), worst, axis=0)
        order.append(left.pop(worst))
    return order[::-1]


def best_subsets(triangle: Floats, effects: Floats, most: int, keep: int) -> list[list[int]]:
    """The `keep` best sets of each size up to `most`, by branch and bound.

    A node is a model, in which some columns are settled and the others are open. Its most useful
    open column is either settled or dropped. No model below a node fits better than the node, so it
    is cut off if it is no better than the known models of the least size below it. Nodes of one
    depth are treated together, each by the covariances and the estimates of its open columns.
    """
    width = len(effects)
    root = np.linalg.inv(triangle / (norms := np.linalg.norm(triangle, axis=0)))
    best: list[dict[int, float]] = [{} for _ in range(most + 1)]  # by size: the loss of each set
    bounds = np.full(most + 2, np.inf)

    def note(members: int, loss: float) -> None:
        if 0 < (size := members.bit_count()) <= most:
            best[size] = dict(
                sorted((best[size] | {members: loss}).items(), key=lambda x: x[1])[:keep]
            )
            bounds[size] = max(best[size].values()) if len(best[size]) == keep else np.inf

    orders = forward_order(triangle, effects, width, norms), backward_order(triangle, effects)
    for order in orders:
        order += [k for k in range(width) if k not in order]
        losses = np.cumsum((np.linalg.qr(triangle[:, order])[0].T @ effects)[::-1] ** 2)[::-1]
        for size, loss in enumerate([*losses[1:], 0.0], 1):
            note(sum(1 << k for k in order[:size]), loss)
    bits, everything = 1 << np.arange(width)[None], np.array([(1 << width) - 1])
    whole = (root @ root.T)[None], (root @ effects)[None]
    stack = [(*whole, bits, everything, np.zeros(1), np.zeros(1, int))]
    while stack:
        covariance, estimates, bits, members, loss, settled = stack.pop()
        count, open_ = estimates.shape
        nodes, variances = np.arange(count), np.einsum("nii->ni", covariance)
        rises = estimates**2 / variances
        top = rises.argmax(axis=1)
        others = np.arange(open_ - 1) + (np.arange(open_ - 1) >= top[:, None])
        without, fallen = members - bits[nodes, top], loss + rises[nodes, top]
        sizes = np.minimum(settled + open_ - 1, most + 1)
        for k in np.flatnonzero((fallen < bounds[sizes]) & (sizes <= most)):
            if fallen[k] < bounds[sizes[k]]:
                note(int(without[k]), fallen[k])
        if open_ == 1:
            continue
        # The loosest bound among the sizes that are still to be reached.
        reach = np.append(np.maximum.accumulate(bounds[most:0:-1])[::-1], -np.inf)
        kept = np.flatnonzero(loss < reach[np.minimum(settled, most)])
        dropped = np.flatnonzero(fallen < reach[np.clip(settled - 1, 0, most)])
        chosen, split = np.concatenate([kept, dropped]), len(kept)
        at, rest = chosen[:, None], others[chosen]
        covariances = covariance[at[:, :, None], rest[:, :, None], rest[:, None]]
        slopes, pivots = estimates[at, rest], top[dropped]
        shared = covariance[dropped[:, None], pivots[:, None], rest[split:]]
        ratios = shared / variances[dropped, pivots, None]
        covariances[split:] -= ratios[:, :, None] * shared[:, None]
        slopes[split:] -= ratios * estimates[dropped, pivots, None]
        pairs = (members, without), (loss, fallen), (settled + 1, settled)
        children = [covariances, slopes, bits[at, rest]]
        children += [np.concatenate([one[kept], other[dropped]]) for one, other in pairs]
        step = max(1, _CELLS_AT_ONCE // open_**2)
        stack += [tuple(x[k : k + step] for x in children) for k in range(0, len(chosen), step)]
    return [[k for k in range(width) if members >> k & 1] for sets in best for members in sets]
