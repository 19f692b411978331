# The Penn Treebank benchmark, quickly: tokens as they are, and context across lines.
# textmill run ptb.train.txt --validation ptb.valid.txt --test ptb.test.txt --recipe ptb-quick
data:
  unit: file
text:
  tokenizer: whitespace
  mask_secrets: false
  min_count: 1
model:
  layers: [288]
  dropout: 0
training:
  epochs: 1
  batch_size: 32
  window: 24
  learning_rate: 0.008
  weight_decay: 0.2
  softmax_samples: 768
completion: {mixture: false}
