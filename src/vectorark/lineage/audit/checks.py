"""The audit's four checks, in order. A fault that stops one does not stop the next."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import yaml

from vectorark.lineage.audit import accounting, hashes, leakage
from vectorark.lineage.audit.rebuild import choose, rebuild
from vectorark.lineage.builds import DATASET, LEDGER, provenance_of, require_build
from vectorark.lineage.reading import dataset_files
from vectorark.tables.code import LIBRARY, Code, differences
from vectorark.tables.dataset import read_ledger
from vectorark.tables.errors import BuildError
from vectorark.tables.history import workspace
from vectorark.tables.shards import IDENTITY

# What a damaged file makes a reader raise.
_UNREADABLE = (OSError, ValueError, LookupError, TypeError, AttributeError, pa.ArrowException, yaml.YAMLError)


class Finding(NamedTuple):
    check: str
    scope: str  # what was looked at
    problems: list[str]


class Audit:
    def __init__(self, sample: int, seed: int) -> None:
        require_build(build := workspace())
        self.build, self.provenance, self.sample, self.seed = build, provenance_of(build), sample, seed
        self._faults: list[str] = []
        self._rebuilt = 0

    def findings(self) -> Iterator[Finding]:
        checks = hashes.against_lock, hashes.in_step
        problems = [problem for check in checks for problem in _tried(check, self.build, self.provenance)]
        problems += _tried(hashes.against_manifests, self.provenance)
        problems += _tried(hashes.against_descriptions, self.provenance)
        yield Finding("hashes", "every output", problems)
        yield Finding("rows", "every input, through each stage", _tried(self._accounts))
        yield Finding("leakage", "every training row", _tried(self._leaks))
        problems = _tried(self._rebuild)
        yield Finding("rebuild", f"{self._rebuilt:,} rows, seed {self.seed}", problems)

    @cached_property
    def _inputs(self) -> pa.Table:
        return accounting.follow_rows(self.provenance, self._faults)

    @cached_property
    def _ledger(self) -> pa.Table:
        ledger = read_ledger(LEDGER)
        ledger.validate(full=True)
        return ledger

    @cached_property
    def _views(self) -> pa.Table:
        return pa.concat_tables(
            table.select([*IDENTITY, "tier"]).append_column("split", pa.repeat(split, len(table)))
            for split, table in dataset_files(DATASET)
        )

    def _accounts(self) -> Iterator[str]:
        first, *_, last = self.provenance.stages
        inputs, each = self._inputs, self.provenance.settings["render"]["views"]
        yield from self._faults
        yield from accounting.ledger_faults(self._ledger, inputs, last)
        yield from accounting.dataset_faults(self._views, self._ledger, inputs, each)
        yield from accounting.report_faults(self._views, self._ledger)
        yield from accounting.takedown_faults(inputs, first)

    def _leaks(self) -> Iterator[str]:
        benchmarks = [name for name, source in self.provenance.settings["sources"].items() if source["benchmark"]]
        yield from leakage.leaks_by_keys(self._views, self._inputs, benchmarks)
        pairs, differing = self._outcome
        yield from (str(pair) for pair in pairs if pair.train in differing or pair.held_out in differing)

    def _rebuild(self) -> Iterator[str]:
        differing = self._outcome[1]
        yield from (f"row {name} comes out with another {place}" for name, place in differing.items())
        if differing and (changed := self._changed_code()):
            yield f"these have changed since the build, which may be the cause: {', '.join(changed)}"

    @cached_property
    def _outcome(self) -> tuple[list[leakage.Pair], dict[str, str]]:
        """The rows that look like leaks join the sample."""
        pairs = leakage.lookalikes()
        ids = choose(self._ledger, self.sample, self.seed, next(iter(self.provenance.stages)))
        ids |= {name for pair in pairs for name in (pair.train, pair.held_out)}
        self._rebuilt = len(ids)
        return pairs, rebuild(self.build, self.provenance, ids)

    def _changed_code(self) -> list[str]:
        changed = set()
        for stage in list(self.provenance.stages.values())[1:]:
            changed |= set(differences(Code({}, {}, stage.tools)))
            for name, sha256 in stage.code.items():
                file = LIBRARY.parent / name if name.startswith(f"{LIBRARY.name}/") else Path(name)
                if not file.exists() or hashlib.sha256(file.read_bytes()).hexdigest() != sha256:
                    changed.add(name)
        return sorted(changed)


def _tried(check: Callable[..., Iterable[str]], *arguments: object) -> list[str]:
    problems: dict[str, None] = {}
    try:
        for problem in check(*arguments):
            problems[problem] = None
    except BuildError as error:
        problems[str(error)] = None
    except _UNREADABLE as error:
        problems[f"the check could not finish: {type(error).__name__}: {error}"] = None
    return list(problems)
