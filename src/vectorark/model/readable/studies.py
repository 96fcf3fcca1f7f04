"""A study trains variants of the recipe from several seeds. This gathers their scores into a table."""

import json
from pathlib import Path
from statistics import fmean, stdev

from pydantic import Field

from vectorark.model.readable.params import Seed
from vectorark.settings import Section

_DECIMALS = {"ssim": 3, "l1": 4, "siou": 3, "spi": 3, "ess": 1, "rq": 3, "elements": 1, "segments": 1}


class Variant(Section):
    name: str = Field(pattern=r"^\w[\w.-]*$")
    changes: str  # to the recipe: `section.key=value`, parted by spaces


class Study(Section):
    variants: tuple[Variant, ...] = Field(min_length=1)
    seeds: tuple[Seed, ...] = Field(min_length=1)


def write_table(study: Study, trials: Path, report: Path) -> None:
    """From `<name>-<seed>.json` in `trials`, write the means to `report`, and a Markdown table beside it."""
    means, lines = {}, [f"| Variant | {' | '.join(_DECIMALS)} |", "|---" * (len(_DECIMALS) + 1) + "|"]
    for name in (variant.name for variant in study.variants):
        runs = [json.loads((trials / f"{name}-{seed}.json").read_bytes())["trial"] for seed in study.seeds]
        columns = {metric: [run[metric] for run in runs] for metric in runs[0]}
        means[name] = {metric: round(fmean(values), 6) for metric, values in columns.items()}
        lines.append(f"| {name} | {' | '.join(_cell(columns[key], places) for key, places in _DECIMALS.items())} |")
    report.parent.mkdir(parents=True, exist_ok=True)
    report.write_text(json.dumps(means, indent=1) + "\n")
    report.with_suffix(".md").write_text("\n".join(lines) + "\n")


def _cell(values: list[float], decimals: int) -> str:
    return f"{fmean(values):.{decimals}f}" + (f" ± {stdev(values):.{decimals}f}" if len(values) > 1 else "")
