# Add the three readability losses one at a time. Each trial is the recipe of ../params.yaml with a variant's changes.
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
      data/readable/ablation/${item.variant.name}-${item.seed}.json fit.seed=${item.seed} '${item.variant.changes}'
    deps: [.vectorark/readable/run_trial.json, data/readable/pictures]
    params:
      - ${here}/params.yaml: [model, loss, fit, score]
    outs:
      - data/readable/ablation/${item.variant.name}-${item.seed}.json: {cache: false}

  table:
    wdir: ../../..
    cmd: ${python} ${here}/gather_trials.py ${here}/ablation/params.yaml data/readable/ablation reports/readable-ablation.json
    deps:
      - .vectorark/readable/gather_trials.json
      - ${here}/ablation/params.yaml
      - data/readable/ablation
    outs:
      - reports/readable-ablation.md: {cache: false}
    metrics:
      - reports/readable-ablation.json: {cache: false}
