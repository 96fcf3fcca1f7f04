import subprocess
import sys

PROGRAM = """
import sys
import pyarrow as pa
from vectorark.tables.startup import spare_pandas

spare_pandas()
table = pa.table({"a": [1, 2]})
assert "pandas" not in sys.modules
assert pa.table(table.to_pandas()).to_pydict() == {"a": [1, 2]}
"""


def test_pandas_is_imported_only_when_a_frame_is_wanted():
    assert subprocess.run([sys.executable, "-c", PROGRAM], check=False).returncode == 0
