"""Spare a stage's process the seconds that torch and transformers take to start."""

import ctypes
import gc
import sys
from importlib import import_module
from pathlib import Path


def preload(module: str) -> None:
    """Python would search its million objects for cycles again and again, which is a third of the import's time.

    Whatever is alive afterwards is never searched again, so this is for our own processes and not for the API.
    """
    if module not in sys.modules and gc.isenabled():
        gc.disable()
        try:
            import_module(module)
            gc.freeze()
        finally:
            gc.enable()


def preload_transformers() -> None:
    """And switch off its bars for reading and writing weights, though not the hub's for downloads."""
    preload("transformers.modeling_utils")  # the package is lazy, and this brings most of what any model needs
    from huggingface_hub.utils.tqdm import are_progress_bars_disabled, enable_progress_bars
    from transformers.utils.logging import disable_progress_bar

    shows_downloads = not are_progress_bars_disabled()
    disable_progress_bar()
    if shows_downloads:
        enable_progress_bars()


def has_gpu() -> bool:
    """Torch is asked only where there is a driver, NVIDIA's or AMD's."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        if not Path("/dev/kfd").exists():
            return False
    preload("torch")
    import torch

    return torch.cuda.is_available()
