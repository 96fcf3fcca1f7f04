# Can a chat model answer the SHAPES questions from SVG code? The generator comes from ../dvc.yaml.
vars:
  - python: sh stages/python.sh
  - here: pipelines/readable/understand

stages:
  check:
    wdir: ../../..
    cmd: ${python} ${here}/check_study.py ${here}/params.yaml .vectorark/understand
    deps:
      - .vectorark/installed/library
      - .vectorark/installed/packages
      - ${here}/params.yaml
      - ${here}/check_study.py
      - ${here}/ask_questions.py
    outs:
      - .vectorark/understand: {cache: false}

  ask:
    wdir: ../../..
    cmd: ${python} ${here}/ask_questions.py ${here}/params.yaml reports/understanding.json
    deps:
      - .vectorark/understand/ask_questions.json
      - ${shapes}
      - ${checkpoint}
    params:
      - ${here}/params.yaml: [writers, questions, chat]
    outs:
      - reports/understanding: {cache: false}
    metrics:
      - reports/understanding.json: {cache: false}
