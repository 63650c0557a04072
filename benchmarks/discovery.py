"""Time and memory of `discover`, and Chinese Whispers beside its package: python -m benchmarks.discovery A B

A and B are folders of plain text. Every run is the real command, and the first of each size has no cache.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import chinese_whispers
import networkx
import numpy as np
import psutil
from tabulate import tabulate

from analysis.discovery.options import Settings
from analysis.discovery.thesaurus import thesaurus_from_text
from analysis.discovery.whispers import Graphs, neighbour_graphs, whisper

QUICK = ["--method", "calibrated,mitra,mccarthy"]
NO_ALARMS = ["--skip-false-alarms"]
GRAPHS = 1600


def measure(corpora: list[Path], options: list[str], out: Path) -> list[float]:
    """Seconds, CPU-seconds, and the peak of gigabytes held by the command and its workers together."""
    command = [sys.executable, "-m", "sensesurvey", "discover", *corpora, *options, "--out", out]
    with out.with_suffix(".log").open("w+", encoding="utf-8") as log:
        start, peak, used = time.perf_counter(), 0, {}
        process = psutil.Popen(command, stderr=log, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                used |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
            # Finding the workers scans every process, so a shorter pause would slow what it measures.
            time.sleep(0.5)
        if process.returncode:
            log.seek(0)
            sys.exit(log.read())
    return [time.perf_counter() - start, sum(used.values()), peak / 1e9]


def take_share(corpus: Path, share: float, folder: Path) -> tuple[Path, int]:
    """A copy of a random share of the files, and its number of words."""
    files = sorted(file for file in corpus.rglob("*") if file.is_file())
    random.Random(0).shuffle(files)
    folder.mkdir(parents=True)
    words = 0
    for number, file in enumerate(files[: round(share * len(files))]):
        shutil.copyfile(file, folder / f"{number}.txt")
        words += len(file.read_bytes().split())
    return folder, words


def time_runs(corpora: list[Path], folder: Path, with_lau: bool) -> None:
    def report(name: str, paths: list[Path], options: list[str], target: str = "") -> None:
        seconds, cpu, memory = measure(paths, options, folder / f"{name.split(',')[0]}.jsonl")
        print(f"{name:44} {seconds:8.1f} {cpu:8.1f} {memory:6.2f}  {target}", flush=True)

    print(f"{'calibrated, mitra and mccarthy':44} {'seconds':>8} {'CPU-s':>8} {'GB':>6}  target on 2 cores")
    for share in (0.1, 0.3):
        copies = [take_share(path, share, folder / str(share) / path.name) for path in corpora]
        words = sum(words for _, words in copies)
        report(
            f"{share:.0%} of the files, {words / 1e6:.1f}M words",
            [path for path, _ in copies],
            QUICK + NO_ALARMS,
        )
    words = sum(
        len(file.read_bytes().split()) for path in corpora for file in path.rglob("*") if file.is_file()
    )
    report(f"all, {words / 1e6:.1f}M words", corpora, QUICK + NO_ALARMS, "120 s and 4 GB for 17M words")
    report("then another threshold", corpora, ["--gap", "0.3", *NO_ALARMS])
    report("then their false-alarm runs", corpora, QUICK)
    if with_lau:
        report("then lau, with its false-alarm run", corpora, ["--method", "lau"])


def compare_whispers(corpus: Path) -> None:
    """One run on the same real graphs. Building them is left out for both."""
    thesaurus = thesaurus_from_text(corpus)
    rows = np.random.default_rng(0).permutation(len(thesaurus.words))[:GRAPHS]
    graphs = neighbour_graphs(thesaurus, thesaurus.neighbours[rows, : Settings.neighbours], Settings.edges)
    peers = [networkx.from_numpy_array(graph) for graph in graphs]
    edges = Graphs.of(graphs)
    start = time.process_time()
    ours = [whisper(edges, np.random.default_rng(seed)) for seed in range(10)][0].tolist()
    our_time = (time.process_time() - start) / 10
    start = time.process_time()
    for graph in peers:
        chinese_whispers.chinese_whispers(graph, seed=0)
    their_time = time.process_time() - start
    theirs = [list(networkx.get_node_attributes(graph, "label").values()) for graph in peers]
    table = [
        [name, 1000 * seconds / len(graphs), np.mean([len(set(labels)) for labels in labelled])]
        for name, seconds, labelled in (("ours", our_time, ours), ("chinese-whispers", their_time, theirs))
    ]
    print("\n" + tabulate(table, ["Chinese Whispers", "CPU-ms a graph", "clusters a graph"], floatfmt=".3f"))
    print(f"{their_time / our_time:.0f} times as fast; target 50")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs=2)
    parser.add_argument("--skip-lau", action="store_true", help="Lau takes longer than all the rest")
    parser.add_argument("--keep", type=Path, help="a new folder, to keep the cache and the candidates in")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch) / "runs"
        folder.mkdir()
        os.environ["SENSESURVEY_DATA"] = str(folder)
        time_runs(options.corpora, folder, not options.skip_lau)
        compare_whispers(options.corpora[0])


if __name__ == "__main__":
    main()
