"""Sharing a number of items out among strata."""

from collections.abc import Sequence


def share_out(total: int, weights: Sequence[int], available: Sequence[int] | None = None) -> list[int]:
    """In proportion, by largest remainder. Ties go to the earlier stratum.

    A stratum that has too few gives all it has, and the rest is shared among the others.

    >>> share_out(50, [11537, 3715, 4493])
    [29, 10, 11]
    >>> share_out(60, [1, 1, 1], available=[5, 100, 100])
    [5, 28, 27]
    """
    limits = [total] * len(weights) if available is None else available
    shares = [0] * len(weights)
    free = [index for index, weight in enumerate(weights) if weight]
    while free:
        whole = sum(weights[index] for index in free)
        short = {index for index in free if total * weights[index] >= limits[index] * whole}
        if not short:
            parts = {index: divmod(total * weights[index], whole) for index in free}
            spare = total - sum(part for part, _ in parts.values())
            for rank, index in enumerate(sorted(free, key=lambda index: -parts[index][1])):
                shares[index] = parts[index][0] + (rank < spare)
            break
        for index in short:
            shares[index] = limits[index]
            total -= limits[index]
        free = [index for index in free if index not in short]
    return shares


def share_equally(total: int, available: Sequence[int]) -> list[int]:
    return share_out(total, [1] * len(available), available)


def share_out_to_all(total: int, weights: Sequence[int], available: Sequence[int]) -> list[int]:
    """As `share_out`, with at least one for each stratum that has any. `total` must allow that.

    >>> share_out_to_all(10, [1, 60, 39], [1, 60, 39])
    [1, 6, 3]
    """
    shares = share_out(total, weights, available)
    whole = sum(weights)
    for index, count in enumerate(available):
        if count and not shares[index]:
            donors = (other for other, share in enumerate(shares) if share > 1)
            shares[max(donors, key=lambda other: shares[other] * whole - total * weights[other])] -= 1
            shares[index] = 1
    return shares
