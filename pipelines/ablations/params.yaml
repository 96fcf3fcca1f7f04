# `dvc repro pipelines/ablations/dvc.yaml` trains and scores every variant. docs/ablations.md explains this file.
# A key here replaces the same key of the project's params.yaml: first those of `common`, then the variant's own.

common:
  render: {input: outline, tracer: cracks, degradation: blur}
  # A scale that only shows that the switches work. For a real comparison, choose a recipe and raise the rest.
  train: {recipe: tiny, weights: null, workers: 1, target: polygons, steps: 200, batch_size: 2, validation_rows: 0}
  evaluate:
    benchmarks:
      test: {inputs: [clean, damaged]}
    images: {}
    systems: [model_best]
    samples: 1
    max_rows: 10
    max_new_tokens: 512
    learned: false      # LPIPS and DINO

variants:
  baseline: {}
  commands: {train: {target: commands}}
  svg: {train: {target: svg}}
  colour: {render: {input: colour}}
  no-degradation: {render: {degradation: none}}
  noise: {render: {degradation: noise}}
  vtracer: {render: {tracer: vtracer}}
  canny: {render: {tracer: canny}}
  best-of-4: {evaluate: {samples: 4}}
