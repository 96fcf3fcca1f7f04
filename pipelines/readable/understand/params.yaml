# The understandability study. docs/understandability.md explains each key. A relative path starts at the project's root.

shapes: data/shapes.zip   # the real SHAPES files: a zip or a folder
checkpoint: models/readable/full
writers: [readable, vectorize, vtracer, vtracer_flat]

questions:
  split: test
  count: 100
  seed: 0

chat:
  model: HuggingFaceTB/SmolLM2-360M-Instruct
  # On this machine
  dtype: float32          # bfloat16 is faster on a GPU, or a CPU that has it
  max_prompt_tokens: 8192 # a longer prompt is counted and not asked
  # At an endpoint, such as http://localhost:8000/v1. Its key is read from VECTORARK_CHAT_KEY.
  endpoint: null
  request: {temperature: 0, max_tokens: 16}
  retries: 5
  seconds: 120
