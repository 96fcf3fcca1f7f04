# A stage reruns when its data, its parameters or its file in .vectorark/versions changes. That file lists the
# library code and the tools that the stage's script imports.
#
# An output marked `persist` keeps DVC from restoring the stage out of its run cache, which it never checks for damage.
vars:
  - python: sh stages/python.sh

stages:
  locate:
    cmd: ${python} stages/locate.py
    outs:
      # Seen through a link: if the installation has moved, this is missing and the links are made again.
      - .vectorark/installed/library/py.typed: {cache: false, persist: true}

  check:
    cmd: ${python} stages/check.py
    deps: [.vectorark/installed/library, .vectorark/installed/packages, params.yaml, stages, training, eval]
    outs:
      - .vectorark/versions: {cache: false}
      - .vectorark/images/README: {cache: false}  # `evaluate` depends on this folder, even with no images

  demo:
    foreach: ${demo}
    do:
      cmd: ${python} stages/demo.py ${key} ${item}
      deps: [stages/demo.py, .vectorark/versions/demo.json]
      outs:
        - data/demo/${key}.zip

  ingest:
    foreach: ${sources}
    do:
      cmd: ${python} stages/ingest.py ${key}
      deps:
        - stages/ingest.py
        - .vectorark/versions/ingest.json
        - takedowns.jsonl
        - ${item.path}
      params:
        - ingest
        - sources.${key}
      outs:
        - data/ingested/${key}: {persist: true}

  normalise:
    cmd: ${python} stages/normalise.py
    deps: [stages/normalise.py, .vectorark/versions/normalise.json, data/ingested]
    outs:
      - data/normalised
      - quarantine/normalise.jsonl: {cache: false, persist: true}

  polygonise:
    cmd: ${python} stages/polygonise.py
    deps: [stages/polygonise.py, .vectorark/versions/polygonise.json, data/normalised]
    params: [polygonise]
    outs:
      - data/polygons
      - quarantine/polygonise.jsonl: {cache: false, persist: true}

  curate:
    cmd: ${python} stages/curate.py
    deps: [stages/curate.py, .vectorark/versions/curate.json, takedowns.jsonl, data/normalised, data/polygons]
    params: [curate, licences, sources]
    outs:
      - data/curated
      - quarantine/curate.jsonl: {cache: false, persist: true}

  render:
    cmd:
      - ${python} stages/render.py
      - ${python} stages/report.py           # for a build that stops here; the `report` stage owns its file
    deps:
      - stages/render.py
      - .vectorark/versions/render.json
      - .vectorark/versions/ingest.json      # these four go into reports/provenance.json
      - .vectorark/versions/normalise.json
      - .vectorark/versions/polygonise.json
      - .vectorark/versions/curate.json
      - data/normalised
      - data/polygons
      - data/curated
    params: [render, polygonise.tolerance, curate.max_tokens, sources]
    outs:
      - data/dataset
      - data/ledger
      - data/rendered
      - reports/provenance.json
      - quarantine/render.jsonl: {cache: false, persist: true}
    metrics:
      - reports/build.json: {cache: false}

  train:
    cmd: ${python} training/train.py
    deps:
      - training/train.py
      - training/parent.json
      - .vectorark/versions/train.json
      - takedowns.jsonl
      - data/curated
      - data/dataset
    params: [train]
    outs: [models/vectorizer]
    metrics:
      - reports/train/metrics.json: {cache: false}
    plots:
      - reports/train/plots: {cache: false, x: step}
      - reports/loss.csv: {cache: false, x: step, y: loss}

  images:
    foreach: ${evaluate.images}
    do:
      cmd: ${python} eval/images.py ${key}
      deps:
        - eval/images.py
        - ${item}
      outs:
        - .vectorark/images/${key}.json: {cache: false}

  evaluate:
    cmd: ${python} eval/evaluate.py
    deps:
      - eval/evaluate.py
      - .vectorark/versions/evaluate.json
      - .vectorark/images
      - takedowns.jsonl
      - data/ingested
      - data/curated
      - data/dataset
      - models/vectorizer
    params: [evaluate, polygonise.tolerance, curate]
    outs:
      - data/evaluation
      - reports/model-card.md: {cache: false}
      - quarantine/evaluate.jsonl: {cache: false, persist: true}
    metrics:
      - reports/eval.json: {cache: false}

  report:
    cmd: ${python} stages/report.py
    deps:
      - stages/report.py
      - .vectorark/versions/report.json
      - .vectorark/installed/library/report/templates
      - takedowns.jsonl
      - data/ledger
      - reports/provenance.json              # it has the dataset's digest
      - data/evaluation
      - reports/train/plots
      - reports/eval.json
    outs:
      - reports/index.html: {cache: false, persist: true}
