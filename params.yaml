# docs/params.md describes every key.
noise: 0.2  # joins Table 1's rates; selects Table 3, the figures and summary.json
seed: 0
rates: [0.0, 0.1, 0.2, 0.3]  # Table 1's four columns

# Changing these reruns nothing.
runtime: {device: auto, threads: 1, workers: null, checkpoint_seconds: 120}

# Local copies. With null, what may be downloaded is downloaded.
sources: {waterbirds: null, waterbirds_dinov2: null, celeba: null, adult: null, davis: null, kiba: null,
  chexpert: null, pneumonia: null, framingham: null}

datasets:
  colored_mnist: {loader: colored_mnist, hidden: [64]}
  colored_mnist10: {loader: colored_mnist, hidden: [64], options: {classes: 10, minority: 0.1}}
  waterbirds: {loader: waterbirds}
  waterbirds_dinov2: {loader: waterbirds, backbone: facebook/dinov2-small}
  waterbirds_class_noise: {loader: waterbirds, noise_kind: by_class}
  waterbirds_input_noise: {loader: waterbirds, noise_kind: by_input}
  celeba: {loader: celeba}
  adult: {loader: adult}
  rand_health: {loader: rand_health, hidden: [32]}
  davis: {loader: davis, hidden: [256, 256]}
  kiba: {loader: kiba, hidden: [256, 256]}

# A copy of profile/quick.yaml, until `dvc exp run -S profile=NAME` replaces it.
profile:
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
