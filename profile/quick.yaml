# Real data that ships in PyPI packages, and small networks. No download, no GPU.
name: quick
datasets: [colored_mnist]
harder: {datasets: [], rates: []}
backbone: timm/resnet50.a1_in1k
full_networks: false
repeats: 3
methods:
  baselines: [erm, gce, lff, jtt]
  end: [end]
  ablations: [end_without_mae, end_without_regulariser, end_without_both]
  robust: [robust]
inferred_rules: []
training: {epochs: 20, batch_size: 128, optimiser: sgd, precision: float32, per_dataset: []}
erm: {lr: [0.01, 0.03], weight_decay: [0.0001, 0.01], per_dataset: []}
gce: {lr: [0.01, 0.03], weight_decay: [0.0001, 0.01], q: 0.7, per_dataset: []}
lff: {optimiser: adam, lr: [0.001, 0.003], weight_decay: [0.0001, 0.01], q: 0.7}
jtt: {lr: [0.003, 0.01], weight_decay: 0.01, first_epochs: 1, copies: [5, 20], per_dataset: []}
identifier: {lr: 0.01, weight_decay: 0.0001, regulariser: 0.3, epochs: 10, evaluate_every: 1, per_dataset: []}
tau: [0.05, 0.2]
end: {lr: 0.01, weight_decay: 0.01, copies: [20, 100], per_dataset: []}
robust: {hand_over: true, lr: [0.01, 0.03], weight_decay: [0.0001, 0.01]}
regression:
  datasets: [rand_health]
  repeats: 5
  methods: {baselines: [erm, hard], end: [end]}
  training: {epochs: 8, batch_size: 256, optimiser: adam, decay: linear, evaluate_every: 1, precision: float32}
  erm: {lr: [0.003, 0.01], weight_decay: 0.0001}
  hard: {lr: [0.003, 0.01], weight_decay: 0.0001, first_epochs: 4, rows: 500, copies: 2}
  identifier: {optimiser: sgd, decay: none, lr: 0.01, weight_decay: 0.0001, epochs: 8, evaluate_every: 1, per_dataset: []}
  tau: [0.01, 0.05]
  end: {lr: 0.01, weight_decay: 0.0001, copies: 2}
