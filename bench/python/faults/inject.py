"""Edits a subject's source: to count what it runs, or to put one fault into it."""

import ast
import json
from dataclasses import dataclass
from pathlib import Path
from random import Random

KINDS = ("exception", "loop", "sleep", "collective", "uneven")
PROBE = '__import__("fault_probe")'
WORLD = '__import__("mpi4py.MPI").MPI.COMM_WORLD'
PETSC = '__import__("petsc4py.PETSc").PETSc'
TORCH = '__import__("torch")'

# The new line, by kind. Some stay in the subject's own frame, and some go into a library's.
ACTIONS = {
    "exception": ('raise ValueError("negative density")', '{}["viscosity"]',
                  '__import__("json").loads("{")', 'open("missing.cfg")'),
    "loop": ("while True: pass", "while sum(range(1000)): pass",
             'while __import__("copy").deepcopy([[1.0] * 50] * 50): pass'),
    "sleep": ('__import__("time").sleep(3600)', '__import__("threading").Event().wait(3600)'),
}
LONE_COLLECTIVES = {
    "mpi4py": (f"{WORLD}.Barrier()", f"{WORLD}.allreduce(1.0)", f"{WORLD}.allgather(1.0)"),
    "petsc4py": (f"{PETSC}.COMM_WORLD.barrier()", f"{PETSC}.Vec().createMPI(64).norm()"),
    "h5py": (f'__import__("h5py").File("lone.h5", "w", driver="mpio", comm={WORLD}).close()',),
    "torch": (f"{TORCH}.distributed.barrier()", f"{TORCH}.distributed.all_reduce({TORCH}.ones(1))"),
}

# The methods by which a loop is known to have collectives in it, in lower case.
COLLECTIVE_METHODS = {"allgather", "allreduce", "barrier", "bcast", "gather", "reduce", "all_reduce",
                      "backward", "broadcast", "create_dataset", "create_group", "file"}


def statements(text: str) -> list[ast.stmt]:
    """Those that do some work, and before which a line can be put."""
    lines = text.splitlines()
    declarations = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef, ast.Global, ast.Nonlocal)
    return [node for node in ast.walk(ast.parse(text))
            if isinstance(node, ast.stmt) and not isinstance(node, declarations)
            and not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
            and not lines[node.lineno - 1][:node.col_offset].strip()
            and not lines[node.lineno - 1].lstrip().startswith("elif")]


def is_collective(statement: ast.stmt) -> bool:
    """Whether it makes such a call itself, apart from the statements within it."""
    return any(isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
               and node.func.attr.lower() in COLLECTIVE_METHODS
               for part in ast.iter_child_nodes(statement) if not isinstance(part, ast.stmt)
               for node in ast.walk(part))


def wrap_iterable(lines: list[str], loop: ast.For, opening: str) -> None:
    items = loop.iter
    assert items.end_lineno and items.end_col_offset
    for line, column, text in ((items.end_lineno, items.end_col_offset, "))"),
                               (items.lineno, items.col_offset, f"{opening}(")):
        lines[line - 1] = lines[line - 1][:column] + text + lines[line - 1][column:]


def put_before(lines: list[str], statement: ast.stmt, *new: str) -> None:
    at = statement.lineno - 1
    lines[at:at] = [lines[at][:statement.col_offset] + line for line in new]


def with_counters(name: str, text: str) -> str:
    lines = text.splitlines()
    for statement in sorted(statements(text), key=lambda node: -node.lineno):
        site = f"{name}:{statement.lineno}"
        if isinstance(statement, ast.For):
            wrap_iterable(lines, statement, f"{PROBE}.count_turns({site!r}, ")
        put_before(lines, statement, f"{PROBE}.visit({site!r}, {is_collective(statement)})")
    return "\n".join(lines) + "\n"


@dataclass(frozen=True)
class Fault:
    sources: dict[str, str]
    place: str | None  # FILE:LINE in those. Only a run can tell it for an uneven loop.
    description: str


def draw_fault(random: Random, kind: str, library: str, sources: dict[str, str], rank: int,
               trial: Path) -> Fault | None:
    """Returns None if the rank ran nothing that this kind of fault could strike."""
    counts = json.loads((trial / f"counts-{rank}.json").read_text())
    sites = counts["loops" if kind == "uneven" else "visits"]
    if not sites:
        return None
    site = random.choice(sorted(sites))
    name, line = site.split(":")
    statement = next(node for node in statements(sources[name]) if node.lineno == int(line))
    lines = sources[name].splitlines()
    if kind == "uneven":
        assert isinstance(statement, ast.For)
        visit, turns = random.choice(sites[site])
        change = random.choice((-1, 1))
        wrap_iterable(lines, statement, f"{PROBE}.uneven({rank}, {visit}, {turns}, {change}, ")
        place, action = None, f"{turns + change} turns for {turns} at {site}"
    else:
        visit = random.randint(1, sites[site])
        action = random.choice(LONE_COLLECTIVES[library] if kind == "collective" else ACTIONS[kind])
        put_before(lines, statement, f"if {PROBE}.is_due({rank}, {visit}):", f"    {action}")
        place = f"{name}:{statement.lineno + 1}"
    return Fault({**sources, name: "\n".join(lines) + "\n"}, place, f"visit {visit}, {action}")
