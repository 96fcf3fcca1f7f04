from concurrent.futures import ThreadPoolExecutor

from vectorark.retraining import folders
from vectorark.retraining.folders import adopt_draft, write_draft


def replace(tmp_path, times):
    (tmp_path / "new").mkdir(exist_ok=True)
    for number in range(times):
        (tmp_path / "new/weights").write_text(f"version {number}")
        write_draft(tmp_path / "new", tmp_path / "promoted")
        adopt_draft(tmp_path / "promoted")


def test_the_folder_is_never_absent_while_it_is_replaced(tmp_path):
    replace(tmp_path, 1)
    with ThreadPoolExecutor() as pool:
        replacing = pool.submit(replace, tmp_path, 30)
        while not replacing.done():
            assert (tmp_path / "promoted").is_dir()
    assert (tmp_path / "promoted/weights").read_text() == "version 29"


def test_two_renames_serve_where_folders_cannot_be_exchanged(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "_exchange", lambda *_: False)
    replace(tmp_path, 3)
    assert (tmp_path / "promoted/weights").read_text() == "version 2"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["new", "promoted"]
