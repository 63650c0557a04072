"""What one run of a command costs."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil


def measure_command(*arguments):
    """CPU-seconds and peak megabytes, from the interpreter's start. Its output is thrown away."""
    command = [sys.executable, "-m", "sensesurvey", *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    seconds = peak = 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            seconds, peak = sum(process.cpu_times()[:2]), max(peak, process.memory_info().rss)
        time.sleep(0.01)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return seconds, peak / 1e6
