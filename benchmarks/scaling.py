"""Time and peak memory of the `mixed` workload as the rows grow.

usage: python -m benchmarks.scaling [MILLIONS...]    1, 10 and 50 by default; 50 needs 8 GB

The time is the best of three. The memory is the peak that tracemalloc sees above the data.
"""

import sys
import timeit
import tracemalloc
from functools import partial

from benchmarks.workloads import WORKLOADS, fit_and_summarise, make_frame

if __name__ == "__main__":
    print("| Rows | Time (s) | Memory above the data (MB) | Whole design matrix (MB) |")
    print("|--:|--:|--:|--:|")
    for millions in map(int, sys.argv[1:] or (1, 10, 50)):
        rows = millions * 10**6
        job = partial(fit_and_summarise, WORKLOADS["mixed"]["formula"], make_frame(rows, 0))
        best = min(timeit.repeat(job, number=1, repeat=3))
        tracemalloc.start()
        columns = len(job()[0])
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"| {rows:,} | {best:.3g} | {peak / 1e6:,.0f} | {columns * 8 * millions:,} |")
