"""`vectorark audit`: check a finished build."""

import json
import sys

import click

from vectorark.cli.project import echo_lines, in_project

_SHOWN = 20


@click.command()
@click.option("--sample", type=click.IntRange(min=0), default=64, show_default=True, help="Rows to build again.")
@click.option("--seed", type=int, default=0, show_default=True, help="Chooses the sample.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every problem.")
def audit(sample: int, seed: int, as_json: bool) -> None:
    """Check hashes, row accounting and leakage, and rebuild a sample bit for bit.

    The exit status is 1 on any mismatch. Nothing is repaired or deleted.
    """
    from vectorark.lineage.audit.checks import Audit  # loads Numba, which --help can do without

    findings = []
    with in_project():
        for finding in Audit(sample, seed).findings():
            findings.append(finding)
            check, scope, problems = finding
            if not as_json:
                more = [f"and {len(problems) - _SHOWN:,} more"] if len(problems) > _SHOWN else []
                echo_lines([f"{check:<8} {'FAILED' if problems else 'ok':<7}{scope}"])
                echo_lines(f"  {line}" for line in problems[:_SHOWN] + more)
    passed = not any(finding.problems for finding in findings)
    if as_json:
        click.echo(json.dumps({"passed": passed, "checks": [finding._asdict() for finding in findings]}, indent=2))
    sys.exit(0 if passed else 1)
