# Write Korean, morpheme by morpheme, with three GRUs. It needs the extra `korean` and Java.
# It trains on all of its data, so the gate is off and the metrics are on the training text.
# textmill run lyrics/ --recipe korean-lyrics
data: {validation_share: 0, test_share: 0}
text: {morphemes: true, tokenizer: keras, mask_secrets: false, min_count: 1, predict_ends: false}
model: {network: gru, embedding: 32, layers: [32, 48, 64], tied: false, dropout: 0}
training: {epochs: 100, batch_size: 64, weight_decay: 0}
completion: {mixture: false}
gate: {enabled: false}
