"""Every system on all of SVGenius, as a Markdown table.

python benchmarks/svgenius.py CORPORA/svgenius.zip PROJECT

A new project trains the default model on the demo corpus. One that exists keeps its sources and its recipe.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from ruamel.yaml import YAML

TIERS = "easy", "medium", "hard"
SYSTEMS = ["model", "model_best", "model_free", "combined", "vtracer", "round_trip"]
FORMATS = {"failed": "d", "ssim": ".4f", "mse": ".5f", "lpips": ".4f", "dino": ".4f", "chamfer": ".2f"}
FORMATS |= {"segments": ".0f", "rq": ".2f"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("svgenius", type=Path)
    parser.add_argument("project", type=Path)
    arguments, yaml, tool = parser.parse_args(), YAML(), Path(sys.executable).with_name
    if not arguments.project.exists():
        subprocess.run([tool("vectorark"), "init", arguments.project], check=True, stdout=sys.stderr)
    params = yaml.load(arguments.project / "params.yaml")
    source = {"path": str(arguments.svgenius.resolve()), "licence": "Apache-2.0", "benchmark": True}
    params["sources"]["svgenius"] = source
    benchmarks = {"svgenius": {"source": "svgenius", "tiers": list(TIERS)}}
    params["evaluate"].update(benchmarks=benchmarks, systems=SYSTEMS, max_rows=None)
    yaml.dump(params, arguments.project / "params.yaml")
    subprocess.run([tool("dvc"), "repro", "evaluate"], cwd=arguments.project, check=True, stdout=sys.stderr)

    report = json.loads((arguments.project / "reports/eval.json").read_text())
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
