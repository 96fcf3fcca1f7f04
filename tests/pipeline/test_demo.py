import zipfile

import pytest

from vectorark.pipeline.demo import write_sample


@pytest.mark.parametrize("collection", ["lucide", "heroicons", "openmoji"])
def test_a_sample_is_repeatable_and_part_of_any_larger_one(collection, tmp_path):
    for name, size in {"small": 5, "again": 5, "large": 9}.items():
        write_sample(collection, size, tmp_path / name)
    assert (tmp_path / "small").read_bytes() == (tmp_path / "again").read_bytes()
    with zipfile.ZipFile(tmp_path / "small") as small, zipfile.ZipFile(tmp_path / "large") as large:
        assert len(small.namelist()) == 5
        assert set(small.namelist()) < set(large.namelist())
        assert all(b"<svg" in small.read(name) for name in small.namelist())
