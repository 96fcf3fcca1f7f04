# Vary the weights of the three readability losses. Each trial is the recipe of ../params.yaml with a variant's changes.
vars:
  - python: sh stages/python.sh
  - here: pipelines/readable

stages:
  trial:
    matrix:
      variant: ${variants}
      seed: ${seeds}
    wdir: ../../..
    cmd: >-
      ${python} ${here}/run_trial.py ${here}/params.yaml data/readable/pictures
      data/readable/sweep/${item.variant.name}-${item.seed}.json fit.seed=${item.seed} '${item.variant.changes}'
    deps: [.vectorark/readable/run_trial.json, data/readable/pictures]
    params:
      - ${here}/params.yaml: [model, loss, fit, score]
    outs:
      - data/readable/sweep/${item.variant.name}-${item.seed}.json: {cache: false}

  table:
    wdir: ../../..
    cmd: ${python} ${here}/gather_trials.py ${here}/sweep/params.yaml data/readable/sweep reports/readable-sweep.json
    deps:
      - .vectorark/readable/gather_trials.json
      - ${here}/sweep/params.yaml
      - data/readable/sweep
    outs:
      - reports/readable-sweep.md: {cache: false}
    metrics:
      - reports/readable-sweep.json: {cache: false}
