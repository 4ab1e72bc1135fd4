#!/usr/bin/env python3
"""Compares the catalogue with tables of rocprofiler-sdk's definitions.

The folder holds basic.tsv (name, block, event, targets) and derived.tsv (name, formula, targets), and
changes.tsv, whose rows of either kind add to those or replace them. Two formulas mean the same if they give
exactly the same values for the same arbitrary counts.
"""

import argparse
import ast
import csv
import json
import operator
import random
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path

Row = dict[str, str]
Vector = list[Fraction]

# The tables also name whole generations, which no GPU calls itself.
GENERATIONS = {"gfx9": "gfx900", "gfx10": "gfx1030", "gfx11": "gfx1100", "gfx12": "gfx1200"}
UNSUPPORTED = {"gfx1250"}
# The tables give RDNA1 the GL2C ids of RDNA2. These are its own, from PAL.
CORRECTIONS = {("gfx1010", "GL2C_" + name): event for name, event in {
    "HIT": 34, "MISS": 35, "MC_WRREQ": 75, "EA_WRREQ_64B": 76, "MC_WRREQ_STALL": 79, "MC_RDREQ": 87,
    "EA_RDREQ_32B": 89, "EA_RDREQ_64B": 90, "EA_RDREQ_96B": 91, "EA_RDREQ_128B": 92}.items()}

OPERATORS: dict[type, Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
REDUCTIONS: dict[str, Callable[[Vector], Fraction]] = {
    "sum": lambda values: sum(values, Fraction()), "avr": statistics.mean, "min": min, "max": max}


def arbitrary(name: str) -> Vector:
    """The same values for the same name: one for a property, three for a counter."""
    source = random.Random(name)
    return [Fraction(source.randrange(1, 10**9)) for _ in range(1 if name.islower() else 3)]


def evaluate(node: ast.expr, formulas: dict[str, str]) -> Vector:
    match node:
        case ast.Constant(value):
            return [Fraction(str(value))]
        case ast.Name(name):
            return value_of(name, formulas)
        case ast.BinOp(left, op, right):
            a, b = evaluate(left, formulas), evaluate(right, formulas)
            return [OPERATORS[type(op)](a[i % len(a)], b[i % len(b)]) for i in range(max(len(a), len(b)))]
        case ast.Call(ast.Name("reduce"), [operand, ast.Name(how)]):
            return [REDUCTIONS[how](evaluate(operand, formulas))]
        case ast.Call(ast.Name("accumulate")):
            return arbitrary(ast.unparse(node))
    raise ValueError(f"cannot evaluate {ast.unparse(node)}")


def value_of(name: str, formulas: dict[str, str]) -> Vector:
    if name not in formulas:
        return arbitrary(name)
    return evaluate(ast.parse(formulas[name].strip(), mode="eval").body, formulas)


def disagreements(aqlprof: Path, target: str, basic: list[Row], derived: list[Row]) -> Iterator[str]:
    gpu = ["--gpu", GENERATIONS.get(target, target)]
    listing = json.loads(subprocess.check_output([str(aqlprof), "list", "--json", *gpu]))
    counters = {each["name"]: (each["block"], each["event"]) for each in listing["counters"]}
    for row in basic:
        name = row["name"]
        wanted = (row["block"], CORRECTIONS.get((target, name), int(row["event"])))
        if counters.get(name) != wanted:
            yield f"{target}: {name} is {counters.get(name, 'missing')}, not {wanted}"

    ours = {each["name"]: each["formula"] for each in listing["metrics"]}
    theirs = {row["name"]: row["formula"] for row in derived}
    for name, formula in theirs.items():
        if name not in ours or value_of(name, ours) != value_of(name, theirs):
            yield f"{target}: {name} is {ours.get(name, 'missing')}, not {formula}"

    # The planner has the library build packets for each event that it is given.
    events = [f"{row['block']}:{row['event']}" for row in basic]
    plan = subprocess.run([str(aqlprof), "plan", *gpu, *events], capture_output=True, text=True)
    if plan.returncode != 0:
        yield f"{target}: {plan.stderr.strip()}"


def read_table(path: Path) -> list[Row]:
    with path.open(newline="") as file:
        return list(csv.DictReader((line for line in file if not line.startswith("#")), delimiter="\t"))


def rows_for(target: str, rows: list[Row]) -> list[Row]:
    """The last row of each name."""
    return list({row["name"]: row for row in rows if target in row["targets"].split()}.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aqlprof", type=Path, help="the aqlprof command")
    parser.add_argument("folder", type=Path, help="holds basic.tsv, derived.tsv and changes.tsv")
    arguments = parser.parse_args()

    basic, derived = (read_table(arguments.folder / name) for name in ("basic.tsv", "derived.tsv"))
    if not basic or not derived:
        parser.error(f"a table in {arguments.folder} is empty")
    changes = read_table(arguments.folder / "changes.tsv")
    basic += [row for row in changes if row["block"]]
    derived += [row for row in changes if row["formula"]]
    aqlprof = arguments.aqlprof.resolve()
    targets = sorted({target for row in basic + derived for target in row["targets"].split()} - UNSUPPORTED)
    problems: list[str] = []
    for target in targets:
        problems += disagreements(aqlprof, target, rows_for(target, basic), rows_for(target, derived))
    print(*problems, f"{len(basic)} counter rows, {len(derived)} metric rows, {len(problems)} disagreements",
          sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
