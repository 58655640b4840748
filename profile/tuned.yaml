# Table 1 with every method equally tuned, in minutes; and DeepDTA within a budget, in hours.
defaults: [_blank, _self_]
name: tuned
reports: [papers]
side_reports: {regression: [papers], two_d: [papers], input_images: [papers]}
real: {datasets: [], reports: []}
datasets: [waterbirds_frozen]
harder: {datasets: [waterbirds_tuned], rates: []}  # prepared for the mechanism study alone
backbone: timm/resnet50.tv_in1k
full_networks: true
repeats: 5
methods:
  baselines: [erm, gce, lff, jtt]
  end: [end]
  ablations: [end_without_mae, end_without_regulariser, end_without_both]
  robust: [robust]
inferred_rules: []
two_d: [small]

# Every method trains a head for the same steps, in 24 trials. Each searches its weight decay.
training: {epochs: 20, batch_size: 256, optimiser: sgd, decay: linear, precision: float32}
erm: {lr: [0.004, 0.012, 0.04, 0.12, 0.4, 1.0], weight_decay: [0.0, 0.03, 0.3, 3.0]}
gce: {lr: [0.005, 0.04, 0.32], weight_decay: [0.0, 0.03], q: [0.05, 0.2, 0.4, 0.7]}
lff: {optimiser: adam, lr: [0.0003, 0.001, 0.004, 0.016], weight_decay: [0.0, 0.03], q: [0.001, 0.1, 0.7]}
jtt: {lr: [0.005, 0.02], weight_decay: [0.0, 0.03, 0.3, 3.0], copies: [1, 5, 25], first_epochs: 3}
# The mechanism study starts from the first settings, and trains the last convolution.
identifier: {lr: 0.0005, weight_decay: 0.0001, regulariser: 0.3, temperature: 1.0, epochs: 2, epoch_steps: 150,
  batch_size: 64, decay: none, precision: bfloat16,
  per_dataset: [{dataset: waterbirds_frozen, lr: 0.01, weight_decay: 0.03, regulariser: 0.6, temperature: 0.3,
    epochs: 30, epoch_steps: null, batch_size: 128, precision: float32}]}
tau: [0.08, 0.16]
end: {lr: 0.01, weight_decay: [0.0, 0.03, 0.3, 3.0], copies: [2, 8, 40]}
robust: {hand_over: true, lr: [0.004, 0.012, 0.04, 0.12, 0.4, 1.0], weight_decay: [0.0, 0.03, 0.3, 3.0]}

mechanism:
  reports: [mechanism]
  cases:
  - {name: base, data: waterbirds_tuned, noise: 0.3}
  - {name: fast, data: waterbirds_tuned, noise: 0.3, identifier: {epochs: 4, lr: 0.002}}
  - {name: fast_and_cold, data: waterbirds_tuned, noise: 0.3, identifier: {epochs: 4, lr: 0.002, temperature: 0.001}}
  - {name: head, data: waterbirds_tuned, noise: 0.3, head_only: true}

regression:
  datasets: [davis, kiba]
  repeats: 3
  noise: 0.0
  methods: {baselines: [erm, hard], end: [end]}
  training: {epochs: 24, epoch_steps: 78, batch_size: 256, rows_per_protein: 16, evaluate_every: 3, optimiser: adam,
    decay: linear, precision: bfloat16, search: first_repeat}
  erm: {lr: 0.002, weight_decay: 0.0}
  hard: {lr: 0.002, weight_decay: 0.0, first_epochs: 6, rows: 500, copies: 2}
  identifier: {optimiser: sgd, decay: none, lr: 0.01, momentum: 0.0, weight_decay: 0.0001,
    burn_in_epochs: 10, epochs: 5, evaluate_every: 1}
  tau: [0.05]
  end: {lr: 0.002, weight_decay: 0.0, copies: 2}

input_images:
  datasets: [chexpert, pneumonia]
  backbone: timm/resnet18.a1_in1k
  fine_tune: false
  hidden: []
  side: 224
  rows: 200
  folds: 5
  precise_share: 0.8
  repeats: 3
  training: {optimiser: adam, batch_size: 10, epochs: 30, lr: 0.001}
