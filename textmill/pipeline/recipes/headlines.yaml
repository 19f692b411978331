# Write New York Times headlines with a small LSTM.
# It trains on all of its data, so the gate is off and the metrics are on the training text.
# textmill run ArticlesApril2018.csv --recipe headlines
data: {text_column: headline, drop: [Unknown], validation_share: 0, test_share: 0}
text:
  tokenizer: keras
  mask_secrets: false
  replace: [['[[:punct:]]', '']]
  min_count: 1
  predict_ends: false
model: {embedding: 10, layers: [128], tied: false, dropout: 0}
training:
  epochs: 200
  batch_size: 32
  window: 8  # a mean headline and its end
  learning_rate: 0.01  # each step has 6 times the notebook's targets
  weight_decay: 0
completion: {mixture: false}
gate: {enabled: false}
