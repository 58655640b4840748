# Our method and its peers on real tables, texts and images. For a laptop; docs/benchmark.md explains it.
defaults: [_blank, _self_]
name: real
real:
  datasets: [adult, bank_marketing, compas, german_credit, law_school, taiwan_credit, cebab, hatexplain,
    music_genre, noisyag_news, trec_weak, celeba_dinov2, waterbirds, waterbirds_dinov2, colored_mnist]
  reports: [leaderboard]
  designed_on: [waterbirds, waterbirds_dinov2, colored_mnist]
  repeats: 10
  rate: 0.2
  training_rows: 2000
  test_rows: 10000
  checked_rows: 200
  worlds: 200
  first_world: 1000
  contestants: [plain, class_balanced, cleanlab, group_balanced, corrected,
    robust, robust_attribute, robust_checked]
  true_scores:
    datasets: [german_credit, law_school, taiwan_credit, celeba_dinov2, hatexplain, music_genre,
      noisyag_news, waterbirds_dinov2, cebab, trec_weak]
    designed_on: [waterbirds_dinov2, cebab, trec_weak]
    flips: {symmetric: 0.2, by_group: 0.1, by_class: 0.03}
    test_rows: 3000
    checks: 200
    samples: 20
  cases:
    # Tables.
    - datasets: [adult, bank_marketing, compas, german_credit, law_school, taiwan_credit]
      flips: [as_observed, by_group]
    - datasets: [adult, bank_marketing, compas, german_credit, law_school, taiwan_credit]
      flips: [symmetric]
      also: [logistic, threshold_optimizer, logit_adjustment, checked_alone, ceiling, robust_linear]
    - datasets: [adult, bank_marketing, compas, law_school, taiwan_credit]
      flips: [as_observed, symmetric]
      training_rows: 500
      contestants: [plain, class_balanced, cleanlab, group_balanced, robust, robust_attribute]
    - datasets: [bank_marketing.marital, compas.sex, german_credit.age_group, law_school.male]
      flips: [as_observed, by_group]
      training_rows: 500
      contestants: [plain, class_balanced, cleanlab, group_balanced, robust, robust_attribute]
    - datasets: [adult, bank_marketing, law_school, taiwan_credit]
      flips: [symmetric]
      training_rows: 8000
      repeats: 2
      also: [released]

    # Real wrong labels.
    - datasets: [cebab, hatexplain, music_genre, noisyag_news, trec_weak]
    - datasets: [music_genre, noisyag_news]
      repeats: 3
      contestants: [majority_vote, crowdlab, robust_annotators]

    # Images.
    - datasets: [celeba_dinov2]
      flips: [as_observed, by_group]
    - datasets: [waterbirds, waterbirds_dinov2]
      flips: [as_observed, symmetric]
      rates: [0.1, 0.2, 0.3]
      training_rows: 8000
      repeats: 3
      contestants: [class_balanced, group_balanced, released, robust, robust_attribute]
    - datasets: [colored_mnist]
      flips: [symmetric]
      rates: [0.3]
      training_rows: 8000
      repeats: 3
      contestants: [class_balanced, group_balanced, released, robust, robust_attribute]

    # The last release, to compare its time.
    - datasets: [adult, bank_marketing, compas, german_credit, law_school, taiwan_credit,
        cebab, hatexplain, music_genre, noisyag_news, trec_weak]
      flips: [as_observed]
      repeats: 1
      contestants: [released]
backbone: timm/resnet50.a1_in1k
full_networks: false

# The papers' experiments are off.
reports: []
side_reports: {regression: [], two_d: [], input_images: []}
datasets: []
harder: {datasets: [], rates: []}
methods: {baselines: [], end: [], ablations: [], robust: []}
inferred_rules: []
two_d: []
mechanism: {cases: [], reports: []}
regression: {datasets: [], methods: {baselines: [], end: []}}
