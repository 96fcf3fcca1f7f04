# A source is a folder, a zip or tar archive, or a Parquet, JSONL or Arrow table with a column of SVGs.
# Where two sources hold the same drawing, the earlier one keeps it.
# One with `benchmark: true` stays out of the dataset, and keeps its near-duplicates out of training.
sources:
  lucide:
    path: data/demo/lucide.zip
    licence: ISC
    credit: Lucide contributors
  heroicons:
    path: data/demo/heroicons.zip
    licence: MIT
    credit: Heroicons, by Tailwind Labs
  openmoji:
    path: data/demo/openmoji.zip
    licence: CC-BY-SA-4.0
    credit: All emojis designed by OpenMoji, the open-source emoji and icon project

# How many icons to sample from each installed collection into data/demo.
demo:
  lucide: 120
  heroicons: 120
  openmoji: 260

ingest:
  shard_rows: 256       # on average; 4096 suits millions of rows

polygonise:
  tolerance: 0.2        # in the 128 frame

licences:
  allow: ["*"]          # such as [MIT, ISC, "CC-BY-*"]
  deny: []

curate:
  max_tokens: 8192      # a longer text is rejected, never cut
  medium_from: 70       # lines and arcs
  hard_from: 190

render:
  seed: 0
  views: 1              # rows of the dataset for each drawing
  input: outline        # or colour: what the model sees
  tracer: cracks        # or vtracer, or canny
  degradation: blur     # or none, or noise on the control points
  rotated_share: 0.2    # of training views; validation and test views are never turned or scaled
  max_rotation: 180     # degrees, either way
  scaled_share: 0.25
  min_scale: 0.85
  clean_share: 0.25     # traced at full size, without blur
  min_resolution: 224
  max_resolution: 336
  min_blur: 0.5         # sigma, in pixels
  max_blur: 1.5
  noise: 0.5            # the furthest that a control point moves, in the 128 frame
  stroke_width: 2       # of the outline, in pixels
  max_mismatch: 0.02    # the share of the outline that may miss the drawing

# A key that is null takes the recipe's value. docs/parameters.md lists them all.
train:
  recipe: tiny          # or smolvlm-256m, or internvl-1b
  target: polygons      # or commands, or svg: what the model writes
  seed: 0
  threads: 1            # of each worker
  workers: 1            # more run on Ray Train, with a GPU each if there are any
  strategy: ddp         # or fsdp
  steps: null
  batch_size: null      # over all workers
  learning_rate: null
  warmup: null          # share of the steps
  weight_decay: null
  lora_rank: 0          # 0 updates every weight
  freeze_encoder: false
  hidden_size: 64       # these two shape the tiny recipe
  layers: 2

# docs/evaluation.md has recipes for SVGenius and the other published benchmarks.
evaluate:
  benchmarks:
    test:               # the test split; any other name needs a `source`
      inputs: [clean]   # also damaged, cairo and warped
  images: {}            # NAME: FOLDER of rasters that have no SVG
  systems: [model, model_best, model_free, combined, vtracer, round_trip, round_trip_recovered]
  protocol: ours        # or omnisvg, svgenius, starvector, sarena
  learned: true         # LPIPS and DINO, which download 900 MB and take most of the time on a CPU
  samples: 4            # the N of model_best and combined
  max_rows: 200         # of each benchmark; null scores all of it
  seed: 0
  threads: 1
  batch_size: 32
  max_new_tokens: 4096
  temperature: 0.7      # 0 always takes the likeliest token

# `vectorark retrain` promotes a model only if every tier meets the first four.
retrain:
  min_rows: 30          # test rows that neither model has seen
  max_ssim_fall: 0.005
  max_mse_rise: 0.002
  max_failed_rise: 0.02 # share of the rows
  max_shrink: 0.1       # it stops if a source has lost a larger share of its inputs

# A row that passes one of these limits twice goes into quarantine/. Changing them reruns nothing.
engine:
  row_seconds: 60
  row_megabytes: 2048
