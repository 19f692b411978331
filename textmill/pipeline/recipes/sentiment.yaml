# Classify film reviews from an embedding of their first 120 words.
# textmill run train.csv --test test.csv --recipe sentiment
task: classify
data: {validation_share: 0}
text:
  tokenizer: keras
  mask_secrets: false
  vocabulary_size: 9997  # 10,000 ids with the three reserved ones
  min_count: 1
  max_tokens: 120
model: {network: flatten, embedding: 16, dense: [6], dropout: 0}
training: {epochs: 10, batch_size: 32, learning_rate: 0.001, schedule: constant}
