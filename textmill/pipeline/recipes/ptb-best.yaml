# The Penn Treebank benchmark, for a lower perplexity in more time than ptb-quick.
# textmill run ptb.train.txt --validation ptb.valid.txt --test ptb.test.txt --recipe ptb-best
data:
  unit: file
text:
  tokenizer: whitespace
  mask_secrets: false
  min_count: 1
model:
  layers: [384]
  dropout: 0.3
training:
  epochs: 8
  learning_rate: 0.006
  weight_decay: 0.15
  softmax_samples: 1024
