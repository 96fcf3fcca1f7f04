"""Write the report of the project in the working folder."""

from pathlib import Path

from vectorark.lineage.builds import PAGE
from vectorark.report.studio import studio


def write_report(file: Path = PAGE) -> str:
    """Give a line that says where it is."""
    page = report_text().encode(errors="backslashreplace")
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.draft")
    try:
        draft.write_bytes(page)
        draft.replace(file)  # never through a link: an audit's rebuild has one here, to the project's own report
    finally:
        draft.unlink(missing_ok=True)
    return f"report: wrote {file} ({len(page) / 1000:,.0f} kB)"


def report_text() -> str:
    with studio() as draw:
        from vectorark.report.compose import compose  # its libraries load while the child loads its own

        return compose(draw)
