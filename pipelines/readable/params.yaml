# The readable-SVG generator. docs/readable.md explains each key.

# The generated scenes, or the path of the real SHAPES files (a zip or a folder). A relative path starts at the project's root.
pictures: data/readable/scenes

scenes:
  train: 4096
  validation: 200
  test: 200
  seed: 0

model:
  grid: 3
  slots: 2
  levels: 4
  width: 96
  blocks: 1
  latent: 16

# The base model has these too, but with `sc`, `ea` and `rr` at 0.
loss:
  l2: 6
  kl: 0.001
  sc: 0.1
  ea: 0.1
  rr: 0.1
  complexity: 1
  threshold: 6

fit:
  steps: 1500
  batch_size: 16
  learning_rate: 0.002
  sizes: [32, 32, 64]
  explore: 0.4
  entropy: 0.02
  soften: 0.25
  seed: 0
  threads: 1
  gpu: null

score:
  split: test
  pictures: 200
  candidates: 10
  seed: 0
