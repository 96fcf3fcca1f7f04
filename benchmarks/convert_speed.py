"""CPU time a file for normalise and polygonise, beside picosvg on the same files in the same run.

python benchmarks/convert_speed.py twemoji.zip openmoji.zip --rows 1000
"""

import argparse
import json
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import cv2
from corpora import read_corpus
from picosvg.svg import SVG

from vectorark.polygon.polygonise import polygonise
from vectorark.rejection import Rejected
from vectorark.svg.assemble import assemble
from vectorark.svg.check import mismatch
from vectorark.svg.read.scene import read_scene

BATCH = 50  # the two take turns, so that both meet the same load


def time_batch(files, seconds):
    def timed(step, work, inputs):
        start, results = time.process_time(), []
        for item in inputs:
            with suppress(Rejected, ValueError):  # picosvg's refusals are ValueErrors
                results.append((item, work(item)))
        seconds[step] += time.process_time() - start
        return results

    timed("picosvg", lambda data: SVG.fromstring(data).topicosvg().tostring(), files)
    drawings = timed("assemble", assemble, [scene for _, scene in timed("read", read_scene, files)])
    timed("polygonise", polygonise, [drawing for _, drawing in drawings])
    timed("render check", lambda pair: mismatch(pair[1], pair[0].reference), drawings)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--rows", type=int, default=1000)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    for corpus in arguments.corpora:
        files, seconds = [data for _, data in read_corpus(corpus, arguments.rows)], Counter()
        time_batch(files[: 4 * BATCH], Counter())  # compiles the kernels, or loads them
        for start in range(0, len(files), BATCH):
            time_batch(files[start : start + BATCH], seconds)
        ratio = seconds["picosvg"] / (seconds["read"] + seconds["assemble"] + seconds["polygonise"])
        milliseconds = {step: round(spent / len(files) * 1e3, 2) for step, spent in seconds.items()}
        print(json.dumps({"corpus": corpus.stem, "files": len(files), **milliseconds, "ratio": round(ratio, 1)}))
