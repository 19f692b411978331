# Write lines of lyrics with two wide LSTMs. It takes hours on a CPU.
# textmill run lyrics/ --recipe lyricist
data:
  drop_patterns: [':$']
  validation_share: 0.1
  test_share: 0.1
text:
  tokenizer: whitespace
  lowercase: true
  mask_secrets: false
  replace:
    - ['[^a-z?.!,¿]+', ' ']
    - ['[?.!,¿]', ' \0 ']
  vocabulary_size: 12000
  min_count: 1
  max_tokens: 15
  keep: last
model: {embedding: 256, layers: [1024, 1024], tied: false, dropout: 0}
training:
  epochs: 10
  batch_size: 256
  window: 9  # a mean line and its end, so that a batch holds about 256 lines
  learning_rate: 0.001
  momentum: 0.9
  schedule: constant
  weight_decay: 0
completion: {mixture: false}
