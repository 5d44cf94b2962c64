"""Runs the jobs of the campaign that run.sh describes, each in a folder of its own under KEEP."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

from catalogue import SUBJECTS, Subject
from inject import KINDS, Fault, draw_fault, with_counters

KEEP = Path(os.environ["KEEP"])
SEED = os.environ["SEED"]
LONGEST_RUN = 60  # Seconds, for a job that oddrank's timeout does not end.


def patience(subject: Subject) -> float:
    return float(os.environ.get("PATIENCE", 1.5)) * (2 if subject.library == "torch" else 1)


def launch(folder: Path, subject: Subject, sources: dict[str, str], *prefix: str) -> int:
    """Returns the job's exit status. It does not run again if the folder has that already."""
    status = folder / "status"
    if not status.exists():
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "subject").mkdir(parents=True)
        for name, text in sources.items():
            (folder / "subject" / name).write_text(text)
        command = ["timeout", "--kill-after=10", str(LONGEST_RUN), *prefix,
                   *subject.command(folder / "subject")]
        with open(folder / "output", "w") as output:
            job = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=output,
                                 stderr=output, env={**os.environ, "PYTHONPATH": sys.path[0]})
        status.write_text(f"{job.returncode}\n")
    return int(status.read_text())


def record(folder: Path, subject: Subject, sources: dict[str, str]) -> int:
    return launch(folder, subject, sources,
                  "oddrank", "run", "-o", "out", f"--timeout={patience(subject)}", "--")


def run_trial(subject: Subject) -> Path:
    folder = KEEP / f"trial-{subject.name}"
    sources = {name: with_counters(name, text) for name, text in subject.sources().items()}
    if launch(folder, subject, sources):
        (folder / "status").unlink()
        sys.exit(f"{(folder / 'output').read_text()}campaign: {subject.name} fails with no fault")
    return folder


def draw(random: Random, kind: str, subjects: list[Subject]) -> tuple[Subject, int, Fault] | None:
    """Returns None if none of the subjects has a place for this kind of fault."""
    left = [(subject, rank) for subject in subjects for rank in range(subject.ranks)]
    while left:
        library = random.choice(sorted({subject.library for subject, _ in left}))
        subject, rank = random.choice([pair for pair in left if pair[0].library == library])
        if fault := draw_fault(random, kind, library, subject.sources(), rank, run_trial(subject)):
            return subject, rank, fault
        left.remove((subject, rank))
    return None


def find_last_place(folder: Path, subject: Subject, fault: Fault) -> str | None:
    """Returns None if the rank got to the end of its script."""
    launch(folder, subject, fault.sources, "env", f"STUCK_AFTER={patience(subject)}")
    stack = folder / "last-stack"
    if stack.exists() and (found := re.search(r'/subject/([^/"]+)", line (\d+)', stack.read_text())):
        return f"{found[1]}:{found[2]}"
    return None if (folder / "ended").exists() else "unknown"


def run_faulty(run: int, kinds: list[str], subjects: list[Subject]) -> bool:
    """Returns whether a fault made the job fail."""
    random = Random(f"{SEED}/{run}")
    kind = random.choice(kinds)
    if not (drawn := draw(random, kind, subjects)):
        return False
    subject, rank, fault = drawn
    folder = KEEP / f"seed-{SEED}" / str(run)
    plan = folder / "plan"
    if plan.exists() and json.loads(plan.read_text())["fault"] != fault.description:
        sys.exit(f"campaign: {folder} was drawn with other settings; use another SEED or KEEP")
    has_failed = record(folder, subject, fault.sources) != 0 and (folder / "struck").exists()
    place = fault.place
    if has_failed and not place:
        place = find_last_place(folder / "bare", subject, fault)
    plan.write_text(json.dumps({
        "subject": subject.name, "column": "torchrun" if subject.uses_torchrun else subject.library,
        "files": list(fault.sources), "kind": kind, "rank": rank, "place": place,
        "fault": fault.description}) + "\n")
    return has_failed


def chosen(variable: str, known: list[str]) -> list[str]:
    words = os.environ.get(variable, "").split()
    if not set(words) <= set(known):
        sys.exit(f"campaign: {variable} takes some of: {' '.join(dict.fromkeys(known))}")
    return words or known


def main() -> None:
    kinds = chosen("KINDS", list(KINDS))
    names = chosen("SUBJECTS", [name for each in SUBJECTS for name in (each.library, each.name)])
    subjects = [each for each in SUBJECTS if each.name in names or each.library in names]
    run = failed = 0
    while failed < int(os.environ.get("COUNT", 100)):
        run += 1
        failed += run_faulty(run, kinds, subjects)
        if run > 20 + 4 * failed:
            sys.exit(f"campaign: only {failed} of {run} draws made a job fail")
    for subject in subjects:
        record(KEEP / f"healthy-{subject.name}", subject, subject.sources())


if __name__ == "__main__":
    main()
