# Every stage runs in the project's root, reads the main pipeline's data, and writes only to folders named `ablations`.
# Nothing here goes into DVC's cache, so `dvc push`, `pull` and `checkout` carry the main pipeline alone.
vars:
  - python: sh stages/python.sh

stages:
  plan:
    wdir: ../..
    cmd: ${python} pipelines/ablations/plan_variants.py
    deps:
      - .vectorark/installed/library
      - .vectorark/installed/packages
      - params.yaml
      - stages
      - pipelines/ablations/params.yaml
      - pipelines/ablations/plan_variants.py
      - pipelines/ablations/train_variant.py
      - pipelines/ablations/score_variant.py
      - pipelines/ablations/tabulate_variants.py
    outs:
      - .vectorark/ablations/plan: {cache: false}

  train:
    matrix:
      variant: ${variants}
    wdir: ../..
    cmd: ${python} pipelines/ablations/train_variant.py ${item.variant}
    deps:
      - pipelines/ablations/train_variant.py
      - stages/render.py
      - .vectorark/ablations/plan/train.json
      - .vectorark/ablations/plan/${item.variant}/train.json
      - takedowns.jsonl
      - data/normalised
      - data/polygons
      - data/curated
      - data/dataset
    outs:
      - models/ablations/${item.variant}: {cache: false}

  score:
    matrix:
      variant: ${variants}
    wdir: ../..
    cmd: ${python} pipelines/ablations/score_variant.py ${item.variant}
    deps:
      - pipelines/ablations/score_variant.py
      - .vectorark/ablations/plan/score.json
      - .vectorark/ablations/plan/${item.variant}/score.json
      - data/ingested
      - data/curated
      - data/dataset
      - models/ablations/${item.variant}
    outs:
      - data/ablations/${item.variant}: {cache: false}

  table:
    wdir: ../..
    cmd: ${python} pipelines/ablations/tabulate_variants.py
    deps:
      - pipelines/ablations/tabulate_variants.py
      - pipelines/ablations/params.yaml
      - .vectorark/ablations/plan/table.json
      - data/ablations
    outs:
      - reports/ablations.md: {cache: false}
    metrics:
      - reports/ablations.json: {cache: false}
