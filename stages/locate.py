"""Link the installed library and tools into the project, where `check` can depend on them."""

from vectorark.pipeline.installed import link_installation

if __name__ == "__main__":
    link_installation()
