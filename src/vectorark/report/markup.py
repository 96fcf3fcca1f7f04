"""The templates. Every text is escaped and cut, and the page may load only its own style and pictures."""

import base64
import hashlib
from typing import Any

import jinja2
from markupsafe import Markup

from vectorark.report.withheld import Withheld
from vectorark.tables.text import printable

_LONGEST = 400  # characters of one text


def page_template() -> jinja2.Template:
    """With all that it includes already compiled."""
    loader = jinja2.PackageLoader("vectorark.report")
    templates = jinja2.Environment(
        loader=loader,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_inert,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"cut": cut, "number": number, "share": share, "tick": tick, "count": "{:,}".format}
    templates.tests["withheld"] = lambda part: isinstance(part, Withheld)
    style = loader.get_source(templates, "style.css")[0]
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    templates.globals |= {"style": Markup(style), "policy": Markup(policy)}
    return {name: templates.get_template(name) for name in templates.list_templates(["html"])}["page.html"]


def cut(text: str, longest: int) -> str:
    """The middle goes, since both ends of a path tell."""
    return text if len(text) <= longest else f"{text[: longest // 2]}…{text[1 - longest // 2 :]}"


def number(value: float, decimals: int) -> str:
    return f"{value:,.{decimals}f}"


def share(part: float, whole: float) -> str:
    """Never rounded to nothing or to everything."""
    percent = 100 * part / whole if whole else 0
    return "<0.1%" if 0 < percent < 0.1 else ">99.9%" if 99.9 < percent < 100 else f"{round(percent, 1):g}%"


def tick(value: float) -> str:
    size, suffix = next(
        ((size, suffix) for size, suffix in ((1e6, "M"), (1e3, "k")) if value % size == 0 < value), (1, "")
    )
    return f"{value / size:,g}{suffix}"


def _inert(value: Any) -> Any:
    return printable(cut(value, _LONGEST)) if isinstance(value, str) and not isinstance(value, Markup) else value
