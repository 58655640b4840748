# Our method and its peers on real tables, texts and images. For a laptop; docs/benchmark.md explains it.
defaults: [_blank, _self_]
name: real
real:
  datasets: [trec_weak, banking77_llm, labelme, music_genre, noisyag_news, cebab, hatexplain,
    worlds, hard_worlds, adult, bank_marketing, compas, german_credit, law_school, taiwan_credit,
    bird_strikes, loan_grade, ames_prices, communities_crime,
    waterbirds_dinov2, waterbirds, colored_mnist]
  reports: [leaderboard]
  designed_on: [waterbirds, waterbirds_dinov2, colored_mnist]
  repeats: 3
  rate: 0.2
  training_rows: 2000
  test_rows: 6000
  checked_rows: 200
  contestants: [plain, class_balanced, cleanlab, group_balanced, corrected,
    robust, robust_attribute, robust_checked]
  cases:
    # Real wrong labels.
    - datasets: [trec_weak, banking77_llm, labelme, music_genre, noisyag_news, cebab, hatexplain]
      checks: [50, 200, 400]
      also: [robust_audit, cleanlab_checked, checked_alone, ceiling, tfidf]
    - datasets: [trec_weak, banking77_llm, labelme, music_genre, noisyag_news, cebab, hatexplain]
      contestants: [robust_random]
    - datasets: [trec_weak, banking77_llm, labelme, music_genre, noisyag_news, cebab, hatexplain]
      repeats: 1
      contestants: [robust_ceiling]
    - datasets: [labelme, music_genre]
      contestants: [majority_vote, crowdlab, robust_annotators]

    # Random worlds. Each repeat is a world.
    - datasets: [worlds]
      repeats: 200
      contestants: [class_balanced, robust]
    - datasets: [worlds, hard_worlds]
      repeats: 30
      contestants: [class_balanced, group_balanced, corrected, robust, robust_attribute, robust_checked]

    # Tables, with their labels as given and with planted flips.
    - datasets: [adult, bank_marketing, compas, german_credit, law_school, taiwan_credit]
      flips: [as_observed]
      also: [lightgbm, skrub]
    - datasets: [adult, bank_marketing, compas, german_credit, law_school, taiwan_credit]
      flips: [by_group]
      also: [robust_audit, logit_adjustment, threshold_optimizer]

    # Images with a shortcut.
    - datasets: [waterbirds, waterbirds_dinov2]
      flips: [as_observed, symmetric]
      rates: [0.1, 0.3]
      training_rows: 8000
      repeats: 2
      contestants: [class_balanced, group_balanced, robust, robust_attribute]
    - datasets: [colored_mnist]
      flips: [symmetric]
      rates: [0.3]
      training_rows: 8000
      contestants: [class_balanced, group_balanced, robust, robust_attribute]

    # Larger raw files, with dates, many categories and job titles.
    - study: files
      datasets: [bird_strikes, loan_grade, ames_prices]
      flips: [as_observed]
      training_rows: 6000
      repeats: 2
      contestants: [lightgbm, skrub, robust]

    # Quantities with gross errors.
    - &quantities
      datasets: [communities_crime, ames_prices, german_credit, bank_marketing, law_school, taiwan_credit, compas]
      quantities: {german_credit: credit-amount, bank_marketing: balance, law_school: zgpa,
        taiwan_credit: BILL_AMT1, compas: priors_count}
      flips: [as_observed, tenfold, placeholder, shifted, mixed]
      rates: [0.1]
      repeats: 1
      contestants: [least_squares, huber, huber_trees, cleanlab_regression, robust]
    - <<: *quantities
      flips: [shifted, mixed]
      checks: [30]
      contestants: [robust_checked]

    # Intervals from a checked sample, on real wrong labels.
    - study: claims
      datasets: [trec_weak, banking77_llm, labelme, music_genre, noisyag_news, cebab, hatexplain]
      repeats: 72
      contestants: [evaluate, random_sample, ppi]
    - study: claims
      datasets: [trec_weak, labelme, noisyag_news, cebab, hatexplain]
      training_rows: 600
      repeats: 12
      contestants: [robust_checked]

    # Noisy inputs as well as wrong labels.
    - study: measurements
      datasets: [adult, compas, law_school]
      flips: [symmetric]
      repeats: 2
      contestants: [class_balanced, robust]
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
