# The readable-SVG generator, with and without its readability losses. Every stage runs in the project's root.
# A stage reruns when its file in .vectorark/readable changes: that lists the library code and tools that its script imports.
# No output goes into DVC's cache, or `dvc pull` and `dvc checkout` would fail in a project that has never run this.
vars:
  - python: sh stages/python.sh
  - here: pipelines/readable
  - models:
      base: loss.sc=0 loss.ea=0 loss.rr=0
      full: ""

stages:
  check:
    wdir: ../..
    cmd: ${python} ${here}/check_recipe.py ${here}/params.yaml .vectorark/readable
    deps:
      - .vectorark/installed/library
      - .vectorark/installed/packages
      - ${here}/params.yaml
      - ${here}/check_recipe.py
      - ${here}/draw_scenes.py
      - ${here}/pack_pictures.py
      - ${here}/pack_glyphs.py
      - ${here}/train_vae.py
      - ${here}/score_vae.py
      - ${here}/run_trial.py
      - ${here}/gather_trials.py
    outs:
      - .vectorark/readable: {cache: false}

  scenes:
    wdir: ../..
    cmd: ${python} ${here}/draw_scenes.py ${here}/params.yaml data/readable/scenes
    deps: [.vectorark/readable/draw_scenes.json]
    params:
      - ${here}/params.yaml: [scenes]
    outs:
      - data/readable/scenes: {cache: false}

  pictures:
    wdir: ../..
    cmd: ${python} ${here}/pack_pictures.py ${here}/params.yaml data/readable/pictures
    deps:
      - .vectorark/readable/pack_pictures.json
      - ${pictures}
    outs:
      - data/readable/pictures: {cache: false}

  train:
    foreach: ${models}
    do:
      wdir: ../..
      cmd: ${python} ${here}/train_vae.py ${here}/params.yaml data/readable/pictures models/readable/${key} ${item}
      deps: [.vectorark/readable/train_vae.json, data/readable/pictures]
      params:
        - ${here}/params.yaml: [model, loss, fit]
      outs:
        - models/readable/${key}: {cache: false}

  score:
    wdir: ../..
    cmd: >-
      ${python} ${here}/score_vae.py ${here}/params.yaml data/readable/pictures reports/readable.json
      models/readable/base models/readable/full
    deps: [.vectorark/readable/score_vae.json, data/readable/pictures, models/readable/base, models/readable/full]
    params:
      - ${here}/params.yaml: [score]
    outs:
      - reports/readable/input: {cache: false}
      - reports/readable/base: {cache: false}
      - reports/readable/full: {cache: false}
    metrics:
      - reports/readable.json: {cache: false}
