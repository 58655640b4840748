# The papers' data, with networks that train within a budget: about three hours of one core.
defaults: [_blank, _self_]
name: tuned
reports: [papers]
real: {datasets: [], reports: []}
datasets: [waterbirds_tuned]
harder: {datasets: [waterbirds_deeper], rates: []}  # For the mechanism study alone.
backbone: timm/resnet50.tv_in1k
full_networks: true
repeats: 3
methods:
  baselines: [erm, jtt, jtt_50]
  end: [end]
  ablations: [end_without_mae, end_without_regulariser, end_without_both]
  robust: [robust]
inferred_rules: []
two_d: [small]

# Every method has the same steps, and three trials on the first repeat.
training: {epochs: 8, epoch_steps: 30, batch_size: 64, optimiser: sgd, decay: linear, precision: bfloat16,
  search: first_repeat}
erm: {lr: [0.005, 0.02, 0.08], weight_decay: 0.01}
jtt: {lr: 0.01, weight_decay: 0.01, first_epochs: 2, copies: [1, 6, 50]}
jtt_50: {lr: [0.0025, 0.01, 0.04], weight_decay: 0.01, first_epochs: 2}
identifier: {lr: 0.01, weight_decay: 0.0001, regulariser: 0.3, temperature: 0.01, epochs: 3, epoch_steps: 75,
  decay: none}
tau: [0.05]
end: {lr: 0.01, weight_decay: 0.01, copies: [5, 20, 100]}
robust: {hand_over: true, lr: [0.005, 0.02, 0.08], weight_decay: 0.01}

mechanism:
  reports: [mechanism]
  cases:
  - {name: base, data: waterbirds_tuned, noise: 0.3, identifier: {epochs: 6}}
  - {name: head, data: waterbirds_tuned, noise: 0.3, head_only: true}
  - {name: deeper, data: waterbirds_deeper, noise: 0.3}
  - {name: warm, data: waterbirds_tuned, noise: 0.3, identifier: {temperature: 1.0}}
  - {name: fast, data: waterbirds_tuned, noise: 0.3, identifier: {lr: 0.05}}
  - {name: weak_regulariser, data: waterbirds_tuned, noise: 0.3, identifier: {regulariser: 0.0}}
  - {name: strong_regulariser, data: waterbirds_tuned, noise: 0.3, identifier: {regulariser: 1.0}}

regression:
  datasets: [davis]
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
