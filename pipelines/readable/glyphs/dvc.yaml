# The readable-SVG generator on glyphs, scored on font families that it has never seen.
vars:
  - python: sh stages/python.sh
  - here: pipelines/readable
  - own: pipelines/readable/glyphs/params.yaml

stages:
  pictures:
    wdir: ../../..
    cmd: ${python} ${here}/pack_glyphs.py ${own} data/readable/glyphs
    deps:
      - .vectorark/readable/pack_glyphs.json
      - ${pictures}
    params:
      - ${own}: [characters, score.split]
    outs:
      - data/readable/glyphs: {cache: false}

  train:
    wdir: ../../..
    cmd: ${python} ${here}/train_vae.py ${own} data/readable/glyphs models/readable-glyphs/full
    deps: [.vectorark/readable/train_vae.json, data/readable/glyphs]
    params:
      - ${own}: [model, loss, fit]
    outs:
      - models/readable-glyphs/full: {cache: false}

  score:
    wdir: ../../..
    cmd: ${python} ${here}/score_vae.py ${own} data/readable/glyphs reports/readable-glyphs.json models/readable-glyphs/full
    deps: [.vectorark/readable/score_vae.json, data/readable/glyphs, models/readable-glyphs/full]
    params:
      - ${own}: [score]
    outs:
      - reports/readable-glyphs: {cache: false}
    metrics:
      - reports/readable-glyphs.json: {cache: false}
