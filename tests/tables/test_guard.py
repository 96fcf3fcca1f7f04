import pytest

from vectorark.tables.guard import BUSY, LOCK, mend_torn_files

WHOLE = "schema: '2.0'\nstages:\n  check:\n    cmd: python\n"


@pytest.mark.parametrize("length", [0, 11, WHOLE.index("  check"), len(WHOLE)])
def test_only_a_torn_file_is_dropped(length):
    BUSY.parent.mkdir(parents=True)
    BUSY.write_text("{}" if length == len(WHOLE) else '{"re')
    LOCK.write_text(WHOLE[:length])
    mend_torn_files()
    assert BUSY.exists() == LOCK.exists() == (length == len(WHOLE))
