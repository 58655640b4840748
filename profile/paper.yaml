# The papers' networks, trained as their appendices say. For GPUs. Add celeba once sources.celeba is set.
defaults: [_blank, _self_]
name: paper
reports: [papers]
side_reports: {regression: [papers], two_d: [papers], input_images: [papers]}
real: {datasets: [], reports: []}
mechanism: {cases: [], reports: []}
datasets: [waterbirds]
harder: {datasets: [], rates: []}
backbone: timm/resnet50.tv_in1k
full_networks: true
repeats: 3
methods:
  baselines: [erm, gce, lff, jtt]
  end: [end]
  ablations: [end_without_mae, end_without_regulariser, end_without_both]
  robust: [robust]
inferred_rules: []
two_d: [paper, paper_20, nearest]

# END's Appendix B fixes the settings, so only the epoch, tau and the number of snapshots are chosen.
training: {epochs: 300, batch_size: 64, optimiser: sgd, decay: none, precision: bfloat16, patience: 50,
  per_dataset: [{dataset: celeba, epochs: 50, patience: 10}]}
erm: {lr: 0.001, weight_decay: 0.0001, per_dataset: [{dataset: celeba, lr: 0.0001}]}
gce: {lr: 0.001, weight_decay: 0.0001, q: 0.7, per_dataset: [{dataset: celeba, lr: 0.0001}]}
lff: {optimiser: adam, lr: 0.0001, weight_decay: 0.0001, q: 0.001}
jtt: {lr: 1.0e-05, weight_decay: 1.0, first_epochs: 50, copies: 50,
  per_dataset: [{dataset: celeba, weight_decay: 0.1, first_epochs: 1}]}
# At the paper's temperature of 1, entropy stops marking the rare rows; `make rehearsal` shows it.
# At 0.1 the noise adds up to as much in 50 epochs, so validation rows say how many snapshots count.
identifier: {lr: 0.001, weight_decay: 0.0001, regulariser: 0.3, temperature: 0.1, epochs: 50,
  batch_size: 64, evaluate_every: 5, decay: none, snapshots: validated,
  per_dataset: [{dataset: celeba, lr: 0.05, regulariser: 0.001, epochs: 5, evaluate_every: 1}]}
tau: [0.01, 0.05, 0.1]
end: {lr: 1.0e-05, weight_decay: 1.0, copies: 100,
  per_dataset: [{dataset: celeba, weight_decay: 0.1, copies: 50}]}

# The paper has none of these. They take the settings of its ERM, or of JTT where rows are reweighted.
robust: {hand_over: true, lr: 1.0e-05, weight_decay: 1.0}
robust_given_attribute: {hand_over: true, lr: 1.0e-05, weight_decay: 1.0}
group_balanced: {lr: 1.0e-05, weight_decay: 1.0}
group_dro: {lr: 1.0e-05, weight_decay: 1.0}
dfr: {c: 0.3}
afr: {lr: 0.001, weight_decay: 0.0001, gamma: 10}
xrm: {lr: 1.0e-05, weight_decay: 1.0}
label_spreading: {lr: 1.0e-05, weight_decay: 1.0, neighbours: 11, copies: 50, first_epochs: 50}
cleanlab: {lr: 0.001, weight_decay: 0.0001}

regression:
  datasets: [davis, kiba]
  repeats: 5
  noise: 0.0
  methods: {baselines: [erm, hard], end: [end]}
  training: {epochs: 200, batch_size: 256, optimiser: adam, decay: none, precision: bfloat16, patience: 50}
  erm: {lr: 0.001, weight_decay: 0.0001}
  hard: {lr: 0.001, weight_decay: 0.0001, first_epochs: 200, rows: 500, copies: 2}
  # At the paper's learning rate of 0.1 the network dies; `make rehearsal` shows it.
  identifier: {optimiser: sgd, decay: none, lr: 0.01, momentum: 0.0, weight_decay: 0.0001,
    burn_in_epochs: 20, epochs: 200, evaluate_every: 20,
    per_dataset: [{dataset: kiba, epochs: 100, evaluate_every: 10}]}
  tau: [0.01, 0.05]
  end: {lr: 0.001, weight_decay: 0.0001, copies: 2}

input_images:
  datasets: [chexpert]
  backbone: timm/densenet121.tv_in1k
  fine_tune: true
  hidden: []
  side: 224
  rows: 200
  folds: 5
  precise_share: 0.8
  repeats: 3
  training: {optimiser: adam, batch_size: 10, epochs: 30, lr: 0.0001}
