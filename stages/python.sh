#!/bin/sh
# Run the Python that DVC itself runs on, so that `.venv/bin/dvc repro` works without activating anything.
# DVC is this script's parent, or its grandparent if a shell stands between them.
pid=$PPID
export OPENBLAS_THREAD_TIMEOUT=4  # or importing NumPy sets every core spinning for a tenth of a second
for _ in parent grandparent; do
    [ -r "/proc/$pid/cmdline" ] || break
    python=$(tr '\0' '\n' < "/proc/$pid/cmdline" | head -n 1)
    case $python in
        */python*) [ -x "${python%/*}/vectorark" ] && exec "$python" "$@" ;;
    esac
    pid=$(sed -n 's/^PPid:[[:space:]]*//p' "/proc/$pid/status")
done

# There is no /proc, or DVC is installed apart from vectorark.
PATH=${VIRTUAL_ENV:-.venv}/bin:$PATH
exec python3 "$@"
