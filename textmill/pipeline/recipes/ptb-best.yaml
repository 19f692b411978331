# The Penn Treebank benchmark, for a lower perplexity in more time than ptb-quick.
# textmill run ptb.train.txt --validation ptb.valid.txt --test ptb.test.txt --recipe ptb-best
data:
  unit: file
text:
  tokenizer: whitespace
  mask_secrets: false
  min_count: 1
model:
  layers: [448]
  dropout: 0.35
training:
  epochs: 8
  batch_size: 40
  window: 32
  learning_rate: 0.006
  weight_decay: 0.13
  softmax_samples: 1024
