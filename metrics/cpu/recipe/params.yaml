noise: 0.3
seed: 0
rates:
- 0.0
- 0.0
- 0.3
- 0.3
runtime:
  device: auto
  threads: 1
  workers:
  checkpoint_seconds: 120
sources:
  waterbirds:
  waterbirds_dinov2: data/sources/waterbirds_dinov2
  celeba:
  adult:
  davis:
  kiba:
  chexpert:
  pneumonia: data/sources/pneumonia
  framingham: data/sources/framingham
  real:
datasets:
  colored_mnist:
    loader: colored_mnist
    hidden:
    - 64
  colored_mnist10:
    loader: colored_mnist
    hidden:
    - 64
    options:
      classes: 10
      minority: 0.1
  waterbirds:
    loader: waterbirds
  waterbirds_dinov2:
    loader: waterbirds
    backbone: facebook/dinov2-small
  waterbirds_class_noise:
    loader: waterbirds
    noise_kind: by_class
  waterbirds_input_noise:
    loader: waterbirds
    noise_kind: by_input
  celeba:
    loader: celeba
  waterbirds_raw:
    loader: waterbirds
    scaled: false
  celeba_raw:
    loader: celeba
    scaled: false
  waterbirds_frozen:
    loader: waterbirds
    frozen: true
  waterbirds_tuned:
    loader: waterbirds
    first_block: layer4.2.conv3
    identifier_only: true
  waterbirds_deeper:
    loader: waterbirds
    first_block: layer4.2
  celeba_tuned:
    loader: celeba
    first_block: layer4.2.conv3
    identifier_only: true
  adult:
    loader: adult
  rand_health:
    loader: rand_health
    hidden:
    - 32
  davis:
    loader: davis
    hidden:
    - 256
    - 256
  kiba:
    loader: kiba
    hidden:
    - 256
    - 256
  celeba_dinov2:
    loader: celeba
    backbone: facebook/dinov2-small
    side: 112
  bank_marketing:
    loader: table
    collection: real
    options:
      target: label
      group: age_group
      group_is_input: true
  compas:
    loader: table
    collection: real
    options:
      target: label
      group: race
      group_is_input: true
  german_credit:
    loader: table
    collection: real
    options:
      target: label
      group: sex
      group_is_input: true
  law_school:
    loader: table
    collection: real
    options:
      target: label
      group: race
      group_is_input: true
  taiwan_credit:
    loader: table
    collection: real
    options:
      target: label
      group: sex
      group_is_input: true
  cebab:
    loader: table
    collection: real
    options:
      target: label
      truth: true_label
      split: split
      group: food
      ignore:
      - annotator
      - all_stars
      - original_id
      - is_original
  hatexplain:
    loader: table
    collection: real
    options:
      target: label
      truth: true_label
      split: split
      group: has_identity
      ignore:
      - all_labels
  music_genre:
    loader: table
    collection: real
    options:
      target: label
      truth: true_label
      split: split
      ignore:
      - id
      - annotator
      - all_labels
  noisyag_news:
    loader: table
    collection: real
    options:
      target: label
      truth: true_label
      split: split
      ignore:
      - label_2
      - label_3
  trec_weak:
    loader: table
    collection: real
    options:
      target: label
      truth: true_label
      split: split
      ignore:
      - rule_votes
  labelme:
    loader: table
    collection: real
    options:
      target: label
      truth: true_label
      split: split
      ignore:
      - annotator
      - all_labels
  banking77_llm:
    loader: table
    collection: real
    options:
      target: label
      truth: true_label
  bird_strikes:
    loader: table
    collection: real
    options:
      target: label
      group: attribute
  loan_grade:
    loader: table
    collection: real
    options:
      target: label
      group: attribute
  ames_prices:
    loader: table
    collection: real
    options:
      target: label
      group: attribute
      task: regression
  communities_crime:
    loader: table
    collection: real
    options:
      target: label
      group: black_share_high
      task: regression
      ignore:
      - state
two_d:
  paper:
    seeds: 3
    final_models:
    - erm
    - jtt
    - end
  paper_20:
    flipped: 0.2
  nearest:
    seeds: 3
    final_models:
    - end
    identifier_lr: 5e-05
    regulariser: 0.5
  small:
    final_models:
    - erm
    - jtt
    - end
    width: 500
    steps: 5000
    identifier_steps: 10000
    identifier_lr: 0.005
    regulariser: 0.5
    erm_lr: 0.01
    final_lr: 0.001
theory:
  features: 100
  margin: 0.1
  rows: 10000
  share: 0.02
  repeats: 5
  rates:
  - 0.0
  - 0.01
  - 0.02
  - 0.05
  - 0.1
  - 0.2
  - 0.3
  - 0.4
rehearsal:
  run: []
  side: 96
  cases:
    waterbirds_warm:
      data: waterbirds
      noise: 0.3
      identifier:
        temperature: 1.0
        epochs: 5
        epoch_steps: 75
        batch_size: 16
    waterbirds_cool:
      data: waterbirds
      noise: 0.3
      identifier:
        temperature: 0.1
        epochs: 5
        epoch_steps: 75
        batch_size: 16
    waterbirds_cold:
      data: waterbirds
      noise: 0.3
      identifier:
        temperature: 0.01
        epochs: 5
        epoch_steps: 75
        batch_size: 16
    davis_momentum:
      data: davis
      identifier:
        lr: 0.1
        momentum: 0.9
        burn_in_epochs: 0
        epochs: 3
        rows_per_protein: 16
    davis_no_momentum:
      data: davis
      identifier:
        lr: 0.1
        burn_in_epochs: 0
        epochs: 10
        rows_per_protein: 16
    davis_burn_in:
      data: davis
      identifier:
        lr: 0.1
        burn_in_epochs: 8
        epochs: 20
        rows_per_protein: 16
    davis_warm:
      data: davis
      identifier:
        temperature: 1.0
        burn_in_epochs: 8
        epochs: 20
        rows_per_protein: 16
    davis_cold:
      data: davis
      identifier:
        temperature: 0.01
        burn_in_epochs: 8
        epochs: 20
        rows_per_protein: 16
slice:
  noise: 0.3
  side: 224
  erm:
    epochs: 20
  jtt:
    first_epochs: 10
    epochs: 12
    epoch_steps: 375
  identifier:
    epochs: 25
  end:
    epochs: 12
    epoch_steps: 375
    tau:
    - 0.05
    - 0.15
input_noise:
  design:
    additive:
    - - -1
      - 0.2
    - - -1.2
      - 0.2
    - - -1.4
      - 0.2
    - - -1
      - 0.4
    - - -1
      - 0.6
    - - -1
      - 0.8
    berkson:
    - - -1
      - 1
    - - -1.2
      - 1
    - - -1.4
      - 1
    - - -1
      - 0.2
    - - -1
      - 0.5
    - - -1
      - 0.8
    loss: logistic
    repetitions: 100
    noisy_rows: 1000
    test_rows: 200
  paper:
    precise_rows: 10000
    sizes:
    - 5000
    - 10000
    - 20000
    - 30000
    - 40000
    situations:
    - - 0
      - 0
    - - -0.2
      - 0.1
    - - 0.2
      - -0.1
    - - -0.2
      - -0.1
  comparison:
    sizes:
    - 0
    - 10
    - 100
    - 1000
    - 10000
    shown: 100
    simex_draws: 4
  bounds:
    levels:
    - 0.001
    - 0.01
    - 0.1
    - 1
    sizes:
    - 30
    - 100
    - 1000
    - 10000
    repetitions: 40
profile:
  name: cpu
  reports:
  - papers
  side_reports:
    regression:
    - papers
    two_d:
    - papers
    input_images:
    - papers
  real:
    datasets: []
    reports: []
  mechanism:
    cases: []
    reports: []
  datasets:
  - waterbirds_dinov2
  harder:
    datasets: []
    rates:
    - 0.2
  backbone: timm/resnet50.a1_in1k
  full_networks: false
  repeats: 5
  methods:
    baselines:
    - erm
    - gce
    - lff
    - jtt
    - afr
    - xrm
    - label_spreading
    - cleanlab
    - group_balanced
    - group_dro
    - dfr
    end:
    - end
    ablations:
    - end_without_mae
    - end_without_regulariser
    - end_without_both
    robust:
    - robust
    - robust_given_attribute
  inferred_rules:
  - inferred_groups
  two_d:
  - paper
  - paper_20
  - nearest
  training:
    epochs: 20
    batch_size: 256
    optimiser: sgd
    decay: linear
    precision: float32
    per_dataset:
    - dataset: adult
      epochs: 6
    - dataset: colored_mnist10
      batch_size: 128
      epochs: 12
  erm:
    lr:
    - 0.03
    - 0.1
    weight_decay:
    - 0.001
    - 0.1
    - 0.5
    per_dataset:
    - dataset: colored_mnist10
      weight_decay:
      - 0.0001
      - 0.003
      - 0.03
  gce:
    lr:
    - 0.1
    - 0.3
    weight_decay:
    - 0.003
    - 0.03
    - 0.1
    q: 0.7
    per_dataset:
    - dataset: colored_mnist10
      lr:
      - 0.03
      - 0.1
      weight_decay:
      - 0.0001
      - 0.003
      - 0.03
  lff:
    optimiser: adam
    lr:
    - 0.001
    - 0.003
    - 0.01
    weight_decay: 0.1
    q:
    - 0.001
    - 0.7
    per_dataset:
    - dataset: colored_mnist10
      weight_decay: 0.001
  jtt:
    lr: 0.02
    weight_decay:
    - 0.3
    - 1.0
    first_epochs: 1
    copies:
    - 1
    - 6
    - 20
    per_dataset:
    - dataset: colored_mnist10
      lr: 0.04
      weight_decay:
      - 0.003
      - 0.03
  identifier:
    lr: 0.01
    weight_decay: 0.1
    regulariser: 0.2
    temperature: 0.1
    epochs: 50
    batch_size: 128
    evaluate_every: 1
    decay: none
    per_dataset:
    - dataset: adult
      epochs: 10
    - dataset: colored_mnist10
      lr: 0.03
      weight_decay: 0.01
      epochs: 20
  tau:
  - 0.04
  - 0.08
  - 0.16
  end:
    lr: 0.005
    weight_decay: 2.0
    copies:
    - 8
    - 50
    per_dataset:
    - dataset: colored_mnist10
      lr: 0.04
      weight_decay: 0.01
  robust:
    hand_over: false
    lr: 0.005
    weight_decay: 0.1
  robust_given_attribute:
    hand_over: false
    lr: 0.005
    weight_decay: 0.1
  group_balanced:
    lr:
    - 0.005
    - 0.02
    weight_decay:
    - 0.1
    - 1.0
    - 3.0
    per_dataset:
    - dataset: colored_mnist10
      lr:
      - 0.03
      - 0.1
      weight_decay:
      - 0.0001
      - 0.003
      - 0.03
  group_dro:
    lr:
    - 0.005
    - 0.02
    weight_decay:
    - 0.1
    - 1.0
    - 3.0
    per_dataset:
    - dataset: colored_mnist10
      lr:
      - 0.03
      - 0.1
      weight_decay:
      - 0.0001
      - 0.003
      - 0.03
  dfr:
    c:
    - 0.01
    - 0.03
    - 0.1
    - 0.3
    - 1.0
    - 3.0
  afr:
    lr: 0.005
    weight_decay:
    - 0.1
    - 1.0
    gamma:
    - 2
    - 4
    - 10
    per_dataset:
    - dataset: colored_mnist10
      lr: 0.04
      weight_decay:
      - 0.003
      - 0.03
  xrm:
    lr:
    - 0.005
    - 0.02
    weight_decay:
    - 0.1
    - 1.0
    - 3.0
    per_dataset:
    - dataset: colored_mnist10
      lr:
      - 0.03
      - 0.1
      weight_decay:
      - 0.0001
      - 0.003
      - 0.03
  label_spreading:
    lr: 0.005
    weight_decay: 1.0
    neighbours:
    - 5
    - 11
    - 21
    copies:
    - 5
    - 20
    first_epochs: 3
    per_dataset:
    - dataset: colored_mnist10
      lr: 0.04
      weight_decay: 0.01
  cleanlab:
    lr:
    - 0.03
    - 0.1
    weight_decay:
    - 0.001
    - 0.1
    - 0.5
    per_dataset:
    - dataset: colored_mnist10
      lr:
      - 0.03
      - 0.1
      weight_decay:
      - 0.0001
      - 0.003
      - 0.03
  regression:
    datasets:
    - davis
    - kiba
    repeats: 5
    noise: 0.0
    methods:
      baselines:
      - erm
      - hard
      end:
      - end
    training:
      epochs: 20
      batch_size: 512
      optimiser: adam
      decay: linear
      precision: bfloat16
    erm:
      lr:
      - 0.003
      - 0.006
      weight_decay: 0.0001
    hard:
      lr:
      - 0.003
      - 0.006
      weight_decay: 0.0001
      first_epochs: 5
      rows: 500
      copies: 2
    identifier:
      optimiser: sgd
      decay: none
      lr: 0.01
      weight_decay: 0.0001
      epochs: 10
      evaluate_every: 1
    tau:
    - 0.01
    - 0.05
    end:
      lr: 0.003
      weight_decay: 0.0001
      copies: 2
  input_images:
    datasets:
    - chexpert
    - pneumonia
    backbone: timm/resnet18.a1_in1k
    fine_tune: false
    hidden: []
    side: 224
    rows: 200
    folds: 5
    precise_share: 0.8
    repeats: 3
    training:
      optimiser: adam
      batch_size: 10
      epochs: 30
      lr: 0.001
