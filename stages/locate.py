"""Link the installed library and tools into the project, where `check` can depend on them."""

from vectorark.pipeline.installed import link_installation
from vectorark.tables.orphan import end_with_dvc

if __name__ == "__main__":
    end_with_dvc()
    link_installation()
