# The Penn Treebank benchmark, quickly: tokens as they are, and context across lines.
# textmill run ptb.train.txt --validation ptb.valid.txt --test ptb.test.txt --recipe ptb-quick
data:
  unit: file
text:
  tokenizer: whitespace
  mask_secrets: false
  min_count: 1
model:
  layers: [256]
  dropout: 0.05
training:
  epochs: 2
  learning_rate: 0.01
  weight_decay: 0.2
