# The papers' data, with heads on frozen features and an MLP over n-gram counts. For a laptop.
defaults: [_blank, _self_]
name: cpu
reports: [papers]
side_reports: {regression: [papers], two_d: [papers], input_images: [papers]}
real: {datasets: [], reports: []}
mechanism: {cases: [], reports: []}
datasets: [waterbirds_dinov2]
harder: {datasets: [], rates: [0.2]}  # such as waterbirds_input_noise, colored_mnist10 or adult
backbone: timm/resnet50.a1_in1k
full_networks: false
repeats: 5
methods:
  baselines: [erm, gce, lff, jtt, afr, xrm, label_spreading, cleanlab, group_balanced, group_dro, dfr]
  end: [end]
  ablations: [end_without_mae, end_without_regulariser, end_without_both]
  robust: [robust, robust_given_attribute]
inferred_rules: [inferred_groups]
two_d: [paper, paper_20, nearest]

# A list is an axis of the search. Every method has six trials, except `robust`, which has one.
training: {epochs: 20, batch_size: 256, optimiser: sgd, decay: linear, precision: float32,
  per_dataset: [{dataset: adult, epochs: 6}, {dataset: colored_mnist10, batch_size: 128, epochs: 12}]}
erm: {lr: [0.03, 0.1], weight_decay: [0.001, 0.1, 0.5],
  per_dataset: [{dataset: colored_mnist10, weight_decay: [0.0001, 0.003, 0.03]}]}
gce: {lr: [0.1, 0.3], weight_decay: [0.003, 0.03, 0.1], q: 0.7,
  per_dataset: [{dataset: colored_mnist10, lr: [0.03, 0.1], weight_decay: [0.0001, 0.003, 0.03]}]}
lff: {optimiser: adam, lr: [0.001, 0.003, 0.01], weight_decay: 0.1, q: [0.001, 0.7],
  per_dataset: [{dataset: colored_mnist10, weight_decay: 0.001}]}
jtt: {lr: 0.02, weight_decay: [0.3, 1.0], first_epochs: 1, copies: [1, 6, 20],
  per_dataset: [{dataset: colored_mnist10, lr: 0.04, weight_decay: [0.003, 0.03]}]}
identifier: {lr: 0.01, weight_decay: 0.1, regulariser: 0.2, temperature: 0.1, epochs: 50,
  batch_size: 128, evaluate_every: 1, decay: none,
  per_dataset: [{dataset: adult, epochs: 10}, {dataset: colored_mnist10, lr: 0.03, weight_decay: 0.01, epochs: 20}]}
tau: [0.04, 0.08, 0.16]
end: {lr: 0.005, weight_decay: 2.0, copies: [8, 50],
  per_dataset: [{dataset: colored_mnist10, lr: 0.04, weight_decay: 0.01}]}
robust: {hand_over: false, lr: 0.005, weight_decay: 0.1}
robust_given_attribute: {hand_over: false, lr: 0.005, weight_decay: 0.1}
group_balanced: {lr: [0.005, 0.02], weight_decay: [0.1, 1.0, 3.0],
  per_dataset: [{dataset: colored_mnist10, lr: [0.03, 0.1], weight_decay: [0.0001, 0.003, 0.03]}]}
group_dro: {lr: [0.005, 0.02], weight_decay: [0.1, 1.0, 3.0],
  per_dataset: [{dataset: colored_mnist10, lr: [0.03, 0.1], weight_decay: [0.0001, 0.003, 0.03]}]}
dfr: {c: [0.01, 0.03, 0.1, 0.3, 1.0, 3.0]}
afr: {lr: 0.005, weight_decay: [0.1, 1.0], gamma: [2, 4, 10],
  per_dataset: [{dataset: colored_mnist10, lr: 0.04, weight_decay: [0.003, 0.03]}]}
xrm: {lr: [0.005, 0.02], weight_decay: [0.1, 1.0, 3.0],
  per_dataset: [{dataset: colored_mnist10, lr: [0.03, 0.1], weight_decay: [0.0001, 0.003, 0.03]}]}
label_spreading: {lr: 0.005, weight_decay: 1.0, neighbours: [5, 11, 21], copies: [5, 20], first_epochs: 3,
  per_dataset: [{dataset: colored_mnist10, lr: 0.04, weight_decay: 0.01}]}
cleanlab: {lr: [0.03, 0.1], weight_decay: [0.001, 0.1, 0.5],
  per_dataset: [{dataset: colored_mnist10, lr: [0.03, 0.1], weight_decay: [0.0001, 0.003, 0.03]}]}

regression:
  datasets: [davis, kiba]
  repeats: 5
  noise: 0.0
  methods: {baselines: [erm, hard], end: [end]}
  training: {epochs: 20, batch_size: 512, optimiser: adam, decay: linear, precision: bfloat16}
  erm: {lr: [0.003, 0.006], weight_decay: 0.0001}
  hard: {lr: [0.003, 0.006], weight_decay: 0.0001, first_epochs: 5, rows: 500, copies: 2}
  identifier: {optimiser: sgd, decay: none, lr: 0.01, weight_decay: 0.0001, epochs: 10,
    evaluate_every: 1}
  tau: [0.01, 0.05]
  end: {lr: 0.003, weight_decay: 0.0001, copies: 2}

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
