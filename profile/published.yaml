# END's Tables 1 and 3 as published, but with linear heads on the paper's ResNet-50. For a laptop.
# Add celeba_raw to the data sets once sources.celeba is set.
defaults: [_blank, _self_]
name: published
reports: [papers]
side_reports: {regression: [], two_d: [], input_images: []}
real: {datasets: [], reports: []}
mechanism: {cases: [], reports: []}
datasets: [waterbirds_raw]
harder: {datasets: [], rates: []}
backbone: timm/resnet50.tv_in1k
full_networks: false
repeats: 5
methods:
  baselines: [erm, gce, lff, jtt]
  end: [end]
  ablations: [end_without_mae, end_without_regulariser, end_without_both]
  robust: []
inferred_rules: []
two_d: []

# Each method has its one setting of Appendix B.2. Only the epoch and tau are chosen.
# LfF gets a third of the epochs, as each costs three times as much.
# An epoch of CelebA's 10,000-face subset has 1/33 of the paper's steps, so it too gets 300 of them,
# and 33 stand for JTT's one. At the paper's CelebA settings a head's identifier becomes sure of
# one class at once, so it has Waterbirds' settings there, with twice the regulariser.
training: {epochs: 300, patience: 100, batch_size: 64, optimiser: sgd, decay: none, precision: float32}
erm: {lr: 0.001, weight_decay: 0.0001, per_dataset: [{dataset: celeba_raw, lr: 0.0001}]}
gce: {lr: 0.001, weight_decay: 0.0001, q: 0.7, per_dataset: [{dataset: celeba_raw, lr: 0.0001}]}
lff: {epochs: 100, optimiser: adam, lr: 0.0001, weight_decay: 0.0001, q: 0.001}
jtt: {lr: 1.0e-05, weight_decay: 1.0, first_epochs: 50, copies: 50,
  per_dataset: [{dataset: celeba_raw, weight_decay: 0.1, first_epochs: 33}]}
identifier: {lr: 0.001, weight_decay: 0.0001, regulariser: 0.3, temperature: 1.0, epochs: 50, evaluate_every: 5,
  per_dataset: [{dataset: celeba_raw, regulariser: 0.6}]}
tau: [0.01, 0.05, 0.1, 0.2]
end: {lr: 1.0e-05, weight_decay: 1.0, copies: 100,
  per_dataset: [{dataset: celeba_raw, weight_decay: 0.1, copies: 50}]}

regression: {datasets: [], methods: {baselines: [], end: []}}
