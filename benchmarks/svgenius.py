"""Every system on all of SVGenius, as a Markdown table.

A new project trains the default model on the demo corpus. One that exists keeps its sources and its recipe.
"""

import json
from pathlib import Path

from commands import configure, run
from options import parser_of
from projects import create

from vectorark.polygon.tiers import TIERS

SYSTEMS = ["model", "model_best", "model_free", "combined", "vtracer", "round_trip"]
FORMATS = {"failed": "d", "ssim": ".4f", "mse": ".5f", "lpips": ".4f", "dino": ".4f", "chamfer": ".2f"}
FORMATS |= {"segments": ".0f", "rq": ".2f"}


def main():
    parser = parser_of(__doc__)
    parser.add_argument("svgenius", type=Path)
    parser.add_argument("project", type=Path)
    parser.add_argument("--files", type=int, help="score only a seeded sample")
    options = parser.parse_args()
    if not options.project.exists():
        create(options.project)
    source = {"path": str(options.svgenius.resolve()), "licence": "Apache-2.0", "benchmark": True}
    benchmarks = {"svgenius": {"source": "svgenius", "tiers": list(TIERS)}}
    evaluate = {"benchmarks": benchmarks, "systems": SYSTEMS, "max_rows": options.files}
    configure(options.project, sources={"svgenius": source}, evaluate=evaluate)
    run(options.project, "dvc", "repro", "evaluate")

    report = json.loads((options.project / "reports/eval.json").read_text())
    print("| System | Tier |", " | ".join(FORMATS), "|\n|" + "---|" * (len(FORMATS) + 2))
    for system, scores in report["benchmarks"]["svgenius"]["clean"].items():
        for tier in TIERS:
            values = ((scores["tiers"][tier][name], form) for name, form in FORMATS.items())
            cells = (
                "" if value is None else format(value, form).replace("0.", ".", value < 1) for value, form in values
            )
            print(f"| `{system}` | {tier} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
