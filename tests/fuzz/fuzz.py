"""Seeds the fuzzers and runs them: fuzz.py BUILD_FOLDER [SECONDS] [TARGET]..."""

import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import seeds


def run(build, target, seconds):
    """Whether the target found nothing. What it has learnt stays in corpus/ for the next run."""
    corpus, log = build / "corpus" / target, build / f"{target}.log"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds.BY_TARGET[target]()):
        (corpus / f"seed-{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
    command = [
        build / "tests/fuzz" / f"fuzz_{target}",
        corpus,
        f"-max_total_time={seconds}",
        f"-seed={os.environ.get('FUZZ_SEED', 1)}",
        f"-max_len={seeds.LONGEST}",
        f"-artifact_prefix={build}/{target}-",
        "-timeout=60",
        "-print_final_stats=1",
    ]
    start = time.monotonic()
    with log.open("wb") as output:
        fuzzer = subprocess.Popen(command, stderr=output)
        _, fuzzer.returncode, usage = os.wait4(fuzzer.pid, 0)
    text = log.read_text(errors="replace")
    if fuzzer.returncode:
        print(f"{target} FAILED; from {log}:\n{text[-6000:]}", flush=True)
        return False
    runs = int(re.search(r"number_of_executed_units: (\d+)", text)[1])
    wall, cpu = time.monotonic() - start, usage.ru_utime + usage.ru_stime
    print(f"{target:12} {runs:11,} runs in {wall:.0f} s, {cpu:.0f} s of CPU", flush=True)
    return True


def main(build, seconds="600", *targets):
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runs = [pool.submit(run, Path(build), name, seconds) for name in targets or seeds.BY_TARGET]
    return 0 if all(each.result() for each in runs) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
