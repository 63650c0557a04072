"""The CPU time of work in this process."""

import time


def timed(work, repeats=5):
    """The CPU-seconds of the quickest run, and what the last one gave."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result
