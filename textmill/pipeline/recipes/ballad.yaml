# Learn a song by heart with a small bidirectional LSTM.
# It trains on all of its data, so the gate is off and the metrics are on the training text.
# textmill run lanigans_ball.txt --recipe ballad
data: {validation_share: 0, test_share: 0}
text: {tokenizer: keras, mask_secrets: false, min_count: 1, predict_ends: false}
model: {embedding: 64, layers: [20], bidirectional: true, context: 10, tied: false, dropout: 0}
training:
  epochs: 500
  batch_size: 32
  learning_rate: 0.001
  momentum: 0.9
  schedule: constant
  weight_decay: 0
  softmax_samples: 0
completion: {mixture: false}
gate: {enabled: false}
