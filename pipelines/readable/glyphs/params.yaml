# The glyph recipe. docs/readable.md explains each key; those not given here have the values of ../params.yaml as shipped.

# A folder of TTF and OTF files. It needs many families, as about one in twenty is held out for the test.
pictures: /usr/share/fonts
characters: A-Za-z

model:
  grid: 5
  slots: 1
  levels: 4
  width: 128
  blocks: 2
  latent: 24

loss:
  l2: 16
  sc: 0.1
  ea: 0.1
  rr: 0.1
  threshold: 4

fit:
  steps: 8000
  sizes: [32, 64, 64, 64, 64]
  explore: 0.3
  soften: 0
  seed: 0

score:
  split: test
  pictures: 500
