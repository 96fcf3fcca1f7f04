import os
import uuid
from contextlib import suppress

import pytest

from vectorark.tables import bucket

SLOW_FIRST = "test_run.py", "test_on_ray.py", "test_project.py", "test_faults.py", "test_stage.py", "test_takedown.py"
SLOW_FIRST += "test_on_a_cluster.py", "test_fresh_clone.py", "test_glyphs.py", "test_pipeline.py"


def pytest_collection_modifyitems(items):
    """A long file that starts last would leave the other workers idle."""
    items.sort(key=lambda item: item.path.name not in SLOW_FIRST)


@pytest.fixture
def s3(monkeypatch, tmp_path):
    """An empty prefix on the server that `.ci/with-s3` starts. Nothing else of AWS is known or asked."""
    if "TEST_S3_PORT" not in os.environ:
        pytest.skip("no S3 server is running; `.ci/with-s3 make test` starts one")
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    (tmp_path / "aws").touch()
    settings = {
        "ENDPOINT_URL": f"http://127.0.0.1:{os.environ['TEST_S3_PORT']}",
        "ACCESS_KEY_ID": "test",
        "SECRET_ACCESS_KEY": "test",
        "DEFAULT_REGION": "us-east-1",
        "EC2_METADATA_DISABLED": "true",
        "CONFIG_FILE": str(tmp_path / "aws"),
        "SHARED_CREDENTIALS_FILE": str(tmp_path / "aws"),
    }
    for name, value in settings.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    bucket._client.cache_clear()
    errors = bucket._client().exceptions
    with suppress(errors.BucketAlreadyOwnedByYou, errors.BucketAlreadyExists):
        bucket._client().create_bucket(Bucket="test")
    return f"s3://test/{uuid.uuid4().hex}"
