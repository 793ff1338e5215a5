"""Sums up gcov's counts by folder, and lists the lines that never ran: coverage.py BUILD_FOLDER"""

import json
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def read_counts(build):
    """How often each line ran and each branch was taken, by file and place."""
    lines, branches = Counter(), Counter()
    command = ["gcov", "--branch-probabilities", "--json-format", "--stdout"]
    notes = sorted(Path(build, "CMakeFiles").rglob("*.gcno"))
    output = subprocess.run([*command, *notes], capture_output=True, check=True).stdout
    for file in (file for unit in output.splitlines() for file in json.loads(unit)["files"]):
        path = Path(file["file"])
        if ROOT / "src" not in path.parents and ROOT / "extract" not in path.parents:
            continue
        if not path.exists():  # The build folder remembers sources that were removed.
            continue
        for line in file["lines"]:
            place = path.relative_to(ROOT), line["line_number"]
            lines[place] += line["count"]
            for index, branch in enumerate(line["branches"]):
                branches[(*place, index)] += branch["count"]
    return lines, branches


def by_folder(counts):
    reached = defaultdict(list)
    for (path, *_), count in counts.items():
        reached["extract" if path.parts[0] == "extract" else str(Path(*path.parts[:2]))].append(
            count
        )
        reached["all"].append(count)
    return {
        folder: f"{sum(map(bool, each)) / len(each):6.1%} of {len(each):<6,}"
        for folder, each in reached.items()
    }


def main(build):
    lines, branches = read_counts(build)
    line_shares, branch_shares = by_folder(lines), by_folder(branches)
    print(f"{'':14}{'lines':18}branches")
    for folder in sorted(line_shares):
        print(f"{folder:13}{line_shares[folder]}  {branch_shares.get(folder, '')}")
    missed = Path(build, "missed.txt")
    with missed.open("w") as listing:
        for path, number in sorted(place for place, count in lines.items() if not count):
            text = (ROOT / path).read_text().split("\n")[number - 1]
            listing.write(f"{path}:{number}: {text.strip()}\n")
    print(f"The lines that never ran are in {missed}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
