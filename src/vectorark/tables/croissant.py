"""The dataset's description in Croissant 1.0, which catalogues and search engines read."""

import json
from collections.abc import Sequence
from typing import Any

from vectorark.tables.card import About, Column, Credit, digest, licences
from vectorark.tables.publish import Published

_ARROW = "application/vnd.apache.arrow.stream"
_TERMS = (
    "citeAs column equivalentProperty extract field fileObject fileProperty fileSet format includes isLiveDataset "
    "jsonPath key md5 parentField path recordSet references regex repeated replace samplingRate separator source "
    "subField transform"
)
# Written out, so that reading the file fetches nothing.
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: f"cr:{term}" for term in _TERMS.split()},
}


def croissant(published: Published, credits: Sequence[Credit], about: About) -> str:
    """It has no date or address, since its bytes depend on the inputs alone. Add them when you publish it."""
    splits = {split: files for split, files in published.files.items() if files}
    document = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": about.title,
        "description": f"{about.summary} {about.changes}",
        "version": f"1.0.0+{digest(published)[:16]}",
        "identifier": f"sha256:{digest(published)}",
        "license": licences(credits),
        "isBasedOn": [
            {"@type": "sc:CreativeWork", "name": source, "license": licence, "creditText": credit}
            for source, _, kept, licence, credit in credits
            if kept
        ],
        "distribution": [
            *(_file(name, sha256) for files in splits.values() for name, sha256 in files.items()),
            *(
                _node("FileSet", f"{split}-files", encodingFormat=_ARROW, includes=f"{split}-*.arrow")
                for split in splits
            ),
        ],
        "recordSet": [
            _node("RecordSet", split, field=[_field(split, name, column) for name, column in about.columns.items()])
            for split in splits
        ],
    }
    # Catalogues paste this into a page's script element, which a credit must not be able to close.
    return json.dumps(document, indent=1).replace("<", "\\u003c") + "\n"


def _file(name: str, sha256: str) -> dict[str, Any]:
    return _node("FileObject", name, contentUrl=name, encodingFormat=_ARROW, sha256=sha256)


def _field(split: str, name: str, column: Column) -> dict[str, Any]:
    source = {"fileSet": {"@id": f"{split}-files"}, "extract": {"column": name}}
    field = _node("Field", f"{split}/{name}", description=column.about, repeated=column.repeated)
    if isinstance(column.type, str):
        return field | {"dataType": column.type, "source": source}
    parts = [
        _node("Field", f"{split}/{name}/{part}", dataType=kind, source=source | {"transform": {"jsonPath": part}})
        for part, kind in column.type.items()
    ]
    return field | {"subField": parts}


def _node(kind: str, name: str, **properties: Any) -> dict[str, Any]:
    return {"@type": f"cr:{kind}", "@id": name, "name": name, **properties}
