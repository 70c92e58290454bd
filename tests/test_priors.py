"""Every cost in the tables of priors decides something, and a slip in one is noticed.

For each, `cases/priors.json` holds an input that comes out differently if the cost is zeroed or
doubled. `python -m tests.test_priors` looks for those that are missing among our other cases.
"""

import json
import sys
from contextlib import contextmanager
from functools import cache
from itertools import chain
from pathlib import Path

import pytest

from scrapy_charset import decode, repair_text, scan_text
from scrapy_charset.decoding import priors as decoding
from scrapy_charset.decoding.resolve import resolve
from scrapy_charset.language import priors as language
from scrapy_charset.text import priors as text
from scrapy_charset.text.evidence import vouched_for
from scrapy_charset.text.repair import repair

from . import test_accuracy
from .samples import labelled
from .test_cases import PAGES, STRINGS, served

WITNESSES = Path(__file__).parent / "cases/priors.json"
TABLES = {"decoding": decoding, "language": language, "text": text}
COSTS = [
    f"{table}.{name}"
    for table, module in TABLES.items()
    for name, value in vars(module).items()
    if isinstance(value, float)
]
SLIPS = {"zeroed": 1e-9, "doubled": 2}  # not quite zero, since some costs divide


def outcome(case):
    """What a user would see of a page, or of a string beside another or with a named encoding."""
    if "body" in case:
        body, guess = case["body"].encode("latin-1"), case.get("detector")
        if guess:
            read = resolve(body, case["header"], detector=lambda data: guess)
        else:
            read = decode(body, case["header"])
        shown = [read.text.rpartition("<p>")[2][:80], read.encoding_used]
        return [*shown, read.confidence] if case.get("confidence") else shown
    if "beside" in case:
        return repair(case["text"], vouched_for(repair(case["beside"]).layers)).text
    if "encoding" in case:
        return repair_text(case["text"], case["encoding"])
    return [repair_text(case["text"]), scan_text(case["text"]).suspect]


def forget(table):
    """Drop what was worked out from a table. The model takes long to load, and needs only one."""
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("scrapy_charset.") else ():
            if hasattr(value, "cache_clear") and depends_on(value.__module__, table):
                value.cache_clear()


def depends_on(module, table):
    _, package, name = [*module.split("."), "", ""][:3]
    if table == "language":
        return name in ("islands", "model", "scoring", "screening")
    return package == table and name in (
        "evidence",
        "islands",
        "misreadings",
        "screening",
        "stories",
    )


@contextmanager
def slipped(cost, slip):
    table, name = cost.split(".")
    right = getattr(TABLES[table], name)
    setattr(TABLES[table], name, right * SLIPS[slip])
    forget(table)
    try:
        yield
    finally:
        setattr(TABLES[table], name, right)
        forget(table)


STORED = json.loads(WITNESSES.read_bytes())


@pytest.mark.parametrize("cost", COSTS)
def test_a_slip_in_the_cost_is_noticed(cost):
    assert STORED[cost]
    for slip, witness in STORED[cost].items():
        assert outcome(witness["case"]) == witness["outcome"]
        with slipped(cost, slip):
            assert outcome(witness["case"]) != witness["outcome"]


@cache
def candidates(kind):
    if kind == "pages":
        named = (served(case)[:2] for case in PAGES["read_right"].values())
        built = chain(test_accuracy.pages(), test_accuracy.latin1_pages())
        both = chain(named, ((body, labelled(label)) for _, body, label, _ in built))
        cases = [{"body": body.decode("latin-1"), "header": header} for body, header in both]
        cases += [{**case, "confidence": True} for case in cases[:200]]
    else:
        named = chain(*(STRINGS[group].values() for group in ("repaired", "left_alone", "suspect")))
        texts = [case if isinstance(case, str) else case[0] for case in named]
        texts += [given for _, given, _ in test_accuracy.strings()]
        cases = [{"text": given} for given in dict.fromkeys(texts)]
    return [(case, outcome(case)) for case in cases]


def find_witness(cost, slip, old):
    kinds = {"decoding": ["pages"], "text": ["strings"], "language": ["strings", "pages"]}
    tried = [(witness["case"], outcome(witness["case"])) for witness in old.values()]
    pools = [candidates(kind) for kind in kinds[cost.split(".")[0]]]
    with slipped(cost, slip):
        for case, right in chain(tried, *pools):
            if outcome(case) != right:
                return {"case": case, "outcome": right}
    print(f"nothing notices {cost} {slip}")
    return None


if __name__ == "__main__":
    for cost in sys.argv[1:] or COSTS:
        found = {slip: find_witness(cost, slip, STORED.get(cost, {})) for slip in SLIPS}
        STORED[cost] = {slip: witness for slip, witness in found.items() if witness}
        kept = {cost: STORED[cost] for cost in COSTS if cost in STORED}
        WITNESSES.write_text(json.dumps(kept, indent=1) + "\n", encoding="utf-8")
