"""One scheduled run. Its commit is the point of no return: before it the promoted model is never touched."""

import json
import shutil
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from vectorark.lineage.builds import CURATED, DATASET, NORMALISED, REPORT
from vectorark.model.ancestry import curated_rows, pin_text, trained_on, unseen_ids
from vectorark.model.extra import TRAINING, require_train_extra
from vectorark.model.record import checkpoint_digest, read_record
from vectorark.pipeline.takedowns import TAKEDOWNS, read_takedowns
from vectorark.retraining import repository
from vectorark.retraining.decision import objections, shrunk_sources
from vectorark.retraining.folders import adopt_draft, draft_of, write_draft
from vectorark.settings import Settings, load_settings
from vectorark.tables.dataset import read_split
from vectorark.tables.dvc_hashes import file_md5s, folder_md5, pointed_to
from vectorark.tables.errors import BuildError
from vectorark.tables.guard import mend_torn_files
from vectorark.tables.shards import read_manifest
from vectorark.tables.store import digest_of

CANDIDATE, PROMOTED, PARENT = Path("models/vectorizer"), Path("models/promoted"), Path("models/parent")
PIN = Path("training/parent.json")
BUILD_REPORT = Path(REPORT)
_DEFINITION = ("params.yaml", "dvc.yaml", "stages", "training", "eval", str(TAKEDOWNS), f":!{PIN}")

Record = dict[str, Any]


def retrain(*, from_current: bool, allow_shrink: bool, force: bool, push: bool) -> None:
    settings = load_settings()
    require_train_extra("retraining", packages=TRAINING)
    with repository.locked():
        repository.require_branch()
        mend_torn_files()  # in a container, the guard is killed along with DVC
        last = repository.last_record()
        current = _current_model(last)
        sources, shrunk = _rebuild(settings, last, allow_shrink)
        data = _data_digest()
        basis = digest_of([data, settings.model_dump(include={"train", "evaluate", "retrain"})])
        if last and last["basis"] == basis and not (force or shrunk):
            print(f"retrain: nothing is new since run {last['run']}")
        else:
            record = {"format": repository.FORMAT, "run": last["run"] + 1 if last else 1, "basis": basis}
            record |= {"data_digest": data, "sources": sources}
            _train(_parent(current) if from_current else None, data, sources)
            _conclude(record | _judge(settings, current))
        if push:
            repository.dvc("push")  # first, so that no pushed commit names data that the remote lacks
            repository.git("push")


def _current_model(last: Record | None) -> str | None:
    """The promoted model's digest, after finishing a promotion that was committed and then cut short."""
    draft = draft_of(PROMOTED)
    if last and last["promoted"] and draft.exists():
        with suppress(BuildError, ValueError):
            if checkpoint_digest(draft) == last["candidate"]:
                adopt_draft(PROMOTED)
    shutil.rmtree(draft, ignore_errors=True)
    pointer = _pointer(PROMOTED)
    if pointer.exists() and dict(pointed_to(pointer)) != {str(PROMOTED): folder_md5(file_md5s(PROMOTED))}:
        raise BuildError(f"{PROMOTED} is not the model that {pointer} names; run `dvc pull`, or delete that file")
    return checkpoint_digest(PROMOTED) if PROMOTED.exists() else None


def _parent(current: str | None) -> str | None:
    if current and trained_on(PROMOTED, read_takedowns()):
        print("retrain: the promoted model learnt from a drawing that was taken down; starting without it")
        return None
    return current


def _rebuild(settings: Settings, last: Record | None, allow_shrink: bool) -> tuple[Record, bool]:
    """Each source's counts, and whether any has shrunk. They are checked while the last dataset still stands."""
    before = last["sources"] if last else _counts_of_last_build()
    repository.dvc("repro", "normalise")
    sources = _counts()
    shrunk = shrunk_sources(before, sources, settings.retrain.max_shrink)
    if shrunk and not allow_shrink:
        advice = f"retrain.max_shrink is {settings.retrain.max_shrink:g}; if this is meant, run with --allow-shrink"
        raise BuildError("\n  ".join([*shrunk, advice]))
    repository.dvc("repro", "render")
    return sources, bool(shrunk)


def _counts() -> Record:
    sources: Record = {}
    for shard in read_manifest(NORMALISED):
        counts = sources.setdefault(shard.source, {"inputs": 0, "readable": 0})
        counts["inputs"] += shard.rows
        counts["readable"] += shard.kept
    return sources


def _data_digest() -> str:
    return str(json.loads(BUILD_REPORT.read_text())["digest"])


def _counts_of_last_build() -> Record:
    sources = json.loads(BUILD_REPORT.read_text())["sources"] if BUILD_REPORT.exists() else {}
    return {name: {"inputs": counts["inputs"]} for name, counts in sources.items()}


def _train(parent: str | None, data: str, sources: Record) -> None:
    """Every `dvc repro` reads the sources again, and only the first reading was checked."""
    _set_parent(parent)
    repository.dvc("repro")
    if (_data_digest(), _counts()) != (data, sources):
        raise BuildError("a source changed during the run, so nothing was promoted; run again once it is complete")


def _judge(settings: Settings, current: str | None) -> Record:
    from vectorark.evaluation.benchmarks import items_of_views
    from vectorark.retraining.comparison import sample_tiers, score_tiers

    models = {"candidate": CANDIDATE} | ({"incumbent": PROMOTED} if current else {})
    test, rules, params = curated_rows(Path(CURATED), "test"), settings.retrain, settings.evaluate
    unseen = unseen_ids(test, list(models.values()))
    most = params.max_rows and max(params.max_rows, rules.min_rows)
    views = read_split(DATASET, "test")
    rows = items_of_views(views, sample_tiers(views, unseen, most, params.seed))
    scores = {role: score_tiers(folder, rows, settings) for role, folder in models.items()}
    candidate, against = checkpoint_digest(CANDIDATE), objections(scores["candidate"], scores.get("incumbent"), rules)
    if candidate == current:
        against = ["it is the promoted model already"]
    return {
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "uncommitted": repository.uncommitted(_DEFINITION),
        "candidate": candidate,
        "parent": read_record(CANDIDATE)["parent"],
        "incumbent": current,
        "promoted": not against,
        "objections": against,
        "rules": rules.model_dump(),
        "test_rows": {"all": test.num_rows, "unseen": len(unseen), "scored": len(rows)},
        "scores": scores,
    }


def _set_parent(parent: str | None) -> None:
    """The parent is a copy, so that a promotion does not put the train stage out of date."""
    if parent:
        write_draft(PROMOTED, PARENT)
        adopt_draft(PARENT)
        _pointer(PARENT).unlink(missing_ok=True)
        if _pointer(PROMOTED).exists():
            _pointer(PARENT).write_text(_pointer(PROMOTED).read_text().replace(PROMOTED.name, PARENT.name))
    PIN.write_text(pin_text(parent))


def _conclude(record: Record) -> None:
    file = repository.RECORDS / f"{record['run']:04}.json"
    written = {file: json.dumps(record, indent=2) + "\n"}
    if record["promoted"]:
        write_draft(CANDIDATE, PROMOTED)
        written[_pointer(PROMOTED)] = repository.pointer_text(CANDIDATE, f"../{PROMOTED}")
    verdict = f"{'promote' if record['promoted'] else 'do not promote'} model {record['candidate'][:12]}"
    others = [*repository.built_files(), *filter(Path.exists, (PIN, _pointer(PARENT)))]
    repository.commit(
        written, others, "\n".join([f"Retraining run {record['run']}: {verdict}", "", *record["objections"]])
    )
    if record["promoted"]:
        adopt_draft(PROMOTED)
    outcome = f"promoted to {PROMOTED}" if record["promoted"] else "not promoted"
    print(f"retrain: model {record['candidate'][:12]} was {outcome}; see {file}", *record["objections"], sep="\n  ")
    if any(tier["rows"] < record["rules"]["min_rows"] for tier in record["scores"]["candidate"].values()):
        print(f"retrain: add drawings of those tiers, or lower retrain.min_rows; the model is in {CANDIDATE}")
    if record["uncommitted"]:
        print(f"retrain: the run used your uncommitted {', '.join(record['uncommitted'])}; commit to reproduce it")


def _pointer(folder: Path) -> Path:
    """Not beside the folder: DVC does not look for these where git does not."""
    return repository.RECORDS / f"{folder.name}.dvc"
