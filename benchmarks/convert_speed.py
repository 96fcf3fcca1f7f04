"""CPU time a file for normalise and polygonise, beside picosvg on the same files in the same run."""

import json
import time
from collections import Counter
from contextlib import suppress

import cv2
from corpora import read_corpus
from options import corpus_parser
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


def main():
    parser = corpus_parser(__doc__, files=1000)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    for corpus in options.corpora:
        files, seconds = [data for _, data in read_corpus(corpus, options.files)], Counter()
        time_batch(files[:BATCH], Counter())  # compiles the kernels, or loads them
        for start in range(0, len(files), BATCH):
            time_batch(files[start : start + BATCH], seconds)
        ratio = seconds["picosvg"] / (seconds["read"] + seconds["assemble"] + seconds["polygonise"])
        milliseconds = {step: round(spent / len(files) * 1e3, 2) for step, spent in seconds.items()}
        print(json.dumps({"corpus": corpus.stem, "files": len(files), **milliseconds, "ratio": round(ratio, 1)}))


if __name__ == "__main__":
    main()
